"""Creating and updating the learner's copy of the course."""

import json
import os
import shutil
import subprocess

import pytest

from devtools.paths import ROOT
from edm_widgets import cli, course_copy
from edm_widgets.course_copy import FIRST_LESSON, MANIFEST_NAME, copy_course

SECOND_LESSON, THIRD_LESSON = "01-states-and-attractors.ipynb", "02-delay-embedding.ipynb"


def append_to_notebook(path, text):
    notebook = json.loads(path.read_bytes())
    notebook["cells"][0]["source"].append(text)
    path.write_text(json.dumps(notebook))


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.glob("[!.]*")}


@pytest.fixture
def installed_course(tmp_path, monkeypatch):
    """The installed course, which a test may upgrade."""
    directory = shutil.copytree(course_copy.get_course_directory(), tmp_path / "installed")
    monkeypatch.setattr(course_copy, "get_course_directory", lambda: directory)
    return directory


def test_modified_files_are_never_overwritten(tmp_path, capsys):
    directory = tmp_path / "my course"
    cli.main(["course", str(directory), "--copy-only"])
    assert read_files(directory).keys() == {
        path.name for path in course_copy.get_course_directory().glob("[!.]*.*")
    }
    (directory / FIRST_LESSON).write_text("my notes")
    (directory / "glossary.md").unlink()
    cli.main(["course", str(directory), "--copy-only"])
    assert (directory / FIRST_LESSON).read_text() == "my notes"
    assert (directory / "glossary.md").exists()
    assert f"Kept your version of {FIRST_LESSON}" in capsys.readouterr().out


def test_upgrade_refreshes_only_unmodified_files(tmp_path, installed_course):
    directory = tmp_path / "copy"
    copy_course(directory)
    append_to_notebook(directory / FIRST_LESSON, "my note")
    edited_content = (directory / FIRST_LESSON).read_bytes()
    for version in "second edition", "third edition":
        for name in FIRST_LESSON, SECOND_LESSON:
            append_to_notebook(installed_course / name, version)
        assert copy_course(directory) == ([SECOND_LESSON], [FIRST_LESSON])
        assert version in (directory / SECOND_LESSON).read_text()
        assert (directory / FIRST_LESSON).read_bytes() == edited_content
    assert copy_course(directory) == ([], [FIRST_LESSON])


@pytest.mark.parametrize("manifest", ["", "[1]", "{}"])
def test_invalid_manifest_replaces_no_file(tmp_path, installed_course, manifest):
    directory = tmp_path / "copy"
    copy_course(directory)
    original_files = read_files(directory)
    (directory / MANIFEST_NAME).write_text(manifest)
    append_to_notebook(installed_course / SECOND_LESSON, "second edition")
    assert copy_course(directory).updated_names == []
    assert read_files(directory) == original_files


def test_symlink_is_never_overwritten(tmp_path, installed_course):
    directory = tmp_path / "copy"
    copy_course(directory)
    (directory / SECOND_LESSON).rename(tmp_path / "elsewhere.ipynb")
    (directory / SECOND_LESSON).symlink_to(tmp_path / "elsewhere.ipynb")
    append_to_notebook(installed_course / SECOND_LESSON, "second edition")
    assert copy_course(directory).modified_names == [SECOND_LESSON]
    assert (directory / SECOND_LESSON).is_symlink()


def test_copy_from_0_1_0_is_refreshed(tmp_path):
    archive = subprocess.run(
        ["git", "archive", "--format=zip", "e4d187c:course"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the project's history")
    (tmp_path / "old.zip").write_bytes(archive.stdout)
    shutil.unpack_archive(tmp_path / "old.zip", old := tmp_path / "old")
    append_to_notebook(old / THIRD_LESSON, "my note")
    edited_content = (old / THIRD_LESSON).read_bytes()
    assert copy_course(old).modified_names == [THIRD_LESSON]
    copy_course(fresh := tmp_path / "fresh")
    assert read_files(old) == read_files(fresh) | {THIRD_LESSON: edited_content}


def test_course_opens_at_last_edited_lesson(tmp_path, installed_course, monkeypatch):
    launch_options = []
    monkeypatch.setattr(cli, "_prepare_server", list)
    monkeypatch.setattr(cli, "_prepend_search_path", lambda variable, directory: None)
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launch_options.append)

    def launch_course():
        cli.main(["course", str(tmp_path / "copy")])
        return next(option for option in launch_options[-1] if "default_url" in option).rpartition("/")[2]

    assert launch_course() == FIRST_LESSON
    for name, modified_time in (THIRD_LESSON, 1e9), (SECOND_LESSON, 1e9 + 60):
        append_to_notebook(tmp_path / "copy" / name, "my note")
        os.utime(tmp_path / "copy" / name, (modified_time, modified_time))
    append_to_notebook(
        installed_course / FIRST_LESSON, "second edition"
    )  # a refreshed lesson is newer, but was not edited
    assert launch_course() == SECOND_LESSON
