"""An upstream change resets the automatic and stale settings downstream."""

import io

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm

from .helpers import find_visible_control, get_analysis, select_entry

VALUES = np.random.default_rng(0).random((3, 60)).round(3)
TANKS = pd.DataFrame(
    {"Week": np.tile(range(1, 31), 2), "Tank": np.repeat(["a", "b"], 30), "n": VALUES[0], "m": VALUES[1]}
)
YEARS = pd.DataFrame({"Year": range(1950, 2010), "rain": VALUES[2], "m": VALUES[1]})


@pytest.fixture(scope="module")
def workbook():
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        TANKS.to_excel(writer, sheet_name="tanks", index=False)
        YEARS.to_excel(writer, sheet_name="years", index=False)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "traits", [{}, {"time": "Week", "groups": "Tank", "labels": "Tank", "variables": ["m"], "resample": 2}]
)
def test_changing_sheet_resets_downstream_traits(workbook, traits):
    workbench = edm.Workbench(workbook, sheet="tanks", **traits)
    assert workbench.groups == "Tank"
    select_entry(workbench, "sheet", "years")
    assert (workbench._error_message, workbench.groups, workbench.variables, workbench.resample) == (
        "",
        False,
        ["rain", "m"],
        None,
    )
    select_entry(workbench, "sheet", "tanks")
    assert (workbench._error_message, workbench.groups, workbench.variables) == ("", "Tank", ["n", "m"])


def test_first_sheet_selection_keeps_constructor_traits(workbook):
    workbench = edm.Workbench(workbook, target="m", transforms={"m": "log"})
    select_entry(workbench, "sheet", "years")
    assert (workbench.target, workbench.transforms) == ("m", {"m": "log"})


def test_changing_header_resets_traits_that_name_removed_columns():
    traits = {"time": "Week", "groups": "Tank", "labels": "Tank", "target": "m", "transforms": {"m": "log"}}
    workbench = edm.Workbench(("Day,Plot,x,y\n" + TANKS.to_csv(index=False)).encode(), header=2, **traits)
    assert workbench._error_message == ""
    workbench.update(header=1, missing=list(TANKS))
    assert (workbench._error_message, workbench.time, workbench.labels, workbench.transforms) == (
        "",
        None,
        None,
        {},
    )
    assert (workbench.groups, workbench.variables, workbench.target) == ("Plot", ["x", "y"], "x")


@pytest.mark.parametrize("traits", [{"target": "typo"}, {"variables": ["m", "typo"]}])
def test_misspelt_variable_raises_and_is_not_replaced(traits):
    with pytest.raises(edm.InvalidInputError, match="typo"):
        get_analysis(edm.Workbench(YEARS, **traits))


def test_pivot_resets_automatic_groups_and_variables():
    workbench = edm.Workbench(TANKS.drop(columns="m"))
    select_entry(workbench, "one column for each", "Tank")
    assert (workbench._error_message, workbench.groups, workbench.variables) == ("", False, ["a", "b"])
    select_entry(workbench, "one column for each", "none")
    assert (workbench._error_message, workbench.groups, workbench.variables) == ("", "Tank", ["n"])


def test_changing_time_keeps_valid_traits_and_resets_stale_resampling():
    table = YEARS.assign(date=pd.date_range("2000", periods=60, freq="10D"))
    workbench = edm.Workbench(table, time="date", resample="month", target="m", transforms={"m": "log"})
    workbench.time = "Year"
    assert (workbench._error_message, workbench.resample, workbench.target, workbench.transforms) == (
        "",
        None,
        "m",
        {"m": "log"},
    )


def test_unknown_group_column_error_can_be_cleared_from_its_menu():
    workbench = edm.Workbench(YEARS, groups="Tank", step="Skill")
    assert "Set “replicates” to “none”" in workbench._error_message
    select_entry(workbench, "replicates", "none")
    assert get_analysis(workbench).variables.names == ("rain", "m")


@pytest.mark.parametrize(
    ("label", "variables"), [("one column for each", ["hare", "lynx"]), ("average over", ["count"])]
)
def test_resampling_mixed_labels_suggests_pivot_or_average_over(label, variables):
    dates = pd.date_range("2001", periods=60, freq="10D")
    workbench = edm.Workbench(
        pd.DataFrame({"date": dates, "species": ["hare", "lynx"] * 30, "count": VALUES[0]})
    )
    assert find_visible_control(workbench, label) is None
    select_entry(workbench, "resample to", "month")
    assert f"“{label}” to “species”" in workbench._error_message
    select_entry(workbench, label, "species")
    assert (workbench._error_message, workbench.variables, workbench.resample) == ("", variables, "month")
