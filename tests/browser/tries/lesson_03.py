"""Browser tests of the Tries in 03-simplex-projection.ipynb."""

import numpy as np
from pytest import approx


def try_simplex_neighbours_and_weights(cell):
    """
    with row at 106, follow match 1 through the panels: it has that number in each
    clear zoom in to see them all
    The forecast is an average of their outcomes, 2.13, and 2.22 was observed.
    At row 106 the shares are 0.49, 0.27 and 0.24.
    At row 101 one match is far closer than the rest, and takes 0.87.
    the forecast was 2.19, for an observed 2.72
    raise E to 3 and count the matches
    There are E + 1 neighbours
    """
    widget = cell.get_widget()

    def get_weights():
        header, *neighbours, _forecast = widget.get_panel("The neighbours").rows
        return [row[header.index("weight")] for row in neighbours]

    widget.advance_tour()
    assert widget.get_readout("row") == "106"
    for title in "The states, zoom", "1 step later", "The stretches", "The series":
        assert "1" in widget.get_panel(title).labels, title
    assert "forecast 2.13 for time 107; 2.22 was observed" in widget.caption
    assert get_weights() == ["0.49", "0.27", "0.24"]

    widget.set_checkbox("zoom in", False)
    assert widget.get_panel("The states").title == "The states"
    assert len(widget.get_panel("The states").get_points("dots", "sky")) == 297

    widget.type_value("row", 101)
    assert get_weights()[0] == "0.87"
    trajectories = widget.get_panel("The stretches")
    assert [
        trajectories.get_point("marker", "red")[1],
        trajectories.get_point("ring", "foreground")[1],
    ] == approx([2.19, 2.72], abs=0.03)

    widget.type_value("E", 3)
    assert len(get_weights()) == len(widget.get_panel("The series").get_points("marker", "orange")) == 4


def try_skill_grows_with_library_size(cell):
    """
    drag library from 10 to the right, or press the play button beside it
    Watch the orange neighbours in The library, and the dots in Predicted
    Go back to a small library and press Draw again a few times.
    rho is 0.84 with 10 states, 0.94 with 50, and 0.96 with all of them
    Small libraries also differ a lot by luck, which the band in Skill against library size shows.
    """
    widget = cell.get_widget()

    def get_neighbour_radius():
        """Return the largest Chebyshev distance from the selected state to a neighbour."""
        library = widget.get_panel("The library")
        return np.abs(library.get_points("marker", "orange") - library.get_point("ring", "foreground")).max()

    widget.advance_tour()
    assert "random libraries it is 0.838" in widget.caption
    small_library_radius = get_neighbour_radius()
    widget.type_value("library", 50)
    assert "random libraries it is 0.943" in widget.caption
    widget.play_to_end("library", 298)
    assert "random libraries it is 0.960" in widget.caption
    assert widget.get_panel("Predicted").get_title_number("rho") == 0.960
    assert get_neighbour_radius() < small_library_radius / 2
    size, rho = widget.get_panel("Skill against library size").get_points("area", "blue").T
    assert np.ptp(rho[size < 11]) > 5 * np.ptp(rho[size > 200])

    widget.drag_slider("library", 0)
    skills = []
    for _ in range(3):
        widget.click_button("Draw again")
        skills.append(widget.get_panel("Predicted").get_title_number("rho"))
    assert np.ptp(skills) > 0.1
