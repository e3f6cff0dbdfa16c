"""Forward selection and the partial F test, against ordinary least squares in statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from edm_widgets.data.table_builder import build_tables
from edm_widgets.models.stepwise.candidates import DenseCandidates
from edm_widgets.models.stepwise.fit import LeastSquaresFit
from edm_widgets.models.stepwise.sample import RegressionSample
from edm_widgets.models.stepwise.selection import select_terms_forward
from edm_widgets.preprocessing.transform import fit_shifted_log

few_examples = settings(max_examples=25, derandomize=True, deadline=None)
seeds = st.integers(0, 10_000)


def create_sample(row_count, groups=None, detrend=False):
    return RegressionSample(
        build_tables(groups, x=np.arange(row_count) % 7)[0].timeline, np.ones(row_count, bool), detrend
    )


def compute_residual_sum_of_squares(columns, response):
    return sm.OLS(response, sm.add_constant(columns)).fit().ssr


@few_examples
@given(seeds, st.booleans())
def test_sample_removes_mean_and_trend_of_each_replicate(seed, detrend):
    values, groups = np.random.default_rng(seed).normal(size=40), np.arange(40) // 15
    detrended = create_sample(40, groups, detrend).extract_detrended(values)
    for in_replicate in (groups == group for group in range(3)):
        time = np.arange(in_replicate.sum())
        assert_allclose(
            detrended[in_replicate],
            values[in_replicate] - np.polyval(np.polyfit(time, values[in_replicate], int(detrend)), time),
            atol=1e-12,
        )


@few_examples
@given(seeds)
def test_forward_selection_matches_reference_implementation(seed):
    random, row_count = np.random.default_rng(seed), 60
    terms, penalties = (
        random.normal(size=(row_count, 9)) + random.normal(size=(row_count, 1)),
        random.uniform(2, 8, 9),
    )
    response = terms @ (random.normal(size=9) * (random.random(9) < 0.4)) + random.normal(size=row_count)
    expected = [0]
    while remaining := [term for term in range(9) if term not in expected]:
        ratios = [
            compute_residual_sum_of_squares(terms[:, expected], response)
            / compute_residual_sum_of_squares(terms[:, [*expected, term]], response)
            for term in remaining
        ]
        net_gains = (row_count - 1 - len(expected)) * np.log(ratios) - penalties[remaining]
        if net_gains.max() <= 0:
            break
        expected.append(remaining[net_gains.argmax()])
    sample = create_sample(row_count)
    candidates = DenseCandidates(sample.extract_detrended(terms))
    assert (
        select_terms_forward(candidates, sample.extract_detrended(response), penalties, [0], sample, 0.0)[0]
        == expected
    )


@few_examples
@given(seeds)
def test_p_value_is_at_least_that_of_classical_f_test(seed):
    random = np.random.default_rng(seed)
    predictors, group = random.normal(size=(2, 200, 2))
    response = predictors[:, 0] + 0.2 * group[:, 1] + random.normal(size=200)
    reduced, full = (
        sm.OLS(response, sm.add_constant(columns)).fit()
        for columns in (predictors, np.hstack([predictors, group]))
    )
    result = LeastSquaresFit(predictors, response, create_sample(200), 0.0).run_partial_f_test(
        group[:, None], 0
    )
    if result.degrees_of_freedom[0] == full.df_resid:
        assert result.p_value[0] == pytest.approx(full.compare_f_test(reduced)[1])
    assert result.p_value[0] >= full.compare_f_test(reduced)[1] * (1 - 1e-9)


def generate_moving_average(random):
    return np.convolve(random.normal(size=207), np.ones(8), "valid")


def generate_correlated_replicates(random):
    return np.tile(random.normal(size=20), 10) + 0.3 * random.normal(size=200)


def generate_noise_with_outlier(random):
    return random.normal(size=200) * np.where(np.arange(200) == 50, 30, 1)


@pytest.mark.parametrize(
    ("generate", "groups"),
    [
        (generate_moving_average, None),
        (generate_correlated_replicates, np.arange(200) // 20),
        (generate_noise_with_outlier, None),
    ],
)
@pytest.mark.calibration
def test_false_positive_rate_with_dependent_rows_or_outliers(generate, groups):
    random, sample = np.random.default_rng(0), create_sample(200, groups)
    corrected_p_values, ols_p_values = [], []
    for _ in range(200):
        x, y = generate(random), generate(random)
        corrected_p_values.append(
            LeastSquaresFit(np.empty((200, 0)), y, sample, 0.0)
            .run_partial_f_test(x[:, None, None], 0)
            .p_value[0]
        )
        ols_p_values.append(sm.OLS(y, sm.add_constant(x)).fit().pvalues[1])
    assert np.mean(np.less(corrected_p_values, 0.05)) < 0.1 < 0.3 < np.mean(np.less(ols_p_values, 0.05))


@pytest.mark.parametrize("transform", [np.exp, lambda values: values + 273])
def test_shifted_log_inverts_monotone_transform(transform):
    latent = generate_moving_average(np.random.default_rng(0)) / 2
    recovered = fit_shifted_log(
        transform(latent), build_tables(x=latent)[0].timeline, lambda previous: [previous]
    )
    assert np.corrcoef(recovered, latent)[0, 1] > 0.99
