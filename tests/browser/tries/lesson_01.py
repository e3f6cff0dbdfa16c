"""Browser tests of the Tries in 01-states-and-attractors.ipynb."""

import numpy as np
from pytest import approx


def try_series_are_projections_of_the_state(cell):
    """
    Press the play button beside time.
    The three dots in The series are the coordinates of the one dot in The states.
    Pause, and drag the shape to turn it.
    Set turn and tilt to 0, so that x runs across, z runs up
    Compare the dot's sideways swings with the series of x.
    Set time to 32, then to 40.
    The values of x are alike, but the states are far apart
    At time 32, x is 3.69, and four steps later it has climbed to 14.97.
    At time 40 it is 3.94, and falls to -1.79.
    """
    widget = cell.get_widget()
    widget.advance_tour()
    widget.play_until("time", threshold=45)
    widget.rotate_panel("The states")
    assert widget.get_readout("turn") != "35"
    widget.type_value("turn", 0)
    widget.type_value("tilt", 0)

    state_positions, x, z = {}, {}, {}
    for time in 32, 36, 40, 44:
        widget.type_value("time", time)
        series = widget.get_panel("The series")
        state_positions[time] = widget.get_panel("The states").get_point("marker", "foreground")
        x[time], _, z[time] = (series.get_point("marker", colour)[1] for colour in ("red", "green", "pink"))
    screen_x, screen_y = np.transpose(list(state_positions.values()))
    assert np.corrcoef(screen_x, list(x.values()))[0, 1] > 0.99
    assert np.corrcoef(screen_x, [3.69, 14.97, 3.94, -1.79])[0, 1] > 0.99
    assert np.corrcoef(screen_y, list(z.values()))[0, 1] > 0.99
    assert state_positions[40][0] == approx(state_positions[32][0], abs=0.02)
    assert state_positions[40][1] > state_positions[32][1] + 0.15


def try_initial_conditions_converge_to_attractor(cell):
    """
    A dot marks each start, and the first stretch is orange.
    Change the numbers in `starts`, and run the cell again.
    each run settles onto the same wings
    from exactly zero, nothing ever moves
    """
    cell.replace_first_line_and_run("starts = [(-20, 5, 60), (25, 25, 5), (0, 0, 0)]")
    red, _, blue = np.moveaxis(cell.get_image(), 2, 0)
    blue_masks = np.array_split(blue > red + 40, 3, axis=1)
    first_rows, second_rows, third_rows = (np.nonzero(mask)[0] for mask in blue_masks)
    assert np.quantile(first_rows, [0.1, 0.5, 0.9]) == approx(
        np.quantile(second_rows, [0.1, 0.5, 0.9]), abs=8
    )
    assert len(third_rows) < 0.02 * len(first_rows)
    assert all(orange.any() for orange in np.array_split(red > blue + 150, 3, axis=1))


def try_nearby_trajectories_diverge(cell):
    """
    Drag time slowly up from 0.
    When does the dot leave the diagonal
    The runs look identical for a long while, then part at time 184.
    """
    widget = cell.get_widget()

    def get_max_separation():
        """Return the largest difference between the two runs along the state's trail."""
        return np.abs(np.diff(widget.get_panel("The states").get_points("line", "orange"))).max()

    widget.drag_slider("time", 0)
    for fraction in 0.05, 0.12:
        widget.drag_slider("time", fraction)
        assert get_max_separation() < 0.5
    widget.type_value("time", 200)
    assert get_max_separation() > 5
    series = widget.get_panel("The series")
    first_run, second_run = (series.get_points("line", colour) for colour in ("red", "green"))
    is_early, is_late = first_run[:, 0] < 170, first_run[:, 0] > 190
    assert np.corrcoef(first_run[is_early, 1], second_run[is_early, 1])[0, 1] > 0.99
    assert np.corrcoef(first_run[is_late, 1], second_run[is_late, 1])[0, 1] < 0.7
