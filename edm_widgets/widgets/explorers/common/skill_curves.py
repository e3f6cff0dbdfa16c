"""Curves of forecast skill against an embedding parameter, and the skill of the baselines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.embedding.dimensions import DEFAULT_DIMENSIONS
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting import autoregression
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.scan import ScanResult, filter_supported_values, scan_option
from edm_widgets.forecasting.skill import compute_persistence_skill

DEFAULT_SCAN_VALUES: dict[str, Sequence[int]] = {
    "E": DEFAULT_DIMENSIONS,
    "tau": range(1, 11),
    "tp": range(1, 11),
    "theiler": (0, 1, 2, 5, 10, 15, 20, 30, 40, 50),
}


class ScanSpec(NamedTuple):
    """The arguments of a scan, in a hashable form."""

    vary: str
    values: tuple[int, ...] | None  # None for those of DEFAULT_SCAN_VALUES that the data support
    options: tuple[tuple[str, int | None], ...]  # E, tau, tp and theiler; None for the one that varies
    forecaster: Forecaster


def compute_skill_curves(setups: tuple[EmbeddingSetup, ...], spec: ScanSpec) -> list[ScanResult]:
    """Run the scan on each series."""
    options = dict(spec.options)
    scans = []
    for setup in setups:
        values = spec.values or filter_supported_values(
            setup, spec.vary, DEFAULT_SCAN_VALUES[spec.vary], options, spec.forecaster.k
        )
        scans.append(scan_option(setup, spec.vary, values, options, spec.forecaster))
    return scans


def compute_baseline_rho(setups: tuple[EmbeddingSetup, ...], horizons: tuple[int, ...]) -> FloatArray:
    """Return rho of autoregression and of persistence, with shape (series, 2, horizons).

    It is NaN for a horizon that is not positive.
    """
    rho = np.full((len(setups), 2, len(horizons)), np.nan)
    for series_rho, setup in zip(rho, setups, strict=True):
        univariate_setup = EmbeddingSetup.from_tables(
            setup.target, setup.target, setup.library_mask, setup.predict_mask
        ).adjust_for_replicate_means()
        order = autoregression.select_order(univariate_setup)
        for index, tp in enumerate(horizons):
            if tp > 0:
                persistence = compute_persistence_skill(setup.build_problem(1, 1, tp, 0))
                linear = autoregression.compute_forecast(univariate_setup, order, tp)
                series_rho[:, index] = linear.rho, persistence.rho
    return rho
