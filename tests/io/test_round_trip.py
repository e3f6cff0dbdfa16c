"""Property tests: a table that is written in any supported format is read back unchanged."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from edm_widgets.exceptions import TableReadError

NAMES = ["hare", "NO", "T", "SD", "Total P", "chl a (µg/l)", "mean", "n", "#3", "x, y", "Größe", "min"]
SITES = ["ND", "SD", "Total", "#2", "none", "North pond", "1.10", "Phosphorus total", "mean", "-"]
TIMES = {  # an index factory, and the formats of its times
    "year": (lambda row_count: pd.RangeIndex(1950, 1950 + row_count), ["{}"]),
    "Day": (lambda row_count: pd.RangeIndex(1, 1 + 2 * row_count, 2), ["{}"]),
    "date": (
        lambda row_count: pd.date_range("1999-12-05", periods=row_count),
        [
            "{:%Y-%m-%d}",
            "{:%d/%m/%Y}",
            "{:%m/%d/%Y}",
            "{:%d.%m.%y}",
            "{:%d-%b-%y}",
            "{:%B %d, %Y}",
            "{:%Y%m%d}",
        ],
    ),
    "Month": (
        lambda row_count: pd.date_range("1958-11", periods=row_count, freq="MS"),
        ["{:%Y-%m}", "{:%b %Y}", "{:%m/%Y}"],
    ),
    "timestamp": (
        lambda row_count: pd.date_range("2020-02-27 22:00", periods=row_count, freq="5h"),
        ["{:%Y-%m-%d %H:%M:%S}", "{:%Y-%m-%dT%H:%M}", "{:%m/%d/%y %I:%M:%S %p}", "{:%d.%m.%Y %H:%M}"],
    ),
}
PREAMBLES = [
    [],
    [["Winter counts"]],
    [["# made in 2020"], ["# 2 species"]],
    [["Site", "North"], ["Depth", "2.5"], []],
]
FOOTERS = [[], [[], ["Source: field books 1 to 7"]], [["# the end"]]]


@st.composite
def generate_table(draw):
    """Draw a table and the format of its times."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    time, row_count = draw(st.sampled_from(sorted(TIMES))), draw(st.sampled_from([14, 40, 400]))
    sites = draw(st.lists(st.sampled_from(SITES), max_size=3, unique=True))
    times = TIMES[time][0](row_count).rename(time)
    table = pd.DataFrame(index=times.append([times] * (len(sites) - 1)))
    if sites:
        table["site"] = pd.Series(np.repeat(sites, row_count), table.index, object)
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        values = (random.normal(size=len(table)) * draw(st.sampled_from([1, 3000]))).round(
            draw(st.sampled_from([0, 2]))
        )
        table[name] = np.where(
            random.random(len(table)) < draw(st.sampled_from([0, 0.15])), np.nan, values + 0.0
        )
    return table, draw(st.sampled_from(TIMES[time][1]))


def assert_tables_equal(actual, table):
    expected = table.sort_index(kind="stable")
    if "site" in table:
        actual, expected = (frame.set_index("site", append=True).sort_index() for frame in (actual, expected))
    assert_frame_equal(
        actual, expected, check_dtype=False, check_index_type=False, check_freq=False, rtol=1e-14
    )


@given(generate_table(), st.data())
def test_text_file_round_trips(example, data):
    def draw_option(*options):
        return data.draw(st.sampled_from(options))

    table, time_format = example
    separator, (decimal, thousands) = (
        draw_option(*",;\t| "),
        draw_option((".", ""), (",", ""), (".", ","), (",", ".")),
    )
    missing_marker = draw_option("NA", "n/a", "-", *[""] * (separator != " "))

    def format_cell(cell):
        if isinstance(cell, str):
            return cell
        return (
            missing_marker
            if np.isnan(cell)
            else f"{cell:,.2f}".translate(str.maketrans({",": thousands, ".": decimal}))
        )

    rows = [[time_format.format(time), *map(format_cell, cells)] for time, *cells in table.itertuples()][
        :: draw_option(1, -1)
    ]
    header = [table.index.name, *table]
    inserted_rows = draw_option([], [[]], [header])
    file = io.StringIO()
    quoting = draw_option(csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    writer = csv.writer(
        file, delimiter=separator, lineterminator=draw_option("\n", "\r\n", "\r"), quoting=quoting
    )
    writer.writerows(
        [*draw_option(*PREAMBLES), header, *rows[:9], *inserted_rows, *rows[9:], *draw_option(*FOOTERS)]
    )
    assert_tables_equal(
        edm.read_table(file.getvalue().encode(draw_option("utf-8", "utf-8-sig", "utf-16", "cp1252"))), table
    )


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
@settings(max_examples=12)
@given(generate_table(), st.integers(0, 3))
def test_workbook_round_trips(engine, example, margin):
    file, table = io.BytesIO(), example[0].iloc[:60]
    table.reset_index().to_excel(file, engine=engine, index=False, startrow=margin, startcol=margin)
    assert_tables_equal(edm.read_table(file.getvalue()), table)


def test_xls_workbook_is_read():
    import xlwt

    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("counts")
    for row, cells in enumerate([["year", "n"], [2001, 1.273], [2002, 4]]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    workbook.save(file)
    assert edm.read_table(file.getvalue()).n.to_dict() == {2001: 1.273, 2002: 4}


@given(
    st.lists(
        st.lists(
            st.sampled_from([*SITES, "", "1", "2,5", "2001", "year", '"', "1/2/2003", "12:00"]), max_size=4
        ),
        max_size=7,
    ),
    st.sampled_from(",; "),
)
@pytest.mark.filterwarnings("ignore:No time column")
def test_arbitrary_text_gives_table_or_table_read_error(rows, separator):

    try:
        actual = edm.read_table("\n".join(map(separator.join, rows)).encode())
    except TableReadError as error:
        assert str(error).endswith(".")
    else:
        assert actual.attrs["account"]
