"""The Workbench's error messages name controls that exist, and contain no Python syntax."""

import re

import ipywidgets
import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets import validation
from edm_widgets.widgets.workbench.pages import PAGE_BUILDERS

from .helpers import find_visible_control, get_text

pytestmark = pytest.mark.usefixtures("fewer_repetitions")
PYTHON_SYNTAX = re.compile(
    r"\w=|\b(edm|pd|np)\.\w|\.\w+\(|\w\(\)|\b[a-z]+_[a-z]+\b|\bNaN\b|\b(DataFrame|None|True|False)\b(?!\.)"
    r"|\b[Ll]ower (last|tau|theiler)|\bexecutor\b|a bug"
)
VALUES = np.random.default_rng(0).normal(10, 1, (2, 40))
TABLE = pd.DataFrame({"year": range(1960, 2000), "a": VALUES[0], "b": VALUES[1]})
DATES = pd.Timestamp("2020") + pd.to_timedelta(np.arange(40) ** 2, "D")
UNREADABLE_CASES = {
    "repeated times": (TABLE.assign(year=TABLE.year // 2), {}),
    "uneven dates": (TABLE.assign(year=DATES), {}),
    "uneven durations": (TABLE.set_index(DATES - DATES[0]), {}),
    "missing time": (TABLE.set_index(DATES.where(TABLE.index != 3)), {}),
    "infinite value": (TABLE.assign(a=np.r_[np.inf, VALUES[0, 1:]]), {}),
    "negative log": (TABLE - 10, {"transforms": {"a": "log"}}),
    "time as a variable": (TABLE, {"time": False, "variables": ["year", "a"]}),
    "text as a variable": (TABLE.assign(crew=list("xy") * 20), {"variables": ["crew"]}),
    "unknown time": (TABLE, {"time": "date"}),
    "unknown replicates": (TABLE, {"groups": "tank"}),
    "unknown pivot": (TABLE, {"pivot": "species"}),
    "ambiguous pivot": (
        TABLE.assign(year=TABLE.year // 4, w=list("ppqq") * 10, s=list("xy") * 20),
        {"pivot": "w"},
    ),
    "mixed species": (TABLE.assign(species=list("xy") * 20), {"resample": 2}),
    "step of dates": (TABLE, {"resample": "month"}),
    "unknown labels": (TABLE.to_csv(index=False).encode(), {"labels": "tank"}),
    "text among numbers": (TABLE.to_csv(index=False).encode() + b"2000,lost,3\n", {}),
    "no table": (b"just words", {}),
}
UNSUITABLE_CASES = {
    "very short": (TABLE.iloc[:5], {}),
    "short, with a large E": (TABLE.iloc[:14], {"E": 10, "steps": 24}),
    "working days": (TABLE[["a"]].set_axis(pd.bdate_range("2020", periods=40)), {"E": 6}),
    "gaps": (TABLE.assign(a=TABLE.a.where(TABLE.index % 2 == 0)), {}),
    "outlier and codes": (
        TABLE[["a"]].iloc[:25].replace({VALUES[0, 3]: 70, VALUES[0, 6]: -50, VALUES[0, 9]: -50}),
        {},
    ),
    "late variation": (pd.Series(np.r_[np.zeros(14), 1, 3], name="a"), {}),
}


def assert_messages_refer_to_visible_controls(workbench):
    workbench.wait()
    text = get_text(workbench)
    assert not [text[max(0, match.start() - 60) : match.end() + 20] for match in PYTHON_SYNTAX.finditer(text)]
    for label, entry in re.findall(r"(?:[Ss]et|under|box) “(.*?)”(?: to “(.*?)”)?", workbench._error_message):
        control = find_visible_control(workbench, label)
        assert control is not None, label
        if entry and isinstance(control, ipywidgets.Dropdown):
            assert entry in dict(control.options)


@pytest.mark.parametrize(("data", "traits"), UNREADABLE_CASES.values(), ids=UNREADABLE_CASES)
def test_errors_for_unreadable_data_refer_to_visible_controls(data, traits):
    workbench = edm.Workbench(data, **traits)
    for step in "Data", "Report":
        workbench.step = step
        assert_messages_refer_to_visible_controls(workbench)
        assert workbench._error_message


@pytest.mark.parametrize(("data", "traits"), UNSUITABLE_CASES.values(), ids=UNSUITABLE_CASES)
def test_messages_for_unsuitable_data_have_no_python_syntax_at_any_step(data, traits):
    workbench = edm.Workbench(data, **traits)
    for step in PAGE_BUILDERS:
        workbench.step = step
        assert_messages_refer_to_visible_controls(workbench)
    assert not PYTHON_SYNTAX.search(workbench.result.summary)
    workbench.close()


@pytest.mark.parametrize("limit", ["MAX_SECONDS", "MAX_CELLS"])
def test_resource_limit_errors_have_no_python_syntax(limit, monkeypatch):
    monkeypatch.setattr(validation, limit, 0)
    workbench = edm.Workbench(TABLE)
    for step in PAGE_BUILDERS:
        workbench.step = step
        assert_messages_refer_to_visible_controls(workbench)
    assert "Use fewer variables or rows." in workbench.result.summary
    assert not PYTHON_SYNTAX.search(workbench.result.summary)
    workbench.close()
