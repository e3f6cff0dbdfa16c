"""Browser tests of the Tries in 02-delay-embedding.ipynb."""

import numpy as np

from tests.browser.tries.page_objects import compute_correlation


def try_delay_embedding_reconstructs_attractor(cell):
    """
    Press either play button: the two widgets share their time.
    the dots change wings together
    Its three dots are the three coordinates of the state.
    On the right, lower E to 2, then to 1.
    At E = 1, everything lies on a line
    With E at 2, move tau from 1 to 12.
    At tau = 1 they are nearly equal, so the shape hugs the diagonal
    At 12 they have little to do with each other
    """
    left, right = cell.get_widget_pair()
    left.play_until("time", threshold=45)
    assert right.get_readout("time") == left.get_readout("time")
    series = right.get_panel("The series")
    assert [len(series.get_points("marker", colour)) for colour in ("red", "green", "pink")] == [1, 1, 1]
    assert {"now, t", "t-2", "t-4"} <= set(series.labels)

    sides = []
    for time in 36, 52:  # on one wing, and on the other
        left.type_value("time", time)
        sides.append(
            [
                widget.get_panel("The states").get_point("marker", "foreground")[0] > 0.5
                for widget in (left, right)
            ]
        )
    assert sides[0] == [not side for side in sides[1]]

    right.type_value("E", 1)
    assert np.ptp(right.get_panel("The states").get_points("dots", "blue")[:, 1]) < 0.01
    right.type_value("E", 2)
    right.drag_slider("tau", 0)
    assert compute_correlation(right.get_panel("The states").get_points("line", "blue")) > 0.9
    right.drag_slider("tau", 1)
    assert right.get_readout("tau") == "12"
    assert abs(compute_correlation(right.get_panel("The states").get_points("line", "blue"))) < 0.3


def try_ricker_map_differs_from_linear_surrogate(cell):
    """
    find 1 on the horizontal axis (for the twin, halfway between 0 and 2) and look upwards
    the same value can be followed by a wider range of others
    small populations grow, and large ones crash
    Then set E to 3, and drag to turn the shapes.
    return E to 2 and raise tau step by step to 8
    until it too looks like a cloud
    """

    def get_successors(widget, value):
        """Return the next values of the states whose current value is within 0.15 of `value`."""
        current_values, next_values = widget.get_panel("The states").get_points("dots", "blue").T
        return next_values[np.abs(current_values - value) < 0.15]

    ricker, surrogate = cell.get_widget_pair()
    assert ricker.get_panel("The states").x.label == "ricker(t-1)"
    assert 1 in ricker.get_panel("The states").x.ticks
    assert {0, 2} <= set(surrogate.get_panel("The states").x.ticks)
    assert get_successors(surrogate, 1).std() > 1.5 * get_successors(ricker, 1).std()
    assert get_successors(ricker, 0.4).mean() > 2
    assert get_successors(ricker, 2).mean() < 0.3

    ricker.type_value("E", 3)
    ricker.rotate_panel("The states")
    assert "3 values of linear twin" in surrogate.caption
    assert surrogate.get_readout("turn") == ricker.get_readout("turn") != "35"

    ricker.type_value("E", 2)
    ricker.type_value("tau", 8)
    assert get_successors(ricker, 1).std() > 0.7 * get_successors(surrogate, 1).std()
