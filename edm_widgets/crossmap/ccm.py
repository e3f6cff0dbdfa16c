"""Convergent cross mapping: if x drives y, the delay embedding of y can estimate x."""

from collections.abc import Mapping, Sequence

import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence, RowSelection
from edm_widgets.data.reproducible_math import resolve_seed
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_table_pair
from edm_widgets.embedding.dimensions import find_first_near_best, find_usable_dimensions
from edm_widgets.embedding.libraries import RandomLibraries, average_over_samples, resolve_library_sizes
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.forecasting.scan import scan_option
from edm_widgets.forecasting.simplex import SimplexForecaster
from edm_widgets.results.base import Result, format_fixed, format_settings


class CrossMapResult(Result):
    """Cross-map skill against library size in both directions, as `ccm` returns it.

    Attributes
    ----------
    names : tuple of str
        The names of x and y.
    E, theiler : mapping of str to int
        The embedding dimension and the Theiler window, under the keys "x_drives_y" and "y_drives_x".
    sizes : ndarray of shape (n_sizes,)
        The library sizes, in the order given.
    x_drives_y : ndarray of shape (samples, n_sizes)
        The correlation (rho) between x and its estimates from the states of y.
    y_drives_x : ndarray of shape (samples, n_sizes)
        The correlation between y and its estimates from the states of x.

    References
    ----------
    Sugihara, G., May, R., Ye, H., Hsieh, C., Deyle, E., Fogarty, M. & Munch, S. (2012). Detecting causality
    in complex ecosystems. *Science* 338: 496-500.
    """

    names: tuple[str, str]
    E: Mapping[str, int]
    theiler: Mapping[str, int]
    sizes: IntArray
    x_drives_y: FloatArray
    y_drives_x: FloatArray
    _problems: tuple[ForecastProblem, ...]

    def to_frame(self) -> pd.DataFrame:
        """Return the mean rho over samples, with a row for each size and a column for each direction."""
        means = map(average_over_samples, (self.x_drives_y, self.y_drives_x))
        columns = dict(zip(format_direction_claims(*self.names), means, strict=True))
        return pd.DataFrame(columns, pd.Index(self.sizes, name="size"))

    def __repr__(self) -> str:
        min_index, max_index = self.sizes.argmin(), self.sizes.argmax()
        lines = [f"Cross-map skill from library {self.sizes[min_index]} to {self.sizes[max_index]}"]
        for (claim, rho), problem in zip(self.to_frame().items(), self._problems, strict=True):
            settings = format_settings({"E": problem.E, "theiler": problem.theiler})
            rho_range = f"{format_fixed(rho.iloc[min_index])} to {format_fixed(rho.iloc[max_index])}"
            lines.append(f"  {claim} ({settings}): rho {rho_range}")
        return "\n".join(lines + collect_remarks(*self._problems))


def format_direction_claims(x_name: str, y_name: str) -> tuple[str, str]:
    """Return "x drives y" and "y drives x", with the variables' names."""
    return f"{x_name} drives {y_name}", f"{y_name} drives {x_name}"


def build_direction_setups(
    x: Table,
    y: Table,
    *,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    scale: bool = True,
) -> tuple[EmbeddingSetup, EmbeddingSetup]:
    """Return the setups for "x drives y" and "y drives x". Each embeds the effect and targets the cause."""

    def build_setup(cause: Table, effect: Table) -> EmbeddingSetup:
        setup = EmbeddingSetup.from_input(
            effect, cause, library=library, predict=predict, where=where, scale=scale
        )
        return setup.adjust_for_replicate_means()

    return build_setup(x, y), build_setup(y, x)


def select_dimension(setup: EmbeddingSetup, tau: int, tp: int, theiler: int | None) -> int:
    """Return the smallest E whose full-library simplex rho is within `RHO_TOLERANCE` of the maximum."""
    dimensions = find_usable_dimensions(setup, tau, tp, theiler)
    options = {"tau": tau, "tp": tp, "theiler": theiler}
    scan = scan_option(setup, "E", dimensions, options, SimplexForecaster())
    return int(scan.values[find_first_near_best(scan.rho)])


def build_direction_libraries(
    setups: tuple[EmbeddingSetup, EmbeddingSetup],
    E: int | None,
    tau: int,
    tp: int,
    theiler: int | None,
    seed: int,
    k: int | None = None,
) -> list[RandomLibraries]:
    """Return the random libraries of each direction. An `E` of None is selected separately for each."""
    dimensions = [select_dimension(setup, tau, tp, theiler) if E is None else E for setup in setups]
    return [
        RandomLibraries(setup.build_problem(dimension, tau, tp, theiler, k), seed, k)
        for setup, dimension in zip(setups, dimensions, strict=True)
    ]


def build_cross_map_result(
    libraries: Sequence[RandomLibraries], sizes: IntArray, rho: Sequence[FloatArray]
) -> CrossMapResult:
    """Assemble the result. `libraries` and `rho` hold "x drives y" and then "y drives x"."""
    forward, reverse = (direction.searcher.problem for direction in libraries)
    names = forward.setup.target.names[0], reverse.setup.target.names[0]
    E = {"x_drives_y": forward.E, "y_drives_x": reverse.E}
    theiler = {"x_drives_y": forward.theiler, "y_drives_x": reverse.theiler}
    return CrossMapResult(names, E, theiler, sizes, rho[0], rho[1], (forward, reverse))


def ccm(
    x: DataLike,
    y: DataLike,
    *,
    E: int | None = None,
    tau: int = 1,
    tp: int = 0,
    theiler: int | None = None,
    sizes: IntOrSequence | None = None,
    samples: int = 100,
    seed: int | None = 0,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
    scale: bool = True,
    k: int | None = None,
) -> CrossMapResult:
    """Run convergent cross mapping in both directions, on random libraries of increasing size.

    The evidence for "x drives y" is the skill of simplex at estimating ``x[t + tp]`` from the state of y
    at time t. Convergence alone is not a hypothesis test: for that, use `causality_test`.

    Parameters
    ----------
    x, y : array_like or Series
        The two variables. They are matched by time if both have an index, and otherwise by position.
    E : int, optional
        Embedding dimension. By default, for each direction, the smallest E up to 10 whose full-library rho
        is within 0.01 of the maximum.
    tau : int, default 1
        Delay between successive lags, in time steps.
    tp : int, default 0
        The time of the cause's estimated value, in steps after the effect's state. It may be negative.
    theiler : int, optional
        Theiler window: library states within this many steps of an origin are excluded, in every replicate.
        By default the decorrelation time of the effect.
    sizes : int or sequence of int, optional
        Library sizes. By default up to 20, from the smallest usable library to the largest.
    samples : int, default 100
        The number of libraries of each size, drawn without replacement. Those of one sample are nested.
    seed : int or None, default 0
        A given seed draws the same libraries on any machine. None draws new ones in each call.
    library, predict : slice, list of slices or boolean mask, optional
        The rows that supply neighbours, and the rows at which the cause is estimated. By default all rows.
    where : boolean mask, optional
        Keeps only the library states at which it is true.
    groups : array_like, str or list of str, optional
        Each row's replicate, or the columns that hold it. If the cause's replicate means differ, rho is
        computed within replicates.
    scale : bool, default True
        Whether to divide the effect by its standard deviation over the library before measuring distances.
    k : int, optional
        The number of neighbours. By default E + 1.

    Returns
    -------
    CrossMapResult
        Rho for each sample and library size, in each direction.

    Notes
    -----
    Let ``t_1, ..., t_k`` be the times of the library states of y that are nearest to its state at time t,
    at distances ``d_1 <= ... <= d_k``. The estimate of ``x[t + tp]`` is the mean of ``x[t_i + tp]`` with
    weights ``exp(-d_i / d_1)``. Rho is the Pearson correlation of the estimates with the observations.

    References
    ----------
    Sugihara, G., May, R., Ye, H., Hsieh, C., Deyle, E., Fogarty, M. & Munch, S. (2012). Detecting causality
    in complex ecosystems. *Science* 338: 496-500.

    Examples
    --------
    >>> pair = edm.systems.coupled_logistic(n=500, y_on_x=0)
    >>> edm.ccm(pair.x, pair.y, E=2, sizes=[20, 400])
    Cross-map skill from library 20 to 400
      x drives y (E 2): rho 0... to 0.9...
      y drives x (E 2): rho ... to ...
    """
    setups = build_direction_setups(
        *build_table_pair(x, y, groups, "ccm"), library=library, predict=predict, where=where, scale=scale
    )
    libraries = build_direction_libraries(setups, E, tau, tp, theiler, resolve_seed(seed), k)
    sizes = resolve_library_sizes(sizes, *libraries)
    rho = [direction.compute_rho(sizes, samples) for direction in libraries]
    return build_cross_map_result(libraries, sizes, rho)
