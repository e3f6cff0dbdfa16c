"""Paths in the repository, and of the reference data beside it."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
COURSE = ROOT / "course"
LESSONS = sorted(COURSE.glob("[0-9][0-9]-*.ipynb"))
SHARED = ROOT.parent / "shared"  # third-party reference data, which is not part of the project
