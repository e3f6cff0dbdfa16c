"""The lecture window's menu: a picture for each demo."""

import base64
from collections.abc import Callable
from pathlib import Path

from ipywidgets import Box, Button

from edm_widgets.backends.bqplot.widget_updates import add_classes
from edm_widgets.demos.browser import slugify
from edm_widgets.demos.catalogue import DEMOS

WORKBENCH_TITLE = "Workbench"
THUMBNAIL_DIRECTORY = Path(__file__).parent / "pictures"  # scripts/make_menu_pictures.py draws them


class Menu(Box):
    def __init__(self, go: Callable[[str], None]) -> None:
        titles = {name: f"{number}. {name}" for number, name in enumerate(DEMOS, 1)}
        tiles = []
        self.pictures = ""  # as CSS
        for name, title in (titles | {WORKBENCH_TITLE: f"{WORKBENCH_TITLE}: your own file"}).items():
            tiles.append(add_classes(Button(description=title), f"edm-tile-{slugify(name)}"))
            tiles[-1].on_click(lambda _, name=name: go(name))
            png = base64.b64encode((THUMBNAIL_DIRECTORY / f"{slugify(name)}.png").read_bytes()).decode()
            self.pictures += (
                f".edm-tile-{slugify(name)}::before {{ background-image: url(data:image/png;base64,{png}); }}"
            )
        super().__init__(tiles)
        add_classes(self, "edm-menu")
