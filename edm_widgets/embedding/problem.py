"""From validated data to a forecasting problem: the states, the library rows and the forecast origins."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.columns import deduplicate_names
from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, RowSelection, TargetLike
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables_with_target
from edm_widgets.data.time_index import USE_WORKING_DAYS, has_only_working_days
from edm_widgets.embedding.coordinates import Coordinate, format_lag_label, validate_embedding, validate_lags
from edm_widgets.embedding.theiler import estimate_theiler_window
from edm_widgets.exceptions import InsufficientDataError, InvalidInputError, SuggestedOption
from edm_widgets.kernels.skill import RHO, compute_skill_metrics
from edm_widgets.preprocessing.artefacts import detect_artefacts
from edm_widgets.preprocessing.replicates import compute_within_replicate_rho, has_distinct_replicate_means
from edm_widgets.preprocessing.transform import compute_growth_rate
from edm_widgets.validation import MAX_ROWS, validate_integer

MIN_RETAINED_STATES = 15  # that an automatic Theiler window leaves each origin, if the library has so many
OUT_OF_RANGE_TIME = 1e12  # in steps; exceeds any time plus any Theiler window


@dataclass(frozen=True, eq=False)
class EmbeddingSetup:
    """The data, their scaling and the row selections: everything that is fixed while E, tau and tp vary."""

    table: Table  # the variables that are embedded
    target: Table  # the variable to forecast, on the same timeline
    library_mask: BoolArray | None  # None selects every row, in all three masks
    predict_mask: BoolArray | None
    where_mask: BoolArray | None
    column_sds: FloatArray  # over the library rows
    scale_factors: FloatArray  # each column's divisor in `scaled_values`
    scaled_values: FloatArray  # the columns concatenated, shape (column_count * row_count,)
    is_scored_within_replicates: bool = False  # whether rho excludes differences between replicate means
    lags: tuple[Coordinate, ...] = ()  # explicit coordinates, which replace E and tau

    @classmethod
    def from_input(
        cls,
        x: DataLike,
        target: TargetLike = None,
        groups: GroupsLike = None,
        *,
        library: RowSelection = None,
        predict: RowSelection = None,
        where: RowSelection = None,
        scale: bool = True,
        lags: LagSpec = None,
        growth: bool = False,
    ) -> EmbeddingSetup:
        """Validate the arguments of a public function, which `simplex` documents."""
        table, target_table = build_tables_with_target(x, target, groups)
        build_mask = table.timeline.build_row_mask
        masks = build_mask("library", library), build_mask("predict", predict), build_mask("where", where)
        setup = cls.from_tables(
            table, compute_growth_rate(target_table) if growth else target_table, *masks, scale
        )
        return setup if lags is None else replace(setup, lags=validate_lags(table, lags))

    @classmethod
    def from_tables(
        cls,
        table: Table,
        target: Table,
        library_mask: BoolArray | None = None,
        predict_mask: BoolArray | None = None,
        where_mask: BoolArray | None = None,
        scale: bool = True,
    ) -> EmbeddingSetup:
        """Build from tables that share a timeline. With `scale`, each column is divided by its SD."""
        sds = np.array([_compute_library_sd(table, i, library_mask) for i in range(len(table.names))])
        factors = sds if scale else np.ones(len(sds))
        scaled = table.values[0] / factors[0] if len(sds) == 1 else (table.values / factors[:, None]).ravel()
        return cls(table, target, library_mask, predict_mask, where_mask, sds, factors, scaled)

    def include_variable(self, variable: Table) -> tuple[EmbeddingSetup, int]:
        """Return a setup whose table contains `variable`, and its column index.

        If `variable` has to be appended, the new setup has no row selections.
        """
        table = self.table
        for column, values in enumerate(table.values):
            if np.array_equal(values, variable.values[0], equal_nan=True):
                return self, column
        extended = replace(
            table,
            names=deduplicate_names(table.names + variable.names),
            values=np.vstack([table.values, variable.values]),
            is_complete=table.is_complete and variable.is_complete,
            notes=table.notes + variable.notes,
        )
        return replace(EmbeddingSetup.from_tables(extended, self.target), lags=self.lags), len(table.names)

    def truncate_after(self, last_step: float) -> EmbeddingSetup:
        """Return a setup of the rows up to `last_step` of `Timeline.shared_steps`, scaled on those alone."""
        table, target = self.table.truncate_after(last_step), self.target.truncate_after(last_step)
        for name, values in zip(table.names + target.names, [*table.values, *target.values], strict=True):
            if len(np.unique(values[~np.isnan(values)])) < 2:
                raise InsufficientDataError(
                    f"{name} has not varied before the forecast origin, so no model can be fitted."
                    " Use more rows before the origin.",
                    SuggestedOption("last", python_instruction="lower last, or choose a later origin"),
                )
        target = replace(target, timeline=table.timeline)
        return replace(EmbeddingSetup.from_tables(table, target), lags=self.lags)

    def adjust_for_replicate_means(self) -> EmbeddingSetup:
        """Return a setup that computes rho within replicates if the target's replicate means differ."""
        if has_distinct_replicate_means(self.target):
            return replace(self, is_scored_within_replicates=True)
        return self

    def compute_skill(self, predicted: FloatArray, observed: FloatArray, origins: IntArray) -> FloatArray:
        """Return rho, MAE, RMSE and n for each row of `predicted`, which has a column for each origin."""
        metrics = compute_skill_metrics(predicted, observed)
        if self.is_scored_within_replicates:
            replicate_indices = self.table.timeline.replicate_indices[origins]
            metrics[:, RHO] = compute_within_replicate_rho(predicted, observed, replicate_indices)
        return metrics

    @cached_property
    def automatic_theiler(self) -> int:
        """The default Theiler window: 0 if the library and the origins cover disjoint time intervals."""
        if self.library_mask is not None and self.predict_mask is not None:
            steps = self.table.timeline.shared_steps
            library_steps, origin_steps = steps[self.library_mask], steps[self.predict_mask]
            if library_steps.max() < origin_steps.min() or origin_steps.max() < library_steps.min():
                return 0
        return estimate_theiler_window(self.table, self.library_mask)

    @property
    def notes(self) -> list[str]:
        """The distinct messages about missing-value codes that were masked."""
        return list(dict.fromkeys(self.target.notes + self.table.notes))

    @cached_property
    def artefact_warnings(self) -> list[str]:
        """A message for each suspected missing-value code or filled gap, in any variable."""
        variables = [self.target, *map(self.table.take_column, range(len(self.table.names)))]
        variables_by_name = {variable.names[0]: variable for variable in variables}
        return [
            f"Caution for {name}: {artefact.description} {artefact.advice}"
            for name, variable in variables_by_name.items()
            for artefact in detect_artefacts(variable)
        ]

    def build_problem(
        self, E: int | None, tau: int, tp: int, theiler: int | None, k: int | None = None
    ) -> ForecastProblem:
        """Validate the parameters, and select the library rows and the origins.

        A `theiler` of None selects the automatic window, shrunk if necessary to leave `k` neighbours.
        """
        if theiler is None:
            problem = self.build_problem(E, tau, tp, self.automatic_theiler)
            return replace(problem.shrink_theiler_window(k), is_theiler_automatic=True)
        if self.lags and (E is not None or tau != 1):
            raise InvalidInputError(
                f"lags specifies every coordinate, so leave E and tau out (E is {E}, tau is {tau})."
            )
        E, tau = validate_embedding(self.table, 1 if self.lags else E, tau)
        coordinates = self.get_coordinates(E, tau)
        tp = validate_integer("tp", tp, -MAX_ROWS, MAX_ROWS)
        theiler = min(validate_integer("theiler", theiler, 0), MAX_ROWS)
        row_count = len(self.table.timeline)
        targets = self.table.timeline.shift_values(self.target.values[0], tp)
        library_rows, origins = self._select_rows(coordinates, tp, targets)
        offsets = np.array([column * row_count - lag for column, lag in coordinates])
        return ForecastProblem(self, E, tau, tp, theiler, offsets, library_rows, origins, targets)

    def get_coordinates(self, E: int, tau: int) -> list[Coordinate]:
        """Return the explicit `lags`, or else `E` lags of each column, `tau` steps apart."""
        return list(self.lags or product(range(len(self.table.names)), range(0, E * tau, tau)))

    def _select_rows(
        self, coordinates: list[Coordinate], tp: int, targets: FloatArray
    ) -> tuple[IntArray, IntArray]:
        """Return the library rows and the origins.

        Both need a complete state. A library row also needs a target, and it, its lags and its target must
        lie inside `library_mask`.
        """
        table, timeline = self.table, self.table.timeline
        is_unbroken = table.is_complete and self.target.is_complete and timeline.groups is None
        if is_unbroken and self.library_mask is None:
            max_lag, row_count = max(lag for _, lag in coordinates), len(timeline)
            origins = np.arange(max_lag, row_count)
            library_rows = np.arange(max(max_lag, -tp), row_count - max(tp, 0))
        else:
            lagged = (timeline.shift_values(table.values[column], -lag) for column, lag in coordinates)
            library_rows = origins = np.flatnonzero(~np.isnan(sum(0 * values for values in lagged)))
            if self.library_mask is not None:
                nan_outside = np.where(self.library_mask, 0.0, np.nan)
                for shift in {tp, 0, *(-lag for _, lag in coordinates)}:
                    library_rows = library_rows[timeline.shift_values(nan_outside, shift)[library_rows] == 0]
            library_rows = library_rows[~np.isnan(targets[library_rows])]
        if self.where_mask is not None:
            library_rows = library_rows[self.where_mask[library_rows]]
        if self.predict_mask is not None:
            origins = origins[self.predict_mask[origins]]
        return library_rows, origins


def _compute_library_sd(table: Table, column: int, library_mask: BoolArray | None) -> float:
    """Return the population standard deviation of one column over the library rows."""
    values = table.values[column] if library_mask is None else table.values[column, library_mask]
    if not table.is_complete:
        values = values[~np.isnan(values)]
    if library_mask is not None and (len(values) == 0 or values.min() == values.max()):
        raise InvalidInputError(
            f"{table.names[column]!r} is constant or missing over the library rows. Select more rows with"
            " library=."
        )
    # Written out to avoid the call overhead of `np.std`, as every analysis passes through here.
    centred = values - float(np.add.reduce(values)) / len(values)
    return math.sqrt(np.add.reduce(centred * centred) / len(values))


@dataclass(eq=False)
class ForecastProblem:
    """One embedding and horizon: forecast `targets` at `origins` from the states at `library_rows`."""

    setup: EmbeddingSetup
    E: int
    tau: int
    tp: int
    theiler: int
    offsets: IntArray  # the state at row t is `setup.scaled_values[t + offsets]`
    library_rows: IntArray
    origins: IntArray
    targets: FloatArray  # for each row of the timeline, the target's value `tp` steps later
    is_theiler_automatic: bool = False

    @property
    def settings(self) -> dict[str, object]:
        """The keyword arguments of a public function that reproduce this problem."""
        if not self.setup.lags:
            return {"E": self.E, "tau": self.tau, "tp": self.tp, "theiler": self.theiler}
        lags: dict[str, list[int]] = {}
        for column, lag in self.coordinates:
            lags.setdefault(self.setup.table.names[column], []).append(lag)
        return {"lags": lags, "tp": self.tp, "theiler": self.theiler}

    @property
    def coordinates(self) -> list[Coordinate]:
        return self.setup.get_coordinates(self.E, self.tau)

    @property
    def coordinate_columns(self) -> list[int]:
        """The column index of each coordinate."""
        return [column for column, _ in self.coordinates]

    @property
    def coordinate_sds(self) -> FloatArray:
        """The standard deviation of each coordinate, on the scale of `get_states`."""
        return (self.setup.column_sds / self.setup.scale_factors)[self.coordinate_columns]

    @property
    def coordinate_labels(self) -> list[str]:
        """A label such as "lynx(t-2)" for each coordinate."""
        return [format_lag_label(self.setup.table.names[column], -lag) for column, lag in self.coordinates]

    def get_states(self, rows: int | IntArray) -> FloatArray:
        """Return the scaled states on which distances are measured, with coordinates on the last axis."""
        return self.setup.scaled_values[np.asarray(rows)[..., None] + self.offsets]

    def with_origin(self, origin: int) -> ForecastProblem:
        """Return a copy that has the same library and one origin."""
        return replace(self, origins=np.array([origin]))

    def with_within_replicate_skill(self) -> ForecastProblem:
        """Return a copy that computes rho within replicates."""
        return replace(self, setup=replace(self.setup, is_scored_within_replicates=True))

    def count_steps_since_complete_state(self, rows: IntArray) -> IntArray:
        """Return the steps to each of `rows` from the latest origin in its replicate, or -1 if none."""
        replicate_indices = self.setup.table.timeline.replicate_indices
        latest_origins = np.r_[-1, self.origins][np.searchsorted(self.origins, rows, "right")]
        has_origin = (latest_origins >= 0) & (replicate_indices[latest_origins] == replicate_indices[rows])
        return np.where(has_origin, rows - latest_origins, -1)

    @cached_property
    def exclusion_time(self) -> FloatArray:
        """Each row's time for the Theiler window, in steps.

        An origin whose target lies past the end of its replicate is a true out-of-sample forecast, which
        excludes nothing. It is never a library row, so it gets a time outside every window.
        """
        timeline = self.setup.table.timeline
        steps = timeline.shared_steps
        if self.tp <= 0 or (self.theiler == 0 and timeline.groups is None):
            return steps
        return np.where(np.isnan(timeline.shift_values(steps, self.tp)), OUT_OF_RANGE_TIME, steps)

    def get_exclusion_mask(self, origin: int) -> BoolArray:
        """Return, for each library row, whether it is inside the Theiler window of `origin`."""
        time = self.exclusion_time
        return np.abs(time[self.library_rows] - time[origin]) <= self.theiler

    def compute_skill(self, predicted: FloatArray) -> FloatArray:
        """Return rho, MAE, RMSE and n for each row of `predicted`, which has a column for each origin."""
        return self.setup.compute_skill(predicted, self.targets[self.origins][None], self.origins)

    def shrink_theiler_window(self, k: int | None = None, min_theiler: int = 0) -> ForecastProblem:
        """Shrink the window, not below `min_theiler`, until origins keep `k` states and half the library."""
        problem = self
        min_states = max(len(self.library_rows) // 2, MIN_RETAINED_STATES, 3 * (len(self.offsets) + 1))
        while problem.theiler > min_theiler and not problem.has_enough_states(
            max(min_states, validate_integer("k", k or 1))
        ):
            problem = replace(problem, theiler=max(min_theiler, problem.theiler * 3 // 4))
        return problem

    def has_enough_states(self, count: int) -> bool:
        """Return whether there are origins, and each has `count` library states outside its window."""
        max_excluded = (2 * self.theiler + 1) * len(self.setup.table.timeline.replicate_slices)
        return len(self.origins) > 0 and (
            len(self.library_rows) - max_excluded >= count or self._count_min_available_states() >= count
        )

    def _count_min_available_states(self) -> int:
        """Return the minimum, over origins, of the number of library states outside the Theiler window."""
        library_times = np.sort(self.exclusion_time[self.library_rows])
        origin_times = self.exclusion_time[self.origins]
        window_starts = np.searchsorted(library_times, origin_times - self.theiler)
        window_stops = np.searchsorted(library_times, origin_times + self.theiler, "right")
        return len(library_times) - int((window_stops - window_starts).max())

    def require_states(self, count: int) -> None:
        """Raise InsufficientDataError, naming the cause, unless `has_enough_states(count)`."""
        if self.has_enough_states(count):
            return
        timeline, library_size = self.setup.table.timeline, len(self.library_rows)
        embedding = "these lags" if self.setup.lags else f"E {self.E}, tau {self.tau}"
        parameters = f"{embedding} and tp {self.tp}"
        if library_size < count or len(self.origins) == 0:
            raise InsufficientDataError(
                f"{parameters} leave {library_size} complete library states and {len(self.origins)}"
                f" forecast origins; at least {count} states and 1 origin are required. Lower E, or use more"
                " rows with fewer gaps.",
                SuggestedOption("tau", python_instruction="lower tau or tp"),
                *([USE_WORKING_DAYS] if has_only_working_days(timeline.input_index) else []),
            )
        replicate_note = "" if timeline.groups is None else " The window applies to every replicate."
        raise InsufficientDataError(
            f"With {parameters}, a Theiler window of {self.theiler} leaves some forecasts"
            f" {self._count_min_available_states()} of the {library_size} library states, and {count} are"
            f" needed.{replicate_note} Lower E, or use more rows.",
            *([SuggestedOption("theiler", python_instruction="lower theiler")] if self.theiler else []),
        )
