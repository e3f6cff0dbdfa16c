"""Tables in which time runs across the columns."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets.exceptions import TableReadError
from tests.io.helpers import build_workbook, read_content, save_workbook

YEARS = list(range(1991, 2003))
HARE = [12.5, 30.25, 18, 7.5, 22, 41.5, 33, 9.25, 15, 27.5, 36, 11]
LYNX = [3, 5.5, 9, 6.25, 2, 4.5, 8, 10.5, 7, 3.25, 6, 9.5]
MONTH_NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
MONTHS = pd.date_range("1991", periods=12, freq="MS")
DAYS = pd.date_range("2020-01-25", periods=12)
GRID = np.random.default_rng(1).normal(8, 3, (12, 12)).round(1)
GRID_MONTHS = list(pd.date_range("1991", periods=144, freq="MS"))


def format_rows(rows, separator=",", end=""):
    return "".join(separator.join(map(str, row)) + end + "\n" for row in rows)


def build_rows(times, corner="species"):
    return [[corner, *times], ["hare", *HARE], ["lynx", *LYNX]]


@pytest.mark.parametrize(
    ("template", "times"),
    [
        ("{}", YEARS),
        ("X{}", YEARS),
        ("{0} [YR{0}]", YEARS),
        ("{}", range(1950, 2010, 5)),
        ("{:%YM%m}", MONTHS),
        ("{:%Y-%m}", MONTHS),
        ("{0.year}-Q{0.quarter}", pd.date_range("1991", periods=12, freq="QS")),
        ("{0.year}-T{0.quarter}", pd.date_range("1991", periods=12, freq="QS")),
        ("{:%m/%d/%y}", DAYS),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_each_row_becomes_a_variable(template, times, step):
    rows = [[row[0], *row[1:][::step]] for row in build_rows(map(template.format, times))]
    table = read_content(format_rows(rows))
    assert table.to_dict("list") == {"hare": HARE, "lynx": LYNX}
    assert list(table.index) == list(times)


@pytest.mark.parametrize(
    "text",
    [
        format_rows(build_rows(YEARS, "Year")),
        format_rows(build_rows(YEARS, "")),
        format_rows(row[::-1] for row in build_rows(YEARS)),
        format_rows(build_rows(YEARS), ";").replace(".", ","),
        format_rows(build_rows(YEARS, ""), "  "),
        "Pelts\nUnit,thousands\n\n" + format_rows(build_rows(YEARS)) + "\nSource: ledgers, 2004\n",
    ],
)
def test_transposed_table_is_detected_in_each_dialect(text):
    assert read_content(text).to_dict("list") == {"hare": HARE, "lynx": LYNX}


def test_world_bank_export_is_transposed():
    rows = [
        ["Country Name", "Country Code", "Indicator Name", "Indicator Code", 1989, 1990, *YEARS, 2003],
        ["Isle, The", "ISL", "Catch (t)", "ER.1", "", "", *HARE, ""],
        ["Isle, The", "ISL", "Fleet", "ER.2", "", "", *LYNX, ""],
        ["Vale", "VAL", "Catch (t)", "ER.1", *[""] * 15],
        ["Vale", "VAL", "Fleet", "ER.2", *[""] * 13, 4, ""],
    ]
    quoted = format_rows([[f'"{cell}"' for cell in row] for row in rows], end=",")
    table = read_content('"Data Source","Indicators",\n\n"Last Updated Date","2004-03-01",\n\n' + quoted)
    assert list(table.index) == YEARS
    assert table.count().to_dict() == {"Isle, The Catch (t)": 12, "Isle, The Fleet": 12, "Vale Fleet": 1}
    assert table["Isle, The Fleet"].tolist() == LYNX


def test_eurostat_flags_are_removed():
    rows = [
        ["unit,geo\\time", *(f"{year} " for year in YEARS)],
        ["T,AA", *(f"{value} ep" for value in HARE)],
        ["T,BB", ": ", ": c", "9 b", *(f"{value} " for value in LYNX[3:])],
    ]
    table = read_content(format_rows(rows, "\t"))
    assert table["T,AA"].tolist() == HARE
    np.testing.assert_array_equal(table["T,BB"], [np.nan, np.nan, *LYNX[2:]])


def test_flag_columns_between_years_are_dropped():
    rows = [
        ["Time frequency", "Annual"],
        [],
        ["TIME", *(cell for year in YEARS for cell in (year, None))],
        ["GEO (Labels)"],
        ["NA", *(cell for value in HARE for cell in (value, "p"))],
        ["BW", *(cell for value in LYNX for cell in (value, None))],
        [],
        [":", "not available"],
    ]
    content = save_workbook(build_workbook(data=rows))
    assert edm.read_table(content).to_dict("list") == {"NA": HARE, "BW": LYNX}


def test_summary_columns_are_dropped():
    rows = zip(build_rows(YEARS), [["Total", "1991-2002"], [263, 22], [74, 6]], strict=True)
    assert read_content(format_rows(row + summary for row, summary in rows)).to_dict("list") == {
        "hare": HARE,
        "lynx": LYNX,
    }


def test_row_order_is_not_suggested_where_rows_are_variables():
    with pytest.raises(TableReadError, match="1991-13") as raised:
        read_content(format_rows(build_rows(f"1991-{month:02}" for month in range(2, 14))))
    assert raised.value.suggestions == ()


def test_single_row_is_transposed():
    assert read_content(format_rows(build_rows(YEARS)[:2])).hare.tolist() == HARE


def test_text_in_a_transposed_table_names_its_line():
    text = format_rows(build_rows(YEARS)).replace("6.25", "lost")
    with pytest.raises(TableReadError, match="Line 3, 'lost' in column '1994'") as raised:
        read_content(text)
    (suggestion,) = raised.value.suggestions
    assert read_content(text, **{suggestion.option: suggestion.value}).count().tolist() == [12, 11]


@pytest.mark.parametrize(
    ("header", "labels"), [("date", DAYS.strftime("%F")), ("day", range(1, 13))], ids=["dates", "days"]
)
def test_year_names_beside_time_column_are_not_transposed(header, labels):
    rows = [[label, *row[:4]] for label, row in zip(labels, GRID, strict=True)]
    table = read_content(format_rows([[header, 2001, 2002, 2003, 2004], *rows]))
    assert table["2002"].tolist() == GRID[:, 1].tolist()


@pytest.mark.filterwarnings("ignore:No time column")
def test_year_like_first_data_row_is_not_a_header():
    rows = [["site", "a", "b", "c", "d"], ["x", 1601, 1603, 1604, 1609], ["y", 5, 6, 7, 8], ["z", 1, 2, 3, 4]]
    assert read_content(format_rows(rows)).a.tolist() == [1601, 5, 1]


def format_grid(header, separator=",", before=(), after=(), grid=GRID):
    rows = [[*before, year, *row, *after] for year, row in zip(YEARS, grid, strict=True)]
    return format_rows([header, *rows], separator)


MONTHLY_TABLES = {
    "unnamed years and an annual mean": format_grid([*MONTH_NAMES, "YEAR"], "  ", after=[8.1]),
    "blank name for the years": format_grid(["", *MONTH_NAMES]),
    "station before the year": format_grid(["ID", "Year", *MONTH_NAMES], before=[1742]),
    "row numbers": pd.DataFrame(GRID, pd.Index(YEARS, name="Year"), MONTH_NAMES).reset_index().to_csv(),
    "asterisks in a season": format_grid(["Year", *MONTH_NAMES, "J-D", "DJF"], " ", after=[8, "****"]),
    "year last": pd.DataFrame(GRID, columns=MONTH_NAMES).assign(Year=YEARS).to_csv(index=False),
    "months down": pd.DataFrame(GRID.T, pd.Index(MONTH_NAMES, name="month"), YEARS).to_csv(),
    "month numbers down": pd.DataFrame(GRID.T, pd.RangeIndex(1, 13, name="month"), YEARS).to_csv(),
}


@pytest.mark.parametrize("text", MONTHLY_TABLES.values(), ids=MONTHLY_TABLES)
def test_year_by_month_table_becomes_one_series(text):
    table = read_content(text)
    assert table.value.tolist() == GRID.ravel().tolist()
    assert list(table.index) == GRID_MONTHS


@pytest.mark.parametrize("placeholder", ["***", "*****", -99.99, -999])
def test_trailing_missing_months_are_trimmed(placeholder):
    grid = GRID.astype(object)
    grid[-1, -2:] = grid[3, 4] = placeholder
    table = read_content(format_grid(["Year", *MONTH_NAMES], grid=grid))
    assert (len(table), table.value.count()) == (142, 141)


def test_joined_fixed_width_numbers_are_separated():
    grid = GRID.copy()
    grid[-1, 3:] = -999.9
    lines = [
        f"{year}" + "".join(f"{value:6.1f}" for value in row) for year, row in zip(YEARS, grid, strict=True)
    ]
    assert read_content("\n".join([" ".join(["YEAR", *MONTH_NAMES]), *lines])).value.tolist() == list(
        GRID.flat[:135]
    )


def test_range_label_between_spaces_is_not_separated():
    table = read_content(format_rows([["year", "size", "n"], *([year, "0.5-1.5", 3] for year in YEARS)], " "))
    assert set(table["size"]) == {"0.5-1.5"}


def test_day_by_month_table_becomes_a_daily_series():
    days = pd.date_range("2003", "2004-12-31")
    series = pd.Series(np.arange(len(days)) % 17, [days.year, days.day, days.month])
    grid = series.unstack(fill_value=-999).set_axis(MONTH_NAMES, axis=1).rename_axis(["Year", "Day"])
    table = read_content(grid.to_csv())
    assert (list(table.index), table.value.tolist()) == (list(days), series.tolist())


def test_code_detected_in_one_month_applies_to_all():
    grid = GRID.copy()
    grid[:, 6] *= 20
    grid[2, 0] = grid[5, 6] = 99.99
    assert read_content(format_grid(["Year", *MONTH_NAMES], grid=grid)).value.count() == 142
