"""Load the field data in ../shared/field, which is not part of the project."""

import pandas as pd

from devtools.paths import SHARED

FIELD_DIRECTORY = SHARED / "field"


def iter_populations(column="log"):
    """Yield each wild population as a dated Series, with its metadata, such as `published_class`."""
    observations = pd.read_csv(FIELD_DIRECTORY / "populations.csv")
    metadata = pd.read_csv(FIELD_DIRECTORY / "populations-about.csv", index_col="series")
    for series_id, rows in observations.groupby("series"):
        dates = pd.date_range("1800-01-01", periods=len(rows), freq=f"{12 // metadata.per_year[series_id]}MS")
        series = pd.Series(rows[column].to_numpy(), dates, name=metadata.name[series_id])
        yield series, metadata.loc[series_id]


def load_maizuru_fish():
    """Return 15 species and the bottom temperature, twice a month, without the irregular survey dates."""
    table = pd.read_csv(FIELD_DIRECTORY / "maizuru-fish.csv")
    return table.drop(columns=["date_tag", "surf.t", "Y", "M", "D"])


def load_chaotic_flows():
    """Return the first coordinate of 58 flows from the dysts catalogue: 1,300 values at 20 a period."""
    return pd.read_csv(FIELD_DIRECTORY / "chaotic-flows.csv", index_col="step")
