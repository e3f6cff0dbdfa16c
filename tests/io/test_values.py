"""Missing-value codes, flags, labels and names."""

import numpy as np
import pandas as pd
import pytest

from edm_widgets.data.missing_codes import KEEP_CODES
from edm_widgets.exceptions import TableReadError
from tests.io.helpers import read_content

LEVELS = np.random.default_rng(2).normal(10, 1, 40).round(2).tolist()
YEARS = range(1961, 2001)


def format_table(header, *columns):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


CODED = format_table("year,level", YEARS, [-999, -1, *LEVELS[2:-2], -99.99, -99.99])


def test_codes_are_missing_and_recorded():
    table = read_content(CODED)
    assert table.level.dropna().tolist() == [-1, *LEVELS[2:-2]]
    assert any("-999, -99.99 in 'level' (3 cells)" in note for note in table.attrs["account"])
    assert KEEP_CODES not in table.attrs


def test_missing_adds_to_the_detected_codes():
    assert read_content(CODED, missing=-1).level.dropna().tolist() == LEVELS[2:-2]


def test_keep_codes_preserves_codes_and_sets_attribute():
    table = read_content(CODED, keep_codes=True)
    assert (table.level.count(), table.level.min(), table.attrs[KEEP_CODES]) == (40, -999, True)


def test_codes_are_detected_per_pivoted_variable():
    counts = [999, *LEVELS[1:], *(100 * level for level in LEVELS[1:]), 999]
    text = format_table("year,species,n", [*YEARS] * 2, ["hare"] * 40 + ["vole"] * 40, counts)
    assert read_content(text, pivot="species").count().to_dict() == {"hare": 39, "vole": 40}


def test_replicate_label_is_not_masked_as_code():
    stations = [1, 2, 3, 9999] * 10
    assert read_content(format_table("year,station,n", YEARS, stations, LEVELS)).station.tolist() == stations


def test_flags_are_removed_from_numbers_but_not_from_labels():
    cells = [f"{LEVELS[0]} p", *LEVELS[1:-1], f"{LEVELS[-1]}[e]"]
    table = read_content(format_table("year,diet,n", YEARS, ["1 b", "1 c"] * 20, cells))
    assert (table.n.tolist(), set(table.diet)) == (LEVELS, {"1 b", "1 c"})


def test_unit_suffix_is_not_removed_as_flag():
    with pytest.raises(TableReadError, match="30 sec"):
        read_content(format_table("year,n", YEARS, [*LEVELS[:-1], "30 sec"]))


@pytest.mark.parametrize(
    ("labels", "expected_count"),
    [
        (["ZA"] * 30 + ["NA"] * 10, 40),
        (["Europe"] * 20 + ["NA"] * 20, 40),
        (["windy", "dry", "dry"] + ["NA"] * 37, 3),
    ],
)
def test_na_is_a_label_among_similar_labels(labels, expected_count):
    assert read_content(format_table("year,origin,n", YEARS, labels, LEVELS)).origin.count() == expected_count


@pytest.mark.parametrize("row_count", [40, 301, 2000])
@pytest.mark.parametrize("delay", ["0s", "7min"])
def test_logger_event_rows_are_dropped(row_count, delay):
    hours = pd.date_range("2020-05-14", periods=row_count, freq="h")
    lines = [f"{hour},{LEVELS[index % 40]},," for index, hour in enumerate(hours)]
    lines.insert(2, f"{hours[1] + pd.Timedelta(delay)},,Logged,")
    lines.insert(-1, f"{hours[-2] + pd.Timedelta(delay)},,,Logged")
    table = read_content("\n".join(["Date Time,Temp,Started,Stopped", *lines]))
    assert list(table.index) == list(hours)
    assert table.Temp.count() == row_count


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (",,,Wet,Wet\n,Mass,Size,Mass,Size\nYear,M,S,,", ["Mass M", "Size S", "Wet Mass", "Wet Size"]),
        (
            "Traps\nYear,hare,hare,lynx,lynx\n,old,young,old,young",
            ["hare old", "hare young", "lynx old", "lynx young"],
        ),
        (',"North\npond",,South,\nYear,a,b,a,b', ["North pond a", "North pond b", "South a", "South b"]),
        ("Site,N,,S,\nYear,a,b,a,b\n,kg,kg,kg,kg", ["N a", "N b", "S a", "S b"]),
        (",North,North,South,South\nYear,a,b,c,d", ["a", "b", "c", "d"]),
    ],
)
def test_stacked_names_are_joined_where_one_row_is_incomplete(header, expected):
    table = read_content(format_table(header, YEARS, *[LEVELS] * 4))
    assert (list(table), table.index.name, len(table)) == (expected, "Year", 40)


@pytest.mark.parametrize("times", [YEARS, pd.period_range("2001-01", periods=40, freq="M")])
def test_metadata_rows_below_header_are_skipped(times):
    header = "Label,flow,depth\nIdentifier,004417,004418\nLatitude,45.5,46.5\nPeriod,,"
    table = read_content(format_table(header, times[::-1], LEVELS[::-1], LEVELS))
    assert table.flow.tolist() == LEVELS


def test_wide_row_outside_the_sample_is_reported():
    lines = [f"{step},{step % 7}" for step in range(3000)]
    lines[1234] += ",5,6"
    with pytest.raises(TableReadError, match="Line 1236 has 4 values") as raised:
        read_content("\n".join(["step,n", *lines]))
    assert raised.value.code == "too_many_values"
