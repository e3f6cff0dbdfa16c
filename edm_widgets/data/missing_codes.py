"""Recognise conventional missing-value codes, such as -999, among measured values."""

import os
import warnings
from pathlib import Path

import numpy as np

from edm_widgets.array_types import FloatArray

KEEP_CODES = "keep_codes"  # a true value under this key of pandas `attrs` disables the detection
MIN_MEASURED_COUNT = 8  # of the other values, from which the range is estimated
MAX_PROBABILITY = 1e-3  # that measurements would equal the code as often as they do
MAX_PROBABILITY_IF_NEGATIVE = 1e-2  # negative codes are more common, and real outliers are positive
MIN_GAP = 0.5  # between a code and the measured values, as a fraction of their range

_NINES = [float(f"{'9' * digits}.{'9' * decimals}") for digits in range(1, 11) for decimals in range(5)]
_NEGATIVE_ONLY = [999.25, 998, 9998, *(float(digit * digits) for digit in "678" for digits in (3, 4, 5))]
_INTEGER_LIMITS = [32767, 32768, 65535, 2**31 - 1, 2**31]
_FLOAT_FILL_VALUES = [9.99e8, 9.99e33, 9.96921e36, 3.4028235e38, *(float(f"1e{n}") for n in range(10, 39))]
_MAGNITUDES = np.array(_NINES + _INTEGER_LIMITS + _FLOAT_FILL_VALUES)
_EXACT_CODES = np.r_[-_MAGNITUDES, np.negative(_NEGATIVE_ONLY), _MAGNITUDES[_MAGNITUDES > 9.9]]
_ROUND_NUMBERS = {sign * 10.0**power for sign in (-1, 1) for power in range(10)}  # 9999.9999 as a float32
_CODES = frozenset([*_EXACT_CODES.tolist(), *_EXACT_CODES.astype(np.float32).tolist()]) - _ROUND_NUMBERS


def is_conventional_code(value: float) -> bool:
    """Return whether `value` is a code in common use, stored as float64 or as float32."""
    return value in _CODES


def find_missing_codes(values: FloatArray) -> list[float]:
    """Return the conventional codes in `values` that are implausible as measurements, in ascending order.

    A code must lie outside the range of the other values: by MIN_GAP of that range, or below 0 where they
    are never negative. The probability of a measurement at `gap` beyond them is that of a Pareto tail of
    index 1, `resolution * range / (range + gap) ** 2`, which is heavy enough for an outbreak.
    """
    unique_values, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    start, stop = 0, len(unique_values)
    while start < stop and is_conventional_code(unique_values[start]):
        start += 1
    while start < stop and is_conventional_code(unique_values[stop - 1]):
        stop -= 1
    if stop - start < 2 or counts[start:stop].sum() < MIN_MEASURED_COUNT:
        return []
    minimum, maximum = unique_values[start], unique_values[stop - 1]
    value_range, resolution = maximum - minimum, min(1.0, np.diff(unique_values[start:stop]).min())
    codes = []
    for index in [*range(start), *range(stop, len(unique_values))]:
        code = float(unique_values[index])
        gap = max(minimum - code, code - maximum)
        probability = min(1.0, resolution * value_range / (value_range + gap) ** 2) ** counts[index]
        max_probability = MAX_PROBABILITY_IF_NEGATIVE if code < 0 else MAX_PROBABILITY
        if (gap > MIN_GAP * value_range or code < 0 <= minimum) and probability < max_probability:
            codes.append(code)
    return codes


class MissingCodeWarning(UserWarning):
    """A conventional code in the data was read as a missing value."""


def mask_missing_codes(values: FloatArray, variable_name: str) -> list[str]:
    """Overwrite the codes in `values` with NaN, and warn. Return a sentence for each code, for the result."""
    notes = []
    for code in find_missing_codes(values):
        is_code = values == code
        values[is_code] = np.nan
        notes.append(
            f"{code:.7g} in {variable_name} was read as missing ({is_code.sum():,} of {len(values):,} rows)."
        )
        warnings.warn(
            f"{notes[-1]} If it is a measurement, set data.attrs[{KEEP_CODES!r}] = True on a pandas object.",
            MissingCodeWarning,
            skip_file_prefixes=(f"{Path(__file__).parents[1]}{os.sep}",),
        )
    return notes
