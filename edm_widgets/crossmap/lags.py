"""Time-delayed cross mapping: skill against lag, which should peak before the effect for a true cause."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from edm_widgets.crossmap.ccm import build_direction_setups, format_direction_claims, select_dimension
from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence, RowSelection
from edm_widgets.data.table_builder import build_table_pair
from edm_widgets.embedding.dimensions import find_first_near_best, find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.forecasting.scan import ScanResult, filter_supported_values, scan_option
from edm_widgets.forecasting.simplex import SimplexForecaster
from edm_widgets.results.base import Result, format_fixed, format_settings
from edm_widgets.validation import to_value_list

MIN_PEAK_RHO = 0.2  # a lower peak is not interpreted
MIN_PEAK_PROMINENCE = 0.02  # in rho, however long the series


class LagScanResult(Result):
    """Cross-map skill against lag in both directions, as `ccm_lags` returns it.

    Attributes
    ----------
    x_drives_y : ScanResult
        The skill of the states of y at estimating x, for each `tp`. Its `best` is the lag of highest rho.
    y_drives_x : ScanResult
        The skill of the states of x at estimating y.

    References
    ----------
    Ye, H., Deyle, E. R., Gilarranz, L. J. & Sugihara, G. (2015). Distinguishing time-delayed causal
    interactions using convergent cross mapping. *Scientific Reports* 5: 14750.
    """

    x_drives_y: ScanResult
    y_drives_x: ScanResult

    def to_frame(self) -> pd.DataFrame:
        """Return rho, with a row for each lag and a column for each direction."""
        return pd.DataFrame({scan.title: scan.to_frame().rho for scan in (self.x_drives_y, self.y_drives_x)})

    def __repr__(self) -> str:
        lines = [
            f"  {scan.title} ({format_settings(scan.settings)}) {interpret_lag_scan(scan)}"
            for scan in (self.x_drives_y, self.y_drives_x)
        ]
        remarks = collect_remarks(*self.x_drives_y._problems, *self.y_drives_x._problems)
        return "\n".join(["Cross-map skill against lag", *lines, *remarks])


def interpret_lag_scan(scan: ScanResult) -> str:
    """Describe the peak of rho against lag, as a predicate that completes "x drives y ...".

    The peak's lag is interpreted only if rho there clearly exceeds its maximum on the other side of lag 0,
    and it is not the earliest lag scanned.
    """
    is_defined = ~np.isnan(scan.rho)
    lags, rho = scan.values[is_defined], scan.rho[is_defined]
    if not rho.max(initial=-1) >= MIN_PEAK_RHO:
        return "has little skill at any lag."
    peak_lag, peak_rho = scan.best, rho.max()
    location = f"at tp {peak_lag} (rho {format_fixed(peak_rho, 2)})"
    # Twice the standard error of a correlation, with one independent value for each Theiler window.
    effective_sample_size = scan.n[is_defined][rho.argmax()] / (1 + scan.settings["theiler"])
    margin = max(MIN_PEAK_PROMINENCE, 2 * (1 - peak_rho**2) / np.sqrt(effective_sample_size))
    opposite_rho = rho[lags * peak_lag < 0]
    if peak_rho - rho.min() < margin or peak_rho - opposite_rho.max(initial=-1) < margin:
        return f"is highest {location}, but about as high at other lags, so its timing says little."
    if peak_lag > 0:
        return f"is highest {location}: in the future, which a cause cannot be."
    if peak_lag == lags.min():
        return f"is highest {location}, the earliest lag with a skill. Try earlier ones, to see if it peaks."
    if peak_lag == 0:
        return f"peaks {location}: at the same time, which leaves the direction open."
    return f"peaks {location}: in the past, as a cause should."


def ccm_lags(
    x: DataLike,
    y: DataLike,
    *,
    tp: IntOrSequence = range(-8, 9),
    E: int | None = None,
    tau: int = 1,
    theiler: int | None = None,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
) -> LagScanResult:
    """Compute full-library cross-map skill at each lag, in both directions.

    For "x drives y", the state of y at time t estimates ``x[t + tp]``. A true cause is estimated best at
    a negative `tp`. A peak at a positive `tp` suggests that the influence is in the opposite direction.

    Parameters
    ----------
    x, y : array_like or Series
        The two variables. They are matched by time if both have an index, and otherwise by position.
    tp : int or sequence of int, default range(-8, 9)
        The lags to scan, in time steps.
    E : int, optional
        Embedding dimension. By default it is selected for each direction as in `ccm`, at the lag that has
        the highest rho with E 2.
    tau : int, default 1
        Delay between successive lags, in time steps.
    theiler : int, optional
        Theiler window: library states within this many steps of an origin are excluded, in every replicate.
        By default the decorrelation time of the effect.
    library, predict : slice, list of slices or boolean mask, optional
        The rows that supply neighbours, and the rows at which the cause is estimated. By default all rows.
    where : boolean mask, optional
        Keeps only the library states at which it is true.
    groups : array_like, str or list of str, optional
        Each row's replicate, or the columns that hold it. If the cause's replicate means differ, rho is
        computed within replicates.

    Returns
    -------
    LagScanResult
        A scan over `tp` for each direction. Rho is NaN at a lag that leaves too few states.

    References
    ----------
    Ye, H., Deyle, E. R., Gilarranz, L. J. & Sugihara, G. (2015). Distinguishing time-delayed causal
    interactions using convergent cross mapping. *Scientific Reports* 5: 14750.

    Examples
    --------
    >>> pair = edm.systems.delayed_logistic(delay=4)
    >>> edm.ccm_lags(pair.x, pair.y, E=2).x_drives_y.best
    -5
    """
    setups = build_direction_setups(
        *build_table_pair(x, y, groups, "ccm_lags"), library=library, predict=predict, where=where
    )
    return scan_lags_in_both_directions(setups, to_value_list("tp", tp), E, tau, theiler)


def scan_lags(
    setup: EmbeddingSetup, lags: Sequence[int], E: int, tau: int, theiler: int | None
) -> ScanResult:
    """Scan one direction. Skill is NaN at lags for which gaps or short replicates leave too few states."""
    options = {"E": E, "tau": tau, "theiler": theiler}
    try:
        return scan_option(setup, "tp", lags, options, SimplexForecaster())
    except InsufficientDataError:
        supported_lags = filter_supported_values(setup, "tp", lags, options)
        scan = scan_option(setup, "tp", supported_lags, options, SimplexForecaster())
    scores = scan.to_frame().assign(within=scan.within.rho)
    scores = scores[~scores.index.duplicated()].reindex(lags).fillna({"n": 0})
    return ScanResult.from_scores("", "tp", dict(scan.settings), lags, scores, scan._problems)


def scan_lags_in_both_directions(
    setups: Sequence[EmbeddingSetup], lags: Sequence[int], E: int | None, tau: int, theiler: int | None
) -> LagScanResult:
    """Scan `lags` for each of the two `setups`. An `E` of None is selected as `ccm_lags` documents."""

    def scan_direction(setup: EmbeddingSetup, claim: str) -> ScanResult:
        dimension = E
        if dimension is None:
            pilot_dimension = find_usable_dimensions(setup, tau, 0, theiler, max_E=2)[-1]
            pilot_scan = scan_lags(setup, lags, pilot_dimension, tau, theiler)
            peak_lag = lags[int(find_first_near_best(pilot_scan.rho, tolerance=0))]
            dimension = select_dimension(setup, tau, peak_lag, theiler)
        return replace(scan_lags(setup, lags, dimension, tau, theiler), title=claim)

    claims = format_direction_claims(*(setup.target.names[0] for setup in setups))
    return LagScanResult(*map(scan_direction, setups, claims, strict=True))
