"""Browser tests of the Tries in 06-honest-skill.ipynb."""

import numpy as np
from pytest import approx


def try_theiler_window_removes_spurious_skill(cell):
    """
    Rho is 0.48, where the truth is zero.
    Move row to a few places, such as 100 and 400, and look down the times in The neighbours
    the states most like today's usually include yesterday's or tomorrow's
    Then raise theiler from 0 to 30, and watch the orange stretches in The series.
    bars every state within so many steps of it: the pink band
    The neighbours must then come from other occasions, and the skill vanishes.
    Last, drag it all the way left, to auto.
    the caption says what it chose, here 8
    """
    widget = cell.get_widget()
    assert "rho is 0.484" in widget.caption
    for row in 100, 400:
        widget.type_value("row", row)
        times = [time for _, time, *_ in widget.get_panel("The neighbours").rows]
        assert str(row + 1) in times

    widget.type_value("theiler", 30)
    series = widget.get_panel("The series")
    band = series.get_points("area", "pink")[:, 0]
    assert [band.min(), band.max()] == approx([370, 430], abs=3)
    assert np.abs(series.get_points("marker", "orange")[:, 0] - 400).min() > 30
    assert "rho is -0.008" in widget.caption

    widget.drag_slider("theiler", 0)
    assert widget.get_readout("theiler") == "auto"
    assert "A Theiler window of 8 was chosen" in widget.caption


def try_skill_against_theiler_window(cell):
    """
    the ring starts at the automatic window
    Click along each solid curve, and watch the forecasts in Predicted.
    The noise falls to zero within a few steps, and the automatic window, 8, is past that fall.
    Lorenz hardly moves, from 0.82 to 0.79
    The linear model's 0.19 on the noise
    """
    widget = cell.get_widget()
    assert widget.get_panel("Skill against theiler").get_point("ring", "foreground") == approx(
        [8, -0.04], abs=0.3
    )
    assert "0.186 for the linear model" in widget.caption
    for window, rho in (0, 0.48), (5, -0.03), (30, -0.01), (0, 0.82), (30, 0.79):
        widget.click_panel("Skill against theiler", window, rho)
        assert widget.get_readout("theiler") == str(window)
        assert widget.get_panel("Predicted").get_title_number("rho") == approx(rho, abs=0.006)
