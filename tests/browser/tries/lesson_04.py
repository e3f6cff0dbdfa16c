"""Browser tests of the Tries in 04-choosing-e.ipynb."""

import numpy as np
from pytest import approx


def try_noise_raises_optimal_dimension(cell):
    """
    Click the point at E = 10, and see the forecasts spread out in Predicted.
    Then set noise to 0.05, 0.1 and 0.2, and follow the diamond.
    rho slips from 1.000 to 0.951 at E = 10
    It is still 1 at 5% error, and it is 3 at both 10% and 20%.
    """
    widget = cell.get_widget()
    widget.advance_tour()
    assert "the highest skill is 1.000 at E 1." in widget.caption
    widget.click_panel("Skill against E", 10, 0.951)
    assert widget.get_readout("E") == "10"
    assert widget.get_panel("Predicted").get_title_number("rho") == 0.951
    for noise, expected_dimension in (0.05, 1), (0.1, 3), (0.2, 3):
        widget.type_value("noise", noise)
        assert widget.get_panel("Skill against E").get_point("marker", "orange")[0] == approx(
            expected_dimension, abs=0.1
        )


def try_optimal_dimension_varies_between_samples(cell):
    """
    Press Draw again five times.
    The earlier curves stay behind in grey, each with its own diamond.
    The curve keeps its shape, while the diamond jumps about.
    Then pull length down to 30 and draw a few more.
    With a length of 30, luck changes the shape of the curve as well, above all at large E.
    """
    widget = cell.get_widget()

    def get_skill_ranges():
        """Return the range of rho over the five earlier curves, at each E."""
        return np.ptp(
            widget.get_panel("Skill against E").get_points("line", "muted")[:, 1].reshape(5, 10), axis=0
        )

    for _ in range(5):
        widget.click_button("Draw again")
    optima = widget.get_panel("Skill against E").get_points("marker", "grey")
    assert optima[:, 0] == approx([3, 1, 1, 2, 5], abs=0.1)
    assert get_skill_ranges().max() < 0.06

    widget.drag_slider("length", 0)
    assert widget.get_readout("length") == "30"
    for _ in range(2):
        widget.click_button("Draw again")
    assert get_skill_ranges()[-1] > 0.5 > 0.1 > get_skill_ranges()[0]
