"""The Workbench, end to end: loading, menus, pages and the report."""

import csv
import datetime
import io
import itertools
import re
import threading

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from edm_widgets.forecasting.registry import FORECASTERS, create_forecaster
from edm_widgets.forecasting.smap import THETA_GRID, SmapForecaster
from edm_widgets.widgets.workbench import loading, pages, sections
from edm_widgets.widgets.workbench.analysis import Analysis
from edm_widgets.widgets.workbench.column_selector import ColumnListSelector
from edm_widgets.widgets.workbench.evidence import EvidenceFigure
from edm_widgets.widgets.workbench.pages import PAGE_BUILDERS
from edm_widgets.widgets.workbench.report import build_report
from tests.io.test_source_formats import RECOVERABLE_ERROR_CASES
from tests.widget_registry import get_open_widget_ids
from tests.widgets.inspect import find_widgets, get_html, get_mark_coordinates

from .helpers import get_analysis

pytestmark = pytest.mark.usefixtures("fewer_repetitions")
PAIR = edm.systems.coupled_logistic(120, 0.02, y_on_x=0).rename_axis(None)
YEARLY_PAIR = PAIR.set_axis(pd.Index(range(1900, 2020), name="year"))
UNSAFE_NAMES = ["=1+1", '<b>a&b</b> "it\'s"\nimport os']


def upload_file(workbench, text, name="counts.csv"):
    file = {
        "name": name,
        "type": "",
        "size": 0,
        "content": memoryview(text.encode()),
        "last_modified": datetime.datetime.now(),
    }
    find_widgets(workbench, ipywidgets.FileUpload)[0].value = [file]
    workbench.wait()


def get_unstyled_html(workbench):
    return re.sub(r"(?s)<style>.*?</style>", "", get_html(workbench))


def find_control(workbench, label):
    """Return the menu or text box with this label, even if it is hidden."""
    controls = find_widgets(workbench, (ipywidgets.Dropdown, ipywidgets.Text))
    return next(control for control in controls if control.description == label)


WORKBENCH_FACTORIES = {
    "a bundled set": lambda path: edm.Workbench("lynx", transforms={"lynx": "log"}),
    "a path": lambda path: edm.Workbench(path, target="y", E=3),
    "an array": lambda path: edm.Workbench(PAIR.x.to_numpy()),
    "odd names": lambda path: edm.Workbench(YEARLY_PAIR.set_axis(UNSAFE_NAMES, axis=1).drop(1950)),
    "dates in a column": lambda path: edm.Workbench(
        PAIR.assign(when=pd.date_range("1990", periods=120, freq="ME"))
    ),
    "a time zone": lambda path: edm.Workbench(
        PAIR.x.set_axis(pd.date_range("2020-03-01", periods=120, tz="Europe/Rome"))
    ),
    "periods": lambda path: edm.Workbench(PAIR.x.set_axis(pd.period_range("1990", periods=120, freq="Q"))),
    "replicates": lambda path: edm.Workbench(
        PAIR.assign(year=np.arange(120) % 30 + 1990, plot=np.repeat(list("abcd"), 30))
    ),
}


@pytest.mark.parametrize("create_workbench", WORKBENCH_FACTORIES.values(), ids=WORKBENCH_FACTORIES)
def test_every_step_renders_and_exported_code_reproduces_results(create_workbench, tmp_path, capsys):
    YEARLY_PAIR.to_csv(tmp_path / "it's.csv", sep=";", decimal=",")
    initial_state, workbench = get_open_widget_ids(), create_workbench(tmp_path / "it's.csv")
    for step in PAGE_BUILDERS:
        workbench.step = step
        workbench.wait()
        assert "edm-error" not in get_html(workbench).replace(".edm-error", ""), (step, repr(workbench))
        assert "<b>a&" not in get_html(workbench)
    report, namespace = workbench.result, {}
    assert "could not" not in report.summary
    exec(report.code, namespace)
    for name, result in report.results.items():
        if isinstance(result, pd.DataFrame):
            assert_frame_equal(namespace[name], result, check_index_type=False, check_exact=True)
        else:
            assert repr(namespace[name]) == repr(result)
    assert namespace["simplex"].rho == report.results["simplex"].rho
    workbench.close()
    assert get_open_widget_ids() == initial_state


def test_report_values_equal_engine_results():
    report = edm.Workbench(YEARLY_PAIR, target="y").result
    link = edm.causality_test(YEARLY_PAIR.x, YEARLY_PAIR.y).x_drives_y
    table = {(subject, quantity): value for _, subject, quantity, value in report.rows}
    assert table["x drives y", "p_value"] == link.p_value
    assert f"x drives y is {link.verdict}" in report.summary


def test_theta_of_long_record_is_tuned_on_last_complete_rows():
    data = edm.systems.coupled_logistic(7000, 0.05)
    data.iloc[5500:, 1] = np.nan
    analysis = get_analysis(edm.Workbench(data, target="x"))
    theta = analysis.run_interaction_smap().settings["theta"]
    full_scan = edm.scan(data, target="x", E=1, theta=THETA_GRID)
    assert full_scan.rmse[THETA_GRID.index(theta)] < 1.01 * full_scan.rmse.min()
    assert "predict=slice(4500, None, None)" in analysis.code_lines["thetas"]
    assert "on the last 1,000 complete rows" in sections.build_interaction_section(analysis)[0]


def test_csv_escapes_formulas():
    cells = [
        cell
        for row in csv.reader(
            io.StringIO(edm.Workbench(YEARLY_PAIR.set_axis(UNSAFE_NAMES, axis=1)).result.csv)
        )
        for cell in row
    ]
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_upload_and_menus_set_traits():
    workbench = edm.Workbench()
    assert workbench.result is None
    upload_file(workbench, "Counts\n\n" + YEARLY_PAIR.to_csv(sep=";", decimal=","))
    assert (workbench.variables, workbench.target, workbench.other) == (["x", "y"], "x", "y")
    initial_state = get_mark_coordinates(workbench)
    first, second = (
        dropdown for dropdown in find_widgets(workbench, ipywidgets.Dropdown) if not dropdown.description
    )
    first.value = "difference"
    second.value = "leave out"
    workbench.wait()
    assert (workbench.variables, workbench.transforms) == (["x"], {"x": "difference"})
    assert get_mark_coordinates(workbench) != initial_state
    find_control(workbench, "or try").value = "sunspots"
    workbench.wait()
    assert (workbench.variables, workbench.transforms) == (["sunspots"], {})


def test_ambiguous_date_order_is_resolved_from_menu():
    workbench = edm.Workbench()
    upload_file(
        workbench, "date,n\n" + "".join(f"{day:02d}/04/2020,{day * day % 7}\n" for day in range(1, 13))
    )
    assert "ambiguous" in get_html(workbench)
    find_control(workbench, "dates").value = True
    workbench.wait()
    assert "from 2020-04-01 to 2020-04-12" in workbench.result.summary
    assert "inconclusive" in workbench.result.summary


def test_time_and_groups_are_selected_from_menus():
    workbench = edm.Workbench(PAIR.assign(visit=np.arange(120) % 40, jar=np.arange(120) // 40))
    find_control(workbench, "time").value = "visit"
    workbench.wait()
    assert "under “replicates”" in get_html(workbench)
    find_control(workbench, "replicates").value = "jar"
    workbench.wait()
    assert workbench.variables == ["x", "y"]
    assert "3 replicates" in workbench.result.summary


def test_three_variables_are_tested_as_network():
    meadow = edm.systems.meadow()[["grass", "voles", "owls"]]
    workbench = edm.Workbench(meadow, step="Causality", target="owls", other="grass")
    workbench.wait()
    (explorer,) = find_widgets(workbench, edm.NetworkExplorer)
    assert set(explorer.link_shown) == {"grass", "owls"}
    assert "grass drives owls: unsupported" in get_html(
        workbench
    )  # a pairwise test would report the indirect link
    report, namespace = workbench.result, {}
    exec(report.code, namespace)
    assert namespace["network"].links.equals(edm.network(meadow).links)
    assert explorer.result.links.equals(report.results["network"].links)
    assert "grass drives voles is supported (up; q < 0.001)" in report.summary
    assert "network,grass drives voles,lag,-2" in report.csv


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        ("absent.csv", "Cannot open"),
        (b"just words", "No table"),
        (PAIR.assign(y=np.inf), None),
        (pd.DataFrame({"a": list("xyz")}), "Choose from 1"),
    ],
)
def test_invalid_data_display_error_and_can_be_replaced(data, expected_message):
    workbench = edm.Workbench(data)
    assert expected_message is None or expected_message in get_html(workbench)
    workbench.data = YEARLY_PAIR
    assert workbench.result.results["simplex"].n > 100


def test_index_columns_are_excluded_and_species_are_not_pooled():
    months = pd.date_range("2005", periods=120, freq="MS")
    table = pd.DataFrame(
        {"ID": range(120), "date": months, "year": months.year, "month": months.month, "x": PAIR.x.to_numpy()}
    )
    assert edm.Workbench(table).variables == ["x"]
    long_table = pd.DataFrame(
        {"year": np.arange(120) // 2 + 1900, "species": ["hare", "lynx"] * 60, "count": PAIR.x.to_numpy()}
    )
    with pytest.raises(ValueError, match="1900 appears twice"):
        edm.Workbench(long_table).result.to_frame()
    assert "(by site)" in edm.Workbench(long_table.rename(columns={"species": "site"})).result.summary


@pytest.fixture
def blocked_pages(monkeypatch):
    """Return an event on which every page but the first blocks."""
    release_event, build_page = threading.Event(), pages.build_page

    def build_page_after_release(step, *arguments):
        if step != "Data":
            release_event.wait(30)
        return build_page(step, *arguments)

    monkeypatch.setattr(pages, "build_page", build_page_after_release)
    yield release_event
    release_event.set()


def test_upload_resets_traits_assigned_while_page_is_pending(blocked_pages):
    workbench = edm.Workbench(YEARLY_PAIR, step="Report")
    workbench.target, workbench.E = "y", 7
    upload_file(workbench, YEARLY_PAIR.set_axis(["a", "b"], axis=1).to_csv())
    assert (workbench.target, workbench.E) == ("a", None)
    assert "E=7" not in workbench.result.code


def test_deselected_target_is_replaced(blocked_pages):
    workbench = edm.Workbench(YEARLY_PAIR)
    workbench.update(step="Report", target="y")
    workbench.variables = ["x"]
    blocked_pages.set()
    workbench.wait()
    assert workbench.target == "x"
    assert "We analysed x over" in get_html(workbench)


def test_uploading_same_file_again_resets_traits():
    workbench, file = edm.Workbench(), YEARLY_PAIR.to_csv()
    upload_file(workbench, file)
    workbench.update(target="y", step="Skill")
    upload_file(workbench, file)
    assert (workbench.target, workbench.step) == ("x", "Data")


def test_close_releases_figures_whose_jobs_finish_during_construction():
    initial_state = get_open_widget_ids()
    for _ in range(8):
        workbench = edm.Workbench(YEARLY_PAIR, step="Causality")
        workbench.wait()
        workbench.close()
    assert get_open_widget_ids() == initial_state


@pytest.mark.parametrize("columns", [["x", "y"], ["y", "x"]])
def test_evidence_figures_use_settings_of_their_own_direction(columns):
    delayed = edm.systems.delayed_logistic(300, delay=3)[columns]
    workbench = edm.Workbench(delayed, step="Causality")
    workbench.wait()
    links, figures = workbench.result.results["causality_1"], find_widgets(workbench, EvidenceFigure)
    for link, figure in zip([links.x_drives_y, links.y_drives_x], figures, strict=True):
        lags, convergence, _ = (panel.layers for panel in figure._displayed_picture.panels.values())
        assert link.claim in figure.caption
        assert (figure.result.rho, *lags["verdict"].y, *convergence["curve 0 current"].y) == pytest.approx(
            [link.rho] * 3
        )


@pytest.mark.parametrize("step", list(PAGE_BUILDERS)[1:])
@pytest.mark.parametrize("variable_count", [1, 3])
def test_every_visible_menu_changes_page(step, variable_count):
    workbench = edm.Workbench(
        YEARLY_PAIR.assign(z=edm.systems.ricker(120).to_numpy()).iloc[:, :variable_count], step=step
    )
    workbench.wait()
    for control in (
        find_control(workbench, label) for label in ("target", "other variable", "E", "steps ahead")
    ):
        if control.layout.display is None:
            initial_state = get_unstyled_html(workbench), get_mark_coordinates(workbench)
            control.index = len(control.options) - 1 - (control.index == len(control.options) - 1)
            workbench.wait()
            assert (get_unstyled_html(workbench), get_mark_coordinates(workbench)) != initial_state, (
                control.description
            )


def test_snapshot_keeps_summary_and_omits_data():
    workbench = edm.Workbench(YEARLY_PAIR, step="Report")
    workbench.wait()
    assert "We analysed" in workbench._get_snapshot_html()
    assert "DataFrame" in get_html(workbench)
    assert "DataFrame" not in workbench._get_snapshot_html()
    assert "base64" not in workbench._get_snapshot_html()


@pytest.mark.parametrize(
    ("text", "expected_message"), RECOVERABLE_ERROR_CASES.values(), ids=RECOVERABLE_ERROR_CASES
)
def test_suggested_menu_is_visible_and_resolves_read_error(text, expected_message):
    workbench = edm.Workbench(text if isinstance(text, bytes) else text.encode())
    workbench.wait()
    message = workbench._error_message
    assert not re.search(r"\w=", message)
    label, choice = re.search(r"[Ss]et “(.*?)” to “(.*?)”", message).groups()
    control = find_control(workbench, label)
    assert control.layout.display is None
    setattr(control, "value" if isinstance(control, ipywidgets.Text) else "label", choice)
    workbench.wait()
    assert "What was read" in get_html(workbench)


def test_irregular_long_table_is_loaded_through_menus(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    visits = pd.Timestamp("2001-01-01") + pd.to_timedelta(rng.integers(5, 40, 80).cumsum(), "D")
    rows = itertools.product(["east", "west"], [1, 2], visits, ["hare", "lynx"])
    long_table = pd.DataFrame(
        [(*labels, date.year, date.month, date.day, species) for *labels, date, species in rows],
        columns=list("stabcw"),
    )
    long_table["n"] = np.select(
        [long_table.index == 3, long_table.index == 8], [-999, -99], rng.poisson(9, len(long_table))
    )
    long_table.to_csv(tmp_path / "long.csv", index=False, header=["side", "tank", "a", "b", "c", "who", "n"])
    open_calls, open_sheet = [], loading.open_sheet
    monkeypatch.setattr(
        loading, "open_sheet", lambda *options: open_calls.append(options) or open_sheet(*options)
    )

    workbench = edm.Workbench(tmp_path / "long.csv")
    time_selector, groups, _ = find_widgets(workbench, ColumnListSelector)
    for control, value in [
        *zip(time_selector.dropdowns, "abc", strict=False),
        (find_control(workbench, "missing code"), "-999, -99"),
        (find_control(workbench, "keep as text"), "side"),
        (find_control(workbench, "one column for each"), "who"),
        *zip(groups.dropdowns, ["side", "tank"], strict=False),
        (find_control(workbench, "resample to"), "month"),
    ]:
        assert control.layout.display is None
        control.value = value
        workbench.wait()
    report, namespace = workbench.result, {}
    assert "We analysed hare, lynx" in report.summary
    assert "4 replicates (by side and tank)" in report.summary
    assert "-99" not in report.summary
    assert len(open_calls) == 1
    exec(report.code, namespace)
    assert namespace["simplex"].rho == report.results["simplex"].rho


def test_preview_shows_file_lines_and_exclusion_reasons():
    workbench = edm.Workbench()
    upload_file(
        workbench,
        "<i>Air</i>\n" + YEARLY_PAIR.assign(NO=PAIR.y.to_numpy(), no=range(120), crew="Bo", depth=2).to_csv(),
    )
    assert workbench.variables == ["x", "y", "NO"]
    for text in "&lt;i&gt;Air", "names are on line 2", "count of rows", "holds text", "never changes":
        assert text in get_html(workbench)
    upload_file(workbench, "%PDF-1.7 and so on", "paper.pdf")
    assert "a PDF, not a table" in get_html(workbench)


def test_report_and_code_use_given_forecaster():
    variables = get_analysis(edm.Workbench("lynx")).variables
    report, namespace = build_report(Analysis(variables, "lynx", 2, 3, SmapForecaster(theta=3))), {}
    exec(report.code, namespace)
    assert "The S-map forecast lynx" in report.summary
    assert "simplex" not in report.summary.lower()
    assert (
        namespace["smap"].rho == report.results["smap"].rho == edm.smap(edm.datasets.lynx(), E=2, theta=3).rho
    )


@pytest.mark.parametrize("method", FORECASTERS)
def test_every_forecaster_works_in_report_and_skill_explorer(method):
    lynx = edm.datasets.lynx()
    variables = get_analysis(edm.Workbench("lynx")).variables
    forecaster = create_forecaster(method=method)
    report, namespace = build_report(Analysis(variables, "lynx", 2, 3, forecaster)), {}
    exec(report.code, namespace)
    expected = forecaster.function(lynx, E=2, **forecaster.options)
    assert "could not be done" not in report.summary
    assert namespace[method].rho == report.results[method].rho == expected.rho
    assert namespace["forecast"].equals(edm.extrapolate(lynx, 3, E=2, method=method))
    assert list(report.results["backtest"].table.index[:2]) == [method, "persistence"]
    explorer = edm.SkillExplorer(lynx, method=method, E=2, values=[1, 2])
    assert explorer.result.rho[1] == pytest.approx(expected.rho)
    assert explorer.forecast.rho == expected.rho


@pytest.mark.parametrize(("target", "drivers"), [("rain", set()), ("voles", {"grass", "owls"})])
def test_scenarios_are_reported_only_for_supported_drivers(target, drivers):
    rows = edm.Workbench(edm.systems.meadow(), target=target).result.to_frame()
    assert {subject.split()[0] for subject in rows.subject[rows.analysis == "scenario"]} == drivers
