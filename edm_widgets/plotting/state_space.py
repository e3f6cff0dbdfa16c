"""Project states of one, two or three dimensions onto the plane of a panel."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Unpack

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.embedding.coordinates import Coordinate, format_lag_label
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.plotting.time_series import insert_breaks
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.camera import OrthographicCamera
from edm_widgets.scene.elements import (
    Axis,
    Dots,
    Layer,
    LayerStyle,
    Line,
    LineStyle,
    Markers,
    MarkerStyle,
    Panel,
    PointerEvent,
    Shading,
    TraitValues,
)
from edm_widgets.scene.geometry import interpolate_catmull_rom, join_polylines
from edm_widgets.scene.text import shorten_name

ZOOM_EXTENT_FACTOR = 1.9  # side of a magnified view, divided by the range of the states that it is centred on
MIN_MAGNIFICATION = 1.5


class ViewAngles(Protocol):
    """The direction from which a 3-D view is seen, in degrees."""

    @property
    def azimuth(self) -> float: ...
    @property
    def elevation(self) -> float: ...


class Dimension(NamedTuple):
    """One coordinate of the state space, with the limits of its axis."""

    name: str
    values: FloatArray  # one per row
    low: float
    high: float
    unit: float | None = None  # data units per unit of distance; dimensions that set it share one scale
    colour: str = "foreground"  # of `name`, in a 3-D view


def build_dimension(table: Table, column: int, lag: int, unit: float | None = None) -> Dimension:
    """Return the dimension for a column of `table` delayed by `lag` rows."""
    values = table.values[column]
    name = format_lag_label(shorten_name(table.names[column]), -lag)
    return Dimension(
        name, table.timeline.shift_values(values, -lag), np.nanmin(values), np.nanmax(values), unit
    )


def select_display_coordinates(table: Table, E: int, tau: int) -> list[Coordinate]:
    """Return the first three (column, lag) coordinates of a state, in order of increasing lag.

    If there are only two, the larger lag comes first, so that the earlier value is on the x axis.
    """
    columns = range(min(len(table.names), 3))
    coordinates = [(column, lag * tau) for lag in range(min(E, 3)) for column in columns][:3]
    return (
        sorted(coordinates, key=lambda coordinate: -coordinate[1]) if len(coordinates) == 2 else coordinates
    )


def project_states(problem: ForecastProblem, angles: ViewAngles, steps_ahead: int = 0) -> StateProjection:
    """Project each row's state, or the state `steps_ahead` rows later, with equal scales on all axes."""
    table, units = problem.setup.table, problem.setup.scale_factors
    dimensions = [
        build_dimension(table, column, lag - steps_ahead, units[column])
        for column, lag in select_display_coordinates(table, problem.E, problem.tau)
    ]
    return StateProjection(table.timeline, dimensions, angles)


class StateProjection:
    """The panel coordinates of every state, and builders for the layers that draw them.

    `x` and `y` have one entry per row, which is NaN if the row's state is incomplete. `z` increases towards
    the viewer, lies in [-1, 1], and is 0 unless there are three dimensions.
    """

    def __init__(self, timeline: Timeline, dimensions: Sequence[Dimension], angles: ViewAngles) -> None:
        self.timeline, self.dimensions, self.angles = timeline, dimensions, angles
        self.axes = _build_dimension_axes(dimensions)
        self.magnification = 1.0
        self._camera = OrthographicCamera(angles.azimuth, angles.elevation) if self.is_3d else None
        if self._camera:
            self.x_axis = self.y_axis = self._camera.panel_axis
        else:
            self.x_axis = self.axes[0]
            self.y_axis = self.axes[1] if len(dimensions) == 2 else Axis("", -1, 1, {})
        self.x, self.y, self.z = self.project([dimension.values for dimension in dimensions])

    @property
    def is_3d(self) -> bool:
        return len(self.dimensions) == 3

    def project(self, values: Sequence[FloatArray]) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return x, y and z for points given as one array per dimension, in data units."""
        if self._camera:
            return self._camera.project(self._to_unit_cube(values))
        return values[0], values[1] if len(values) == 2 else 0 * values[0], 0 * values[0]

    def project_onto_axes(self, row: int) -> tuple[FloatArray, FloatArray]:
        """Return the panel x and y of the state's foot on each axis, or NaN for an axis seen end-on."""
        if self._camera:
            return self._camera.project_onto_axes(self._get_unit_cube_point(row))
        x, y = np.array([self.x[row], self.x_axis.low]), np.array([self.y_axis.low, self.y[row]])
        return x[: len(self.axes)], y[: len(self.axes)]

    def _to_unit_cube(self, values: Sequence[FloatArray]) -> FloatArray:
        """Scale one array per dimension so that each axis spans [-0.5, 0.5]."""
        return np.array(
            [axis.normalise(column) - 0.5 for axis, column in zip(self.axes, values, strict=True)]
        )

    def _get_unit_cube_point(self, row: int) -> FloatArray:
        return self._to_unit_cube([dimension.values[row] for dimension in self.dimensions])

    def zoom_to(self, rows: IntArray, extent_factor: float = ZOOM_EXTENT_FACTOR) -> StateProjection:
        """Return a view around the states at `rows`, or `self` if it would be below `MIN_MAGNIFICATION`.

        States outside the magnified view have NaN for x and y.
        """
        values = np.array([dimension.values[rows] for dimension in self.dimensions])
        values = values[:, ~np.isnan(values).any(axis=0)]
        if not values.size:
            return self
        spans = np.array([axis.high - axis.low for axis in self.axes])
        fraction = extent_factor * (np.ptp(values, axis=1) / spans).max() or 0.1  # 0 for identical states
        if fraction * MIN_MAGNIFICATION > 1:
            return self
        fraction = max(fraction, 1e-6)
        centres = (values.min(axis=1) + values.max(axis=1)) / 2
        dimensions = [
            dimension._replace(low=centre - half_width, high=centre + half_width)
            for dimension, centre, half_width in zip(
                self.dimensions, centres, fraction * spans / 2.2, strict=True
            )
        ]
        zoomed = StateProjection(self.timeline, dimensions, self.angles)
        zoomed.magnification = 1 / fraction
        points = zoomed._to_unit_cube([dimension.values for dimension in dimensions])
        is_outside = (np.abs(points) > 0.5).any(axis=0)
        zoomed.x, zoomed.y = (np.where(is_outside, np.nan, coordinate) for coordinate in (zoomed.x, zoomed.y))
        return zoomed

    def build_guide_lines(self, row: int) -> Line:
        """Return dashed lines from each axis to the state. In 3-D they cross the floor and then rise."""
        state = np.array([self.x[row], self.y[row]])
        axis_points = np.column_stack(self.project_onto_axes(row))
        if self._camera:
            on_floor = self._camera.project_onto_floor(self._get_unit_cube_point(row))
            segments = np.array(
                [
                    (axis_points[0], on_floor),
                    (axis_points[1], on_floor),
                    (on_floor, state),
                    (axis_points[2], state),
                ]
            )
        else:
            segments = np.array([(point, state) for point in axis_points])
        return Line(*join_polylines(segments[..., 0], segments[..., 1]), "grey", size=1.2, is_dashed=True)

    def build_dots(
        self,
        rows: IntArray,
        colour: str,
        label: str = "",
        shading: Shading | None = None,
        **style: Unpack[LayerStyle],
    ) -> Dots:
        """Return a dot for the state at each of `rows`."""
        dots = Dots(self.x[rows], self.y[rows], colour, label, rows=rows, shading=shading, **style)
        if self.magnification > 1:  # drop the points out of view, so that downsampling keeps those in view
            return dots.take(~np.isnan(dots.x))
        return dots

    def build_markers(
        self, rows: IntArray | int, colour: str, label: str = "", **style: Unpack[MarkerStyle]
    ) -> Markers:
        """Return a marker for the state at each of `rows`."""
        return Markers(self.x[rows], self.y[rows], colour, label, rows=rows, **style)

    def build_depth_shading(self, z: FloatArray) -> Shading | None:
        """Return a shading from pale at the back to dark at the front, or None unless the view is 3-D."""
        if not self.is_3d:
            return None
        back, front = np.nanmin(self.z), np.nanmax(self.z)
        return Shading((z - back) / (front - back or 1), "depth", "back", "front")

    def build_trajectory(
        self,
        rows: IntArray,
        colour: str,
        label: str = "",
        *,
        subdivisions: int = 1,
        shade_by_depth: bool = False,
        **style: Unpack[LineStyle],
    ) -> Line:
        """Return a spline through the states at `rows`, with `subdivisions` segments per time step."""
        rows = insert_breaks(self.timeline, rows)
        x, y, z = (
            interpolate_catmull_rom(np.where(rows < 0, np.nan, coordinate[rows]), subdivisions)
            for coordinate in (self.x, self.y, self.z)
        )
        vertex_rows = np.full(len(x), -1)
        vertex_rows[::subdivisions] = rows
        shading = self.build_depth_shading(z) if shade_by_depth else None
        return Line(x, y, colour, label, rows=vertex_rows, shading=shading, **style)

    def build_panel(
        self, title: str, layers: dict[str, Layer], trait: str = "", rows: IntArray | None = None
    ) -> Panel:
        """Return a panel of `layers`. If `trait` is given, a click sets it to the nearest of `rows`."""
        candidates = np.arange(len(self.x)) if rows is None else rows

        def select_nearest_row(click: PointerEvent) -> TraitValues:
            return {trait: int(candidates[click.find_nearest(self.x[candidates], self.y[candidates])])}

        if self._camera:
            names = [dimension.name for dimension in self.dimensions]
            colours = [dimension.colour for dimension in self.dimensions]
            frame = self._camera.build_frame_layers(names, colours)
        else:
            frame = {}
        return Panel(
            title,
            self.x_axis,
            self.y_axis,
            frame | layers,
            select_nearest_row if trait else None,
            is_3d=self.is_3d,
            is_square=len(self.axes) > 1,
            timeline=self.timeline,
        )


def _build_dimension_axes(dimensions: Sequence[Dimension]) -> list[Axis]:
    """Return an axis per dimension. Those that have a `unit` are widened to the same span in that unit."""
    max_span = max(
        ((dimension.high - dimension.low) / dimension.unit for dimension in dimensions if dimension.unit),
        default=0,
    )
    axes = []
    for name, _, low, high, unit, _ in dimensions:
        margin = (max_span * unit - (high - low)) / 2 if unit else 0
        axes.append(build_axis(name, low - margin, high + margin, tick_count=5))
    return axes
