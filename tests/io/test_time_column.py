"""Detection of the time column and of its direction."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets.exceptions import TableReadError

VALUES = np.random.default_rng(3).normal(10, 1, 30).round(2).tolist()


def read_series(header, times, template="{}", **options):
    lines = [f"{template.format(time)},{value}" for time, value in zip(times, VALUES, strict=True)]
    return edm.read_table("\n".join([f"{header},n", *lines]).encode(), **options)


@pytest.mark.parametrize("name", ["time", "t", "year", "Time (yr)"])
@pytest.mark.parametrize("is_named", [False, True])
def test_decreasing_numeric_time_requires_ago_option(name, is_named):
    ages, options = range(15_000, 0, -500), {"time": name} if is_named else {}
    with pytest.raises(TableReadError) as raised:
        read_series(name, ages, **options)
    assert raised.value.code == "ambiguous_direction"
    assert [suggestion[:2] for suggestion in raised.value.suggestions] == [("ago", True), ("ago", False)]
    assert read_series(name, ages, ago=True, **options).n.tolist() == VALUES
    assert read_series(name, ages, ago=False, **options).n.tolist() == VALUES[::-1]


def test_time_decreasing_within_replicates_requires_ago_option():
    with pytest.raises(TableReadError, match="forwards or backwards"):
        read_series("core,time", [f"{core},{age}" for core in "ab" for age in range(1500, 0, -100)])


@pytest.mark.parametrize(
    ("name", "start"), [("year", 2020), ("time", 2020), ("day", 30), ("generation", 30), ("AD", 900)]
)
def test_descending_calendar_years_and_counters_are_sorted(name, start):
    assert read_series(name, range(start, start - 30, -1)).n.tolist() == VALUES[::-1]


def test_bc_years_are_negated():
    assert read_series("Year (BC)", range(530, 500, -1)).n.to_dict() == dict(
        zip(range(-530, -500), VALUES, strict=True)
    )


def test_row_order_is_not_suggested_where_it_reverses_time():
    months = list(pd.period_range("2001-01", periods=30, freq="M").astype(str))
    months[9] = "2001-1O"
    suggestions = []
    for times in months, months[::-1]:
        with pytest.raises(TableReadError, match="2001-1O") as raised:
            read_series("month", times)
        suggestions.append([suggestion.option for suggestion in raised.value.suggestions])
    assert suggestions == [["time"], []]


@pytest.mark.parametrize(
    ("header", "template", "frequency"),
    [
        ("year,month", "{0.year},{0.month}", "MS"),
        ("year,doy", "{0.year},{0.day_of_year}", "D"),
        ("year,week", "{:%G,%V}", "W-MON"),
        ("year,month,day,hour", "{0.year},{0.month},{0.day},{0.hour}", "h"),
        ("date", "{:%Y%m%d}", "D"),
        ("date", "{:%d.%m.%Y %H:%M}", "h"),
        ("date,time", "{:%F,%H:%M}", "h"),
    ],
)
def test_dates_before_nanosecond_range_are_parsed(header, template, frequency):
    times = pd.date_range("1610-03-20", periods=30, freq=frequency, unit="us")
    assert list(read_series(header, times, template).index) == list(times)


@pytest.mark.parametrize(
    ("name", "template"),
    [("yyyyddd", "{:%Y%j}"), ("composite", "{:%Y%j}"), ("date", "{:%Y-%j}"), ("ymd", "{:%Y%m%d}")],
)
def test_packed_numeric_dates_keep_their_gaps(name, template):
    days = pd.date_range("2014-12-15", periods=33).delete([4, 5, 20])
    assert list(read_series(name, days, template).index) == list(days)


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("AD", np.arange(850, 940, 3)),
        ("Year CE", np.arange(1400, 1700, 10)),
        ("harvest_year", np.arange(1700, 1760, 2)),
        ("vintage", np.delete(np.arange(1600, 1636), [3, 9, 10, 17, 22, 30])),
    ],
)
def test_year_column_with_unconventional_name_is_detected(name, years):
    assert read_series(name, years).index.tolist() == years.tolist()
