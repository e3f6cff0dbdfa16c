"""The forecaster registry."""

import subprocess
import sys
from dataclasses import dataclass

import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.registry import FORECASTERS

RICKER = edm.systems.ricker(200)


@dataclass(frozen=True)
class NoChangeForecaster(Forecaster):
    """A forecaster from outside the package, with only the required methods."""

    name = "no change"

    def compute_forecast(self, problem):
        predicted = problem.setup.target.values[0, problem.origins]
        return edm.Forecast.from_predictions("No change", problem, predicted, problem.settings)

    def estimate_runtime(self, problem):
        return 0.0


def test_one_registry_entry_serves_scan_extrapolate_and_backtest(monkeypatch):
    monkeypatch.setitem(FORECASTERS, "no_change", lambda: NoChangeForecaster)
    scan = edm.scan(RICKER, E=1, tp=[1, 2], theiler=0, method="no_change")
    assert_allclose(scan.rho, [RICKER.autocorr(1), RICKER.autocorr(2)])
    assert repr(scan).startswith("No change skill")
    assert edm.extrapolate(RICKER, 3, E=1, method="no_change").predicted.tolist() == [RICKER.iloc[-1]] * 3
    backtest = edm.backtest(RICKER, 5, methods="no_change")
    assert backtest.methods == ("no_change",)
    assert backtest.table.relative["no_change"] == 1
    assert backtest.format_summary().startswith("The no_change forecast")


@pytest.mark.parametrize("method", FORECASTERS)
def test_registry_key_is_name_of_public_function(method):
    assert FORECASTERS[method]().function is getattr(edm, method)


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"k": 3, "theta": 1}, "k is 3, but the method is S-map"),
        ({"theta": 1, "method": "simplex"}, "theta is 1, but the method is simplex"),
        ({"ridge": 0.1}, "ridge is 0.1, but the method is simplex"),
        ({"k": 3, "method": "gaussian_process"}, "k is 3, but the method is Gaussian process"),
        ({"method": "arima"}, "method must be one of"),
    ],
)
def test_unknown_method_or_option_of_another_method_is_rejected(options, pattern):
    with pytest.raises(edm.InvalidInputError, match=pattern):
        edm.scan(RICKER, E=[1, 2], **options)


def test_scipy_is_imported_only_for_gaussian_process():
    code = """if True:
        import sys, edm_widgets as edm
        edm.scan, edm.extrapolate
        from edm_widgets.forecasting.registry import create_forecaster
        for method in "simplex", "smap", "gaussian_process":
            create_forecaster(method=method)
            print(bool({"scipy.linalg", "scipy.special"} & set(sys.modules)))
    """
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["False", "False", "True"]
