"""Browser tests of the Tries in 07-the-s-map.ipynb."""

import numpy as np
from pytest import approx

FIT_PANEL = "The fit at the selected state"
LEFT, TOP, RIGHT = (0.08, 1.3), (0.33, 2.5), (1.6, 0.25)  # points on the Ricker curve


def try_theta_localises_the_regression(cell):
    """
    drag theta slowly from 0 up to 8
    click points on the left of the hump, on its top and far to its right
    uphill for a small population, downhill for a larger one
    Then return theta to 0 and click them again.
    At theta 0 every point counts equally. The line is ordinary linear regression
    With $\\theta = 0$, every weight is 1.
    """
    widget = cell.get_widget()

    def compute_slope(line):
        dx, dy = line[-1] - line[0]
        return dy / dx

    def measure_local_slopes():
        for point in LEFT, TOP, RIGHT:
            widget.click_panel(FIT_PANEL, *point)
            yield compute_slope(widget.get_panel(FIT_PANEL).get_marks("line", "red")[-1])

    widget.advance_tour()
    assert widget.get_readout("theta") == "0"
    widget.drag_slider("theta", 0.5)
    widget.type_value("theta", 8)
    left, top, right = measure_local_slopes()
    assert left > 5 > abs(top)
    assert right < -0.3
    assert widget.get_panel("The kernel").get_points("line", "blue")[-1, 1] == approx(0, abs=0.02)

    widget.drag_slider("theta", 0)
    global_slope = compute_slope(widget.get_panel(FIT_PANEL).get_points("dashed", "grey"))
    assert list(measure_local_slopes()) == approx([global_slope] * 3, abs=0.03)
    assert widget.get_panel("The kernel").get_points("line", "blue")[:, 1] == approx(1, abs=0.02)


def try_surrogate_count_and_kind(cell):
    """
    Drag surrogates down to 1 and back up.
    Watch The null fill in, and its p fall.
    The real gain is 0.66, and the surrogates huddle near zero.
    So one surrogate can give no p below a half, and 99 none below 0.01.
    Then change kind to shuffle, and look at Autocorrelation.
    Shuffling destroys the autocorrelation too.
    """
    widget = cell.get_widget()
    widget.advance_tour()
    widget.drag_slider("surrogates", 0)
    assert widget.get_panel("The null").get_title_number("p") == 0.5
    widget.drag_slider("surrogates", 1)
    null = widget.get_panel("The null")
    assert null.get_title_number("p") == 0.01
    assert null.get_points("line", "blue")[:, 0] == approx(0.66, abs=0.01)
    gains, counts = null.get_points("area", "orange").T
    assert np.abs(gains[counts > 0.9]).max() < 0.1

    assert widget.get_panel("Autocorrelation").get_points("line", "orange")[1, 1] == approx(-0.73, abs=0.1)
    widget.select_option("kind", "shuffle")
    assert widget.get_panel("Autocorrelation").get_points("line", "orange")[1:, 1] == approx(0, abs=0.2)
