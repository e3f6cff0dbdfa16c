"""Create and update the learner's copy of the course, without overwriting their changes."""

import hashlib
import json
import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PACKAGE_DIRECTORY = Path(__file__).parent
FIRST_LESSON = "00-start-here.ipynb"
MANIFEST_NAME = ".edm-course.json"  # in the copy: file name -> content hash at the time of copying
LEGACY_MANIFEST = PACKAGE_DIRECTORY / "course-0.1.0.json"  # the same for 0.1.0, which wrote no manifest


class CopyReport(NamedTuple):
    """The names of the existing files that differed from the installed course."""

    updated_names: list[str]  # replaced by a newer version
    modified_names: list[str]  # modified by the learner, and left unchanged


def get_course_directory() -> Path:
    """Return the installed course: inside the package in a wheel, and beside it in a checkout."""
    return (
        PACKAGE_DIRECTORY / "course"
        if (PACKAGE_DIRECTORY / "course").is_dir()
        else PACKAGE_DIRECTORY.parent / "course"
    )


def _read_course_file(source: Path) -> bytes:
    """Return the content of `source`, with a notebook's Python version set to the running one.

    Otherwise JupyterLab marks the notebook as modified when it opens it.
    """
    if source.suffix != ".ipynb":
        return source.read_bytes()
    notebook = json.loads(source.read_bytes())
    notebook["metadata"]["language_info"]["version"] = platform.python_version()
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def hash_content(name: str, content: bytes) -> str:
    """Return a truncated SHA-256 that ignores line endings and a notebook's `language_info`."""
    content = content.replace(b"\r\n", b"\n")
    if name.endswith(".ipynb"):
        with suppress(ValueError, KeyError, TypeError):  # an invalid notebook is hashed as bytes
            notebook = json.loads(content)
            del notebook["metadata"]["language_info"]
            content = json.dumps(notebook, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:20]


def _read_manifest(path: Path) -> dict[str, str]:
    """Return the hash of each file name. A missing or invalid manifest is empty, so it replaces no file."""
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _write_atomically(path: Path, content: bytes) -> None:
    """Write through a temporary file and a rename, so that a full disk leaves the old file intact."""
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def copy_course(directory: Path) -> CopyReport:
    """Copy the files that `directory` lacks, update those that are unmodified, and write the manifest."""
    directory.mkdir(parents=True, exist_ok=True)
    old_manifest = _read_manifest(directory / MANIFEST_NAME)
    legacy_manifest = _read_manifest(LEGACY_MANIFEST)
    manifest, report = dict(old_manifest), CopyReport([], [])
    for source in sorted(get_course_directory().glob("[!.]*.*")):
        name, content = source.name, _read_course_file(source)
        destination = directory / name
        source_hash = hash_content(name, content)
        if os.path.lexists(destination):
            is_regular_file = destination.is_file() and not destination.is_symlink()
            existing_hash = hash_content(name, destination.read_bytes()) if is_regular_file else ""
            if existing_hash not in (source_hash, old_manifest.get(name), legacy_manifest.get(name)):
                report.modified_names.append(name)
                continue
            if existing_hash != source_hash:
                report.updated_names.append(name)
        if not destination.exists() or destination.read_bytes() != content:
            _write_atomically(destination, content)
        manifest[name] = source_hash
    if manifest != old_manifest:
        _write_atomically(directory / MANIFEST_NAME, json.dumps(manifest, indent=1).encode())
    return report


def find_last_edited_lesson(directory: Path, modified_names: list[str]) -> str:
    """Return the most recently saved notebook among `modified_names`, or FIRST_LESSON if there is none."""
    lessons = [
        directory / name
        for name in modified_names
        if name.endswith(".ipynb") and (directory / name).is_file()
    ]
    return max(lessons, key=lambda path: path.stat().st_mtime).name if lessons else FIRST_LESSON
