"""Surrogate series: random realisations of a null hypothesis that preserve chosen features of the data."""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.reproducible_math import Random, resolve_seed
from edm_widgets.data.table_builder import build_tables
from edm_widgets.data.timeline import Timeline
from edm_widgets.exceptions import InvalidInputError, SuggestedOption
from edm_widgets.forecasting.skill import Skill
from edm_widgets.inference.iaaft import iterate_to_convergence, run_fixed_iterations
from edm_widgets.preprocessing.cycles import select_fourier_basis
from edm_widgets.preprocessing.regression import fit_least_squares
from edm_widgets.preprocessing.replicate_correlation import (
    ReplicatePanel,
    compute_pca,
    find_correlated_panels,
)
from edm_widgets.preprocessing.series_statistics import compute_normal_scores
from edm_widgets.runtime.parallel import map_parallel
from edm_widgets.validation import check_resource_limits, validate_choice, validate_float, validate_integer


class SurrogateKind(NamedTuple):
    """One value of the option `kind`, with the phrases that captions use for it."""

    label: str
    preserved_features: str
    destroyed_features: str
    seconds_per_value: float  # approximate, for scheduling


NORMAL_IAAFT = "normal_iaaft"  # the kind that the hypothesis tests use
SURROGATE_KINDS = {
    "shuffle": SurrogateKind("shuffle", "the values", "their order, and with it all memory", 3e-8),
    "phase": SurrogateKind("phase", "the autocorrelation", "skew and nonlinear structure", 3e-8),
    "iaaft": SurrogateKind(
        "IAAFT", "the values and, closely, the autocorrelation", "nonlinear structure", 5e-6
    ),
    NORMAL_IAAFT: SurrogateKind(
        "normal-score IAAFT",
        "the values and, closely, the autocorrelation of their normal scores",
        "nonlinear structure",
        1e-6,
    ),
    "seasonal": SurrogateKind(
        "seasonal",
        "the average cycle and the anomalies' autocorrelation",
        "the timing of the anomalies",
        3e-8,
    ),
}
SIZE_ADVICE = {"count": "use fewer surrogates", "data": "use fewer rows"}
BATCH_CELLS = 40_000  # values in one job. Each job has its own random stream, so this affects the results


def surrogates(
    x: DataLike,
    kind: str = "phase",
    count: int = 99,
    *,
    seed: int | None = 0,
    period: float | None = None,
    groups: GroupsLike = None,
) -> FloatArray:
    """Generate random series that represent a null hypothesis, with the mean and the gaps of `x`.

    Parameters
    ----------
    x : array_like or Series
        One time series.
    kind : {"phase", "shuffle", "iaaft", "normal_iaaft", "seasonal"}, default "phase"
        "phase" randomises the Fourier phases, which preserves the autocorrelation. "shuffle" permutes the
        values. "iaaft" preserves the values and, approximately, the autocorrelation. "normal_iaaft" runs that
        iteration on the normal scores and maps them back, so it preserves their autocorrelation instead: it
        suits a monotone transform of a linear process. "seasonal" adds phase-randomised anomalies to the
        mean cycle.
    count : int, default 99
        The number of surrogates.
    seed : int or None, default 0
        The random seed. None draws a new one.
    period : float, optional
        The length of one cycle in rows, for "seasonal". With dates, the default is a year (or a day, for
        hourly data).
    groups : array_like or str, optional
        The replicate label of each row, or the name of the column that holds them. Independent replicates
        are randomised separately, and correlated ones stay correlated.

    Returns
    -------
    ndarray of shape (count, rows)
        One surrogate in each row, with NaN where `x` is missing.

    References
    ----------
    Schreiber, T. & Schmitz, A. (1996). Improved surrogate data for nonlinearity tests. Physical Review
    Letters 77: 635-638.

    Examples
    --------
    >>> edm.surrogates(edm.datasets.sunspots(), kind="iaaft", count=19).shape
    (19, 309)
    """
    (table,) = build_tables(groups, x=x)
    values = table.require_univariate("surrogates").values[0]
    timeline = table.timeline
    kind = validate_choice("kind", kind, SURROGATE_KINDS)
    period = _resolve_period(timeline, period) if kind == "seasonal" else None
    count = validate_integer("count", count)
    return generate_surrogates(values, timeline, kind, count, resolve_seed(seed), period)


def _resolve_period(timeline: Timeline, period: float | None) -> float:
    """Return the period of seasonal surrogates, which defaults to the calendar's."""
    period = timeline.calendar_period if period is None else validate_float("period", period, 2)
    if period is None:
        raise InvalidInputError(
            "Seasonal surrogates need the number of rows in one cycle.",
            SuggestedOption("period", 12, "for monthly data"),
        )
    if 2 * period > timeline.max_replicate_length:
        raise InvalidInputError(
            f"period={period:g} does not fit twice into {timeline.max_replicate_length:,} rows, so the mean"
            " cycle cannot be estimated. Use a shorter period or another kind of surrogate."
        )
    return period


def _compute_mean_cycle(values: FloatArray, period: float) -> FloatArray:
    """Return the mean of `values` at each row's phase, by harmonic regression if `period` is fractional."""
    if period % 1:
        return fit_least_squares(select_fourier_basis(values, period), values)
    phases = np.arange(len(values)) % int(period)
    is_observed = ~np.isnan(values)
    sums, counts = (
        np.bincount(phases[is_observed], weights, int(period)) for weights in (values[is_observed], None)
    )
    return (sums / np.maximum(counts, 1))[phases]


def generate_surrogates(
    values: FloatArray, timeline: Timeline, kind: str, count: int, seed: int, period: float | None = None
) -> FloatArray:
    """Return surrogates of `values`, shaped (count, rows). The arguments must be validated already."""
    check_resource_limits("These surrogates", SIZE_ADVICE, cells=count * len(values))
    output = np.full((count, len(values)), np.nan)

    def fill_batch(job: tuple[int, slice, int, int]) -> None:
        replicate, rows, start, batch_size = job
        observed = np.flatnonzero(~np.isnan(values[rows]))
        if len(observed):
            series = values[rows][observed[0] : observed[-1] + 1]  # so that gaps at the ends change nothing
            random = Random(seed, 1, replicate, start)
            output[start : start + batch_size, rows.start + observed] = _randomise_series(
                series, kind, min(batch_size, count - start), random, period
            )

    is_independent = np.ones(len(values), bool)
    for panel_index, panel in enumerate(find_correlated_panels(values, timeline)):
        is_independent[panel.rows[panel.rows >= 0]] = False
        _randomise_panel(panel, kind, (seed, 3, panel_index), period, output)
    jobs = []
    for replicate, rows in enumerate(timeline.replicate_slices):
        if is_independent[rows.start]:
            batch_size = max(1, BATCH_CELLS // (rows.stop - rows.start))
            jobs += [(replicate, rows, start, batch_size) for start in range(0, count, batch_size)]
    map_parallel(fill_batch, jobs, output.size * SURROGATE_KINDS[kind].seconds_per_value, "Surrogates")
    return output


def _randomise_panel(
    panel: ReplicatePanel, kind: str, stream: tuple[int, ...], period: float | None, output: FloatArray
) -> None:
    """Write surrogates of correlated replicates into `output`, by randomising their principal components."""
    count = len(output)
    cycles = np.zeros(panel.values.shape)
    if kind == "seasonal" and period:
        kind = "phase"
        cycles = np.array([_compute_mean_cycle(values, period) for values in panel.values])
    anomalies = panel.values - cycles
    scores = np.array(list(map(compute_normal_scores, anomalies))) if kind == NORMAL_IAAFT else anomalies
    loadings, components = compute_pca(scores)
    check_resource_limits("These surrogates", SIZE_ADVICE, cells=count * components.size)
    component_surrogates = np.zeros((len(components), count, components.shape[1]))
    observed_times = np.flatnonzero(~np.isnan(components[0]))

    def randomise_component(index: int) -> None:
        component = components[index, observed_times[0] : observed_times[-1] + 1]
        component_surrogates[index][:, observed_times] = _randomise_series(
            component, kind, count, Random(*stream, index), None
        )

    seconds = component_surrogates.size * SURROGATE_KINDS[kind].seconds_per_value
    map_parallel(randomise_component, range(len(components)), seconds, "Surrogates")
    match_data = _match_mean_and_sd if kind == "phase" else _match_distribution
    for rows, values, cycle, loading in zip(panel.rows, anomalies, cycles, loadings, strict=True):
        observed = np.flatnonzero(~np.isnan(values))
        mixed = np.einsum("i,ijk->jk", loading, component_surrogates[:, :, observed[0] : observed[-1] + 1])
        output[:, rows[observed]] = cycle[observed] + match_data(
            mixed[:, observed - observed[0]], values[observed]
        )


def _match_mean_and_sd(series: FloatArray, values: FloatArray) -> FloatArray:
    """Return each row of `series`, shifted and scaled to the mean and standard deviation of `values`."""
    centred = series - series.mean(axis=1, keepdims=True)
    return values.mean() + centred * (values.std() / np.maximum(centred.std(axis=1, keepdims=True), 1e-300))


def _match_distribution(series: FloatArray, values: FloatArray) -> FloatArray:
    """Return `values` rearranged to have the ranks of each row of `series`."""
    matched = np.empty(series.shape)
    matched[np.arange(len(series))[:, None], series.argsort()] = np.sort(values)
    return matched


def _impute_gaps(values: FloatArray, observed: IntArray, length: int, random: Random) -> FloatArray:
    """Return `length` values: the centred `values` at `observed`, and a random AR(1) bridge over each gap.

    Linear interpolation would inflate the autocorrelation.
    """
    filled = np.full(length, np.nan)
    filled[observed] = values
    missing = np.flatnonzero(np.isnan(filled))
    if len(missing):
        phi = float(np.clip(np.nan_to_num(Skill.from_arrays(filled[1:], filled[:-1]).rho), -0.9999, 0.9999))
        gap_ends = observed[np.searchsorted(observed, missing)]
        end_correlation, innovation_fraction = phi ** (gap_ends - missing), 1 - phi * phi
        # Each value is drawn conditionally on the previous one and on the observation that ends its gap.
        end_weights = end_correlation * innovation_fraction / (1 - (end_correlation * phi) ** 2)
        shrinkage = 1 - end_weights * end_correlation
        noise = values.std() * np.sqrt(innovation_fraction * shrinkage) * random.normal(len(missing))
        offsets = end_weights * filled[gap_ends] + noise
        for row, previous_weight, offset in zip(missing, phi * shrinkage, offsets, strict=True):
            filled[row] = previous_weight * filled[row - 1] + offset
    return filled


def _randomise_series(
    series: FloatArray, kind: str, count: int, random: Random, period: float | None
) -> FloatArray:
    """Return surrogates of one replicate, shaped (count, observed values). Its ends must be observed."""
    observed = np.flatnonzero(~np.isnan(series))
    if kind == "shuffle" or len(observed) < 3:
        return series[observed][random.permutation(count, len(observed))]
    if kind == "seasonal" and period:
        cycle = _compute_mean_cycle(series, period)
        return cycle[observed] + _randomise_series(series - cycle, "phase", count, random, None)

    values = (compute_normal_scores(series) if kind == NORMAL_IAAFT else series)[observed]
    length = len(series)
    filled = _impute_gaps(values - values.mean(), observed, length, random)
    if kind == "iaaft":
        return _match_distribution(
            iterate_to_convergence(filled, observed, random.permutation(count, length)), values
        )

    spectrum = np.fft.rfft(filled)
    phase_factors = np.exp(2j * np.pi * random.uniform(count, len(spectrum)))
    phase_factors[:, 0] = 1
    if length % 2 == 0:  # the Nyquist coefficient is real, so only its sign can change
        phase_factors[:, -1] = np.sign(phase_factors[:, -1].real)
    randomised = np.fft.irfft(spectrum * phase_factors, length)
    if kind == "phase":
        return _match_mean_and_sd(randomised[:, observed], values)
    return _match_distribution(run_fixed_iterations(filled, observed, randomised), series[observed])
