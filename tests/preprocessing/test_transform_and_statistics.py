"""`transform`, the findings of `describe`, and the Dickey-Fuller statistic."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm
from edm_widgets.data.table_builder import build_tables
from edm_widgets.preprocessing.series_statistics import ADF_CRITICAL_VALUE, compute_adf_statistic

x = edm.systems.ricker(200)
pair = edm.systems.coupled_logistic(300)


def test_transform_keeps_rows_and_respects_gaps_and_replicates():
    data = pd.DataFrame(
        {"n": [8, 1, 2, 0, 3, 9], "plot": list("aaabbb")}, [2004, 2001, 2002, 2001, 2002, 2003]
    )
    assert_array_equal(edm.transform(data, "difference", groups="plot").n, [np.nan, np.nan, 1, np.nan, 3, 6])
    assert_allclose(edm.transform(data, {"n": "log"}, groups="plot").n, np.log1p(data.n))
    assert edm.transform(edm.datasets.nino(anomalies=False), "anomaly").corr(edm.datasets.nino()) > 0.95
    with pytest.raises(ValueError, match="negative"):
        edm.transform(x - 1, "log")


@pytest.mark.parametrize(
    ("series", "expected_topics"),
    [
        (x, []),
        (x.iloc[:40], ["length"]),
        (x.mask(x.index % 6 == 0), ["gaps"]),
        (x.round(), ["ties", "zeros"]),
        (edm.systems.random_walk(), ["trend"]),
        (edm.systems.seasonal_pair().x, ["season"]),
        (x.mask(x.index == 9, -500), ["outliers"]),
    ],
)
def test_describe_flags_the_expected_topics(series, expected_topics):
    assert [finding.topic for finding in edm.describe(series).problems] == expected_topics


def test_describe_escapes_variable_names_in_html():
    assert "<i>" not in edm.describe(x.rename("<i>a"))._repr_html_()


def test_describe_and_transform_skip_text_columns():
    with_notes = pair.assign(notes="dry")
    assert repr(edm.describe(with_notes)) == repr(edm.describe(pair))
    assert edm.transform(with_notes, {"x": "log"}).equals(with_notes.assign(x=np.log(pair.x)))


def test_log_offset_is_half_the_smallest_positive_value():
    assert_allclose(np.exp(edm.transform([0, 0.002, 0.01], "log")), [0.001, 0.003, 0.011])


@pytest.mark.parametrize("lag_count", [0, 1, 4])
@pytest.mark.parametrize("is_random_walk", [False, True])
def test_adf_statistic_matches_statsmodels(lag_count, is_random_walk):
    from statsmodels.tsa.adfvalues import mackinnonp
    from statsmodels.tsa.stattools import adfuller

    noise = np.random.default_rng(lag_count).normal(size=120)
    values = noise.cumsum() if is_random_walk else noise
    (table,) = build_tables(x=values)
    padded = np.r_[[values[0]] * lag_count, values]  # differences before the start count as 0
    assert compute_adf_statistic(values, table.timeline, lag_count) == pytest.approx(
        adfuller(padded, lag_count, autolag=None)[0]
    )
    assert mackinnonp(ADF_CRITICAL_VALUE) == pytest.approx(0.05, abs=0.01)
