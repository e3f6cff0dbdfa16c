"""Build the course and the manual as a static site: python -m scripts.site [output_directory]

Needs the `site` extra, and no network.
"""

import argparse
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from sphinx.cmd.build import build_main

from devtools.paths import LESSONS, ROOT
from edm_widgets.runtime.parallel import get_core_count
from edm_widgets.warm import warm_kernel_cache

from . import lesson, manual, reference
from .player import IMAGE_DIRECTORY_NAME

SITE_MARKERS = {".buildinfo", IMAGE_DIRECTORY_NAME, "notebooks"}  # Sphinx writes the first


def build_site(
    output_directory: Path, repository_url: str | None, frame_count: int, recorded_lessons: list[Path]
) -> None:
    """Build in a temporary directory, and replace `output_directory` only if the build succeeds."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        source_directory = Path(temporary_directory, "source")
        build_directory = Path(temporary_directory, "build")
        manual.write_pages(source_directory, LESSONS)
        reference.write_pages(source_directory / "reference")
        shutil.copytree(
            ROOT / "course", build_directory / "notebooks", ignore=shutil.ignore_patterns(".*", "*.md")
        )
        warm_kernel_cache()
        write_lesson = partial(
            lesson.write_page,
            source_directory=source_directory,
            build_directory=build_directory,
            repository_url=repository_url,
            frame_count=frame_count,
        )
        for path in set(LESSONS) - set(recorded_lessons):
            write_lesson(path, frame_count=None)
        # One process for each lesson, so that no two share an IPython namespace.
        with ProcessPoolExecutor(get_core_count(), max_tasks_per_child=1) as pool:
            for path, _ in zip(recorded_lessons, pool.map(write_lesson, recorded_lessons), strict=True):
                print(f"Recorded {path.name}", flush=True)
        options = ["--quiet", "--fail-on-warning", "--conf-dir", str(Path(__file__).parent)]
        options += ["--doctree-dir", str(Path(temporary_directory, "doctrees"))]
        if build_main([*options, str(source_directory), str(build_directory)]):
            sys.exit("The Sphinx build failed: see the warnings above.")
        if output_directory.exists():
            shutil.rmtree(output_directory)
        shutil.move(build_directory, output_directory)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m scripts.site", description=__doc__)
    parser.add_argument("output_directory", nargs="?", default="site", type=Path, help="default: site")
    parser.add_argument("--repository", help="the public https URL of this project, for links to Binder")
    parser.add_argument("--frames", type=int, default=12, help="approximate frames per slider (default: 12)")
    lessons_by_number = {path.name[:2]: path for path in LESSONS}
    parser.add_argument(
        "--lessons",
        nargs="+",
        choices=lessons_by_number,
        default=list(lessons_by_number),
        metavar="NN",
        help="record the widgets of these lessons only; the others show their stored images",
    )
    options = parser.parse_args(arguments)
    output_directory = options.output_directory.expanduser().resolve()
    if output_directory.exists() and not _is_replaceable(output_directory):
        parser.error(
            f"output_directory {output_directory} is neither empty nor a built site without .git,"
            " and the build would replace it. Pass a new directory."
        )
    if options.repository and not re.fullmatch(r"https://[^\s/@]+/\S+", options.repository):
        parser.error("--repository must be an https clone URL, with no password or user name.")
    if options.frames < 2:
        parser.error(f"--frames must be at least 2, not {options.frames}.")
    recorded_lessons = [lessons_by_number[number] for number in options.lessons]
    build_site(output_directory, options.repository, options.frames, recorded_lessons)
    print(f"Open {output_directory / 'index.html'}")


def _is_replaceable(directory: Path) -> bool:
    """Whether `directory` is empty, or a previously built site that is not a git working tree."""
    if not directory.is_dir():
        return False
    names = {path.name for path in directory.iterdir()}
    return not names or (names >= SITE_MARKERS and ".git" not in names)


if __name__ == "__main__":
    main()
