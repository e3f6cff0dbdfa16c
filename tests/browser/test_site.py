"""Build the static site, follow its links, and use it with nothing but a file server."""

import inspect
import json
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import edm_widgets as edm
from devtools.browser import driver
from devtools.paths import LESSONS, ROOT
from tests.course.lessons import read_cells

pytestmark = [pytest.mark.site, pytest.mark.xdist_group("site")]
BINDER_URL = "https://mybinder.org/v2/git/https%3A%2F%2Fexample.org%2Fedm.git/HEAD?labpath=course%2F"
PHONE_VIEWPORT = {"width": 360, "height": 740}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param([LESSONS[0], LESSONS[3]], id="two lessons"),
        pytest.param(LESSONS, id="all lessons", marks=pytest.mark.release),
    ],
)
def recorded_lessons(request):
    return request.param


@pytest.fixture(scope="module")
def site(recorded_lessons, tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("site")
    options = ["--frames", "2", "--repository", "https://example.org/edm.git"]
    options += ["--lessons", *(path.name[:2] for path in recorded_lessons)]
    subprocess.run([sys.executable, "-m", "scripts.site", output_directory, *options], cwd=ROOT, check=True)
    return output_directory


@pytest.fixture(scope="module")
def pages(site):
    return {path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in site.rglob("*.html")}


@pytest.fixture(scope="module")
def site_url(site):
    with driver.serve_directory(site) as url:
        yield url


def parse_tracks(player):
    """Return the recorded tracks from the JSON embedded in a player element."""
    return json.loads(player.script.string)


def test_links_resolve_and_resources_are_local(pages):
    link_count = 0
    for path, page in pages.items():
        targets = [
            (tag.name, tag[key]) for key in ("href", "src", "srcset") for tag in page.select(f"[{key}]")
        ]
        frames = [
            frame
            for player in page.select(".player")
            for track in parse_tracks(player)
            for frame in track["frames"]
        ]
        targets += [
            ("img", frame[size][0]) for frame in frames for size in ("wide", "narrow") if size in frame
        ]
        for tag, target in targets:
            url_parts = urlsplit(target)
            if url_parts.scheme or url_parts.netloc:
                assert tag == "a", (path.name, target)
                continue
            file = (path.parent / unquote(url_parts.path)).resolve() if url_parts.path else path
            assert file.is_file(), (path.name, target)
            assert not url_parts.fragment or pages[file].find(id=unquote(url_parts.fragment)), (
                path.name,
                target,
            )
            link_count += 1
    assert link_count > 2000


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.name[:2])
def test_lesson_page_has_all_content(site, pages, recorded_lessons, lesson):
    page = pages[site / "course" / f"{lesson.stem}.html"]
    outputs = [output.get("data", {}) for cell in read_cells(lesson, "code") for output in cell.outputs]
    assert len(page.select("article img")) == sum("image/png" in data for data in outputs)
    assert bool(page.select(".player")) == (lesson in recorded_lessons)
    for player in page.select(".player"):
        assert any(track["kind"] != "tour" and len(track["frames"]) > 1 for track in parse_tracks(player))
    details_count = sum(cell.source.count("<details>") for cell in read_cells(lesson, "markdown"))
    assert len(page.select("article details:not([open])")) == details_count
    assert page.select_one(f'a[href="{BINDER_URL}{lesson.name}"]')
    assert page.select_one(f'a[href="../notebooks/{lesson.name}"]')
    prose = [
        text
        for element in page.select("article p")
        for text in element.find_all(string=True, recursive=False)
    ]
    assert not [text for text in prose if "$" in text or "**" in text]


def test_reference_lists_every_public_name(site, pages):
    reference = [page for path, page in pages.items() if path.parent.name == "reference"]
    entries = {element.text for page in reference for element in page.select(".sig-name")}
    modules = {name for name in edm.__all__ if inspect.ismodule(getattr(edm, name))}
    members = {member for name in modules for member in getattr(edm, name).__all__}
    assert (set(edm.__all__) - modules) | members | {"Forecast", "record", "save"} <= entries


@pytest.mark.parametrize(
    "viewport", [PHONE_VIEWPORT, {"width": 1400, "height": 1000}], ids=["phone", "desktop"]
)
def test_pages_fit_viewport_and_lessons_load_under_one_megabyte(
    site, pages, recorded_lessons, site_url, chromium, viewport
):
    sample = {"index", "verdicts", "1-functions", *(path.stem for path in recorded_lessons)}
    for path in [path for path in pages if path.stem in sample or recorded_lessons == LESSONS]:
        tab = chromium.new_page(viewport=viewport)
        tab.goto(f"{site_url}/{path.relative_to(site).as_posix()}", wait_until="networkidle")
        transfer_sizes = tab.evaluate("performance.getEntries().map(entry => entry.transferSize ?? 0)")
        assert path.parent.name != "course" or 20_000 < sum(transfer_sizes) < 1_000_000, path.name
        assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"], path.name
        tab.close()


def test_recorded_try_matches_live_widget(site_url, chromium):
    tab = driver.Tab(chromium, f"{site_url}/course/{LESSONS[3].stem}.html")
    player = tab.page.locator(".player").first
    widget = edm.NeighbourHighlighter(edm.systems.ricker(), E=2, selected=106, tour=True)
    for stage in range(1, len(widget.stages)):
        player.get_by_role("button", name="Next").click()
        widget.stage = stage
        expect(player.locator("figcaption")).to_have_text(widget.caption)
    initial_screenshot = player.locator("img").screenshot()
    player.get_by_role("slider", name="row").press("ArrowLeft")
    widget.selected = 101
    expect(player.locator("figcaption")).to_have_text(widget.caption)
    player.locator("img").evaluate("image => image.decode()")
    assert player.locator("img").screenshot() != initial_screenshot

    explanation = tab.page.get_by_text("That did not make it right")
    expect(explanation).to_be_hidden()
    tab.page.get_by_text("Explain", exact=True).first.click()
    expect(explanation).to_be_visible()
    assert tab.page.locator("math[display=block] msup").first.bounding_box()["height"] > 0
    assert tab.errors == []
    assert all(request.startswith(site_url) for request in tab.requests)


def test_search_finds_lessons_and_functions(site_url, chromium):
    tab = driver.Tab(chromium, f"{site_url}/index.html")
    tab.page.get_by_role("textbox", name="Search").fill("multiview")
    tab.page.keyboard.press("Enter")
    for page in LESSONS[9].stem, "functions":
        expect(tab.page.locator(f"#search-results a[href*='{page}']").first).to_be_visible()
