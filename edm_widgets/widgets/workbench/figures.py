"""The static figures that only the Workbench draws."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edm_widgets.data.table import Table
from edm_widgets.forecasting.backtest_result import BacktestResult
from edm_widgets.plotting.time_axis import build_time_axis
from edm_widgets.plotting.time_series import build_series_line, build_series_panel
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_band
from edm_widgets.scene.elements import Axis, Dots, Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.settings import declare_derived_field, declare_source_trait
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.core.tour import ExplorerSettings
from edm_widgets.widgets.workbench.variables import MAX_VARIABLES


@dataclass(frozen=True, eq=False)
class StaticFigureSettings(ExplorerSettings):
    """A function that builds the scene, and its result."""

    data: Callable[[], Scene] = declare_source_trait()
    scene: Scene = declare_derived_field()


def _read_scene(settings: StaticFigureSettings) -> StaticFigureSettings:
    return replace(settings, scene=settings.data())


def _get_scene(settings: StaticFigureSettings, context: ComputeContext) -> Scene:
    return settings.scene


class StaticFigure(Explorer[StaticFigureSettings, Scene, Scene]):
    """An explorer without controls, whose `data` is a function that builds its scene."""

    compute_spec = ComputeSpec(StaticFigureSettings, _read_scene, [], _get_scene)
    view_spec = ViewSpec(
        [
            *(("strip", [f"series {index}", f"series {index + 1}"]) for index in range(0, MAX_VARIABLES, 2)),
            ("tall", ["main"]),
            ("small", ["record"]),
        ],
        build_controls=lambda settings: [],
        compute_view_data=_get_scene,
        build_scene=lambda settings, scene: scene,
    )


def build_overview_scene(table: Table, display_names: dict[str, str]) -> Scene:
    """Plot each variable against time."""
    table = replace(table, names=tuple(display_names[name] for name in table.names))
    return Scene(
        {
            f"series {index}": build_series_panel(name, table.take_column(index), colour="blue")
            for index, name in enumerate(table.names)
        },
        "The variables as they will be analysed. A break in a line is a gap.",
        "the data",
    )


def build_forecast_scene(series: Table, forecast: pd.DataFrame) -> Scene:
    """Plot the end of the last replicate of `series`, and its part of `forecast`, from `extrapolate`."""
    timeline, values, name = series.timeline, series.values[0], shorten_name(series.names[0])
    steps = len(forecast) // len(timeline.replicate_slices)
    forecast = forecast.iloc[-steps:]
    replicate_start = max(rows.start for rows in timeline.replicate_slices)
    past_rows = np.arange(max(replicate_start, len(values) - max(60, 3 * steps)), len(values))
    future_rows = len(values) + np.arange(steps)
    predicted, lower, upper = (forecast[column].to_numpy(float) for column in ("predicted", "lower", "upper"))
    line_rows = np.r_[past_rows[-1], future_rows]  # the line and the band start at the last observation
    layers: dict[str, Layer] = {
        "interval": build_band(
            line_rows, np.r_[values[-1], lower], np.r_[values[-1], upper], "red", "90% interval"
        ),
        "past": build_series_line(timeline, past_rows, values, "blue", "observed", has_inline_label=True),
        "forecast": Line(line_rows, np.r_[values[-1], predicted], "red", "forecast", has_inline_label=True),
        "points": Dots(future_rows, predicted, "red", size=6),
    }
    panel = Panel(
        "Past the end",
        build_time_axis(timeline, past_rows[0], future_rows[-1]),
        build_axis(name, values[past_rows], lower, upper),
        layers,
        timeline=timeline,
    )
    caption = (
        f"The forecast of {name} for {timeline.format_row_time(len(values) - 1, 1)} is {predicted[0]:.4g},"
        f" with a 90% interval from {lower[0]:.4g} to {upper[0]:.4g}."
    )
    if replicate_start > 0:
        caption += " The last replicate is drawn; the report has them all."
    return Scene({"main": panel}, caption, "the forecast")


def build_backtest_scene(result: BacktestResult, method_text: str) -> Scene:
    """Plot each method's RMSE minus that of persistence, with its confidence interval."""
    table = result.table
    y = -np.arange(len(table))
    is_edm, intervals = table.index.isin(result.methods), table[["lower", "upper"]].to_numpy()
    difference = table.difference.to_numpy()
    layers: dict[str, Layer] = {
        "zero": Line(0, [0.5, 0.5 - len(table)], "grey", size=1, is_dashed=True),
        "intervals": Line(*join_polylines(intervals, y[:, None]), "grey", f"{result.level:.0%} interval"),
        "methods": Markers(difference[is_edm], y[is_edm], "red", "EDM"),
        "baselines": Markers(difference[~is_edm], y[~is_edm], "blue", "baselines"),
    }
    x_axis = build_axis("RMSE less that of persistence (lower is better)", intervals, difference)
    y_ticks: dict[float, str] = dict(zip(y.tolist(), table.index, strict=True))
    y_axis = Axis("", 0.5 - len(table), 0.5, y_ticks, None, is_categorical=True)
    caption = f"{method_text} {result.format_summary()}"
    return Scene({"record": Panel("Track record", x_axis, y_axis, layers)}, caption, "the backtest")
