"""Browser tests of the Tries in 08-interaction-strengths.ipynb."""

import numpy as np
from pytest import approx

from tests.browser.tries.page_objects import interpolate_line

SLOPES_PANEL = "The effect of"


def try_smap_coefficients_track_jacobian(cell):
    """
    with theta at 8 and ridge at 0, compare the blue estimate with the thin line marked true
    The estimates correlate 0.94 with the truth.
    Move time into a deep trough of the blue line, and find the ring
    Those states are the deepest blue.
    Drag theta to 0 and back to 8.
    At theta 0 they flatten to nearly one number
    consumer 1 scores 0.87, the resource 0.51, consumer 2 only 0.29 and predator 2 only 0.21
    """
    widget = cell.get_widget()
    widget.advance_tour()
    assert [widget.get_readout("theta"), widget.get_readout("ridge")] == ["8", "0"]
    assert "true" in widget.get_panel(SLOPES_PANEL).labels
    assert widget.get_panel("Against the truth").get_title_number("rho") == 0.94

    estimate = widget.get_panel(SLOPES_PANEL).get_points("line", "blue")
    widget.click_panel(SLOPES_PANEL, *estimate[estimate[:, 1].argmin()])
    states = widget.get_panel("The states, coloured by the slope")
    assert (
        np.abs(states.get_points("dots", "sign-0") - states.get_point("ring", "foreground")).sum(axis=1).min()
        < 0.005
    )

    widget.drag_slider("theta", 0)
    assert np.ptp(widget.get_panel(SLOPES_PANEL).get_points("line", "blue")[:, 1]) < 0.1 * np.ptp(
        estimate[:, 1]
    )
    widget.type_value("theta", 8)
    for species, rho in ("consumer 1", 0.87), ("resource", 0.51), ("consumer 2", 0.29), ("predator 2", 0.21):
        widget.select_option("effect of", f"{species} on consumer 1")
        assert widget.get_panel("Against the truth").get_title_number("rho") == rho


def try_ridge_shrinks_coefficients(cell):
    """
    Raise ridge one step at a time; the first few steps are tiny.
    A little ridge, 0.01, calms the wild swings
    The predator's mean effect goes from -0.57, which was right, to -0.49.
    At ridge 1 the slopes are nearly zero, inside a narrow and misleading band.
    the predator's correlation with the truth is poor
    """
    widget = cell.get_widget()

    def read_slopes():
        """Return the slopes, the band's median half-width, and its coverage of the true slopes."""
        assert widget.get_panel("Against the truth").get_title_number("rho") < 0.4
        panel = widget.get_panel(SLOPES_PANEL)
        times, slopes = panel.get_points("line", "blue").T
        lower = panel.get_points("area", "blue")[: len(times), 1]
        errors = np.abs(interpolate_line(panel.get_points("line", "foreground"), times) - slopes)
        return slopes, np.median(slopes - lower), np.mean(errors < slopes - lower)

    unpenalised_slopes, unpenalised_width, _ = read_slopes()
    assert unpenalised_slopes.mean() == approx(-0.57, abs=0.02)
    widget.increment_slider("ridge")
    assert read_slopes()[0] == approx(unpenalised_slopes, abs=0.1)
    widget.type_value("ridge", 0.01)
    light_ridge_slopes, _, _ = read_slopes()
    assert light_ridge_slopes.mean() == approx(-0.49, abs=0.02)
    assert light_ridge_slopes.std() < 0.8 * unpenalised_slopes.std()
    widget.drag_slider("ridge", 1)
    heavy_ridge_slopes, heavy_ridge_width, coverage = read_slopes()
    assert heavy_ridge_slopes.mean() == approx(-0.06, abs=0.02)
    assert heavy_ridge_width < unpenalised_width / 3
    assert coverage < 0.5
