"""Input handling, labels and panels for the explorers of two variables."""

import numpy as np

from edm_widgets.crossmap.ccm import build_direction_setups, format_direction_claims
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_table_pair, build_tables
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError
from edm_widgets.plotting.time_series import build_stacked_panel, stack_series
from edm_widgets.scene.elements import Line, Panel
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings

DIRECTIONS = ("x_drives_y", "y_drives_x")
DIRECTION_COLOURS = ("blue", "red")

type DirectionSetups = tuple[EmbeddingSetup, EmbeddingSetup]  # in the order of DIRECTIONS


def pack_pair_data(x: DataLike | None, y: DataLike | None) -> object:
    """Return the `data` trait of a widget that takes two series or one table: `x`, or the tuple (x, y)."""
    return x if y is None else (x, y)


def read_table_pair(data: object, groups: GroupsLike, widget_name: str) -> tuple[Table, Table]:
    """Return one table for each variable, from a tuple of two series or a table with two columns."""
    if isinstance(data, tuple) and len(data) == 2:
        return build_table_pair(data[0], data[1], groups, widget_name)
    (table,) = build_tables(groups, x=data)
    if len(table.names) != 2:
        raise InvalidInputError(
            f"{widget_name} requires two series or two columns, but the number of columns is"
            f" {len(table.names)}. Select two."
        )
    return table.take_column(0), table.take_column(1)


def read_direction_setups(settings: ForecastSettings, widget_name: str) -> DirectionSetups:
    """Validate the data, and return the setup that cross maps each direction."""
    if settings.target is not None:
        raise InvalidTypeError(
            f"{widget_name} takes no target, because each variable is estimated from the other. Omit it."
        )
    x, y = read_table_pair(settings.data, settings.groups, widget_name)
    return build_direction_setups(x, y, **settings.setup_options)


def format_cause_and_effect(setup: EmbeddingSetup) -> tuple[str, str]:
    """Return the shortened names of the candidate cause (the target) and effect (the embedded variable)."""
    return shorten_name(setup.target.names[0]), shorten_name(setup.table.names[0])


def format_pair_claims(setups: DirectionSetups) -> tuple[str, str]:
    """Return "x drives y" and "y drives x", with the shortened names of the variables."""
    return format_direction_claims(*format_cause_and_effect(setups[0]))


def build_pair_panel(setup: EmbeddingSetup, current_row: int, half_width: int = 30) -> Panel:
    """Plot the candidate cause above the candidate effect, for `half_width` rows around `current_row`."""
    timeline, tables = setup.table.timeline, (setup.target, setup.table)
    first_row = max(0, min(current_row - half_width, len(timeline) - 2 * half_width - 1))
    rows = np.arange(first_row, min(first_row + 2 * half_width + 1, len(timeline)))
    stacked = stack_series(np.array([table.values[0] for table in tables]))
    names = [table.names[0] for table in tables]
    panel = build_stacked_panel("The two series", timeline, rows, stacked, names, ["grey", "grey"])
    panel.layers["current"] = Line(
        current_row, [panel.y.low, panel.y.high], "muted", "now", size=1.5, has_inline_label=True
    )
    return panel
