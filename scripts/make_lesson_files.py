"""Write the simulated files that lesson 12 reads: python scripts/make_lesson_files.py

In the pond, bosmina drives daphnia after a delay, and nothing else affects anything.
Its file is deliberately messy: a preamble, semicolons, decimal commas, missing rows and a missing-value code.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import edm_widgets as edm
from edm_widgets.exercises.lesson_12 import build_unlabelled_series

COURSE = Path(__file__).parents[1] / "course"
MONTH_COUNT = 240
OMITTED_ROWS = [37, 38, 39, 85, 132, 133, 181, 206]
MISSING_CODE_ROWS = [58, 111, 170]  # daphnia is written as -999


def build_pond_csv() -> str:
    pair = edm.systems.delayed_logistic(MONTH_COUNT, noise=0.1, delay=1, x_on_y=0.15, y_on_x=0)
    table = pd.DataFrame(
        {
            "bosmina": (40 * pair.x).round(1),
            "daphnia": (200 * pair.y).round().astype(int),
            "nitrate": (
                2
                + 0.015 * np.arange(MONTH_COUNT)
                + 0.2 * edm.systems.autoregressive(MONTH_COUNT, 0.6, seed=1)
            ).round(2),
            "hydra": (2 * edm.systems.white_noise(MONTH_COUNT, seed=2) - 1).clip(lower=0).round().astype(int),
        }
    )
    table.loc[MISSING_CODE_ROWS, "daphnia"] = -999
    table.insert(0, "date", [f"15/{month % 12 + 1:02d}/{2001 + month // 12}" for month in range(MONTH_COUNT)])
    preamble = "Pond survey (simulated for teaching)\nLost samples are entered as -999\n\n"
    return preamble + table.drop(index=OMITTED_ROWS).to_csv(
        sep=";", decimal=",", index=False, lineterminator="\n"
    )


def build_unlabelled_csv() -> str:
    return "Four unlabelled series (simulated for teaching)\n\n" + build_unlabelled_series().to_csv(
        lineterminator="\n"
    )


if __name__ == "__main__":
    for name, text in ("12-pond.csv", build_pond_csv()), ("12-unlabelled.csv", build_unlabelled_csv()):
        (COURSE / name).write_text(text, "utf-8", newline="\n")
