"""Unit tests of the site builder. tests/browser/test_site.py tests a built site."""

import pytest

import edm_widgets as edm
from scripts.site import reference
from scripts.site.__main__ import main
from scripts.site.player import build_player_html
from scripts.site.recording import find_mentioned_numbers, record_tracks

INSTRUCTIONS = "Move **row** to 101, and then to 7. Raise **E** to 4.\nLesson 6 has 55 more."


def test_numbers_are_assigned_to_preceding_control_label():
    assert find_mentioned_numbers("row", INSTRUCTIONS) == ["101", "7"]
    assert find_mentioned_numbers("E", INSTRUCTIONS) == ["4"]


def test_records_tour_primary_control_and_mentioned_controls():
    widget = edm.NeighbourHighlighter(edm.systems.ricker(), E=2, selected=106, tour=True)
    tour_track, row_track, dimension_track = record_tracks(widget, INSTRUCTIONS, 3)
    assert [frame.label for frame in tour_track.frames] == list(widget.stages)
    assert tour_track.initial_index == 0
    assert row_track.frames[row_track.initial_index].label == "106"
    assert dimension_track.label == "E"
    assert (widget.stage, widget.selected, widget.E) == (0, 106, 2)
    expected_caption = edm.NeighbourHighlighter(edm.systems.ricker(), E=2, selected=101).caption
    assert {frame.label: frame.layout.caption for frame in row_track.frames}["101"] == expected_caption


def test_player_escapes_html_in_variable_name(tmp_path):
    series = edm.systems.ricker().rename("</script><b id=x>")
    html = build_player_html(record_tracks(edm.ThetaSlider(series), "", 2)[1:], tmp_path)
    assert html.count("</script>") == 1
    assert "<b id=x>" not in html


def test_reference_lists_result_classes_and_widgets_on_separate_pages(tmp_path):
    directory = tmp_path / "reference"
    reference.write_pages(directory)
    results_page = (directory / "2-results.rst").read_text("utf-8")
    widgets_page = (directory / "3-widgets.rst").read_text("utf-8")
    for name in "Forecast", "LinkResult", "Skill", "WorkbenchReport":
        assert f"autoclass:: {name}()" in results_page
        assert f"autoclass:: {name}\n" not in widgets_page
    assert "autoclass:: ThetaSlider\n" in widgets_page


def test_footnotes_become_list_items():
    docstring = "See [1]_.\n\n.. [1] Sugihara &\n   May (1990).\n.. [2] Takens (1981).\n\nExamples"
    expected = "See [1].\n\n- [1] Sugihara & May (1990).\n- [2] Takens (1981).\n\nExamples"
    assert reference.convert_footnotes(docstring) == expected


@pytest.mark.parametrize("filenames", [["thesis.tex"], [".buildinfo", "films", "notebooks", ".git"]])
def test_rejects_output_directory_with_unrelated_files(tmp_path, capsys, filenames):
    for filename in filenames:
        (tmp_path / filename).touch()
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "Pass a new directory" in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == len(filenames)


def test_rejects_repository_url_with_password(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path), "--repository", "https://me:secret@example.org/edm"])
    assert "no password" in capsys.readouterr().err
