"""The style that the lessons' own figures share."""

import matplotlib.pyplot as plt
import pytest
from matplotlib.colors import to_hex

import edm_widgets as edm
from edm_widgets.scene.palette import SERIES_COLOURS, get_hex_colour


def test_subplots_uses_widget_palette_and_preserves_rcparams():
    plt.close(plt.figure())  # matplotlib notes its backend at the first figure
    before = plt.rcParams.copy()
    figure, (left, right) = edm.style.subplots(1, 2, sharey=True)
    lines = [left.plot([0, 1])[0] for _ in SERIES_COLOURS]
    band = right.fill_between([0, 1], 0, 1, **edm.style.of("interval"))
    figure.canvas.draw()
    plt.close(figure)
    assert [line.get_color() for line in lines] == [get_hex_colour(name) for name in SERIES_COLOURS]
    assert to_hex(band.get_facecolor()[0]) == edm.style.of("forecast")["color"] == get_hex_colour("red")
    assert plt.rcParams == before


def test_explicit_figsize_overrides_default():
    figure, _ = edm.style.subplots(figsize=(3, 2))
    plt.close(figure)
    assert figure.get_size_inches().tolist() == [3, 2]


def test_unknown_style_name_raises_with_valid_names():
    with pytest.raises(ValueError, match=r"'observed', 'forecast'.*not 'purple'"):
        edm.style.of("purple")
