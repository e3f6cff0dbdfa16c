"""The Workbench's dropdowns suffice to load files with irregular layouts."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

rng = np.random.default_rng(0)


def select_option(tab, label, option, chain_index=0):
    """Select `option` in the dropdown `label`, or in the one `chain_index` after it, and check the page."""
    field = tab.widget.locator(".widget-dropdown").filter(has=tab.page.locator(f'label:text-is("{label}")'))
    menu = field.locator("xpath=following-sibling::*").nth(chain_index - 1) if chain_index else field
    menu.locator("select").select_option(label=option)
    tab.page.wait_for_timeout(300)
    tab.wait_until_stable()
    assert tab.find_defects(widths=[700, 1280]) == []


def expect_text(tab, text):
    expect(tab.widget).to_contain_text(text, timeout=20_000)


def test_long_format_irregular_series_on_second_sheet_loads(show_widget, tmp_path):
    days = pd.Timestamp("2015-01-05") + pd.to_timedelta(np.cumsum(rng.integers(9, 26, 120)), "D")
    long_table = pd.DataFrame({"date": days.repeat(2), "species": ["hare", "lynx"] * 120})
    with pd.ExcelWriter(tmp_path / "survey.xlsx") as workbook:
        pd.DataFrame({"year": [2001, 2002, 2003], "cost": [5, 7, 6]}).to_excel(workbook, sheet_name="budget")
        long_table.assign(seen=rng.poisson(30, 240)).to_excel(workbook, sheet_name="counts", index=False)
    tab = show_widget("w = edm.Workbench(); w", height=1800)
    tab.upload_file(tmp_path / "survey.xlsx")
    expect_text(tab, "Several sheets hold numbers")
    select_option(tab, "sheet", "counts")
    expect_text(tab, "species")
    select_option(tab, "one column for each", "species")
    expect_text(tab, "resample to")
    select_option(tab, "resample to", "month")
    expect_text(tab, "The variables as they will be analysed")
    assert tab.execute_code("print(w.variables, w.result is not None)").strip() == "['hare', 'lynx'] True"
    assert tab.errors == []


def test_multicolumn_time_and_groups_with_missing_codes_load(show_widget, tmp_path):
    index = pd.MultiIndex.from_product(
        [["north", "south"], ["a", "b"], range(2001, 2006), range(1, 13)], names=["lake", "tank", "J", "M"]
    )
    algae = rng.random(len(index)).round(3).astype(object)
    algae[[7, 50]] = "lost", "<0.1"
    pd.DataFrame({"algae": algae}, index).to_csv(tmp_path / "tanks.csv")
    tab = show_widget("w = edm.Workbench(); w", height=1800)
    tab.upload_file(tmp_path / "tanks.csv")
    expect_text(tab, "missing code")
    text_field = tab.widget.get_by_label("missing code")
    text_field.fill("lost; <0.1")
    text_field.press("Enter")
    expect_text(tab, "Taken as missing")
    for label, options in ("time", ["J", "M"]), ("replicates", ["lake", "tank"]):
        for chain_index, option in enumerate(options):
            select_option(tab, label, option, chain_index)
    expect_text(tab, "from 2001-01")
    assert (
        tab.execute_code("print(w.time, w.groups, w.variables)").strip()
        == "['J', 'M'] ['lake', 'tank'] ['algae']"
    )
    assert tab.errors == []
