"""Controls that several widgets share, and the snapping of a row slider to valid forecast origins."""

import numpy as np

from edm_widgets.array_types import IntArray
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.scene.controls import Control, DiscreteSlider, Slider


def build_embedding_controls(*traits: str) -> list[Control]:
    """Return the standard slider for each of `traits`, which are among E, tau, tp and theiler."""
    controls = {
        "E": Slider("E", "E", 1, 10),
        "tau": Slider("tau", "tau", 1, 12),
        "tp": Slider("tp", "tp", 1, 12),
        "theiler": DiscreteSlider("theiler", "theiler", [None, *range(51)]),
    }
    return [controls[trait] for trait in traits]


def build_rotation_controls(dimension_count: int) -> list[Control]:
    """Return azimuth and elevation sliders, the keyboard alternative to dragging. 2-D views hide them."""
    is_3d = dimension_count > 2
    return [
        Slider("azimuth", "turn", -180, 180, is_visible=is_3d, is_secondary=True),
        Slider("elevation", "tilt", -90, 90, is_visible=is_3d, is_secondary=True),
    ]


def find_nearest_origin(origins: IntArray, row: int, row_count: int, previous_row: int | None = None) -> int:
    """Return the entry of `origins`, the rows with a complete state, that is nearest to `row`.

    A single step from `previous_row` into a gap continues across it, so that the arrow keys do not stall.
    """
    if not 0 <= row < row_count:
        raise InsufficientDataError(f"There is no row {row}: the rows run from 0 to {row_count - 1}.")
    if previous_row is not None and abs(row - previous_row) == 1:
        candidates = (
            origins[origins > previous_row] if row > previous_row else origins[origins < previous_row]
        )
        origins = candidates if len(candidates) else origins
    return int(origins[np.abs(origins - row).argmin()])
