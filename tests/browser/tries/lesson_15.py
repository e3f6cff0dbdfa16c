"""Browser tests of the Tries in 15-is-it-chaotic.ipynb."""

import numpy as np

EIGENVALUE_PANEL = "The dominant eigenvalue"


def get_separations(widget):
    return widget.get_panel("The gap between them").get_points("line", "orange")[:, 1]


def split_eigenvalues_by_shading(widget):
    """Return the (year, modulus) points inside the shaded intervals, and those outside them."""
    panel = widget.get_panel(EIGENVALUE_PANEL)
    line, corners = panel.get_points("line", "blue"), panel.get_points("area", "red")[:, 0].reshape(-1, 4)
    shaded = ((corners.min(axis=1) < line[:, :1]) & (line[:, :1] < corners.max(axis=1))).any(axis=1)
    return line[shaded], line[~shaded]


def try_perturbed_trajectories_diverge(cell):
    """
    At its third stage, The gap, move time to start from other years
    The gap grows in fits and starts, and sometimes shrinks.
    On average it grows, until the two futures are as different as any two years.
    find years in The dominant eigenvalue that lie outside the shading
    Such years are unshaded. On the steep flanks, which are shaded, the counts are pulled apart.
    """
    widget = cell.get_widget()
    widget.advance_tour(until="3 of 6 The gap")
    for year in 41, 60:
        widget.type_value("time", year)
        separations = get_separations(widget)
        assert separations[3] < separations[0] < 0.02
        assert 0.5 < separations[-1] < 4

    widget.advance_tour()
    shaded, unshaded = split_eigenvalues_by_shading(widget)
    assert np.median(unshaded[:, 1]) < 1 < shaded[:, 1].min() * 1.05
    assert 5 < len(unshaded) < len(shaded)


def try_local_instability_without_divergence(cell):
    """
    Click a shaded year in The dominant eigenvalue, and then an unshaded one.
    Many years are a little unstable
    So the gap shrinks from either start, and the futures lie on one line.
    """
    widget = cell.get_widget()
    for group_index, is_unstable in enumerate([True, False]):
        candidates = split_eigenvalues_by_shading(widget)[group_index]
        assert len(candidates) > 10
        assert candidates[:, 1].max() < 1.5
        widget.click_panel(EIGENVALUE_PANEL, *candidates[np.abs(np.log(candidates[:, 1])).argmax()])
        assert (widget.get_panel(EIGENVALUE_PANEL).get_point("ring", "foreground")[1] > 1) == is_unstable
        assert get_separations(widget)[-1] < get_separations(widget)[0] / 100
        trajectories = widget.get_panel("Futures that start close together")
        reference, perturbed = (
            trajectories.get_points("line", "blue"),
            trajectories.get_marks("line", "orange")[-1],
        )
        assert np.abs(reference - perturbed).max() < 0.02
