"""CSV dialects, encodings, date formats and workbooks, as `read_table` must accept them."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from devtools.paths import SHARED
from tests.io.helpers import read_content

CLEAN = "year,voles,owls\n1998,7.5,2.25\n1999,1250.5,\n2000,-3.75,4.5\n2001,8,1.5\n"
EXPECTED = pd.DataFrame(
    {"voles": [7.5, 1250.5, -3.75, 8], "owls": [2.25, np.nan, 4.5, 1.5]},
    pd.Index([1998, 1999, 2000, 2001], name="year"),
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
CSV_DIALECTS = {
    "clean": CLEAN,
    "semicolons": EUROPEAN,
    "thousands points": EUROPEAN.replace("1250", "1.250"),
    "thousands spaces": EUROPEAN.replace("1250", "1\u202f250"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",\n", ",NA\n").replace(",", "   "),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "a hint for Excel": "sep=;\n" + EUROPEAN,
    "titles": "Survey of 2001,,\nSite,North,\n,,\n" + CLEAN,
    "comments": "# counts\n# 2 species, 4 years\n" + CLEAN,
    "numpy": "# " + CLEAN,
    "units": CLEAN.replace("owls\n", "owls\n,(per ha),(pairs)\n"),
    "dashes for units": CLEAN.replace("owls\n", "owls\n,-,-\n"),
    "empty rows and columns": "," + CLEAN.replace("\n", ",,\n\n,,\n,"),
    "notes and totals": CLEAN + "Total,1262.25,8.25\n\nSource: field books\n",
    "a repeated header": CLEAN.replace("2000", "year,voles,owls\n2000"),
    "a true minus": CLEAN.replace("-", "−").replace(",\n", ",#N/A\n"),
    "short rows": CLEAN.replace(",\n", "\n"),
    "row numbers": EXPECTED.reset_index().to_csv(),
    "write.table": EXPECTED.reset_index().to_csv(sep=" ", na_rep="NA", index_label=False),
    "newest first": EXPECTED.iloc[::-1].to_csv(),
}


@pytest.mark.parametrize("text", CSV_DIALECTS.values(), ids=CSV_DIALECTS)
def test_csv_dialect_gives_expected_table(text):
    assert_frame_equal(read_content(text), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_is_detected(encoding, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(EUROPEAN.replace("voles", "Wühlmäuse °C"), encoding)
    assert_frame_equal(edm.read_table(path), EXPECTED.rename(columns={"voles": "Wühlmäuse °C"}))


@pytest.mark.parametrize(
    "date_format",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y%m%d",
        "%Y/%m/%d 00:00",
        "%m/%d/%Y 12:00 AM",
    ],
)
def test_daily_date_format_is_parsed(date_format):
    days = pd.date_range("1999-12-25", periods=20)
    assert list(
        read_content("Date;n\n" + "".join(f"{day:{date_format}};{i}\n" for i, day in enumerate(days))).index
    ) == list(days)


@pytest.mark.parametrize(
    ("header", "date_format"),
    [
        ("Year,Month", "%Y,%m"),
        ("MONTH,YEAR", "%B,%Y"),
        ("when", "%Y-%m"),
        ("month", "%b-%y"),
        ("date", "%Y%m"),
        ("date", "%d/%m/%Y"),
        ("date", "%m/%d/%Y"),
    ],
)
def test_monthly_date_format_is_parsed(header, date_format):
    months = pd.date_range("1958-11", periods=30, freq="MS")
    table = read_content(
        f"{header},n\n" + "".join(f"{month:{date_format}},{i}\n" for i, month in enumerate(months))
    )
    assert (list(table.index), list(table)) == (list(months), ["n"])


@pytest.mark.parametrize(
    ("text", "pattern", "option", "is_expected"),
    [
        (
            "date,n\n03/04/2020,1\n04/04/2020,2\n",
            "ambiguous.*dayfirst",
            {"dayfirst": True},
            lambda table: table.index[0].month == 4,
        ),
        (
            "year;n\n2001;1,234\n2002;987\n",
            "ambiguous.*decimal",
            {"decimal": "."},
            lambda table: table.n[2001] == 1234,
        ),
        (
            CLEAN.replace("-3.75", "<0.1"),
            "Line 4.*voles.*missing=",
            {"missing": "<0.1"},
            lambda table: table.voles.count() == 3,
        ),
        (CLEAN.replace("7.5", "7.S"), "Line 2.*labels=", {"labels": "voles"}, lambda table: len(table) == 4),
        (
            CLEAN.replace("1999", ""),
            "Line 3 has no year",
            {"time": False},
            lambda table: table.shape == (4, 3),
        ),
    ],
)
def test_ambiguity_error_names_the_resolving_option(text, pattern, option, is_expected):
    with pytest.raises(ValueError, match=pattern):
        read_content(text)
    assert is_expected(read_content(text, **option))


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (b"", "No table"),
        (b"a,b\n", "No table"),
        (b"day,n\n1,2,5\n2,3,5\n", "Line 2 has 3"),
        (b"\xd0\xcf\x11\xe0", "xlsx"),
        (b"PK\x03\x04x", "workbook"),
        (bytes(range(256)), "not text|No table"),
        (CLEAN.replace("1250", "1,250").replace(",\n", ",3\n").encode(), "Line 3 has 4"),
    ],
)
def test_invalid_file_raises(content, pattern):
    with pytest.raises(ValueError, match=pattern):
        edm.read_table(content)


@pytest.mark.filterwarnings("ignore:No time column")
def test_without_time_every_column_is_a_variable():
    assert read_content("T,rain\n3,1\n1,5\n2,7\n").to_numpy().tolist() == [[3, 1], [1, 5], [2, 7]]
    assert read_content("3,1\n1,5\n2,7\n").shape == (3, 2)
    assert read_content("mass\n1,5\n2,25\n3\n").mass.tolist() == [1.5, 2.25, 3]


def test_labels_are_kept_for_groups():
    table = read_content(
        "plot,year,n\n" + "".join(f"{plot},{2000 + i},{i * i % 7}\n" for plot in "AB" for i in range(12))
    )
    assert edm.simplex(table, groups="plot").n == 20


def test_spreadsheet_serial_days_are_parsed_as_dates():
    assert read_content("Date,n\n43831,1\n43832,2\n").index[0] == pd.Timestamp("2020-01-01")


def test_numeric_missing_option_matches_equal_values():
    assert read_content(CLEAN.replace("-3.75", "-999.0"), missing=-999).voles.count() == 3


def test_workbook_data_sheet_is_detected_or_must_be_named():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["About these data"])
    sheet = workbook.create_sheet("counts")
    for row in [
        ["Counts"],
        [],
        ["day", "n", "site"],
        *([datetime.date(2020, 3, d), d + 0.125, "north"] for d in (1, 2, 3)),
    ]:
        sheet.append(row)
    workbook.save(file)
    table = edm.read_table(file.getvalue())
    assert (table.n.tolist(), table.index[0], table.site.iloc[0]) == (
        [1.125, 2.125, 3.125],
        pd.Timestamp("2020-03-01"),
        "north",
    )
    workbook.copy_worksheet(sheet)
    workbook.save(file := io.BytesIO())
    with pytest.raises(ValueError, match="sheet="):
        edm.read_table(file.getvalue())
    assert_frame_equal(edm.read_table(file.getvalue(), sheet="counts"), table)


@pytest.mark.reference_data
def test_reference_csv_dialects_give_same_table():
    files = sorted((SHARED / "inputs").glob("*.csv"))
    assert len(files) > 1
    for path in files:
        assert_frame_equal(edm.read_table(path), pd.read_csv(SHARED / "inputs" / "clean.csv", index_col=0))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("date A,a,date B,b\n2020-01-01,1,2020-01-03,3\n2020-01-02,2,2020-01-04,4\n", "side by side"),
        ("year,hare,year,lynx\n2001,1,2003,3\n2002,2,2004,4\n", "side by side"),
        ("year,n\n2001,1\n2002,(4)\n2003,2\n", "Line 3"),
    ],
)
def test_layout_that_would_be_misread_raises(text, pattern):
    with pytest.raises(ValueError, match=pattern):
        read_content(text)


@pytest.mark.parametrize("start", [1981, 1998, 2001])
def test_split_years_are_indexed_by_first_year(start):
    years = list(range(start, start + 4))
    assert (
        read_content(
            "winter,n\n" + "".join(f"{y}/{(y + 1) % 100:02d},{y % 3}\n" for y in years)
        ).index.tolist()
        == years
    )


def test_block_labels_are_forward_filled_and_subtotals_dropped():
    table = read_content(
        "plot,year,n\n1.1,2001,1\n,2002,2\n,2003,4\nplot total,,7\n1.10,2001,5\n,2002,3\n,2003,1\n"
    )
    assert table.groupby("plot").n.sum().to_dict() == {"1.1": 7, "1.10": 9}
