"""The settings and view data of `AttractorViewer`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.widgets.core.settings import (
    declare_angle_trait,
    declare_derived_field,
    declare_int_trait,
    declare_row_trait,
    declare_trait,
)
from edm_widgets.widgets.core.tour import ExplorerSettings


@dataclass(frozen=True, eq=False)
class AttractorSettings(ExplorerSettings):
    """The traits of `AttractorViewer`, and the fields derived from them."""

    E: int = declare_int_trait()  # None until resolved
    tau: int = declare_int_trait(1)
    time: int = declare_row_trait()
    lines: bool = declare_trait(reset_with_data=True)  # None until resolved
    azimuth: float = declare_angle_trait(35.0)
    elevation: float = declare_angle_trait(20.0)

    table: Table = declare_derived_field()
    is_smooth: bool = False


class AttractorViewData(NamedTuple):
    """The delay embedding, and the highlighted state."""

    states: FloatArray  # shape (rows, coordinates)
    complete_rows: IntArray  # rows whose state has no missing value
    current_row: int  # the complete row nearest to `time`
