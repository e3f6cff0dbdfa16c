"""Agreement with results recorded from other EDM packages."""

import json

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from devtools.paths import SHARED

pytestmark = pytest.mark.reference_data
REFERENCE_DIRECTORY = SHARED / "reference"
CASES = json.loads((REFERENCE_DIRECTORY / "cases.json").read_text()) if REFERENCE_DIRECTORY.is_dir() else []


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_result_matches_recorded_reference(case):
    frame = pd.read_csv(REFERENCE_DIRECTORY / "data" / case["file"])
    for column, rows in case.get("blank", {}).items():
        frame.loc[rows, column] = np.nan
    x, options = frame[case["columns"]].to_numpy(), dict(case["options"])
    for name in {"library", "predict"} & set(options):
        options[name] = [slice(*bounds) for bounds in options[name]]
    if "target" in case:
        options["target"] = frame[case["target"]].to_numpy()

    if case["call"] == "ccm":
        result = edm.ccm(*x.T, **options)
        actual = {name: getattr(result, name).mean(axis=0) for name in ("x_drives_y", "y_drives_x")}
    elif case["call"] == "autoregression":
        actual = {"rho": [edm.autoregression(x, **options | {"tp": tp}).rho for tp in options["tp"]]}
    elif case["call"] == "scan":
        actual = {"rho": edm.scan(x, **options).rho}
    else:
        result = getattr(edm, case["call"])(x, **options)
        actual = {"predicted": pd.Series(result.predicted, result.origin)[case["origin"]]}
    for name, values in actual.items():
        np.testing.assert_allclose(values, case[name], rtol=0, atol=case["tolerance"])
