"""Browser tests of the Tries in 10-convergent-cross-mapping.ipynb."""

import numpy as np
from pytest import approx

from tests.browser.tries.page_objects import compute_correlation


def compute_neighbour_distance(panel):
    """Return the mean Euclidean distance from the selected state to its neighbours."""
    return np.linalg.norm(
        panel.get_points("marker", "orange") - panel.get_point("ring", "foreground"), axis=1
    ).mean()


def try_effect_neighbours_map_to_cause_neighbours(cell):
    """
    with library at 900, click a few points in States of y, the supposed effect, or move row
    where do the same times fall in States of x, the supposed cause?
    Times that are neighbours in y are usually close in x too
    the points in Estimated hug the diagonal
    Now set show to y drives x, and repeat.
    The other way round, the orange markers scatter and the estimates are useless.
    """
    widget = cell.get_widget()

    def measure_mapped_distance(effect, cause):
        """Return the mean distance of the mapped neighbours in the cause's states, in standard deviations."""
        title = f"States of {effect}, the supposed effect"
        widget.click_panel(title, *widget.get_panel(title).get_points("dots", "value")[0])
        distances = []
        for row in 100, 300, 500:
            widget.type_value("row", row)
            assert compute_neighbour_distance(widget.get_panel(title)) < 0.02
            assert widget.element.locator(".edm-connectors polyline").count() == 3
            cause_panel = widget.get_panel(f"States of {cause}, the supposed cause")
            distances.append(
                compute_neighbour_distance(cause_panel) / cause_panel.get_points("dots", "value").std()
            )
        return np.mean(distances)

    widget.advance_tour()
    assert widget.get_readout("library") == "900"
    true_direction_distance = measure_mapped_distance("y", "x")
    assert compute_correlation(widget.get_panel("Estimated").get_points("dots", "blue")) > 0.95
    widget.select_option("show", "y drives x")
    assert measure_mapped_distance("x", "y") > 2 * true_direction_distance
    assert compute_correlation(widget.get_panel("Estimated").get_points("dots", "red")) < 0.15


def try_cross_map_skill_converges(cell):
    """
    Press the play button beside library
    Watch the library's large dots fill the attractor, and the neighbours close in.
    traces both directions, with bands
    climbs from 0.23 with 10 states to 0.97 with 900
    Its skill creeps to 0.07.
    """
    widget = cell.get_widget()
    assert "0.23 for “x drives y”" in widget.caption
    small_library = widget.get_panel("States of y")
    widget.play_to_end("library", 999)
    widget.type_value("library", 900)
    assert "0.97 for “x drives y” and 0.07 for “y drives x”" in widget.caption
    large_library = widget.get_panel("States of y")
    assert (
        len(large_library.get_points("dots", "value")) > len(small_library.get_points("dots", "value")) + 600
    )
    assert compute_neighbour_distance(large_library) < compute_neighbour_distance(small_library) / 5
    skill = widget.get_panel("Skill against library size")
    for colour, rho in ("blue", 0.97), ("red", 0.07):
        assert skill.get_points("line", colour)[-1, 1] == approx(rho, abs=0.02)
        assert skill.get_marks("area", colour)


def try_weak_link_converges_slowly(cell):
    """
    Set show to y drives x, and look at Estimated.
    Then raise library to 900.
    With 50 states, the weak link scores 0.12 and the strong one 0.63.
    With 900 they score 0.65 and 0.98, and the weak one is still climbing.
    """
    widget = cell.get_widget()
    widget.select_option("show", "y drives x")
    assert "0.63 for “x drives y” and 0.12 for “y drives x”" in widget.caption
    assert widget.get_panel("Estimated").get_title_number("rho") < 0.3
    widget.type_value("library", 900)
    assert "0.98 for “x drives y” and 0.65 for “y drives x”" in widget.caption
    weak_link_rho = widget.get_panel("Skill against library size").get_points("line", "red")[:, 1]
    assert weak_link_rho[-1] > weak_link_rho[-3] + 0.03
