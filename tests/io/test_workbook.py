"""Selection of a worksheet, and damaged workbooks."""

import io
import zipfile

import pytest
from openpyxl.chart import LineChart, Reference

import edm_widgets as edm
from edm_widgets.exceptions import TableReadError
from edm_widgets.io.loader import list_sheet_names
from tests.io.helpers import build_workbook, save_workbook

COUNTS = [["year", "n"], *([2001 + index, index * index % 11] for index in range(12))]
COVER = [["Survey"], ["Edition", 3], ["Published", 2014]]


def capture_read_error(content):
    with pytest.raises(TableReadError) as raised:
        edm.read_table(content)
    return raised.value


@pytest.mark.parametrize("last_row", [[2013, "=B2*2"], ["=A13+1", "=B2*2"]])
def test_uncalculated_formula_is_detected_after_chart_sheet(last_row):
    workbook = build_workbook(counts=[*COUNTS, last_row])
    chart = LineChart()
    chart.add_data(Reference(workbook["counts"], 2, 2, 2, 13))
    workbook.create_chartsheet("chart", 0).add_chart(chart)
    content = save_workbook(workbook)
    assert list_sheet_names(content) == ["counts"]
    error = capture_read_error(content)
    assert error.code == "uncalculated_formula"
    assert "Line 14" in error.cause


@pytest.mark.parametrize("member", ["xl/worksheets/sheet1.xml", "xl/workbook.xml"])
def test_truncated_archive_member_raises_damaged_workbook(member):
    original, file = zipfile.ZipFile(io.BytesIO(save_workbook(build_workbook(counts=COUNTS)))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as damaged:
        for name in original.namelist():
            content = original.read(name)
            damaged.writestr(name, content[: 2 * len(content) // 3] if name == member else content)
    assert capture_read_error(file.getvalue()).code == "damaged_workbook"


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheet_is_read_only_by_name(state):
    workbook = build_workbook(counts=COUNTS, lookup=COUNTS[:5])
    workbook["lookup"].sheet_state = state
    content = save_workbook(workbook)
    assert (len(edm.read_table(content)), len(edm.read_table(content, sheet="lookup"))) == (12, 4)
    assert ("lookup" in list_sheet_names(content)) == (state == "hidden")


def test_largest_table_is_suggested():
    error = capture_read_error(save_workbook(build_workbook(cover=COVER, counts=COUNTS)))
    assert (error.code, error.suggestions[0].value) == ("ambiguous_sheet", "counts")
