"""`resample` does not average rows that belong to different labelled series."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm

DATES = pd.date_range("2020-01-01", periods=60, freq="5D", name="date")
COUNTS = np.random.default_rng(0).poisson(20, 120)


def make_table(is_simultaneous, **columns):
    index = DATES.repeat(2) if is_simultaneous else pd.date_range("2020-01-01", periods=120, freq="3D")
    return pd.DataFrame({"count": COUNTS, **columns}, index)


@pytest.mark.parametrize("is_simultaneous", [True, False])
@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("species", ["hare", "lynx"] * 60),
        ("Art", pd.Categorical(["Lepus europaeus", "Lynx lynx"] * 60)),
        ("site", ["east", "west"] * 60),
        ("site_id", [1, 2] * 60),
        ("species code", [101, 102] * 60),
    ],
)
def test_labels_are_not_averaged(name, labels, is_simultaneous):
    table = make_table(is_simultaneous, **{name: labels}, notes="dry")
    with pytest.raises(edm.InvalidInputError, match="pivot") as error_info:
        edm.resample(table, "month")
    assert error_info.value.code == "mixed_labels"
    assert {suggestion[:2] for suggestion in error_info.value.suggestions} == {
        ("pivot", name),
        ("groups", name),
        ("average_over", name),
    }
    assert edm.resample(table, "month", groups=name)[name].nunique() == 2


@pytest.mark.parametrize("labels", [[0.5, 10.0] * 60, [True, False] * 60])
def test_a_numeric_factor_is_not_averaged(labels):
    with pytest.raises(edm.InvalidInputError, match="'depth'"):
        edm.resample(make_table(True, depth=labels), "month")


def test_a_second_label_column_is_added_to_the_suggested_groups():
    table = make_table(True, site=["east"] * 60 + ["west"] * 60, species=["hare", "lynx"] * 60)
    with pytest.raises(edm.InvalidInputError, match=r"groups=\['site', 'species'\]"):
        edm.resample(table, "month", groups="site")


@pytest.mark.parametrize("is_simultaneous", [True, False])
@pytest.mark.parametrize(
    "columns",
    [
        {"notes": ["windy", "calm", "net torn"] * 40},
        {"Bemerkung": [f"sample {number}" for number in range(120)]},
        {"Bemerkung": ["windy", None, None, "calm", None, None] * 20},
        {"log": ["the net was torn on a rock", *["nothing of note on this visit"] * 2] * 40},
        {"species": "hare"},
        {"north pond": COUNTS[::-1]},
        {"present": np.random.default_rng(1).integers(0, 2, 120)},
    ],
)
def test_annotations_and_measurements_are_not_labels(columns, is_simultaneous):
    table = make_table(is_simultaneous, **columns)
    expected = table["count"].resample("MS").mean()
    assert edm.resample(table, "month")["count"].tolist() == expected.tolist()


def test_average_over_pools_the_labels_and_records_it():
    table = make_table(True, quadrat=[1, 2] * 60)
    means = edm.resample(table, "month", average_over="quadrat")
    assert means.to_dict("list") == {"count": table["count"].resample("MS").mean().tolist()}
    assert "over every 'quadrat'" in means.attrs["account"][-1]


def test_a_missing_value_code_is_masked_before_averaging():
    series = pd.Series(COUNTS[:60], DATES, name="count")
    series.iloc[0] = -999
    with pytest.warns(UserWarning, match="-999"):
        assert edm.resample(series, "month").iloc[0] == COUNTS[1:7].mean()
    series.attrs["keep_codes"] = True
    means = edm.resample(series, "month")
    assert (means.iloc[0], means.attrs["keep_codes"]) == (series.iloc[:7].mean(), True)


def test_long_labels_are_not_averaged():
    labels = ["GDP per capita (current US$)", "Life expectancy at birth, total (years)"]
    frame = pd.DataFrame({"Series Name": labels * 30, "value": np.arange(60.0)})
    with pytest.raises(edm.InvalidInputError, match="pivot='Series Name'"):
        edm.resample(frame.set_axis(pd.date_range("2001", periods=30).repeat(2)), "month")


def test_groups_may_name_an_integer_column():
    table = make_table(True, site=["east", "west"] * 60)
    expected = edm.resample(table, "month", groups="site").rename(columns={"site": 7})
    assert edm.resample(table.rename(columns={"site": 7}), "month", groups=7).equals(expected)
