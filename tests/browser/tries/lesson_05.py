"""Browser tests of the Tries in 05-chaos-or-noise.ipynb."""

from pytest import approx


def try_simplex_gain_over_linear_model(cell):
    """
    compare each solid line (simplex) with the dashed line of the same colour
    Ignore persistence, in grey.
    Move tp from 1 to 8 and watch the forecasts scatter in Predicted.
    Then choose the twin in the series menu and do it again.
    On the Ricker it is 0.14 at one step, and 0.48 at three.
    On the twin the gain is negative at every horizon.
    By 8 steps the Ricker's gain has gone too: it is -0.04.
    """
    widget = cell.get_widget()
    skill = widget.get_panel("Skill against tp")
    ricker_gain, surrogate_gain = (
        (skill.get_points("line", colour) - skill.get_points("dashed", colour))[:, 1]
        for colour in ("blue", "red")
    )
    assert ricker_gain[[0, 2, 7]] == approx([0.14, 0.48, -0.04], abs=0.01)
    assert surrogate_gain.max() < 0
    assert len(skill.get_points("line", "grey")) == 8

    assert widget.get_panel("Predicted").get_title_number("rho") == 0.960
    widget.drag_slider("tp", 1)
    assert widget.get_panel("Predicted").get_title_number("rho") == 0.196
    widget.select_option("series", "linear twin")
    assert widget.get_panel("Predicted").get_title_number("rho") == approx(0.08, abs=0.006)
    widget.drag_slider("tp", 0)
    assert widget.get_panel("Predicted").get_title_number("rho") == approx(0.68, abs=0.006)


def try_skill_decays_with_horizon_only_for_chaos(cell):
    """
    With tp at 8, switch series between the two, and compare the forecasts in Predicted.
    The cycle's skill is 0.98 at one step and 0.98 at eight.
    Skill falls from 0.96 to 0.20.
    """
    widget = cell.get_widget()
    assert widget.get_readout("tp") == "8"
    for series, colour, first_rho, last_rho in ("cycle", "red", 0.98, 0.98), ("chaos", "blue", 0.96, 0.20):
        widget.select_option("series", series)
        assert widget.get_panel("Predicted").get_title_number("rho") == approx(last_rho, abs=0.006)
        assert widget.get_panel("Skill against tp").get_points("line", colour)[0, 1] == approx(
            first_rho, abs=0.015
        )
