"""Capture the manual's screenshots from live widgets in Chromium: python -m scripts.make_pictures"""

import io

from PIL import Image

from devtools.browser.driver import run_jupyterlab
from devtools.examples import EXAMPLES
from devtools.paths import ROOT
from edm_widgets.backends.matplotlib.renderer import quantise_png

OUTPUT_DIRECTORY = ROOT / "docs" / "pictures"
GALLERY_EXPRESSIONS = EXAMPLES | {"Workbench": "edm.Workbench('sunspots', step='Nonlinearity')"}
TOUR_CODE = (
    "widget = edm.AttractorViewer(edm.systems.lorenz(1200, dt=0.03).x, tau=4, time=75, tour=True); widget"
)


def capture_screenshot(tab):
    return Image.open(io.BytesIO(quantise_png(tab.widget.screenshot())))


def capture_tour_frames(tab):
    """Step through AttractorViewer's tour, and yield (image, duration in milliseconds) for each frame."""

    def click_next():
        tab.widget.get_by_role("button", name="Next").click()

    steps = [(click_next, 1800)] * 2 + [(click_next, 900)]
    steps += [(lambda: tab.execute_code("widget.time += 3"), 110)] * 30
    steps += [(click_next, 900)] + [(lambda: tab.execute_code("widget.azimuth -= 5"), 110)] * 13
    yield capture_screenshot(tab), 1500
    for action, duration in steps:
        action()
        tab.wait_until_stable()
        tab.page.mouse.move(0, 0)
        yield capture_screenshot(tab), duration


def write_gallery(server):
    for name, expression in GALLERY_EXPRESSIONS.items():
        with server.show_widget(f"n = 400\n{expression}", width=1000, height=1400) as tab:
            capture_screenshot(tab).save(OUTPUT_DIRECTORY / f"{name}.png", optimize=True)


def write_tour_animation(server):
    with server.show_widget(TOUR_CODE, width=1000) as tab:
        (first_frame, *other_frames), durations = zip(*capture_tour_frames(tab), strict=True)
    first_frame.save(
        OUTPUT_DIRECTORY / "attractor.gif",
        save_all=True,
        append_images=other_frames,
        duration=[*durations[:-1], 2000],
        loop=0,
    )


if __name__ == "__main__":
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    with run_jupyterlab() as server:
        write_gallery(server)
        write_tour_animation(server)
