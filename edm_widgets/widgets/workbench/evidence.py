"""The figure of the cross-mapping evidence for one direction of a causality test."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edm_widgets.crossmap.ccm import format_direction_claims
from edm_widgets.crossmap.lags import scan_lags
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.models.calibration import MAX_LAG_IN_TAU
from edm_widgets.plotting.skill import build_agreement_panel, build_skill_axis
from edm_widgets.results.base import format_fixed, format_settings
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_curve_layers, build_vertical_span
from edm_widgets.scene.controls import Control
from edm_widgets.scene.elements import Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.settings import declare_trait
from edm_widgets.widgets.core.specs import ViewSpec
from edm_widgets.widgets.explorers.common.convergence import (
    ConvergenceCurves,
    ConvergenceSettings,
    build_convergence_panel,
    build_size_controls,
    compute_convergence,
)
from edm_widgets.widgets.explorers.library_animator.widget import build_library_compute_spec, compute_forecast


@dataclass(frozen=True, eq=False)
class EvidenceSettings(ConvergenceSettings):
    """The settings of a `LibraryAnimator` that starts at the full library, and the link's skill by lag."""

    colour: str = declare_trait("blue")
    best_rho_by_lag: Mapping[int, float] = declare_trait()
    initial_size_fraction: float = 1.0

    @property
    def lags(self) -> tuple[int, ...]:
        """The multiples of tau that the causality test searches, and `tp`."""
        max_lag = MAX_LAG_IN_TAU * self.tau
        return tuple(sorted({*range(-max_lag, max_lag + 1, self.tau), self.tp}))


class EvidenceViewData(NamedTuple):
    """The cross map at the current library size, and its skill against lag and against library size."""

    forecast: Forecast
    lag_scan: ScanResult
    convergence: ConvergenceCurves


def _build_controls(settings: EvidenceSettings) -> list[Control]:
    """Return the slider of library size alone."""
    return build_size_controls(settings)[:1]


def _compute_view_data(settings: EvidenceSettings, context: ComputeContext) -> EvidenceViewData:
    lag_scan = context.compute_required(
        scan_lags, settings.setup, settings.lags, settings.E, settings.tau, settings.theiler
    )
    return EvidenceViewData(
        compute_forecast(settings, context), lag_scan, compute_convergence(settings, context)
    )


def _build_scene(settings: EvidenceSettings, view_data: EvidenceViewData) -> Scene:
    forecast, lag_scan, convergence = view_data
    cause, effect = shorten_name(settings.setup.target.names[0]), shorten_name(settings.setup.table.names[0])
    claim = format_direction_claims(cause, effect)[0]
    lag_panel = _build_lag_panel(settings, lag_scan, claim)
    convergence_panel = build_convergence_panel(settings, convergence, [settings.colour], ["mean"])
    convergence_panel.y = lag_panel.y
    panels = {
        "lags": lag_panel,
        "skill": convergence_panel,
        "agreement": build_agreement_panel(
            forecast._problem, forecast.predicted, settings.colour, "estimated"
        ),
    }
    is_full_library = settings.size == settings.libraries[0].max_size
    library_text = "the whole library" if is_full_library else f"one library of {settings.size:,}"
    settings_text = format_settings({"E": settings.E, "tau": settings.tau, "theiler": settings.theiler})
    skill_text = f"rho {format_fixed(forecast.rho, 2)} at lag {settings.tp}"
    caption = (
        f"For “{claim}”, at its verdict's settings ({settings_text}): with {library_text}, the states of"
        f" {effect} recover {cause} with {skill_text}. As in the test, {cause} is on a scale of ranks,"
        " without any trend or fixed cycle. The dashed curve is the best skill at any E."
    )
    return Scene(panels, caption, f"{claim}: {skill_text}")


def _build_lag_panel(settings: EvidenceSettings, lag_scan: ScanResult, claim: str) -> Panel:
    """Plot cross-map skill against lag, at the verdict's E and at the best E for each lag."""
    lags = settings.lags
    best_lags, best_rho = np.array(sorted(settings.best_rho_by_lag.items())).T
    x_axis = build_axis("lag", np.r_[lags, best_lags], integer_ticks=True, tick_count=4)
    y_axis = build_skill_axis(np.r_[lag_scan.rho, best_rho], floor=-0.25)
    verdict_rho = lag_scan.rho[np.equal(lags, settings.tp)]
    layers: dict[str, Layer] = {
        "future": build_vertical_span(settings.tau / 2, x_axis.high, y_axis, "grey", "the future", 0.13),
        "best": Line(best_lags, best_rho, settings.colour, size=1.5, is_dashed=True),
        **build_curve_layers("skill", lags, lag_scan.rho, settings.colour),
        "verdict": Markers(
            settings.tp,
            verdict_rho,
            "foreground",
            "the verdict's lag",
            size=15,
            is_hollow=True,
            has_inline_label=True,
        ),
    }
    return Panel(f"{claim}: skill against lag", x_axis, y_axis, layers)


class EvidenceFigure(Explorer[EvidenceSettings, Forecast, EvidenceViewData]):
    """One direction of a link: `data` is the effect, `target` the cause as tested, and `tp` the lag.

    `best_rho_by_lag` is the link's, whose maximum the verdict quotes. At the initial size, which is the
    full library, the figure's rho equals the verdict's.
    """

    compute_spec = build_library_compute_spec(EvidenceSettings)
    view_spec = ViewSpec(
        [("medium", ["lags", "skill", "agreement"])], _build_controls, _compute_view_data, _build_scene
    )
