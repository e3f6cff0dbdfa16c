"""Browser tests of the Tries in 00-start-here.ipynb."""

import numpy as np
from pytest import approx

from tests.browser.tries.page_objects import interpolate_line


def try_mirage_correlation_changes_sign(cell):
    """
    Set time to 749 and compare the two series just after the dots.
    Now go to 801.
    After 749 the two species peak together, and after 801 they peak in turn.
    One ecologist finds 0.90
    The next finds -0.91
    """
    widget = cell.get_widget()
    widget.advance_tour()
    for time, expected_correlation in (749, 0.90), (801, -0.91):
        widget.type_value("time", time)
        series = widget.get_panel("The series")
        assert series.get_point("marker", "red")[0] == approx(time, abs=0.5)
        x, y = (series.get_points("line", colour) for colour in ("red", "green"))
        window = np.abs(x[:, 0] - time).argmin() + np.arange(20)
        assert np.corrcoef(x[window, 1], interpolate_line(y, x[window, 0]))[0, 1] == approx(
            expected_correlation, abs=0.02
        )
