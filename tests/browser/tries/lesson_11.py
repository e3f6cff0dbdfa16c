"""Browser tests of the Tries in 11-when-ccm-misleads.ipynb."""

import numpy as np
from pytest import approx

from tests.browser.tries.page_objects import compute_correlation


def try_seasonal_surrogates_control_for_shared_season(cell):
    """
    In the panel The null, compare the real skill with the surrogates' histogram.
    Shuffling destroys the season, so the real x wins easily: p is 0.01.
    Then change kind to seasonal, and watch both the surrogate and the histogram.
    It does not, and p is 0.40.
    """
    widget = cell.get_widget()

    def compute_surrogate_correlation():
        observed, surrogate = widget.get_panel("The real x"), widget.get_panel("Surrogate")
        return np.corrcoef(
            observed.get_points("line", "blue")[:, 1], surrogate.get_points("line", "orange")[:, 1]
        )[0, 1]

    assert widget.get_panel("The null").get_title_number("p") == 0.01
    assert abs(compute_surrogate_correlation()) < 0.3
    widget.select_option("kind", "seasonal")
    assert widget.get_panel("The null").get_title_number("p") == 0.40
    assert compute_surrogate_correlation() > 0.8


def try_shared_trend_gives_false_positives(cell):
    """
    Go through every kind, and read p in The null.
    All five kinds make a false claim, with p 0.01.
    Then drag surrogates to see different ones.
    The surrogates lose the steady climb
    """
    widget = cell.get_widget()
    for kind in "shuffle", "phase", "seasonal", "normal_iaaft", "iaaft":
        widget.select_option("kind", kind)
        assert widget.get_panel("The null").get_title_number("p") == 0.01
    trend_correlation = compute_correlation(widget.get_panel("The real rent").get_points("line", "blue"))
    for fraction in 0, 1:
        widget.drag_slider("surrogates", fraction)
        assert (
            compute_correlation(widget.get_panel("Surrogate").get_points("line", "orange"))
            < trend_correlation - 0.1
        )


def try_lag_scan_resolves_synchrony(cell):
    """
    with tp at 0, both lower panels look convincing
    At tp 0 the false direction, "y drives x", scores 0.80
    Drag tp left and right, and find where each curve in Skill against lag peaks.
    But its peak lies in the future.
    The true direction is highest at tp -1.
    the caption warns that the timing says little, but that top lies mostly in the past
    """
    widget = cell.get_widget()
    widget.advance_tour()
    assert widget.get_panel("x drives y?").title.endswith("At tp 0, rho 1.00")
    assert widget.get_panel("y drives x?").title.endswith("At tp 0, rho 0.80")
    assert "“x drives y” is highest at tp -1" in widget.caption
    assert "its timing says little" in widget.caption
    assert "“y drives x” is highest at tp 6 (rho 0.99): in the future" in widget.caption
    lags, rho = widget.get_panel("Skill against lag").get_points("line", "blue").T
    assert lags[rho > 0.98].mean() == approx(-1, abs=0.6)

    widget.drag_slider("tp", 0)
    assert widget.get_panel("y drives x?").title.endswith("At tp -8, rho 0.12")
    widget.drag_slider("tp", 1)
    assert widget.get_panel("y drives x?").title.endswith("At tp 8, rho 0.98")
