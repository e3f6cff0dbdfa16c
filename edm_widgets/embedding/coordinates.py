"""The coordinates of a delay embedding: validation of `E`, `tau` and `lags`, and labels."""

import math
from collections.abc import Mapping

from edm_widgets.data.option_types import LagSpec
from edm_widgets.data.table import Table
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError
from edm_widgets.validation import MAX_DIMENSION, MAX_ROWS, to_value_list, validate_integer

type Coordinate = tuple[int, int]  # column index, and lag in steps


def get_default_dimension(table: Table) -> int:
    """Return the default E: 2 for one variable, 1 for several."""
    return 2 if len(table.names) == 1 else 1


def validate_embedding(table: Table, E: int | None, tau: int) -> tuple[int, int]:
    """Return `E` and `tau` as positive integers, with the default for an `E` of None."""
    column_count = len(table.names)
    if validate_integer("tau", tau, -math.inf, MAX_ROWS) < 1:
        raise InvalidInputError(
            f"tau is {tau}, but lags are positive here and count steps into the past. "
            f"Use tau={max(1, -int(tau))} (what pyEDM and rEDM call {min(-1, int(tau))})."
        )
    E = validate_integer("E", get_default_dimension(table) if E is None else E)
    if E * column_count > MAX_DIMENSION:
        raise InvalidInputError(
            f"E {E} with {column_count} column(s) gives states of {E * column_count} coordinates, and the"
            f" limit is {MAX_DIMENSION}. Lower E or use fewer columns. Rows must be times, and columns"
            " variables."
        )
    return E, int(tau)


def validate_lags(table: Table, lags: LagSpec) -> tuple[Coordinate, ...]:
    """Return the distinct coordinates that `lags` specifies, sorted by column and then by lag."""
    if not isinstance(lags, Mapping) or not lags:
        example = {table.names[0]: [0, 1]}
        raise InvalidTypeError(
            f"lags must map each variable to its lags, such as lags={example}, not {lags!r:.60}."
        )
    coordinates = {
        (table.get_column_index(name), validate_integer(f"Each lag of {name}", lag, 0, MAX_ROWS))
        for name, variable_lags in lags.items()
        for lag in to_value_list(f"The lags of {name}", variable_lags)
    }
    if len(coordinates) > MAX_DIMENSION:
        raise InvalidInputError(
            f"lags specifies {len(coordinates)} coordinates, and the limit is {MAX_DIMENSION}."
            " Use fewer lags."
        )
    return tuple(sorted(coordinates))


def format_lag_label(name: str, time_offset: int) -> str:
    """Return a label such as "lynx(t-2)"; a negative `time_offset` is in the past."""
    return f"{name}(t{time_offset:+d})" if time_offset else f"{name}(t)"
