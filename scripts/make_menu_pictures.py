"""Render the thumbnails of the demos' menu: python -m scripts.make_menu_pictures"""

import io
from dataclasses import replace

from PIL import Image, ImageOps

import edm_widgets as edm
from edm_widgets.backends.matplotlib.page_layout import PageOptions
from edm_widgets.backends.matplotlib.renderer import quantise_png, render_figure
from edm_widgets.demos.browser import slugify
from edm_widgets.demos.catalogue import DEMOS
from edm_widgets.demos.menu import THUMBNAIL_DIRECTORY, WORKBENCH_TITLE
from edm_widgets.scene.elements import Text
from edm_widgets.scene.layout import PanelRow

THUMBNAIL_SETTINGS = {  # demo title: (scenario, traits)
    "Delay embedding": ("Shadow", {"stage": 4}),
    "Forecasting by analogy": ("Chaos", {"stage": 3}),
    "A denser library": ("Chaos", {"stage": 1, "size": 25}),
    "Chaos or noise?": ("Chaos", {"stage": 3}),
    "The S-map": ("Chaos", {"stage": 2}),
    "Interaction strengths": ("Predation", {"stage": 2}),
    "Many views beat one": ("Short record", {"stage": 2}),
    "Cross mapping": ("Lorenz", {"stage": 2}),
    "Surrogates": ("One-way", {"stage": 4, "count": 99}),
    "Causes come first": ("Delay", {"stage": 4}),
    "A fan of futures": ("Lynx", {"stage": 2}),
    "The butterfly effect": ("Lorenz", {"stage": 1}),
    "Who drives whom?": ("Meadow", {"stage": 4}),
}


def remove_text(panel):
    """Return `panel` without titles, labels and ticks, which are illegible in a thumbnail."""
    layers = {
        key: replace(layer, label="") for key, layer in panel.layers.items() if not isinstance(layer, Text)
    }
    x, y = (axis._replace(label="", ticks={}) for axis in (panel.x, panel.y))
    return replace(panel, title="", x=x, y=y, layers=layers, is_3d=True)


def write_thumbnail(title, widget):
    widget.wait()
    layout = widget._get_scene_layout()
    rows = [
        PanelRow("full", {key: remove_text(panel) for key, panel in row.panels.items()})
        for row in layout.rows
    ]
    png = render_figure(replace(layout, rows=rows, caption=""), "png", PageOptions(560, 400, 1.3, dpi=90))
    image = Image.open(io.BytesIO(quantise_png(png)))
    content_box = ImageOps.invert(image.convert("L")).getbbox()
    ImageOps.expand(image.crop(content_box), 12, "white").save(
        THUMBNAIL_DIRECTORY / f"{slugify(title)}.png", optimize=True
    )


if __name__ == "__main__":
    THUMBNAIL_DIRECTORY.mkdir(exist_ok=True)
    for title, (scenario, traits) in THUMBNAIL_SETTINGS.items():
        write_thumbnail(title, DEMOS[title].scenarios[scenario](**traits))
    write_thumbnail(WORKBENCH_TITLE, edm.Workbench("sunspots", step="Forecast", steps=12))
