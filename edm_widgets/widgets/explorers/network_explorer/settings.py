"""The settings and view data of `NetworkExplorer`."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from edm_widgets.data.option_types import IntOrSequence
from edm_widgets.data.table import Table
from edm_widgets.inference.directed_pair import DirectedPair, NamePair
from edm_widgets.models.calibration import DEFAULT_FALSE_DISCOVERY_RATE
from edm_widgets.widgets.core.settings import declare_derived_field, declare_float_trait, declare_trait
from edm_widgets.widgets.core.tour import ExplorerSettings


@dataclass(frozen=True, eq=False)
class NetworkSettings(ExplorerSettings):
    """The traits of `NetworkExplorer`, and the fields derived from them."""

    link_shown: NamePair = declare_trait(reset_with_data=True)  # None or any sequence until resolved
    rate: float = declare_float_trait(DEFAULT_FALSE_DISCOVERY_RATE)
    direct: bool = declare_trait(True)
    tp: IntOrSequence | None = declare_trait()
    period: float | None = declare_float_trait()
    trend: bool = declare_trait(True)

    table: Table = declare_derived_field()
    show_pairwise_links: bool = False  # set by one tour stage, and independent of `direct`
    tested_pairs: tuple[NamePair, ...] = ()


class NetworkViewData(NamedTuple):
    """The tested links, and the statistics of the selected one."""

    links: pd.DataFrame  # indexed by cause and effect; from pairwise tests if `show_pairwise_links`
    result_links: pd.DataFrame  # those of the widget's `result`, which a tour stage does not change
    selected_pair: DirectedPair
    untested_reasons: list[str]  # for the variables and pairs that could not be tested
