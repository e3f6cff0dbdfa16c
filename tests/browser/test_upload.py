"""File uploads to the Workbench succeed or report their failure, on a server with default settings."""

import pytest
from playwright.sync_api import expect

import edm_widgets as edm
from devtools.browser import driver

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("default_server")]

LONG_TIMEOUT = {"timeout": driver.TIMEOUT_MS}
ANNUAL_DATA = edm.systems.coupled_logistic(150, y_on_x=0).set_axis(range(1850, 2000)).rename_axis("Year")


@pytest.fixture(scope="module")
def tab(default_server):
    with default_server.open_notebook(default_server.create_notebook("")) as notebook:
        yield notebook


def test_uploaded_file_is_analysed_and_results_download(tab, tmp_path):
    path = tmp_path / "pond.csv"
    path.write_text("Pond counts\n\n" + ANNUAL_DATA.to_csv(sep=";", decimal=","))
    tab.show_widget("edm.Workbench()")
    tab.upload_file(path)
    expect(tab.widget).to_contain_text("pond.csv: 150 rows", **LONG_TIMEOUT)
    for step in "Embedding", "Skill", "Nonlinearity", "Interactions", "Forecast", "Causality":
        with tab.expect_redraw():
            tab.widget.get_by_role("button", name=step).click()
    expect(tab.widget).to_contain_text("x drives y: supported", **LONG_TIMEOUT)
    tab.widget.get_by_role("button", name="Report").click()
    with tab.page.expect_download() as download:
        tab.widget.get_by_text("Download results.csv").click()
    assert "x drives y,verdict,supported" in download.value.path().read_text("utf-8-sig")

    tab.upload_file(path)
    expect(tab.widget.get_by_role("button", name="Data")).to_contain_class("mod-active", **LONG_TIMEOUT)
    assert tab.errors == []


def test_large_file_uploads_and_oversized_or_empty_file_is_rejected(tab, tmp_path):
    large_path, oversized_path, empty_path = (
        tmp_path / name for name in ("large.csv", "<b>huge.csv", "empty.csv")
    )
    ANNUAL_DATA.assign(notes="x" * 80_000).to_csv(large_path)
    with oversized_path.open("wb") as file:
        file.truncate(120_000_000)
    empty_path.touch()
    tab.show_widget("workbench = edm.Workbench('lynx'); workbench")
    tab.upload_file(oversized_path)
    expect(tab.widget).to_contain_text("<b>huge.csv was not uploaded")
    expect(tab.widget).to_contain_text("the limit is 100 MB")
    tab.upload_file(large_path)
    expect(tab.widget).to_contain_text("large.csv: 150 rows", **LONG_TIMEOUT)
    expect(tab.widget).not_to_contain_text("was not uploaded")
    assert int(tab.execute_code("print(len(workbench.data.content))")) == large_path.stat().st_size > 12e6
    tab.upload_file(empty_path)
    expect(tab.widget.locator(".edm-error")).to_contain_text("No table")


def test_unacknowledged_upload_is_reported(tab, tmp_path):
    ANNUAL_DATA.to_csv(tmp_path / "pond.csv")
    tab.show_widget("workbench = edm.Workbench(); workbench")
    tab.execute_code("workbench._form.uploader._msg_callbacks.callbacks.clear()")
    tab.upload_file(tmp_path / "pond.csv")
    expect(tab.widget).to_contain_text("pond.csv was not uploaded", **LONG_TIMEOUT)
