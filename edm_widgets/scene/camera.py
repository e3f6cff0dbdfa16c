"""Orthographic projection of the cube [-0.5, 0.5]³, and the 3-D axes that are drawn along its edges."""

from collections.abc import Sequence

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.scene.elements import FRAME_KEY, Annotations, Axis, Layer, Line
from edm_widgets.scene.geometry import join_polylines

FLOOR_CORNERS = 0.5 * np.array([[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, -1]])  # closed
MIN_AXIS_LENGTH = 0.15  # an axis with a shorter projection points at the viewer, and is hidden


class OrthographicCamera:
    """A view of the cube from `azimuth` and `elevation`, in degrees. The third coordinate is vertical."""

    def __init__(self, azimuth: float, elevation: float) -> None:
        azimuth, elevation = np.radians(azimuth), np.radians(elevation)
        right = np.array([np.cos(azimuth), np.sin(azimuth), 0])
        forward = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        up = np.sin(elevation) * forward + [0, 0, np.cos(elevation)]
        self._rotation = np.array([right, up, np.cross(right, up)])
        limit = max(0.78, 0.5 * np.cos(elevation) + 0.71 * abs(np.sin(elevation)) + 0.06)
        self.panel_axis = Axis("", -limit, limit, {})  # serves as both x and y

        # The axes follow the two front edges of the floor, and the leftmost vertical edge.
        front = np.where(forward[:2] > 0, -0.5, 0.5)
        leftmost_corner = FLOOR_CORNERS[np.argmin(FLOOR_CORNERS @ right)]
        self._axis_origins = np.array([[-0.5, front[1], -0.5], [front[0], -0.5, -0.5], leftmost_corner])
        to_complex_plane = right + 1j * up
        self._axis_tails = self._axis_origins @ to_complex_plane
        self._axis_tips = (self._axis_origins + np.eye(3)) @ to_complex_plane
        self._is_axis_visible = np.abs(self._axis_tips - self._axis_tails) > MIN_AXIS_LENGTH

    def project(self, points: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Rotate points shaped (3, ...) to x (rightwards), y (upwards) and z (towards the viewer)."""
        x, y, z = np.einsum("ki,i...->k...", self._rotation, points)
        return x, y, z

    def project_onto_axes(self, point: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the panel x and y of `point` projected onto each axis, or NaN on a hidden axis."""
        axis_points = self._axis_origins + np.diag(point + 0.5)
        axis_points[~self._is_axis_visible] = np.nan
        return axis_points @ self._rotation[0], axis_points @ self._rotation[1]

    def project_onto_floor(self, point: FloatArray) -> FloatArray:
        """Return the panel (x, y) of the point on the cube's floor that lies below `point`."""
        return self._rotation[:2] @ [*point[:2], -0.5]

    def build_frame_layers(self, names: Sequence[str], colours: Sequence[str]) -> dict[str, Layer]:
        """Return the outline of the floor, and an arrow and a name for each visible axis."""
        tails, tips, visible = (
            self._axis_tails,
            self._axis_tips,
            np.flatnonzero(self._is_axis_visible).tolist(),
        )
        barb = 0.04 * np.exp(1j * np.angle(tails - tips))
        arrows = np.column_stack(
            [tails, tips, tips + barb * np.exp(0.4j), tips, tips + barb * np.exp(-0.4j)]
        )[visible]
        anchors = np.r_[(tails + tips)[:2] / 2 - 0.04j, tips[2]][visible]
        right, up, _ = self._rotation
        return {
            f"{FRAME_KEY} floor": Line(FLOOR_CORNERS @ right, FLOOR_CORNERS @ up, "muted", size=1),
            f"{FRAME_KEY} axes": Line(*join_polylines(arrows.real, arrows.imag), "grey", size=1.2),
            f"{FRAME_KEY} names": Annotations(
                anchors.real,
                anchors.imag,
                "foreground",
                texts=[names[i] for i in visible],
                colours=[colours[i] for i in visible],
                gap=5,
            ),
        }
