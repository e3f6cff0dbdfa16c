"""The lecture window: scenarios, navigation, saving and the user's own data."""

import io

import pytest
from PIL import Image

import edm_widgets as edm
from edm_widgets import cli
from edm_widgets.demos.catalogue import DEMOS
from edm_widgets.demos.window import USER_DATA_SCENARIO, LectureWindow
from tests.widget_registry import get_open_widget_ids
from tests.widgets.inspect import get_html, get_mark_coordinates


@pytest.mark.parametrize("demo", DEMOS)
def test_every_scenario_renders_and_reset_restores_it(demo):
    window = LectureWindow()
    initial_widget_ids = get_open_widget_ids()
    window.navigate_to(demo)
    assert (window.widget.tour, window.widget.stage) == (True, 0)
    window.widget.stage = final_stage = len(window.widget.stages) - 1
    for scenario in DEMOS[demo].scenarios:
        window.scenario_buttons.value = scenario
        assert window.widget.stage == final_stage
        assert window.widget.result is not None
    initial_coordinates = get_mark_coordinates(window)
    window.widget.update(
        **{"direct": False, "panels": ["tests"]}
        if DEMOS[demo].input_kind == "network"
        else {"E": 2, "tau": 3}
    )
    assert get_mark_coordinates(window) != initial_coordinates
    window.reset_button.click()
    assert get_mark_coordinates(window) == initial_coordinates
    window.menu_button.click()
    assert get_open_widget_ids() == initial_widget_ids


@pytest.mark.parametrize("name", DEMOS["Many views beat one"].scenarios)
def test_multiview_scenarios_beat_best_single_view(name):
    forecast = DEMOS["Many views beat one"].scenarios[name]().result
    assert forecast.settings["views"] > 1
    assert forecast.rho > forecast.best_view.rho + 0.04


@pytest.mark.parametrize(
    ("fragment", "expected_fragment"),
    [
        ("cross-mapping/lorenz/3", "cross-mapping/lorenz/3"),
        ("causes-come-first/el-nino-and-co2", "causes-come-first/el-nino-and-co2/1"),
        ("the-s-map/your-data/99", "the-s-map/chaos/6"),
        ("the-s-map/noise/-1", "the-s-map/noise/1"),
        ("workbench/a/b/c", "workbench"),
        ("nonsense", ""),
    ],
)
def test_url_fragment_falls_back_to_defaults_for_invalid_segments(fragment, expected_fragment):
    window = LectureWindow()
    window.location._handle_custom_msg(fragment.split("/"), [])
    assert "/".join(window.location.segments) == expected_fragment


def test_save_downloads_full_hd_png(monkeypatch):
    window, messages = LectureWindow(), []
    monkeypatch.setattr(window.location, "send", lambda name, buffers: messages.append((name, *buffers)))
    window.navigate_to("The S-map", "Noise", 2)
    window.save_button.click()
    ((name, png),) = messages
    assert (name, Image.open(io.BytesIO(png)).size) == ("the-s-map-noise-3.png", (1920, 1080))


def test_user_file_is_a_scenario_of_every_demo(tmp_path):
    food_chain = edm.systems.food_chain(120, 0.1).rename_axis("time")
    food_chain.to_csv(tmp_path / "mine.csv", sep=";", decimal=",")
    window = LectureWindow(str(tmp_path / "mine.csv"))
    for demo in DEMOS:
        window.navigate_to(demo, USER_DATA_SCENARIO)
        assert window.widget.result is not None, demo
    window.navigate_to("Forecasting by analogy", USER_DATA_SCENARIO)
    window.user_data.menus["target"].value = "predator"
    assert window.widget.result.rho == pytest.approx(edm.simplex(food_chain.predator).rho)


def test_unusable_user_file_displays_error(tmp_path):
    (tmp_path / "mine.csv").write_text(edm.datasets.lynx().astype(object).replace(321, "lost").to_csv())
    window = LectureWindow(str(tmp_path / "mine.csv"))
    window.navigate_to("The S-map", USER_DATA_SCENARIO)
    assert "Open the Workbench" in get_html(window)
    window.user_data.get_workbench().missing = "lost"
    window.navigate_to("The S-map", USER_DATA_SCENARIO)
    assert window.widget.result.n > 100
    window.navigate_to("Cross mapping", USER_DATA_SCENARIO)
    assert "needs two variables" in get_html(window)
    with pytest.raises(SystemExit, match="no file"):
        cli.main(["demo", str(tmp_path / "other.csv")])
