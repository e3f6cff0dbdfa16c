"""The settings and view data of `SurrogateExplorer`."""

from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from edm_widgets.array_types import FloatArray
from edm_widgets.data.table import Table
from edm_widgets.inference.surrogate_test import SurrogateTestResult
from edm_widgets.inference.surrogates import NORMAL_IAAFT
from edm_widgets.validation import validate_integer
from edm_widgets.widgets.core.settings import declare_float_trait, declare_int_trait, declare_trait
from edm_widgets.widgets.core.tour import ExplorerSettings

DEFAULT_SURROGATE_COUNT = 99


class SurrogateTestOptions(TypedDict):
    """The keywords that the widget passes to `surrogate_test`."""

    kind: str
    count: int
    E: int
    tau: int
    tp: int | None
    theiler: int | None
    period: float | None
    seed: int


@dataclass(frozen=True, eq=False)
class SurrogateSettings(ExplorerSettings):
    """The traits of `SurrogateExplorer`, and the fields derived from them."""

    kind: str = declare_trait(NORMAL_IAAFT)
    count: int = declare_int_trait(DEFAULT_SURROGATE_COUNT)
    E: int = declare_int_trait(2)
    tau: int = declare_int_trait(1)
    tp: int | None = declare_int_trait()
    theiler: int | None = declare_int_trait()
    period: float | None = declare_float_trait()
    seed: int = declare_int_trait(0)

    tables: tuple[Table, ...] = ()  # x, and y if it is given

    @property
    def is_pair(self) -> bool:
        return len(self.tables) == 2

    @property
    def generated_count(self) -> int:
        """The number of surrogates that are generated and tested, of which the first `count` are shown."""
        return max(DEFAULT_SURROGATE_COUNT, validate_integer("count", self.count))

    @property
    def test_options(self) -> SurrogateTestOptions:
        return SurrogateTestOptions(
            kind=self.kind,
            count=self.generated_count,
            E=self.E,
            tau=self.tau,
            tp=self.tp,
            theiler=self.theiler,
            period=self.period,
            seed=self.seed,
        )


class SurrogateViewData(NamedTuple):
    """The surrogates and their tests. The tests are None while they are being computed."""

    surrogates: FloatArray  # shape (generated_count, rows)
    full_test: SurrogateTestResult | None  # with every generated surrogate
    test: SurrogateTestResult | None  # with the first `count`
