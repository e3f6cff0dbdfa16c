"""The forecast's units, its backtest, its drivers and the scenario."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from edm_widgets.preprocessing.transform import TRANSFORM_KINDS
from edm_widgets.widgets.workbench import sections
from edm_widgets.widgets.workbench.evidence import EvidenceFigure

from .helpers import get_analysis, get_figure, get_text

pytestmark = pytest.mark.usefixtures("fewer_repetitions")
NOISE = np.random.default_rng(0).normal(size=(2, 100))
PAIR = 100 * edm.systems.coupled_logistic(70, 0.02, y_on_x=0)


@pytest.mark.parametrize(("kind", "E"), [("log", None), *((kind, 2) for kind in TRANSFORM_KINDS[1:])])
def test_replicate_forecasts_are_in_original_units(kind, E):
    levels = np.repeat([50, 500], 30)
    table = pd.DataFrame(
        {
            "week": np.tile(range(30), 2),
            "tank": np.repeat(["a", "b"], 30),
            "algae": levels * np.exp(NOISE[0, :60] / 20),
        }
    )
    analysis = get_analysis(edm.Workbench(table, transforms={"algae": kind}, E=E, steps=1))
    values = [row[3] for row in sections.build_forecast_section(analysis)[1] if row[2] != "median"]
    assert values == pytest.approx([50] * 3 + [500] * 3, rel=0.35)


@pytest.mark.parametrize("E", [None, 2])
def test_forecast_of_differenced_target_follows_trend(E):
    series = pd.Series(100 + np.cumsum(2 + NOISE[0, :60] / 2), name="stock")
    future = get_analysis(edm.Workbench(series, transforms={"stock": "difference"}, E=E)).run_extrapolation()
    assert future.predicted.to_numpy() - series.iloc[-1] == pytest.approx([2, 4, 6, 8, 10], rel=0.35)


def test_transformed_results_are_labelled_and_forecasts_use_original_units():
    workbench = edm.Workbench(PAIR, target="y", transforms={"x": "log", "y": "log"}, step="Forecast")
    expected = edm.extrapolate(PAIR[["y", "x"]], 5)
    workbench.wait()
    assert f"is {expected.predicted.iloc[0]:.4g}, with" in get_text(workbench)
    report = workbench.result
    assert_frame_equal(report.results["forecast"], expected)
    assert "forecast = edm.extrapolate(raw[['y', 'x']]," in report.code
    subjects = report.to_frame().groupby("analysis").subject.first()
    assert (subjects["simplex"], subjects["persistence"], subjects["forecast"]) == (
        "log y",
        "log y",
        "y at 70",
    )
    assert report.results["scenario_1"].predicted.median() == pytest.approx(PAIR.y.median(), rel=0.2)

    workbench.step = "What if"
    explorer = get_figure(workbench, edm.ForecastExplorer)
    assert explorer.result.predicted.between(PAIR.y.min() / 2, PAIR.y.max() * 2).all()
    assert "Try a smaller change" not in get_text(workbench) + report.summary
    assert report.results["scenario_1"].outside.mean() <= 0.5


@pytest.mark.parametrize(
    ("E", "options"),
    [(None, {"methods": "automatic"}), (3, {"methods": "simplex", "lags": {"y": [0, 1, 2], "x": [0]}})],
)
def test_backtest_uses_the_forecast_model(E, options):
    analysis = get_analysis(edm.Workbench(PAIR, target="y", E=E))
    expected = edm.backtest(PAIR[["y", "x"]], **options)
    assert_frame_equal(analysis.run_backtest().table, expected.table)
    assert expected.format_summary() in sections.build_backtest_section(analysis)[0]
    method = None if E is None else "simplex"
    assert_frame_equal(
        analysis.run_extrapolation(),
        edm.extrapolate(PAIR[["y", "x"]], 5, method=method, lags=options.get("lags")),
    )


def test_forecast_excludes_unsupported_driver():
    analysis = get_analysis(edm.Workbench(PAIR, target="x"))
    assert_frame_equal(analysis.run_extrapolation(), edm.extrapolate(PAIR.x, 5))


def test_forecast_includes_driver_at_its_supported_lag():
    rain = NOISE[0]
    table = pd.DataFrame({"flow": 2 * np.roll(rain, 6) + NOISE[1] / 10, "rain": rain})
    analysis = get_analysis(edm.Workbench(table))
    assert analysis.run_extrapolation().predicted.to_numpy() == pytest.approx(2 * rain[-6:-1], abs=0.3)
    assert analysis.run_scenario("rain").effect.median() == pytest.approx(
        2 * analysis.get_scenario_change("rain"), rel=0.1
    )


def test_scenario_change_of_binary_driver_stays_within_data():
    is_open = (NOISE[0, :60] > -0.5) * 1
    table = pd.DataFrame({"flow": 5 * np.roll(is_open, 1) + NOISE[1, :60], "gate": is_open})
    assert get_analysis(edm.Workbench(table)).run_scenario("gate").outside.mean() <= 0.5


def test_simplex_omits_driver_with_missing_final_values():
    analysis = get_analysis(edm.Workbench(PAIR.assign(x=PAIR.x.iloc[:-10]), target="y", E=2))
    assert_frame_equal(analysis.run_extrapolation(), edm.extrapolate(PAIR.y, 5, E=2))
    assert "latest values are missing: x" in sections.build_forecast_section(analysis)[0]


def test_backtest_accepts_fixed_theta():
    series = edm.systems.ricker(60)
    predicted = edm.backtest(series, 1, methods="smap", lags={"ricker": [0]}, theta=0.7).to_frame().smap
    assert predicted.item() == edm.extrapolate(series[:-1], 1, E=1, theta=0.7).predicted.item()


def test_quoted_statistic_is_maximum_of_best_skill_curve():
    workbench = edm.Workbench(PAIR, target="y", step="Causality")
    curve = get_figure(workbench, EvidenceFigure)._displayed_picture.panels["lags"].layers["best"]
    peak = curve.y[curve.x <= 0].max()
    assert peak == pytest.approx(get_analysis(workbench).run_causality_test().x_drives_y.statistic)
    assert f"{peak:.2f}" in get_text(workbench)
