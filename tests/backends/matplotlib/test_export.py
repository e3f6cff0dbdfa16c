"""Static figures and animations from `save` and `record`."""

import re
import subprocess
import warnings

import av
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

import edm_widgets as edm
from edm_widgets.backends.matplotlib.fonts import find_font_families
from edm_widgets.backends.matplotlib.layers import draw_layer
from edm_widgets.scene.charts import build_vertical_span
from edm_widgets.scene.elements import Axis
from tests.widgets.inspect import create_example, get_mark_coordinates, parametrize_explorers

SERIES = edm.systems.ricker(100)


def test_save_honours_panel_size_and_dpi(tmp_path):
    widget = edm.ThetaSlider(SERIES)
    widget.save(tmp_path / "a.png", panel="skill", size=(3.5, 2.5), type_size=7, caption=False, dpi=200)
    assert Image.open(tmp_path / "a.png").size == (700, 500)
    widget.save(tmp_path / "a.svg", panel="skill")
    svg = (tmp_path / "a.svg").read_text()
    assert "Skill against theta" in svg
    assert "The kernel" not in svg


def read_title_font_size(path):
    """Return the size in points of the title in an SVG, whose glyphs matplotlib scales from 100 points."""
    return 100 * float(re.search(r"(?s)<!-- Skill against theta -->.*?scale\(([\d.]+)", path.read_text())[1])


@pytest.mark.parametrize(
    ("large", "type_size", "expected"), [(False, None, 9), (True, None, 13.05), (True, 7, 7)]
)
def test_font_size_follows_large_unless_type_size_is_given(tmp_path, large, type_size, expected):
    edm.ThetaSlider(SERIES, large=large).save(tmp_path / "a.svg", panel="skill", type_size=type_size)
    assert read_title_font_size(tmp_path / "a.svg") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"panel": "plot"}, "choose from 'fit', 'states'"),
        ({"size": 6}, "width and a height"),
        ({"size": (800, 600)}, "in inches"),
        ({"size": (2, 2)}, "does not fit"),
        ({"type_size": 0}, "type_size"),
    ],
)
def test_invalid_option_leaves_existing_file_unchanged(tmp_path, options, message):
    (tmp_path / "a.png").write_text("old")
    with pytest.raises((ValueError, TypeError), match=message):
        edm.ThetaSlider(SERIES).save(tmp_path / "a.png", **options)
    assert (tmp_path / "a.png").read_text() == "old"


@pytest.mark.parametrize("extension", ["png", "pdf", "svg"])
def test_chinese_names_render_without_missing_glyphs(tmp_path, extension, caplog):
    if len(find_font_families("叶绿素")) == 1:
        assert not subprocess.run("fc-list :lang=zh", shell=True, capture_output=True).stdout
        pytest.skip("no Chinese font is installed")
    with warnings.catch_warnings(action="error"):  # matplotlib warns about each missing glyph
        edm.NeighbourHighlighter(SERIES.rename("叶绿素")).save(tmp_path / f"a.{extension}", dpi=50)
    assert caplog.records == []


@parametrize_explorers
def test_recording_a_tour_writes_every_stage_and_restores_the_widget(name, tmp_path):
    widget = create_example(name)
    initial_state = get_mark_coordinates(widget), repr(widget), widget.tour
    widget.record(tmp_path / "tour.gif", "stage", range(len(widget.stages)), dpi=30)
    assert Image.open(tmp_path / "tour.gif").n_frames == len(widget.stages)
    assert (get_mark_coordinates(widget), repr(widget), widget.tour) == initial_state


def test_gif_and_mp4_contain_the_same_frames(tmp_path):
    widget = edm.ThetaSlider(SERIES, E=1)
    for name in "a.gif", "a.MP4":
        widget.record(
            tmp_path / name, "theta", np.array([0, 2, 8.0]), fps=5, panel="fit", size=(5.05, 4), dpi=60
        )
    gif_frames = [
        np.array(image.convert("L"), float)[:, :302]
        for image in ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))
    ]
    with av.open(tmp_path / "a.MP4") as video:
        assert (video.streams.video[0].average_rate, video.streams.video[0].codec_context.name) == (5, "h264")
        mp4_frames = [frame.to_ndarray(format="gray") for frame in video.decode(video=0)]
    squared_errors = np.array(
        [[np.square(gif_frame - frame).mean() for frame in mp4_frames] for gif_frame in gif_frames]
    )
    assert squared_errors.argmin(axis=1).tolist() == [0, 1, 2]


def test_record_restores_traits_that_were_clamped_during_recording(tmp_path):
    widget = edm.LibraryAnimator(SERIES, size=98, selected=1)
    widget.record(tmp_path / "a.html", "E", [2, 6], dpi=30)
    assert (widget.E, widget.size, widget.selected) == (2, 98, 1)


def test_side_by_side_and_workbench_support_record(tmp_path):
    pair = edm.SideBySide(edm.AttractorViewer(SERIES), edm.NeighbourHighlighter(SERIES))
    pair.record(tmp_path / "a.gif", "time", [10, 20], dpi=30)
    edm.Workbench("lynx", step="Forecast").record(tmp_path / "b.gif", "steps", [3, 5], dpi=30)
    assert [Image.open(tmp_path / name).n_frames for name in ("a.gif", "b.gif")] == [2, 2]
    assert pair.right.selected == 40


@pytest.mark.parametrize(
    ("name", "trait", "values", "message"),
    [
        ("a.avi", "theta", [1], r"\.gif, \.mp4 or \.html"),
        ("a.gif", "Theta", [1], "no option 'Theta'"),
        ("a.gif", "theta", [], "from 1 to"),
        ("a.gif", "tau", [1, 500], "no picture at tau=500"),
        ("none/a.gif", "theta", [1], "directory .* does not exist"),
    ],
)
def test_invalid_recording_raises_and_writes_no_file(tmp_path, name, trait, values, message):
    widget = edm.ThetaSlider(SERIES)
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        widget.record(tmp_path / name, trait, values)
    assert (list(tmp_path.iterdir()), widget.tau) == ([], 1)


def test_polygons_separated_by_nan_are_not_joined():
    figure = Figure(figsize=(1, 1), dpi=100)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    draw_layer(
        axes,
        build_vertical_span([0.0, 0.4, 0.8], [0.2, 0.6, 1.0], Axis("", 0, 1, {}), "red", opacity=1),
        1,
        1,
    )
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    is_white = (np.asarray(canvas.buffer_rgba())[5:95] == 255).all(axis=2)
    assert is_white[:, [30, 70]].all()
    assert not is_white[:, [10, 50, 90]].any()
