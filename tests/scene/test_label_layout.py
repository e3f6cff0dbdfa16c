"""Placement of inline labels, on seeded random panels."""

import itertools

import numpy as np
import pytest

from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.elements import Dots, Line, Markers, Panel
from edm_widgets.scene.text import FONT_SIZE, estimate_text_width
from edm_widgets.scene.viewport import Viewport, fit_panel

UNIT_AXIS = build_axis("", 0, 1, padding=0)


@pytest.mark.parametrize("seed", range(20))
def test_labels_appear_once_within_the_plot_area_without_overlapping(seed):
    rng = np.random.default_rng(seed)
    layers = {
        str(i): layer_class(
            *rng.random((2, 3)), label=f"{i} " + "word" * rng.integers(1, 6), has_inline_label=True
        )
        for i, layer_class in enumerate([Line, Markers] * 5)
    }
    viewport = Viewport(*rng.integers(150, 700, 2), rng.choice([1, 1.45]))
    panel, _, width, height, legend = fit_panel(
        Panel("", UNIT_AXIS, UNIT_AXIS, layers, is_square=seed % 2), viewport
    )
    assert width == height or not panel.is_square

    labels, font_size = panel.layers["labels"], FONT_SIZE * viewport.zoom
    assert sorted([*labels.texts, *(layer.label for layer in legend)]) == [
        layer.label for layer in layers.values()
    ]
    boxes = [
        (x * width, y * height, estimate_text_width(text, font_size) / 2)
        for x, y, text in zip(labels.x, labels.y, labels.texts, strict=True)
    ]
    for x, y, half_width in boxes:
        assert half_width <= x <= width - half_width
        assert font_size / 2 <= y <= height - font_size / 2
    for (x1, y1, half_width1), (x2, y2, half_width2) in itertools.combinations(boxes, 2):
        assert abs(x1 - x2) >= half_width1 + half_width2 or abs(y1 - y2) >= font_size


def test_inline_label_moves_to_the_legend_only_if_it_would_cover_data():
    marker = Markers(0.5, 0.5, label="selected", has_inline_label=True)
    dots = Dots(*np.random.default_rng(0).random((2, 5000)))
    viewport = Viewport(300, 300)
    assert fit_panel(Panel("", UNIT_AXIS, UNIT_AXIS, {"marker": marker}), viewport).legend == []
    assert fit_panel(Panel("", UNIT_AXIS, UNIT_AXIS, {"dots": dots, "marker": marker}), viewport).legend == [
        marker
    ]
