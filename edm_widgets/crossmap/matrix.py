"""Cross-map skill for every ordered pair of variables."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.embedding.dimensions import MAX_DEFAULT_E, find_first_near_best, find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import format_automatic_choices
from edm_widgets.embedding.search import NeighbourSearcher, estimate_search_seconds
from edm_widgets.exceptions import InsufficientDataError, InvalidInputError
from edm_widgets.preprocessing.replicates import has_distinct_replicate_means
from edm_widgets.results.annotated_frame import annotate_frame
from edm_widgets.runtime.parallel import map_nested
from edm_widgets.validation import check_resource_limits

MAX_VARIABLES = 2_000


class _CauseBatch(NamedTuple):
    """Causes with the same gaps and scoring, which therefore share one library and one neighbour search."""

    columns: list[int]
    is_scored_within_replicates: bool
    targets: FloatArray  # shape (row_count, len(columns)), shifted by tp


def _batch_causes(table: Table, tp: int) -> list[_CauseBatch]:
    columns_by_key: dict[tuple[bytes, bool], list[int]] = {}
    for column, values in enumerate(table.values):
        key = np.packbits(np.isnan(values)).tobytes(), has_distinct_replicate_means(table.take_column(column))
        columns_by_key.setdefault(key, []).append(column)
    targets = table.timeline.shift_values(table.values.T, tp)
    return [
        _CauseBatch(columns, is_within, np.ascontiguousarray(targets[:, columns]))
        for (_, is_within), columns in columns_by_key.items()
    ]


def ccm_matrix(
    frame: DataLike,
    *,
    E: int | None = None,
    tau: int = 1,
    tp: int = 0,
    theiler: int | None = None,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
) -> pd.DataFrame:
    """Compute full-library cross-map skill for all ordered pairs of columns.

    This screens for candidate links. It is not a hypothesis test: follow it with `causality_test`.

    Parameters
    ----------
    frame : DataFrame or array_like
        From 2 to 2,000 variables, one in each column. The index, if there is one, is the time.
    E : int, optional
        Embedding dimension. By default it is selected for each pair as in `ccm`.
    tau : int, default 1
        Delay between successive lags, in time steps.
    tp : int, default 0
        The time of the cause's estimated value, in steps after the effect's state. It may be negative.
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
    DataFrame
        Rho, with a row for each cause and a column for each effect: the skill of the column variable's
        states at estimating the row variable. It is NaN on the diagonal, and for a pair that shares too
        few rows. ``attrs["theiler"]`` maps each effect to its Theiler window.

    References
    ----------
    Sugihara, G., May, R., Ye, H., Hsieh, C., Deyle, E., Fogarty, M. & Munch, S. (2012). Detecting causality
    in complex ecosystems. *Science* 338: 496-500.

    Examples
    --------
    >>> skill = edm.ccm_matrix(edm.systems.coupled_logistic(y_on_x=0), E=2)
    >>> bool(skill.loc["x", "y"] > 0.9 > skill.loc["y", "x"])
    True
    """
    (table,) = build_tables(groups, x=frame)
    variable_count = len(table.names)
    if not 2 <= variable_count <= MAX_VARIABLES:
        raise InvalidInputError(
            f"frame has {variable_count} column(s), and ccm_matrix needs from 2 to {MAX_VARIABLES:,}, with"
            " one variable in each."
        )
    first_setup = EmbeddingSetup.from_input(table.take_column(0))
    typical_problem = first_setup.build_problem(MAX_DEFAULT_E // 2 if E is None else E, tau, tp, theiler)
    batches = _batch_causes(table, typical_problem.tp)
    errors: list[InsufficientDataError] = []
    solved_problems: dict[tuple[int, bool], ForecastProblem] = {}  # by effect and scoring

    def cross_map_effect(effect: int) -> FloatArray:
        effect_setup = EmbeddingSetup.from_input(
            table.take_column(effect), library=library, predict=predict, where=where
        )
        rho_by_cause = np.full(variable_count, np.nan)
        for causes, is_within, targets in batches:
            setup = replace(
                effect_setup, target=table.take_column(causes[0]), is_scored_within_replicates=is_within
            )
            try:
                dimensions = find_usable_dimensions(setup, tau, tp, theiler) if E is None else [E]
                problems = [setup.build_problem(dimension, tau, tp, theiler) for dimension in dimensions]
                rho = np.array(
                    [NeighbourSearcher(problem, None, targets).compute_rho() for problem in problems]
                )
            except InsufficientDataError as error:
                errors.append(error)
            else:
                rho_by_cause[causes] = rho[find_first_near_best(rho), range(len(causes))]
                solved_problems[effect, is_within] = problems[0]
        rho_by_cause[effect] = np.nan
        return rho_by_cause

    search_count = variable_count * len(batches) * (MAX_DEFAULT_E if E is None else 1)
    seconds = search_count * estimate_search_seconds(typical_problem, None, variable_count // len(batches))
    check_resource_limits(
        "This matrix", {"E": "give E", "data": "use fewer columns or rows"}, seconds=seconds
    )
    matrix = np.column_stack(map_nested(cross_map_effect, range(variable_count), seconds, "Cross mapping"))
    if errors and np.isnan(matrix).all():
        raise errors[0]
    skill = pd.DataFrame(matrix, pd.Index(table.names, name="cause"), pd.Index(table.names, name="effect"))
    windows = {table.names[key[0]]: solved_problems[key].theiler for key in sorted(solved_problems)}
    return annotate_frame(
        skill, [*format_automatic_choices(*solved_problems.values()), *table.notes], windows
    )
