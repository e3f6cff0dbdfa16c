"""Each forecaster, and `scan`, against its definition."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests import reference_implementations as reference

RICKER = edm.systems.ricker(200)
COUPLED_PAIR = edm.systems.coupled_logistic(300)


@pytest.mark.parametrize(
    "vary", [{"E": [3, 1]}, {"tau": [1, 3]}, {"tp": [-1, 4]}, {"theiler": [0, 9]}, {"theta": [0, 2]}]
)
@pytest.mark.parametrize("theta", [None, 1])
def test_scan_equals_direct_calls(vary, theta):
    options = {"E": 2} | ({} if theta is None else {"theta": theta})
    ((name, values),) = vary.items()
    method = edm.smap if "theta" in options | vary else edm.simplex
    direct_forecasts = [method(RICKER, **options | {name: value}) for value in values]
    scan = edm.scan(RICKER, **options | vary)
    assert_allclose(scan.to_frame(), [forecast.skill for forecast in direct_forecasts])
    assert scan.best == values[np.argmax([forecast.rho for forecast in direct_forecasts])]


def test_forecast_scores_baselines_and_is_immutable():
    forecast = edm.simplex(RICKER, tp=2)
    assert forecast.persistence.rho == pytest.approx(RICKER.iloc[1:].autocorr(2))
    assert forecast.mean.rmse == pytest.approx(RICKER.iloc[3:].std(ddof=0))
    assert forecast.rank_rho == pytest.approx(forecast.to_frame().corr("spearman").predicted.observed)
    with pytest.raises(ValueError, match="read-only"):
        forecast.predicted[0] = 0
    with pytest.raises(AttributeError):
        forecast.rho = 1


def test_smap_coefficients_reproduce_forecast_in_data_units():
    data = COUPLED_PAIR * [1, 1000]
    forecast = edm.smap(data, E=2, theta=4, ridge=0.01, target="y")
    coefficients = forecast.coefficients.to_numpy()
    assert_allclose(
        coefficients[:, 0] + (coefficients[:, 1:] * edm.embed(data, E=2)[1:]).sum(axis=1), forecast.predicted
    )


def test_smap_standard_errors_match_sampling_sd_of_slopes():
    fits = [
        edm.smap(edm.systems.autoregressive(200, 0.5, seed=seed), E=1, theta=0, predict=slice(5, 6))
        for seed in range(200)
    ]
    slopes, standard_errors = np.transpose(
        [(fit.coefficients.iloc[0, 1], fit.standard_errors.iloc[0, 0]) for fit in fits]
    )
    assert standard_errors.mean() == pytest.approx(slopes.std(), rel=0.15)


def test_autoregression_selects_order_by_aic_and_iterates():
    series = edm.systems.autoregressive(500, [0.5, -0.4, 0.3]).to_numpy()
    design = np.column_stack([np.ones(490), edm.embed(series, E=10)[9:-1]])
    aic = [490 * np.log(np.linalg.lstsq(design[:, : p + 1], series[10:])[1][0]) + 2 * p for p in range(1, 11)]
    assert edm.autoregression(series).settings["order"] == 1 + np.argmin(aic)
    slope, intercept = np.polyfit(series[:-1], series[1:], 1)
    assert_allclose(
        edm.autoregression(series, 1, tp=2).predicted, intercept + slope * (intercept + slope * series)
    )


def test_multiview_matches_reference_implementation():
    data = edm.systems.food_chain(120, 0.3).to_numpy()
    states = edm.embed(data / data[:60].std(axis=0), E=2)
    views = [
        view
        for view in itertools.combinations(range(6), 2)
        if any(coordinate % 2 == 0 for coordinate in view)
    ]
    is_library = np.arange(120) < 60

    def predict_view(view, **options):
        return reference.predict_simplex(
            states[:, view],
            E=1,
            target=data[:, 0],
            scale=False,
            library=is_library,
            where=np.arange(120) > 0,
            **options,
        )

    ranking = [
        reference.compute_rho(*predict_view(view, predict=(np.arange(120) % 59 > 0) & is_library)[1:])
        for view in views
    ]
    expected = np.mean(
        [predict_view(views[i], k=1, predict=~is_library)[1] for i in np.argsort(ranking)[::-1][:3]], axis=0
    )
    forecast = edm.multiview(data, E=2, dimension=2, theiler=0)
    assert_allclose(forecast.predicted, expected)
    assert_allclose(forecast.ranking.ranking_rho, np.sort(ranking)[::-1])
    assert forecast.ranking.held_out_rho.iloc[0] == pytest.approx(forecast.best_view.rho)


def test_multiview_scores_no_target_that_ranked_the_views():
    with pytest.raises(ValueError, match="disjoint"):
        edm.multiview(COUPLED_PAIR, library=slice(0, 200), predict=slice(100, 300))
    assert edm.multiview(COUPLED_PAIR, tp=3, predict=slice(0, 100)).origin.max() == 96
