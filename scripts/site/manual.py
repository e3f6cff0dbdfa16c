"""Copy the project's Markdown pages to the Sphinx source directory, and write the table of contents."""

import re
import shutil
from pathlib import Path

from devtools.paths import ROOT

EXTRA_FILES = ["CHANGELOG.md", "LICENSE", "edm_widgets/data/files/SOURCES.md"]


def write_pages(source_directory: Path, lesson_paths: list[Path]) -> None:
    """Each file keeps its path relative to the project root, so that relative links stay valid."""
    shutil.copytree(ROOT / "docs", source_directory / "docs")
    for name in EXTRA_FILES:
        (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source_directory / name)
    (source_directory / "course").mkdir()
    guide_paths = sorted((ROOT / "course").glob("*.md"))
    for path in [*guide_paths, *(ROOT / "docs").glob("*.md")]:
        text = rewrite_notebook_links(path.read_text("utf-8"))
        (source_directory / path.relative_to(ROOT)).write_text(text, "utf-8")

    readme = (ROOT / "README.md").read_text("utf-8")
    course_pages = ["README.md", *(path.stem for path in lesson_paths), *(path.name for path in guide_paths)]
    # In the order of the README's table.
    manual_pages = re.findall(r"\]\((docs/[\w-]+\.md)", readme.partition("## Manual")[2])
    pages_by_section = {
        "Course": [f"course/{name}" for name in dict.fromkeys(course_pages)],
        "Manual": [*manual_pages, *(name for name in EXTRA_FILES if name.endswith(".md"))],
        "Reference": ["reference/*"],
    }
    toctrees = [
        "\n".join(["```{toctree}", ":hidden:", ":glob:", f":caption: {section}", *pages, "```"])
        for section, pages in pages_by_section.items()
    ]
    index_text = "\n\n".join([rewrite_notebook_links(readme), *toctrees])
    (source_directory / "index.md").write_text(index_text, "utf-8")


def rewrite_notebook_links(markdown: str) -> str:
    """Point each link to a notebook at the page generated from it."""
    return re.sub(r"\.ipynb(?=[)#])", ".md", markdown)
