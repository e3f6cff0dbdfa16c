"""Errors in the input carry data, and any other exception keeps its traceback."""

import ast
import pickle
import traceback

import pandas as pd
import pytest

import edm_widgets as edm
from devtools.paths import ROOT
from edm_widgets.forecasting import simplex
from tests.widgets.inspect import get_html

series = edm.systems.ricker(60)


def test_an_error_has_a_code_and_suggestions_and_can_be_pickled():
    with pytest.raises(edm.InvalidInputError, match=r"appears twice.*groups=") as raised:
        edm.simplex(pd.Series([1.0, 2, 3, 4], [2001, 2002, 2002, 2003]))
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert (error.code, str(error)) == ("duplicate_time", str(raised.value))
        assert [suggestion.option for suggestion in error.suggestions] == [
            "groups",
            "pivot",
            "resample",
            "time",
        ]


def test_a_wrong_type_is_also_a_type_error():
    with pytest.raises(TypeError) as raised:
        edm.simplex(series, E="two")
    assert isinstance(raised.value, edm.InvalidInputError)


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("bug", [ValueError, TypeError])
def test_a_bug_in_a_widget_is_raised_with_its_traceback(bug, background, monkeypatch):
    def solve_with_bug(*arguments):
        raise bug("<b>unexpected")

    widget = edm.NeighbourHighlighter(series, background=background)
    widget.wait()
    monkeypatch.setattr(simplex, "compute_forecast", solve_with_bug)
    with pytest.raises(bug, match="unexpected") as raised:
        widget.E = 3
    assert "solve_with_bug" in "".join(traceback.format_exception(raised.value))
    assert "solve_with_bug" in get_html(widget)
    assert "<b>unexpected" not in get_html(widget)
    widget.close()


def test_the_package_raises_no_plain_value_error_or_type_error():
    for path in (ROOT / "edm_widgets").rglob("*.py"):
        calls = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
        assert not {ast.unparse(call.func) for call in calls} & {"ValueError", "TypeError"}, path
