"""Behaviour that every explorer must have."""

import re
from xml.etree import ElementTree

import bqplot
import ipywidgets
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import edm_widgets as edm
from edm_widgets.scene.downsampling import downsample_layer
from edm_widgets.scene.elements import Line
from tests.widget_registry import get_open_widget_ids
from tests.widgets.explorers.helpers import (
    NOISY_PAIR,
    RICKER,
    assert_result_matches_engine,
    create_explorer,
    displays_error,
    parametrize_embedding_explorers,
)
from tests.widgets.inspect import (
    create_example,
    find_controls,
    find_widgets,
    get_html,
    get_mark_coordinates,
    get_marks,
    parametrize_explorers,
    step_control,
)

AWKWARD_INPUTS = {
    "array": (NOISY_PAIR.to_numpy(), {}),
    "dates with gaps": (
        NOISY_PAIR.set_axis(pd.date_range("1990", periods=150, freq="MS")).drop(index=["1990-01", "1995-03"]),
        {},
    ),
    "descending hours": (NOISY_PAIR.set_axis(pd.date_range("2020", periods=150, freq="h")).iloc[::-1], {}),
    "replicates": (NOISY_PAIR, {"groups": np.arange(150) // 15}),
    "sparse counts": (pd.DataFrame(np.random.default_rng(0).poisson(0.15, (150, 2))), {}),
    "small scale": (NOISY_PAIR * 1e-9, {}),
    "large offset": (NOISY_PAIR + 1e6, {}),
    "outlier": (NOISY_PAIR.mask(NOISY_PAIR.index.to_series() == 70, 50, axis=0), {}),
    "20 rows": (NOISY_PAIR.iloc[:20], {}),
}


@parametrize_explorers
def test_every_control_changes_marks_and_result_matches_engine(name):
    widget = create_example(name)
    for control in find_controls(widget):
        if control.description not in ("Cancel", "Back", "Next") and control in find_controls(widget):
            previous_coordinates = get_mark_coordinates(widget)
            step_control(control)
            assert get_mark_coordinates(widget) != previous_coordinates, control
            assert_result_matches_engine(widget, repr(control))


@parametrize_embedding_explorers
def test_redraw_reuses_marks(name):
    widget = create_example(name)
    initial_marks = get_marks(widget)
    widget.tau = 3
    assert get_marks(widget) == initial_marks


@parametrize_explorers
def test_repr_is_one_short_deterministic_line_and_caption_is_sentence(name):
    widget = create_example(name)
    assert len(repr(widget)) < 108
    assert "\n" not in repr(widget)
    assert repr(widget) == repr(create_example(name))
    assert widget.caption.endswith(".")


@parametrize_embedding_explorers
def test_invalid_tau_displays_error_until_corrected(name):
    widget = create_explorer(name, NOISY_PAIR)
    initial_coordinates = get_mark_coordinates(widget)
    for tau, expected_text in (500, "tau"), (-1, "lags are positive"):
        widget.update(tau=tau, E=widget.E if widget.E and widget.E > 1 else 2)
        assert widget.result is None
        assert expected_text in widget.caption
        assert displays_error(widget)
    widget.update(tau=1, E=create_explorer(name, NOISY_PAIR).E)
    assert widget.result is not None
    assert get_mark_coordinates(widget) == initial_coordinates


@parametrize_explorers
def test_constructor_raises_on_invalid_input_without_leaking_widgets(name):
    initial_ids = get_open_widget_ids()
    with pytest.raises(ValueError, match="groups="):
        create_explorer(name, NOISY_PAIR.set_axis([0, *range(149)]))
    invalid_traits, expected_text = (
        ({"rate": 2}, "between 0 and 1") if name == "NetworkExplorer" else ({"tau": -1}, "lags are positive")
    )
    with pytest.raises(ValueError, match=expected_text):
        create_explorer(name, NOISY_PAIR, **invalid_traits)
    with pytest.raises(TypeError, match="no option 'Tp'"):
        create_explorer(name, NOISY_PAIR, Tp=1)
    assert get_open_widget_ids() == initial_ids


@parametrize_explorers
def test_close_releases_all_child_widgets(name):
    initial_ids = get_open_widget_ids()
    widget = create_example(name)
    widget.E = 3
    widget.E = 1
    widget.close()
    assert get_open_widget_ids() == initial_ids
    assert "closed" in repr(widget)


@parametrize_embedding_explorers
def test_instances_share_no_state_unless_linked(name):
    first, second = create_explorer(name, NOISY_PAIR), create_explorer(name, NOISY_PAIR)
    slider = ipywidgets.IntSlider(min=1)
    initial_coordinates = get_mark_coordinates(second)
    first.update(E=3, tau=2)
    assert (get_mark_coordinates(second), second.tau) == (initial_coordinates, 1)
    first.link(second, "E", "tau")
    first.link(slider, "tau")
    slider.value = 3
    assert (second.E, second.tau) == (3, 3)


@parametrize_explorers
def test_assigning_data_is_equivalent_to_creating_new_widget(name):
    widget = create_explorer(name, edm.systems.delayed_logistic(300).set_axis(["a", "b"], axis=1))
    expected = create_explorer(name, NOISY_PAIR.iloc[:60])
    widget.data = expected.data
    assert repr(widget) == repr(expected)
    assert get_mark_coordinates(widget) == get_mark_coordinates(expected)


def test_widget_copies_its_input_array():
    values = RICKER.to_numpy().copy()
    widget = edm.NeighbourHighlighter(values)
    values[:100] = 0
    widget.E = 3
    assert widget.result.rho == edm.simplex(RICKER, E=3).rho


@parametrize_explorers
@pytest.mark.parametrize(("data", "traits"), AWKWARD_INPUTS.values(), ids=AWKWARD_INPUTS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_stage_renders_awkward_input(name, data, traits):
    widget = create_explorer(name, data, **traits)
    assert widget.result is not None or len(data) == 20, widget.caption
    assert all(np.isfinite(mark.x).all() for mark in get_marks(widget))
    for stage in range(len(widget.stages)) if widget.result is not None else ():
        widget.stage = stage
        assert not displays_error(widget), widget.caption
        assert not re.search(r"\bnan\b", widget.caption)


@parametrize_explorers
def test_variable_names_are_escaped_in_html_and_svg(name, tmp_path):
    widget = create_explorer(name, NOISY_PAIR.set_axis(["<b>a&b</b>", r'$\x$ "q"'], axis=1))
    axis_labels = [axis.label for figure in find_widgets(widget, bqplot.Figure) for axis in figure.axes]
    assert "<b>a&" not in get_html(widget)
    assert "&lt;b&gt;a&amp;b" in get_html(widget) or any("<b>a&b" in label for label in axis_labels)
    widget.save(tmp_path / "figure.svg")
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")


def test_save_selects_format_by_file_extension(tmp_path):
    widget = create_example("NeighbourHighlighter")
    widget.save(tmp_path / "a.PDF")
    widget.save(str(tmp_path / "a.png"))
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "a.png") as image:
        assert image.width == 2700
    with pytest.raises(ValueError, match=r"\.pdf, \.png or \.svg"):
        widget.save(tmp_path / "a.docx")


@pytest.mark.parametrize("name", ["AttractorViewer", "NeighbourHighlighter", "SkillExplorer", "LagExplorer"])
def test_long_series_is_downsampled_in_marks_but_not_in_result(name):
    widget = create_explorer(name, edm.systems.coupled_logistic(50_000), E=2)
    widget.wait()
    assert max(mark.x.size for mark in get_marks(widget)) < 12_000
    assert "thinned" in get_html(widget)
    result = widget.result
    row_counts = len(result) if name == "AttractorViewer" else getattr(result, "x_drives_y", result).n
    assert np.max(row_counts) > 49_990


def test_downsampling_preserves_peaks():
    y = np.where(np.arange(50_000) == 31_337, 9.0, edm.systems.white_noise(50_000))
    assert downsample_layer(Line(np.arange(50_000), y)).y.max() == 9
