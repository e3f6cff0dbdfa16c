"""Map values to a colour ramp, and split a shaded layer for backends that draw one colour per path."""

from collections.abc import Iterator

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.scene.elements import Layer, Line, Shading
from edm_widgets.scene.palette import get_ramp_colours


def build_shading(values: FloatArray, low: float, high: float, ramp: str) -> Shading:
    """Map `values` linearly onto `ramp`, whose ends are `low` and `high` and are labelled with them."""
    return Shading((values - low) / ((high - low) or 1), ramp, f"{low:z.3g}", f"{high:z.3g}")


def split_by_colour(layer: Layer) -> Iterator[tuple[str, FloatArray, FloatArray]]:
    """Yield (colour, x, y) for each colour in use. The ramp's high end comes last, so is drawn on top."""
    if layer.shading is None:
        yield layer.colour, layer.x, layer.y
        return
    colours = get_ramp_colours(layer.shading.ramp)
    steps = np.rint(np.clip(layer.shading.fractions, 0, 1) * (len(colours) - 1))  # NaN matches no step
    for step, colour in enumerate(colours):
        if len(indices := np.flatnonzero(steps == step)):
            if isinstance(layer, Line):
                yield colour, *_select_segments(layer, indices)
            else:
                yield colour, layer.x[indices], layer.y[indices]


def _select_segments(line: Line, starts: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the segments that begin at the vertices `starts`, with y = NaN after each contiguous run."""
    run_ends = np.flatnonzero(np.diff(starts, append=-1) != 1)
    next_vertices = np.minimum(starts[run_ends] + 1, len(line.x) - 1)
    terminators = np.column_stack([next_vertices, np.full(len(run_ends), -1)]).ravel()
    indices = np.insert(starts, (run_ends + 1).repeat(2), terminators)
    return line.x[indices], np.where(indices < 0, np.nan, line.y[indices])
