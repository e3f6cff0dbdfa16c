"""The S-map's weighted linear fit at one state, and panels that draw it among the library states."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.coordinates import format_lag_label
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.forecasting import smap
from edm_widgets.plotting.state_space import Dimension, StateProjection, ViewAngles, build_dimension
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.downsampling import MAX_DOTS, sample_indices
from edm_widgets.scene.elements import (
    Area,
    Dots,
    Layer,
    Line,
    Markers,
    Panel,
    PointerEvent,
    Shading,
    TraitValues,
)
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.shading import build_shading
from edm_widgets.scene.text import shorten_name

FIT_TITLE = "The fit at the selected state"
FIT_HALF_WIDTH = 2.2  # of the drawn part of the fit, in weighted standard deviations of the states
RESIDUAL_LINE_COUNT = 25  # states of highest weight that a line joins to the plane


class LocalFit(NamedTuple):
    """The S-map regression at one origin. Slopes are per unit of the scaled coordinates."""

    problem: ForecastProblem
    origin: int
    distances: FloatArray  # for each library row, divided by their mean; NaN inside the Theiler window
    weights: FloatArray  # for each library row
    coefficients: FloatArray  # the forecast, then the slopes
    global_coefficients: FloatArray  # those at theta 0

    @classmethod
    def from_problem(cls, problem: ForecastProblem, origin: int, theta: float, ridge: float) -> Self:
        global_coefficients, coefficients = smap.fit_local_models(
            problem.with_origin(origin), [0.0, theta], ridge, 1 + len(problem.offsets)
        )[:, :, 0]
        distances, weights = smap.compute_local_weights(problem, origin, theta)
        return cls(problem, origin, distances, weights, coefficients, global_coefficients)

    @property
    def predicted(self) -> float:
        return self.coefficients[0]

    @property
    def slopes(self) -> FloatArray:
        return self.coefficients[1:]

    @property
    def effective_sample_size(self) -> float:
        """Kish's effective sample size of the regression weights, which are the squares of `weights`."""
        return np.nansum(self.weights**2) ** 2 / (np.nansum(self.weights**4) or 1)

    def sample_shaded_rows(self) -> tuple[IntArray, Shading]:
        """Return at most MAX_DOTS library rows, including the nearest, and their shading by weight."""
        indices = np.flatnonzero(~np.isnan(self.weights))
        if len(indices) > MAX_DOTS:
            nearest = indices[np.argpartition(self.distances[indices], MAX_DOTS // 10)[: MAX_DOTS // 10]]
            indices = np.union1d(nearest, indices[sample_indices(len(indices), MAX_DOTS - len(nearest))])
        max_weight = float(f"{np.nanmax(self.weights):.2g}")
        return self.problem.library_rows[indices], build_shading(
            self.weights[indices], 0, max_weight, "weight"
        )

    def compute_second_moments(self, offsets: FloatArray) -> FloatArray:
        """Return the weighted (d, d) second-moment matrix of `offsets`, of shape (library rows, d)."""
        squared_weights = np.nan_to_num(self.weights) ** 2
        return np.einsum("n,ni,nj->ij", squared_weights, offsets, offsets) / (squared_weights.sum() or 1)

    def project_offsets(self, direction: FloatArray) -> FloatArray:
        """Return (state - origin's state) · `direction` for each row, or NaN if the row has no state."""
        problem = self.problem
        projections = np.full(len(problem.targets), np.nan)
        for rows in problem.library_rows, problem.origins:
            offsets = problem.get_states(rows) - problem.get_states(self.origin)
            projections[rows] = np.einsum("ni,i->n", offsets, direction)
        return projections


def build_fit_panel(fit: LocalFit, angles: ViewAngles) -> Panel:
    """Draw the fit as a line for one coordinate, a plane for two, and along its gradient for more."""
    coordinate_count = len(fit.problem.offsets)
    if coordinate_count == 1:
        return _build_univariate_panel(fit)
    if coordinate_count == 2:
        return _build_plane_panel(fit, angles)
    # Projected onto its gradient, the hyperplane is a line.
    gradient_norm = float(np.linalg.norm(fit.slopes))
    direction = fit.slopes / gradient_norm if gradient_norm else np.eye(coordinate_count)[0]
    x = fit.project_offsets(direction)
    panel = build_line_fit_panel(
        fit, "distance uphill from the selected state", x, fit.problem.targets, gradient_norm
    )
    return panel.with_title(f"{FIT_TITLE}, edge-on")


def build_selection_ring(x: float, y: float, row: int) -> Markers:
    """Return the labelled ring that marks the selected state."""
    return Markers(x, y, "foreground", "selected", size=18, is_hollow=True, rows=row, has_inline_label=True)


def build_line_fit_panel(fit: LocalFit, x_label: str, x: FloatArray, y: FloatArray, slope: float) -> Panel:
    """Plot the library, and the fit as a line that is bold where the weight is concentrated.

    `x` and `y` have one element for each row of the data. A click sets `selected`.
    """
    problem, origin = fit.problem, fit.origin
    rows, shading = fit.sample_shaded_rows()
    x_axis = build_axis(x_label, x)
    weighted_sd = np.sqrt(fit.compute_second_moments((x[problem.library_rows] - x[origin])[:, None])[0, 0])
    half_width = max(FIT_HALF_WIDTH * weighted_sd, 0.06 * (x_axis.high - x_axis.low))
    full_x = np.array([x_axis.low, x_axis.high])
    local_x = np.clip(x[origin] + np.array([-half_width, half_width]), *full_x)
    full_y, local_y = (fit.predicted + slope * (ends - x[origin]) for ends in (full_x, local_x))
    layers: dict[str, Layer] = {
        "library": Dots(x[rows], y[rows], "sky", "weight", size=5.5, rows=rows, shading=shading),
        "fit extended": Line(full_x, full_y, "red", size=1, opacity=0.45),
        "fit": Line(local_x, local_y, "red", "local fit", size=3, has_inline_label=True),
        "selected": build_selection_ring(x[origin], y[origin], origin),
        "fit forecast": Markers(
            x[origin], fit.predicted, "red", "forecast", size=10, shape="diamond", has_inline_label=True
        ),
    }

    def select_origin(event: PointerEvent) -> TraitValues:
        return {"selected": int(problem.origins[event.find_nearest(x[problem.origins], y[problem.origins])])}

    y_axis = build_axis(_format_target_label(problem), y, fit.predicted, padding=0.1)
    return Panel(FIT_TITLE, x_axis, y_axis, layers, select_origin, timeline=problem.setup.table.timeline)


def _format_target_label(problem: ForecastProblem) -> str:
    return format_lag_label(shorten_name(problem.setup.target.names[0]), problem.tp)


def _build_univariate_panel(fit: LocalFit) -> Panel:
    """Plot the local fit and the global (theta 0) regression against the only coordinate."""
    setup = fit.problem.setup
    values, scale_factor = setup.table.values[0], setup.scale_factors[0]
    x_label = format_lag_label(shorten_name(setup.table.names[0]), 0)
    panel = build_line_fit_panel(fit, x_label, values, fit.problem.targets, fit.slopes[0] / scale_factor)
    global_predicted, global_slope = fit.global_coefficients
    x = np.array([panel.x.low, panel.x.high])
    y = global_predicted + global_slope * (x - values[fit.origin]) / scale_factor
    global_line = Line(x, y, "grey", "ordinary regression", size=1.5, is_dashed=True, has_inline_label=True)
    return replace(panel, layers={"global": global_line, **panel.layers})


def _build_plane_panel(fit: LocalFit, angles: ViewAngles) -> Panel:
    """Plot the target over two coordinates in 3-D, with a patch of the fitted plane and its residuals."""
    problem, origin = fit.problem, fit.origin
    table, target = problem.setup.table, problem.setup.target.values[0]
    coordinates = [
        (column, lag * problem.tau) for column in range(len(table.names)) for lag in range(problem.E)
    ]
    scale_factors = np.array([problem.setup.scale_factors[column] for column, _ in coordinates])
    dimensions = [
        build_dimension(table, column, lag, scale_factor)
        for (column, lag), scale_factor in zip(coordinates, scale_factors, strict=True)
    ]
    dimensions.append(
        Dimension(_format_target_label(problem), problem.targets, np.nanmin(target), np.nanmax(target))
    )
    projection = StateProjection(table.timeline, dimensions, angles)
    origin_state = problem.get_states(origin)

    def project_plane(offsets: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the panel coordinates of the plane at `offsets` from the origin's state, shape (..., 2)."""
        first, second = np.moveaxis((origin_state + offsets) * scale_factors, -1, 0)
        return projection.project([first, second, fit.predicted + offsets @ fit.slopes])[:2]

    offsets = problem.get_states(problem.library_rows) - origin_state
    first_axis, _, target_axis = projection.axes
    half_sides = _compute_patch_half_sides(
        fit,
        offsets,
        (first_axis.high - first_axis.low) / scale_factors[0],
        target_axis.high - target_axis.low,
    )
    grid_ends = np.stack(np.broadcast_arrays(np.linspace(-1, 1, 5)[:, None], np.array([-1.0, 1.0])), axis=-1)
    grid_lines = project_plane(np.vstack([grid_ends, grid_ends[..., ::-1]]) @ half_sides)
    outline = project_plane(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) @ half_sides)
    nearest = np.argsort(fit.distances)[: min(RESIDUAL_LINE_COUNT, np.isfinite(fit.distances).sum())]
    fitted_x, fitted_y = project_plane(offsets[nearest])
    nearest_rows = problem.library_rows[nearest]
    residual_lines = (
        np.column_stack([fitted_x, projection.x[nearest_rows]]),
        np.column_stack([fitted_y, projection.y[nearest_rows]]),
    )
    rows, shading = fit.sample_shaded_rows()
    layers: dict[str, Layer] = {
        "fit": Area(*outline, "red", opacity=0.14),
        "fit grid": Line(*join_polylines(*grid_lines), "red", size=0.7, opacity=0.45),
        "library": projection.build_dots(rows, "sky", "weight", size=5, shading=shading),
        "fit residuals": Line(*join_polylines(*residual_lines), "grey", size=1),
        "fit edge": Line(*outline, "red", "local fit", size=2, has_inline_label=True),
        "selected": projection.build_markers(
            origin, "foreground", "selected", size=18, is_hollow=True, has_inline_label=True
        ),
        "fit forecast": Markers(
            *project_plane(np.zeros(2)), "red", "forecast", size=10, shape="diamond", has_inline_label=True
        ),
    }
    return projection.build_panel(FIT_TITLE, layers, "selected", problem.origins)


def _compute_patch_half_sides(
    fit: LocalFit, offsets: FloatArray, box_width: float, box_height: float
) -> FloatArray:
    """Return the two half-side vectors of the drawn patch of the plane, as the rows of a (2, 2) array.

    They follow the principal axes of the weighted states, and are shortened to fit the plot's box.
    """
    variances, directions = np.linalg.eigh(fit.compute_second_moments(offsets))
    lengths = np.clip(FIT_HALF_WIDTH * np.sqrt(np.abs(variances)), 0.16 * box_width, 0.4 * box_width)
    height_changes = np.abs(fit.slopes @ directions) * lengths
    return (directions * lengths / np.maximum(1, height_changes / (0.3 * box_height))).T
