"""Controls and click handlers that several explorers use."""

from collections.abc import Callable

from edm_widgets.array_types import IntArray
from edm_widgets.embedding.dimensions import DEFAULT_DIMENSIONS
from edm_widgets.forecasting import smap
from edm_widgets.scene.controls import Control, DiscreteSlider, build_value_grid
from edm_widgets.scene.elements import PointerEvent, TraitValues


def build_optional_dimension_control() -> Control:
    """Return a slider for E whose first position, None, stands for automatic selection."""
    return DiscreteSlider("E", "E", [None, *DEFAULT_DIMENSIONS])


def build_theta_control() -> Control:
    return DiscreteSlider("theta", "theta", build_value_grid(smap.THETA_GRID[-1], 0.1), is_primary=True)


def build_nearest_x_handler(trait: str, values: IntArray) -> Callable[[PointerEvent], TraitValues]:
    """Return a click handler that sets `trait` to the element of `values` nearest on the x axis."""
    return lambda event: {trait: int(values[event.find_nearest(values)])}
