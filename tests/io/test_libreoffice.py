"""Workbooks that LibreOffice itself saved give the same table as the data that went into them."""

import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.prerequisites import require_program

pytestmark = [pytest.mark.integration, pytest.mark.xdist_group("libreoffice")]
EXPORT_FILTERS = {
    "xlsx": "xlsx",
    "xls": "xls",
    "ods": "ods",
    "csv": "csv:Text - txt - csv (StarCalc):59,34,76",  # semicolons, quotes and UTF-8
}
TIMES = {
    "months": (pd.date_range("1998-11", periods=40, freq="MS"), "MMM YYYY"),
    "days": (pd.date_range("2020-02-10", periods=40), "DD.MM.YYYY"),
    "hours": (pd.date_range("2021-03-27 20:00", periods=40, freq="h"), "YYYY-MM-DD HH:MM"),
}
COUNTS = np.random.default_rng(0).integers(1, 5000, 40).astype(float)
COUNTS[7] = np.nan


def build_survey_workbook(times, time_format):
    """Include a merged title, formulas, a gap, a division by zero, thousands separators and a notes sheet."""
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["Zählungen am Teich"])
    sheet.merge_cells("A1:D1")
    sheet.append([])
    sheet.append(["date", "Größe", "double", "inverse"])
    for row, (time, count) in enumerate(zip(times, COUNTS, strict=True), 4):
        sheet.append([time.to_pydatetime(), None if np.isnan(count) else count, f"=2*B{row}", f"=1/B{row}"])
        sheet.cell(row, 1).number_format = time_format
        sheet.cell(row, 2).number_format = "#,##0"
    workbook.create_sheet("notes").append(["Counted from the jetty."])
    return workbook


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("libreoffice")
    for name, (times, time_format) in TIMES.items():
        build_survey_workbook(times, time_format).save(directory / f"{name}.xlsx")
    base_command = [
        require_program("soffice"),
        f"-env:UserInstallation={(directory / 'profile').as_uri()}",
        "--headless",
    ]
    for export_filter in EXPORT_FILTERS.values():
        command = [
            *base_command,
            "--convert-to",
            export_filter,
            "--outdir",
            directory / "saved",
            *directory.glob("*.xlsx"),
        ]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
    return directory / "saved"


@pytest.mark.parametrize("extension", EXPORT_FILTERS)
@pytest.mark.parametrize("name", TIMES)
def test_libreoffice_export_round_trips(output_directory, name, extension):
    table = edm.read_table(output_directory / f"{name}.{extension}")
    assert list(table.columns) == ["Größe", "double", "inverse"]
    assert list(table.index) == list(TIMES[name][0])
    assert_allclose(table, np.column_stack([COUNTS, 2 * np.nan_to_num(COUNTS), 1 / COUNTS]), rtol=1e-9)
