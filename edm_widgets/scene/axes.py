"""Linear and logarithmic axes with ticks at round numbers.

matplotlib's locators would add the import of matplotlib, 0.26 s, to the first widget.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.scene.elements import Axis


def build_axis(
    label: str, *values: ArrayLike, padding: float = 0.05, integer_ticks: bool = False, tick_count: int = 6
) -> Axis:
    """Return a linear axis that spans the finite `values`, extended by `padding` times their range."""
    finite = np.concatenate([np.ravel(array) for array in values]).astype(float)
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    margin = padding * (high - low) if high - low > 1e-13 * abs(high) else abs(high) / 10 or 1
    ticks, step = _locate_ticks(low - margin, high + margin, tick_count, integer_ticks)
    spec = _choose_tick_format(step, max(abs(low), abs(high), step))
    labels = {
        tick: f"{tick:{spec}}".replace("e+0", "e").replace("e-0", "e-") if tick else "0" for tick in ticks
    }
    return Axis(label, low - margin, high + margin, labels)


def _locate_ticks(
    low: float, high: float, max_intervals: int, integer_ticks: bool
) -> tuple[list[float], float]:
    """Return the ticks in [low, high] and their step, which is 1, 2 or 5 times a power of ten.

    `max_intervals` is raised, up to 9, until there are at least two ticks.
    """
    power = 10.0 ** math.floor(math.log10((high - low) / max_intervals))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * max_intervals >= high - low)
    step = max(step, 1) if integer_ticks else step
    ticks = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if len(ticks) > 1 or max_intervals > 8:
        return ticks, step
    return _locate_ticks(low, high, max_intervals + 1, integer_ticks)


def _choose_tick_format(step: float, magnitude: float) -> str:
    """Return a fixed-point or scientific format spec that resolves `step` in values up to `magnitude`."""
    decimals = -math.floor(math.log10(step) + 1e-9)
    if decimals <= 4 and magnitude < 1e6:
        return f"z.{max(decimals, 0)}f"
    return f"z.{max(math.floor(math.log10(magnitude)) + decimals, 0)}e"


def build_log_count_axis(label: str, min_count: float, max_count: float) -> Axis:
    """Return a logarithmic axis for counts. Layers on it must give their coordinates as log10(count)."""
    low, high = math.log10(min_count), math.log10(max(max_count, min_count + 1))
    counts = [
        digit * 10**power for power in range(int(high) + 1) for digit in _choose_leading_digits(high - low)
    ]
    counts = [count for count in counts if min_count <= count <= max_count]
    ticks = {
        math.log10(count): f"{count:,.0f}"
        for count in (counts if len(counts) > 1 else [min_count, max_count])
    }
    margin = 0.04 * (high - low)
    return Axis(label, low - margin, high + margin, ticks, lambda exponent: f"{10**exponent:,.0f}")


def _choose_leading_digits(decades: float) -> Sequence[int]:
    """Return the multiples of each power of ten that get a tick on an axis spanning `decades`."""
    if decades > 3:
        return (1,)
    if decades > 1.2:
        return (1, 3)
    return (1, 2, 5) if decades > 0.7 else range(1, 10)


def build_decade_axis(label: str, low: float, high: float) -> Axis:
    """Return an axis in log10 units from 10**low to 10**high, with a tick at each power of ten."""
    powers = range(math.ceil(low), math.floor(high) + 1)
    ticks = {float(power): f"{10.0**power:.{max(-power, 0)}f}" for power in powers}
    return Axis(label, low - 0.2, high + 0.2, ticks, lambda exponent: f"{10**exponent:.2g}")
