"""File formats of agencies, data loggers and laboratories, and errors that a suggested option resolves."""

import datetime

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from devtools.paths import SHARED
from edm_widgets.exceptions import TableReadError
from tests.io.helpers import build_workbook, read_content, save_workbook

VALUES = edm.systems.ricker(48).round(3).tolist()
MONTHS, DAYS = pd.date_range("2001", periods=48, freq="MS"), pd.date_range("2021-01-01", periods=48)
THREE_MONTH_WINDOWS = ["DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ"]
YEARS = range(1961, 2009)


def format_file(header, template, times, footer=""):
    return (
        header
        + "".join(template.format(time, x=x) + "\n" for time, x in zip(times, VALUES, strict=True))
        + footer
    )


def format_monthly_rows(header, footer=""):
    return (
        header
        + "".join(f"{2001 + i} " + " ".join(map(str, VALUES[12 * i : 12 * i + 12])) + "\n" for i in range(4))
        + footer
    )


def build_berlin_times(step, start="2021-03-20"):
    return pd.date_range(start, periods=48, freq=step, tz="Europe/Berlin")


HOURS, MONDAYS = (
    pd.date_range("2021-06-01", periods=48, freq="h"),
    pd.date_range("2020-10-05", periods=48, freq="7D"),
)


def format_rows_from_october(name, years):
    lines = [f"{year}," + ",".join(map(str, VALUES[12 * i : 12 * i + 12])) for i, year in enumerate(years)]
    return "\n".join([f"{name},Oct,Nov,Dec,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep", *lines])


FORMAT_CASES = {  # the file, the name of its series, and its times
    "prose above": (
        format_file("# Values may change as we\n# learn.\n", "{:%Y  %m}  {x}", MONTHS),
        "column 3",
        MONTHS,
    ),
    "a header behind %": (
        format_file("% Lake\n% Year, Month, Heat\n\n", " {:%Y %m} {x}", MONTHS),
        "Heat",
        MONTHS,
    ),
    "a row of formats": (format_file("# gauge\nday\tflow\n20d\t14n\n", "{:%F}\t{x}", DAYS), "flow", DAYS),
    "a logger's four headings": (
        format_file(
            '"TOA5","mast","CR"\n"TIMESTAMP","RECORD","Air"\n"TS","RN","Deg C"\n"","","Avg"\n',
            '"{:%F %T}",7,{x}',
            DAYS,
        ),
        "Air",
        DAYS,
    ),
    "a name over two lines": (format_file('year,"hare\n(pairs)"\n', "{},{x}", YEARS), "hare (pairs)", YEARS),
    "a long preamble": (format_file("Note 1: see 2, 3\n" * 700 + "year\tn\n", "{}\t{x}", YEARS), "n", YEARS),
    "summary rows": (format_file("year,n\n", "{},{x}", YEARS, "\nmean,1.0\nst dev,0.8\n"), "n", YEARS),
    "a provisional year": (format_file("year,n\n", "{},{x}", [*YEARS[:-1], "2008*"]), "n", YEARS),
    "a year to a row": (
        format_monthly_rows("Index\nYear " + " ".join(MONTHS[:12].strftime("%b")) + "\n"),
        "value",
        MONTHS,
    ),
    "a year to a row, without a header": (
        format_monthly_rows(" 2001 2004\n", " -99.9\n from 2 buoys\n"),
        "value",
        MONTHS,
    ),
    "running seasons": (
        format_file(
            "SEAS YR v\n", "{} {x}", [f"{THREE_MONTH_WINDOWS[m.month - 1]} {m.year}" for m in MONTHS]
        ),
        "v",
        MONTHS,
    ),
    "months in another language": (
        format_file("Year,Month,v,Date\n", "{0:%Y,%m},{x},ene {0:%Y}", MONTHS),
        "v",
        MONTHS,
    ),
    "ISO weeks": (
        format_file("week,v\n", "{:%G-W%V},{x}", weeks := pd.date_range("2009-06-01", periods=48, freq="7D")),
        "v",
        weeks,
    ),
    "weeks from Sunday": (
        format_file(
            "YEAR,WEEK,v\n", "{},{x}", [f"2014,{w}" if w < 54 else f"2015,{w - 53}" for w in range(30, 78)]
        ),
        "v",
        pd.date_range("2014-07-20", periods=48, freq="7D"),
    ),
    "minutes": (
        format_file(
            "year,month,day,hour,minute,v\n",
            "{:%Y,%m,%d,%H,%M},{x}",
            quarter_hours := pd.date_range("2021", periods=48, freq="15min"),
        ),
        "v",
        quarter_hours,
    ),
    "a date and its time, between spaces": (
        format_file("time v\n", "{:%F %T} {x}", quarter_hours),
        "v",
        quarter_hours,
    ),
    "UTC": (
        format_file("date,v\n", "{:%F %T} UTC,{x}", quarter_hours),
        "v",
        quarter_hours.tz_localize("UTC"),
    ),
    "local midnights": (
        format_file("date,v\n", "{},{x}", build_berlin_times("D")),
        "v",
        build_berlin_times("D").tz_localize(None),
    ),
    "local hours": (
        format_file("date,v\n", "{},{x}", build_berlin_times("h", "2021-03-27")),
        "v",
        build_berlin_times("h", "2021-03-27"),
    ),
    "a short year first": (format_file("date,v\n", "{:%y-%m-%d},{x}", DAYS), "v", DAYS),
    "before 1677": (
        format_file("date,v\n", "{}-06-01,{x}", range(1500, 1548)),
        "v",
        [datetime.datetime(y, 6, 1) for y in range(1500, 1548)],
    ),
    "a date by another name": (format_file("ID;MESS_DATUM;v\n", "44;{:%Y%m%d%H};{x}", HOURS), "v", HOURS),
    "a buoy": (
        format_file("#YY MM DD hh mm v\n", "{:%y %m %d %H %M} {x}", quarter_hours),
        "v",
        quarter_hours,
    ),
    "a date and an hour as numbers": (
        format_file("YYYYMMDD,HHMM,v\n", "{0:%Y%m%d},{0.hour}00,{x}", HOURS),
        "v",
        HOURS,
    ),
    "a date once for its hours": (
        format_file(
            "date,time,v\n", "{},{x}", [f"{hour:%F}" * (hour.hour == 0) + f",{hour:%H:%M}" for hour in HOURS]
        ),
        "v",
        HOURS,
    ),
    "weeks with their year": (format_file("week,v\n", "{:%G%V},{x}", MONDAYS), "v", MONDAYS),
    "days with their year": (format_file("date,v\n", "{:%Y%j},{x}", MONDAYS), "v", MONDAYS),
    "years as R's row names": (format_file('"v"\n', '"{}" {x}', YEARS), "v", YEARS),
    "an empty column with a time's name": (
        format_file("Generation,SampleYear,v\n", ",{},{x}", YEARS),
        "v",
        YEARS,
    ),
    "estimated and provisional": (
        format_file("yyyy mm v\n", "{:%Y %m} {x}*", MONTHS).removesuffix("\n") + " Provisional\n",
        "v",
        MONTHS,
    ),
    "names in two rows": (format_file("year,N,,S,\n,a,b,a,b\n", "{},1,2,3,{x}", YEARS), "S b", YEARS),
    "water years": (format_rows_from_october("Water Year", range(2001, 2005)), "value", MONTHS.shift(-3)),
    "split years by month": (
        format_rows_from_october("Season", ["2000-01", "2001-02", "2002-03", "2003-04"]),
        "value",
        MONTHS.shift(-3),
    ),
    "before the present": (format_file("Age (ka BP),v\n", "{},{x}", range(47, -1, -1)), "v", range(-47, 1)),
    "a logger's events": (
        format_file(
            '"#","Date Time","v","Event"\n',
            "{0.day_of_year},{0:%m/%d/%y %I:%M %p},{x},",
            DAYS,
            "99,02/17/21 07:12 AM,,Off\n",
        ),
        "v",
        DAYS,
    ),
}


@pytest.mark.parametrize(("text", "name", "times"), FORMAT_CASES.values(), ids=FORMAT_CASES)
def test_source_format_gives_expected_values_and_times(text, name, times):
    table = read_content(text)
    assert table[name].tolist() == VALUES
    assert list(table.index) == list(times)


SIMPLE_ROWS = [["year", "n"], *zip(YEARS, VALUES, strict=True)]
RECOVERABLE_ERROR_CASES = {  # the file, and a pattern that its error message must match
    "day or month": ("date,n\n03/04/2020,1\n04/04/2020,2\n", "on line 2"),
    "year or day": ("date,n\n01-02-03,1\n02-02-03,2\n03-02-03,5\n", "ambiguous"),
    "no year": (format_file("date,n\n", "{:%b %d},{x}", DAYS), "no year"),
    "swapped in some rows": (
        format_file(
            "date,n\n", "{},{x}", [f"{day:%m/%d/%Y}" if day.day < 13 else f"{day:%d/%m/%Y}" for day in DAYS]
        ),
        "swapped",
    ),
    "thousands": ("year;n\n2001;987\n2002;1,234\n", "Line 3"),
    "every bad cell": (
        "Title\n\nyear,a,b\n2001,<0.1,1\n2002,2,1_2\n2003,x,3\n2004,4,5\n",
        "Line 4.*line 5.*1_2.*line 6",
    ),
    "mostly below a limit": (
        format_file("year,a,p\n", "{},{x},<0.1", YEARS, "2009,1,0.4\n"),
        "'<0.1' in column 'p'",
    ),
    "week 99": ("year,week,n\n2001,1,5\n2001,2,6\n2001,99,7\n", "Line 4"),
    "day 999": ("year,doy,n\n2001,1,5\n2001,999,6\n2001,3,7\n", "Line 3"),
    "no time in a row": ('year,n,notes\n2001,1,"two\nlines"\n,2,\n2003,3,\n2004,1,\n', "Line 4 has no year"),
    "a mistyped last year": (format_file("year,n\n", "{},{x}", [*YEARS[:-1], "2OO8"]), "Line 49"),
    "negatives in brackets": ("year,n\n2001,(1.5)\n2002,(2)\n2003,3\n2004,(1)\n", "Line 2"),
    "thousands of years": (format_file("Time (ka),n\n", "{},{x}", range(48)), "forwards or backwards"),
    "a day that starts again": ("day,n\n30,1\n31,4\n1,2\n2,5\n", "again on line 4"),
    "months across New Year": (format_rows_from_october("year", range(2001, 2005)), "starts or ends"),
    "an age": (format_file("age,n\n", "{},{x}", range(48)), "forwards or backwards"),
    "Cyrillic": (format_file("год;щука\n", "{};{x}", YEARS).encode("cp1251"), "garbled"),
    "two sheets": (save_workbook(build_workbook(first=SIMPLE_ROWS, second=SIMPLE_ROWS)), "Several sheets"),
    "formulas": (
        save_workbook(build_workbook(counts=[*SIMPLE_ROWS, [2009, "=B2*2"]])),
        "Line 50.*never calculated",
    ),
    "a second table": (format_file("year,n\n", "{},{x}", YEARS, "\nday,m\n1,2\n2,3\n3,5\n"), "Line 51"),
    "side by side": ("year,hare,yr,lynx\n2001,1,2003,3\n2002,2,2004,4\n", "side by side"),
}


@pytest.mark.parametrize(("text", "pattern"), RECOVERABLE_ERROR_CASES.values(), ids=RECOVERABLE_ERROR_CASES)
def test_every_suggested_option_resolves_its_error(text, pattern):
    with pytest.raises(TableReadError, match=pattern) as raised:
        read_content(text)
    assert raised.value.suggestions
    for suggestion in raised.value.suggestions:
        assert f"{suggestion.option}={suggestion.value!r}" in str(raised.value)
        assert len(read_content(text, **{suggestion.option: suggestion.value})) >= 2


@pytest.mark.parametrize(
    ("content", "options", "pattern"),
    [
        (b"year,n\n2001,1\n2002,2\n", {"encoding": "utf-9"}, "utf-9"),
        ("year,é\n2001,1\n2002,2\n".encode("cp1252"), {"encoding": "utf-8"}, "cannot be read"),
        (b"%PDF-1.7\n1 0 obj\n2 0 obj\n", {}, "a PDF, not a table"),
        (b"year a b\n2001 1.5 2\n2002     3\n2003 1.5 2\n", {}, "Line 3 has 2 values"),
        (b'year,n,note\n2001,1,"open\n2002,2,\n2003,3,\n', {}, "line 2"),
    ],
)
def test_unreadable_file_error_names_the_cause(content, options, pattern):
    with pytest.raises(ValueError, match=pattern):
        edm.read_table(content, **options)


def test_account_records_every_change():
    text = "Pond\nday;n\n" + "".join(
        f"{day};{x}\n" for day, x in zip([5, 4.1, 2, 1], [1, "ND", -999, 4], strict=True)
    )
    table = read_content(text + "Total;5\n", missing=-999)
    account = " ".join(table.attrs["account"])
    for expected in (
        "names are on line 2",
        "line 1 (above",
        "line 7 (below",
        "'-999', 'ND'",
        "turned round",
        "1 missing",
    ):
        assert expected in account
    assert "snapped" in account
    assert table.attrs["account"][0] in repr(edm.describe(table))


def test_row_order_fallback_warns_and_unlabelled_total_is_dropped():
    with pytest.warns(UserWarning, match="No time column found; using row order"):
        table = read_content(format_file("a,b\n", "{},{x}", VALUES[::-1], f"{sum(VALUES)},{sum(VALUES)}\n"))
    assert table.b.tolist() == VALUES
    assert "Left out: line 50 (a total)." in table.attrs["account"]


def test_typed_cells_keep_their_types():
    cells = [
        ["year", "text", "typed", "other"],
        [2001, "1.273", 1.273, "1.280,5"],
        [2002, "2.001", 2.5, "3,5"],
    ]
    assert read_content(save_workbook(build_workbook(counts=cells))).loc[2001].tolist() == [
        1273,
        1.273,
        1280.5,
    ]


def test_pivot_gives_one_column_per_label():
    text = format_file(
        "year,species,count\n", "{},{x}", [f"{1961 + i // 2},{['hare', 'lynx'][i % 2]}" for i in range(48)]
    )
    with pytest.raises(TypeError, match="pivot='species'"):
        edm.simplex(read_content(text))
    assert read_content(text, pivot="species").to_dict("list") == {"hare": VALUES[::2], "lynx": VALUES[1::2]}


def test_multiple_group_columns_form_composite_labels():
    table = read_content(
        format_file(
            "time,flow,replicate,n\n",
            "{},{x}",
            [f"{i % 12},0.{3 + i // 24},{i // 12 % 2}" for i in range(48)],
        )
    )
    assert edm.simplex(table, groups=["flow", "replicate"]).by_group().n.to_dict() == dict.fromkeys(
        ["0.3, 0", "0.3, 1", "0.4, 0", "0.4, 1"], 10
    )


def test_weekday_dates_suggest_working_day_resampling():
    table = read_content(format_file("date,n\n", "{:%F},{x}", pd.bdate_range("2020-01-01", "2020-03-06")))
    with pytest.raises(ValueError, match=r"edm.resample\(data, 'working day'\)"):
        edm.simplex(table, E=5)
    future = edm.extrapolate(edm.resample(table, "working day"), 1, E=5)
    assert future.index[0] == pd.Timestamp("2020-03-09")


def test_describe_reports_other_columns_beside_constant_column():
    findings = edm.describe(read_content(format_file("year,height,n\n", "{},44,{x}", YEARS))).to_frame().found
    assert findings["height", "constant"] == "Always 44."
    assert findings["n", "length"].startswith("48 values")


def test_sampling_seasons_may_have_different_phases():
    starts = "2010-05-03", "2011-05-09", "2012-05-03", "2013-05-15"
    days = [day for start in starts for day in pd.date_range(start, periods=12, freq="14D")]
    table = read_content(format_file("date,n\n", "{:%F},{x}", days))
    assert edm.simplex(table, E=2).n == 40
    assert edm.extrapolate(table, 1).index[0] == days[-1] + pd.Timedelta(days=14)


def test_resample_averages_irregular_samples_without_imputation():
    days = pd.to_datetime(["2020-01-03", "2020-01-30", "2020-02-11", "2020-04-20", "2020-01-05"])
    samples = pd.DataFrame({"n": [1, 3, 5, 7, 9], "site": list("aaaab"), "notes": "dry"}, days)
    months = edm.resample(samples, "month", groups="site")
    assert list(zip(months.index.month, months.site, months.n, strict=True)) == [
        (1, "a", 2),
        (1, "b", 9),
        (2, "a", 5),
        (4, "a", 7),
    ]


def test_arrow_date_index_is_extrapolated():
    pyarrow = pytest.importorskip("pyarrow")
    series = pd.Series(VALUES, pd.Index(DAYS.date, pd.ArrowDtype(pyarrow.date32())))
    assert edm.extrapolate(series, 1).index[0] == DAYS[-1] + pd.Timedelta(days=1)


EXPECTED_ROW_COUNTS = {
    "site-called-SD.csv": 120,
    "plot-with-hash.csv": 120,
    "label-ends-in-total.csv": 120,
    "logger-events.csv": 48,
}


@pytest.mark.reference_data
@pytest.mark.filterwarnings("ignore:No time column")
def test_every_reference_file_is_readable_with_at_most_one_suggested_option():
    paths = [path for path in (SHARED / "inputs" / "in-the-wild").iterdir() if path.suffix != ".md"]
    assert len(paths) >= 35
    for path in paths:
        try:
            table = edm.read_table(path)
        except TableReadError as error:
            table = edm.read_table(path, **dict([error.suggestions[0][:2]]))
        assert len(table) == EXPECTED_ROW_COUNTS.get(path.name, len(table)) >= 32, path
        assert np.isfinite(table.select_dtypes("number")).any(axis=None), path
