"""Data, constructors and reference results that the explorers' tests share."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from devtools.examples import EXAMPLES
from tests.widgets.inspect import get_html

MULTIVARIATE_EXPLORERS = {
    "CCMAnimator",
    "LagExplorer",
    "InteractionExplorer",
    "MultiviewExplorer",
    "ForecastExplorer",
    "NetworkExplorer",
}
RICKER = edm.systems.ricker()
NOISY_PAIR = edm.systems.coupled_logistic(150, 0.05)

# The explorers that have the traits E and tau.
parametrize_embedding_explorers = pytest.mark.parametrize(
    "name", [name for name in EXAMPLES if name != "NetworkExplorer"]
)


def create_explorer(name, data, **traits):
    """Create the explorer `name` on both columns of `data` if it is multivariate, or else on the first."""
    return getattr(edm, name)(
        data if name in MULTIVARIATE_EXPLORERS else pd.DataFrame(data).iloc[:, 0], **traits
    )


def _get_engine_options(widget, *extra_traits):
    return {trait: getattr(widget, trait) for trait in ("E", "tau", "theiler", *extra_traits)}


def _compute_actual_and_expected(widget):
    """Return the numbers of `widget.result`, and those of the equivalent call of the engine."""
    result, data = widget.result, widget.data
    match type(widget).__name__:
        case "AttractorViewer":
            return result, edm.embed(data, E=widget.E, tau=widget.tau)
        case "CCMAnimator":
            options = _get_engine_options(widget, "tp", "samples", "seed")
            expected = edm.ccm(*data.to_numpy().T, sizes=result.sizes, **options)
            return [result.x_drives_y, result.y_drives_x], [expected.x_drives_y, expected.y_drives_x]
        case "LagExplorer":
            expected = edm.ccm_lags(*data.to_numpy().T, tp=widget.lags, **_get_engine_options(widget))
            return result.to_frame(), expected.to_frame()
        case "ForecastExplorer":
            lags = widget.E and dict.fromkeys(data, range(0, widget.E * widget.tau, widget.tau))
            history = data[: widget.origin + 1]
            return result, edm.extrapolate(history, widget.steps, lags=lags, tau=1 if lags else widget.tau)
        case "StabilityExplorer":
            assert repr(widget.test) == repr(edm.chaos_test(data, E=widget.E, tau=widget.tau))
            return result.jacobians, edm.stability(data, E=widget.E, tau=widget.tau).jacobians
        case "NetworkExplorer":
            expected = edm.network(data, rate=widget.rate, direct=widget.direct)
            assert result.links.equals(expected.links)
            return result.links.q_value, expected.links.q_value
        case "SkillExplorer":
            options = _get_engine_options(widget, "tp") | {widget.vary: result.values}
            return result.rho, edm.scan(data(widget.n, widget.noise, seed=widget.seed), **options).rho
        case "SurrogateExplorer":
            options = _get_engine_options(widget, "tp", "kind", "count", "period")
            return result.null_statistics, edm.surrogate_test(data, **options).null_statistics
        case "NeighbourHighlighter":
            expected = edm.simplex(data, **_get_engine_options(widget, "tp", "target"))
        case "LibraryAnimator":
            expected = edm.simplex(data, where=widget.members, **_get_engine_options(widget, "tp", "target"))
        case "MultiviewExplorer":
            expected = edm.multiview(data, **_get_engine_options(widget, "tp", "target", "views"))
        case "ThetaSlider" | "InteractionExplorer":
            expected = edm.smap(data, **_get_engine_options(widget, "tp", "target", "theta", "ridge"))
    return result.predicted, expected.predicted


def assert_result_matches_engine(widget, message=""):
    assert_allclose(*_compute_actual_and_expected(widget), atol=1e-9, err_msg=message)


def displays_error(widget):
    """Return whether the widget's HTML, after its stylesheet, holds an error element."""
    return "edm-error" in get_html(widget).partition("</style>")[2]
