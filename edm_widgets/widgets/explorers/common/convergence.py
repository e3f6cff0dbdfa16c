"""Skill against library size: the settings, resolvers, controls and panel of the two animators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.libraries import RandomLibraries, resolve_library_sizes
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.plotting.skill import build_convergence_layers, build_skill_axis
from edm_widgets.scene.axes import build_log_count_axis
from edm_widgets.scene.controls import Control, DiscreteSlider, Slider
from edm_widgets.scene.elements import Layer, Panel
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.settings import declare_int_trait, declare_row_trait
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings

SLIDER_SIZE_COUNT = 71


@dataclass(frozen=True, eq=False)
class ConvergenceSettings(ForecastSettings):
    """The settings of a widget that draws random libraries of a variable size."""

    size: int = declare_int_trait(reset_with_data=True)  # None until resolved
    selected: int = declare_row_trait()
    samples: int = declare_int_trait(20)
    seed: int = declare_int_trait(0)
    k: int | None = declare_int_trait()

    libraries: tuple[RandomLibraries, ...] = ()  # one for each curve
    slider_sizes: tuple[int, ...] = ()
    initial_size_fraction: float = 0.2  # the position of the default size among `slider_sizes`


class ConvergenceCurves(NamedTuple):
    """Skill against library size, up to the current size."""

    sizes: IntArray  # the default sizes below the current one, then the current one
    rho_by_curve: list[FloatArray]  # each of shape (samples, sizes)


def resolve_slider_sizes[S: ConvergenceSettings](settings: S, context: ComputeContext) -> S:
    """Set `slider_sizes`, and `size` if it is None."""
    sizes = tuple(resolve_library_sizes(None, *settings.libraries, count=SLIDER_SIZE_COUNT).tolist())
    initial_size = sizes[min(int(len(sizes) * settings.initial_size_fraction), len(sizes) - 1)]
    return replace(settings, slider_sizes=sizes).with_defaults(size=initial_size)


def constrain_size[S: ConvergenceSettings](settings: S, context: ComputeContext) -> S:
    """Clamp `size` to the feasible range, or raise if the user assigned a value outside it."""
    min_size, max_size = settings.slider_sizes[0], settings.slider_sizes[-1]
    error = InsufficientDataError(
        f"A library size of {settings.size} is not possible: with these data and settings, size must be from"
        f" {min_size} to {max_size}."
    )
    clamped_size = min(max(settings.size, min_size), max_size)
    return settings.constrain_trait("size", range(min_size, max_size + 1), clamped_size, error)


def _compute_rho_at_sizes(
    libraries: tuple[RandomLibraries, ...], sizes: tuple[int, ...], samples: int
) -> list[FloatArray]:
    return [sampler.compute_rho(np.array(sizes), samples) for sampler in libraries]


def _compute_rho_at_size(libraries: tuple[RandomLibraries, ...], size: int, samples: int) -> list[FloatArray]:
    # A separate function, because a new call of `_compute_rho_at_sizes` would cancel the running one.
    return _compute_rho_at_sizes(libraries, (size,), samples)


def compute_convergence(
    settings: ConvergenceSettings, context: ComputeContext, require_all_sizes: bool = False
) -> ConvergenceCurves:
    """Return rho at the current library size and at the default sizes below it.

    Unless `require_all_sizes` is true, the smaller sizes are omitted while their computation is pending.
    """
    libraries, size = settings.libraries, settings.size
    current_rho = context.compute_required(_compute_rho_at_size, libraries, size, settings.samples)
    sizes = resolve_library_sizes(None, *libraries)
    compute = context.compute_required if require_all_sizes else context.compute_optional
    curves = compute(_compute_rho_at_sizes, libraries, tuple(sizes.tolist()), settings.samples)
    if curves is None:
        return ConvergenceCurves(np.array([size]), current_rho)
    is_smaller = sizes < size
    rho_by_curve = [
        np.column_stack([curve[:, is_smaller], rho]) for curve, rho in zip(curves, current_rho, strict=True)
    ]
    return ConvergenceCurves(np.r_[sizes[is_smaller], size], rho_by_curve)


def build_size_controls(settings: ConvergenceSettings) -> list[Control]:
    """Return the sliders for `size` and `selected`."""
    return [
        DiscreteSlider("size", "library", settings.slider_sizes, play_interval_ms=35, is_primary=True),
        Slider("selected", "row", 0, settings.row_count - 1),
    ]


def build_convergence_panel(
    settings: ConvergenceSettings, curves: ConvergenceCurves, colours: Sequence[str], labels: Sequence[str]
) -> Panel:
    """Plot rho against library size on a logarithmic axis. A click sets `size`."""
    layers: dict[str, Layer] = {}
    for index, rho in enumerate(curves.rho_by_curve):
        layers |= build_convergence_layers(f"curve {index}", curves.sizes, rho, colours[index], labels[index])
    layers["curve 0 interval"].label = "middle 80% of random libraries"
    sizes = settings.slider_sizes
    return Panel(
        "Skill against library size",
        build_log_count_axis("library size (logarithmic)", sizes[0], sizes[-1]),
        build_skill_axis(floor=-0.25 if len(labels) > 1 else 0),
        layers,
        lambda event: {"size": sizes[event.find_nearest(np.log10(sizes))]},
    )
