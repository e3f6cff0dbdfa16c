"""The rows and horizons of forecasts past the end of each replicate."""

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.embedding.problem import ForecastProblem


def find_origins_and_horizons(
    problem: ForecastProblem, last_rows: IntArray, lead_times: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the row of each replicate's last complete state, and the horizons from it.

    The horizons, shaped (replicates, lead times), reach `lead_times` steps past `last_rows`. They are 0 for
    a replicate with no complete state.
    """
    gap_steps = problem.count_steps_since_complete_state(last_rows)
    return last_rows - gap_steps, np.where(gap_steps[:, None] < 0, 0, gap_steps[:, None] + lead_times)


def build_future_frame(timeline: Timeline, last_rows: IntArray, forecasts: FloatArray) -> pd.DataFrame:
    """Return `predicted`, `lower` and `upper`, indexed by the times that follow each of `last_rows`.

    `forecasts` is shaped (3, replicates * steps), ordered by replicate and then by step. A fourth row is
    the `median`.
    """
    steps = forecasts.shape[1] // len(last_rows)
    columns = dict(zip(("predicted", "lower", "upper", "median"), forecasts, strict=False))
    lead_times = np.tile(np.arange(1, steps + 1), len(last_rows))
    return timeline.build_frame(columns, last_rows.repeat(steps), lead_times)


def format_cap_remarks(variable: Table, upper: FloatArray) -> list[str]:
    """Return a remark if the upper bounds of a forecast of `variable` have reached its inferred cap."""
    cap = variable.bounds[1]
    if not (upper >= cap).any():
        return []
    kind = "proportion" if cap == 1 else "percentage"
    return [f"{variable.names[0]} looks like a {kind}, so the forecast is capped at {cap:g}."]
