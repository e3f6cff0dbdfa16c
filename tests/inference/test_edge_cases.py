"""Invariances of the methods, and edge cases that other EDM tools get wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm

noise = edm.systems.white_noise(200).to_numpy()
steps = np.arange(200)
ricker = edm.systems.ricker(200).to_numpy()
pair = edm.systems.coupled_logistic(200, 0.05)

# Each method as a function of two series and options, which returns summary statistics.
METHODS = {
    "simplex": lambda x, y, **options: edm.simplex(x, E=3, **options).rho,
    "simplex with target": lambda x, y, **options: edm.simplex(x, target=y, theiler=2, **options).rho,
    "smap": lambda x, y, **options: edm.smap(x, E=3, theta=3, ridge=0.01, **options).rho,
    "scan": lambda x, y, **options: edm.scan(x, E=[1, 2, 4], **options).rho,
    "autoregression": lambda x, y, **options: edm.autoregression(x, **options).rho,
    "multiview": lambda x, y, **options: edm.multiview(pd.DataFrame({"x": x, "y": y}), E=2, **options).rho,
    "ccm": lambda x, y, **options: edm.ccm(x, y, E=2, sizes=[20, 90], samples=3, **options).x_drives_y,
    "ccm_lags": lambda x, y, **options: edm.ccm_lags(x, y, tp=[-2, 1], **options).y_drives_x.rho,
    "ccm_matrix": lambda x, y, **options: edm.ccm_matrix(
        pd.DataFrame({"x": x, "y": y}), E=2, **options
    ).to_numpy(),
    "nonlinearity_test": lambda x, y, **options: (
        edm.nonlinearity_test(x, count=19, **options).null_statistics
    ),
    "causality_test": lambda x, y, **options: (
        edm.causality_test(x, y, count=39, **options).x_drives_y.null_statistics
    ),
    "forecast improvement": lambda x, y, **options: (
        edm.causality_test(x, y, count=39, **options).x_drives_y.improvement
    ),
}
parametrize_methods = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


@parametrize_methods
@pytest.mark.parametrize(
    "rescale",
    [lambda values: values * 1e-9, lambda values: values * 1e9, lambda values: values + 1e6 * values.std()],
)
def test_results_are_invariant_to_units(method, rescale):
    assert_allclose(method(rescale(pair.x), pair.y * 1000), method(pair.x, pair.y), atol=1e-6)


@parametrize_methods
@pytest.mark.parametrize("order", [steps[::-1], np.random.default_rng(0).permutation(200)])
def test_results_are_invariant_to_row_order(method, order):
    assert_allclose(method(pair.x.iloc[order], pair.y.iloc[order]), method(pair.x, pair.y), atol=1e-12)


@parametrize_methods
def test_results_are_invariant_to_replicate_order(method):
    labels, order = steps // 40, steps.reshape(5, 40)[[3, 0, 4, 2, 1]].ravel()
    x, y = pair.to_numpy().T
    assert_allclose(method(x[order], y[order], groups=labels[order]), method(x, y, groups=labels), atol=1e-9)


@parametrize_methods
def test_skipped_times_equal_missing_values(method):
    dropped, masked = pair.drop(index=range(90, 100)), pair.mask((pair.index.to_series() // 10 == 9), axis=0)
    assert_allclose(method(dropped.x, dropped.y), method(masked.x, masked.y), atol=1e-12)


@parametrize_methods
def test_duplicate_time_error_names_the_time(method):
    duplicated = pair.set_axis(np.r_[1801:1900, 1899:2000])
    with pytest.raises(ValueError, match=r"1899.*groups="):
        method(duplicated.x, duplicated.y)


@parametrize_methods
@pytest.mark.parametrize(
    ("invalid_value", "message"), [(np.inf, "infinite"), ("many", "text"), (None, "constant")]
)
def test_invalid_column_error_names_the_column(method, invalid_value, message):
    x = pair.x.astype(object).mask(steps == 5, invalid_value) if invalid_value else pair.x * 0
    with pytest.raises((ValueError, TypeError), match=f"'x'.*{message}"):
        method(x, pair.y)


@parametrize_methods
def test_input_arrays_are_not_modified(method):
    x, y = pair.x.to_numpy().copy(), pair.y.to_numpy().copy()
    method(x, y)
    assert x.flags.writeable
    assert_array_equal(np.column_stack([x, y]), pair)


@pytest.mark.parametrize(
    "method", [function for name, function in METHODS.items() if name != "autoregression"]
)
def test_negative_tau_raises(method):
    with pytest.raises(ValueError, match="lags are positive"):
        method(pair.x, pair.y, tau=-1)


def test_lag_scan_of_delayed_copy_peaks_at_delay():
    scan = edm.ccm_lags(pd.Series(noise), pd.Series(noise).shift(3), E=1).x_drives_y
    assert scan.best == -3
    assert scan.rho.max() > 0.99


def test_embed_treats_both_array_columns_as_variables():
    assert_array_equal(edm.embed(np.column_stack([steps, noise]), E=1), np.column_stack([steps, noise]))


def test_ccm_uses_and_reports_maximum_library_size():
    assert edm.ccm(noise[:78], ricker[:78], E=3, samples=2).sizes[-1] == 76
    with pytest.raises(ValueError, match="76"):
        edm.ccm(noise[:78], ricker[:78], E=3, sizes=[78])


def test_three_library_sizes_are_not_read_as_range():
    result, ordered = (
        edm.ccm(noise, ricker, E=2, sizes=sizes, samples=4) for sizes in ([10, 70, 20], [10, 20, 70])
    )
    assert result.sizes.tolist() == [10, 70, 20]
    assert_allclose(result.x_drives_y[:, [0, 2, 1]], ordered.x_drives_y)


def test_states_do_not_span_replicates():
    assert edm.simplex(noise, E=3, groups=steps // 20).n == 170


def test_scan_over_horizons_does_not_leak_future_values():
    assert edm.scan(noise, E=2, tp=range(-10, 11)).rho[11:].max() < 0.3


@pytest.mark.parametrize("method", [edm.simplex, edm.smap, edm.autoregression])
def test_leading_nan_does_not_change_forecasts(method):
    assert_allclose(method(np.r_[np.nan, ricker]).predicted, method(ricker).predicted)


@pytest.mark.parametrize("theta", [None, 3])
def test_extrapolate_continues_exact_cycle(theta):
    assert_allclose(
        edm.extrapolate([0, 1, 3, 2] * 20, 4, E=2, theta=theta).predicted,
        [0, 1, 3, 2],
        atol=0.1 if theta else 0,
    )


@pytest.mark.parametrize("theta", [0, 2, 12, 1000])
def test_smap_forecasts_of_sparse_counts_are_finite(theta):
    assert np.isfinite(
        edm.smap(np.random.default_rng(1).poisson(0.05, 200), E=3, theta=theta).predicted
    ).all()


@pytest.mark.parametrize(
    "rescale", [lambda values: values, lambda values: values * 0.1 + 1e5, lambda values: values * 1e-9]
)
def test_tied_neighbours_are_invariant_to_order_and_rounding(rescale):
    counts = np.random.default_rng(2).poisson(0.3, (10, 20))
    rho = edm.simplex(counts.ravel(), E=3, groups=steps // 20).rho
    assert edm.simplex(rescale(counts[::-1].ravel()), E=3, groups=steps // 20).rho == pytest.approx(
        rho, abs=1e-8
    )


def test_smap_coefficients_have_descriptive_labels():
    slopes = edm.smap(
        pd.DataFrame({"sin": np.sin(0.1 * steps), "cos": np.cos(0.1 * steps)}), E=1, theta=3
    ).coefficients
    assert_allclose(slopes["effect of sin(t) on sin(t+1)"], 0.995004, atol=1e-6)
    assert_allclose(slopes["effect of cos(t) on sin(t+1)"], 0.099833, atol=1e-6)


def test_smap_at_theta_zero_equals_ordinary_least_squares():
    result = edm.smap(ricker, E=2, theta=0, library=slice(0, 100), predict=slice(100, None))
    ols_coefficients = np.linalg.lstsq(
        np.column_stack([np.ones(98), ricker[1:99], ricker[:98]]), ricker[2:100]
    )[0]
    assert_allclose(result.coefficients, np.tile(ols_coefficients, (100, 1)))


@pytest.mark.parametrize("kind", ["shuffle", "phase", "iaaft", "seasonal"])
def test_surrogates_preserve_length_mean_and_gaps(kind):
    x = np.where(np.isin(steps[:77], [0, 9, 10, 40]), np.nan, 50 + ricker[:77])
    surrogates = edm.surrogates(x, kind, 5, seed=3, period=12)
    assert_array_equal(np.isnan(surrogates), np.tile(np.isnan(x), (5, 1)))
    assert_allclose(np.nanmean(surrogates, axis=1), np.nanmean(x))
    assert_array_equal(surrogates, edm.surrogates(x, kind, 9, seed=3, period=12)[:5])
    assert not np.allclose(surrogates, edm.surrogates(x, kind, 5, seed=4, period=12), equal_nan=True)


def test_multiview_has_no_skill_on_white_noise():
    rho = [
        edm.multiview(edm.systems.white_noise(800, seed=seed).to_numpy().reshape(200, 4)).rho
        for seed in range(8)
    ]
    assert abs(np.mean(rho)) < 0.1


def test_random_walks_are_differenced_and_unsupported():
    result = edm.causality_test(edm.systems.random_walk(seed=1), edm.systems.random_walk(seed=2))
    assert result.x_drives_y.verdict == result.y_drives_x.verdict == "unsupported"
    assert "random walk" in result.x_drives_y.reason


def test_outlier_row_is_reported():
    x = np.where(steps == 77, 50, noise)
    for summary in edm.simplex(x), edm.describe(x):
        assert "row 77" in repr(summary)
        assert "rank correlation" in repr(summary)


@pytest.mark.parametrize("length", [4, 20])
def test_short_series_is_inconclusive(length):
    for result in (
        edm.nonlinearity_test(ricker[:length]),
        edm.causality_test(ricker[:length], noise[:length]).x_drives_y,
    ):
        assert result.verdict == "inconclusive"
        assert "too short" in result.reason
        assert "pool replicates" in result.reason
