"""Random numbers, exp and log that are bit-identical on every machine.

Chaotic systems amplify the last bit, in which the platform's exp and log differ between processors. These
functions use only operations that IEEE 754 specifies exactly, and the raw PCG64 stream, which NumPy keeps
stable across versions.
"""

import math
from typing import overload

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.validation import validate_integer

LN2 = 0.6931471805599453


@overload
def exp(x: float) -> float: ...
@overload
def exp(x: FloatArray) -> FloatArray: ...
def exp(x: float | FloatArray) -> float | FloatArray:
    """Compute e**x by range reduction and a Taylor series, to a relative error near 1e-15 for moderate x."""
    exponent = (x / LN2 + 0.5) // 1
    remainder = x - exponent * LN2
    mantissa: float | FloatArray = 1.0
    for order in range(14, 0, -1):
        mantissa = 1.0 + mantissa * remainder / order
    if isinstance(exponent, float):
        return math.ldexp(mantissa, int(exponent))
    return np.ldexp(mantissa, exponent.astype(np.int32))


def log(x: FloatArray) -> FloatArray:
    """Compute the natural logarithm from the artanh series of the mantissa."""
    mantissa, exponent = np.frexp(x)
    z = (mantissa - 1) / (mantissa + 1)
    series = np.zeros_like(z)
    for order in range(35, 0, -2):
        series = 1 / order + series * z * z
    return 2 * z * series + exponent * LN2


def resolve_seed(seed: int | None) -> int:
    """Validate `seed`, or draw one from system entropy if it is None."""
    if seed is None:
        return int(np.random.SeedSequence().generate_state(1)[0])
    return validate_integer("seed", seed, 0)


class Random:
    """A reproducible random generator, with the method names of `numpy.random.Generator`.

    Each `stream_key` gives an independent stream for the same `seed`.
    """

    def __init__(self, seed: int | None, *stream_key: int) -> None:
        sequence = np.random.SeedSequence(resolve_seed(seed), spawn_key=stream_key)
        self._bit_generator = np.random.PCG64(sequence)

    def uniform(self, *shape: int) -> FloatArray:
        """Draw uniform values from the open interval (0, 1)."""
        return ((self._bit_generator.random_raw(shape) >> 12) + 0.5) / 2.0**52

    def permutation(self, *shape: int) -> IntArray:
        """Draw independent permutations of `range(shape[-1])` along the last axis."""
        return self._bit_generator.random_raw(shape).argsort()

    def normal(self, *shape: int) -> FloatArray:
        """Draw standard normal values by Marsaglia's polar method.

        For a new generator, a shorter draw is a prefix of a longer one.
        """
        count, samples = math.prod(shape), np.empty(0)
        while len(samples) < count:
            u, v = (2 * self.uniform(int(1.3 * count) + 16, 2) - 1).T
            squared_radius = u * u + v * v
            u, squared_radius = u[squared_radius < 1], squared_radius[squared_radius < 1]
            samples = np.concatenate([samples, u * np.sqrt(-2 * log(squared_radius) / squared_radius)])
        return samples[:count].reshape(shape)
