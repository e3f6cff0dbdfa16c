"""`LaggedCandidates` is equivalent to the dense matrix that it does not store."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from edm_widgets.data.table_builder import build_tables
from edm_widgets.models.stepwise import candidates
from edm_widgets.models.stepwise.sample import RegressionSample
from edm_widgets.models.stepwise.terms import (
    build_basis,
    build_fourier_terms,
    build_lag_terms,
    concatenate_terms,
)


def create_candidates(values, lags, groups=None):
    (table,) = build_tables(groups, x=values)
    timeline, bases = table.timeline, [build_basis(row, row) for row in table.values]
    previous_response = timeline.shift_values(table.values[0], -1)
    sample, time_terms = (
        RegressionSample(timeline, ~np.isnan(previous_response), detrend=True),
        build_fourier_terms(timeline, 12, 0.0),
    )
    blocks = [candidates.LagBlock(variable, lag, 1.0) for variable in range(len(bases)) for lag in lags]
    parts = (
        build_lag_terms(timeline.shift_values(bases[variable], -lag), lag, previous_response, penalty)
        for variable, lag, penalty in blocks
    )
    lagged = candidates.LaggedCandidates(time_terms, bases, blocks, previous_response, timeline, sample)
    return lagged, sample, lambda: concatenate_terms([time_terms, *parts]).columns


@pytest.mark.parametrize("block_cells", [1, 10**6])
def test_lagged_candidates_equal_dense_matrix(monkeypatch, block_cells):
    monkeypatch.setattr(candidates, "BLOCK_CELLS", block_cells)
    random = np.random.default_rng(0)
    values = np.where(random.random((120, 3)) < 0.1, np.nan, random.normal(size=(120, 3)))
    lagged, sample, build_matrix = create_candidates(values, [0, 1, 3, 4, 9], np.arange(120) // 40)
    matrix, vector = build_matrix(), sample.extract_detrended(random.normal(size=120))
    assert_allclose(lagged.build_columns(range(matrix.shape[1])), matrix)
    assert_allclose(lagged.squared_norms, np.sum(sample.extract_detrended(matrix) ** 2, axis=0))
    assert_allclose(lagged.compute_products(vector), vector @ sample.extract_detrended(matrix), atol=1e-10)


def test_lagged_candidates_use_under_a_third_of_dense_memory():
    values = np.random.default_rng(0).normal(size=(2000, 5))
    tracemalloc.start()
    try:
        lagged, sample, _ = create_candidates(values, range(1, 49))
        lagged.compute_products(sample.extract_detrended(values[:, 0]))
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 8 * len(values) * len(lagged.penalties) / 3


def test_network_is_independent_of_block_size(monkeypatch):
    meadow = edm.systems.meadow(100)
    expected = edm.network(meadow).links
    monkeypatch.setattr(candidates, "BLOCK_CELLS", 1200)
    pd.testing.assert_frame_equal(edm.network(meadow).links, expected)
