"""The Workbench's handling of missing-value codes, and of polars frames."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm

from .helpers import find_visible_control, get_analysis, get_text, select_entry

CLEAN = pd.DataFrame({"year": range(1950, 1990), "level": np.random.default_rng(0).normal(10, 1, 40)})
CODED = CLEAN.assign(level=CLEAN.level.mask(CLEAN.year == 1960, -999))


def get_exported_minimum(workbench):
    namespace = {"pd": pd, "edm": edm}
    exec("\n".join(get_analysis(workbench).variables.format_code_lines()), namespace)
    return namespace["data"].level.min()


@pytest.mark.filterwarnings("error:.*read as missing")
@pytest.mark.parametrize("resample", [None, 2])
@pytest.mark.parametrize("source", ["frame", "path", "upload"])
def test_missing_code_is_masked_unless_keep_codes_is_set(source, resample, tmp_path):
    CODED.to_csv(path := tmp_path / "levels.csv", index=False)
    data = {"frame": CODED, "path": path, "upload": path.read_bytes()}[source]
    workbench = edm.Workbench(data, resample=resample)
    assert "-999 in 'level'" in get_text(workbench)
    assert get_exported_minimum(workbench) > 5
    select_entry(workbench, "keep codes", "yes")
    assert get_exported_minimum(workbench) < -400
    select_entry(workbench, "keep codes", "no")
    assert get_exported_minimum(workbench) > 5


def test_keep_codes_menu_is_hidden_without_a_code_or_a_value():
    assert find_visible_control(edm.Workbench(CLEAN), "keep codes") is None
    frame = CODED.copy()
    frame.attrs["keep_codes"] = True
    workbench = edm.Workbench(frame)
    assert find_visible_control(workbench, "keep codes").label == "yes"
    assert get_exported_minimum(workbench) == -999


def test_polars_frame_keeps_column_names_and_time():
    polars = pytest.importorskip("polars")
    workbench = edm.Workbench(polars.DataFrame(CLEAN.to_dict("list")))
    assert (
        get_analysis(workbench).variables.raw_frame.level.to_dict() == CLEAN.set_index("year").level.to_dict()
    )
