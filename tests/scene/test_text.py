"""Truncation, wrapping and colouring of text."""

from edm_widgets.scene.text import estimate_text_width, split_coloured_runs, truncate_to_width, wrap_text

CAPTION = "The neighbours of " + "叶绿素浓度" * 6 + " land close together."


def test_truncation_fills_the_width_and_keeps_the_lag_suffix():
    name = "Daphnia longispina, adults(t-1)"
    assert truncate_to_width(name, 400, 12) == name
    truncated = truncate_to_width(name, 120, 12)
    assert truncated.endswith("(t-1)")
    assert 100 < estimate_text_width(truncated, 12) <= 120


def test_wrapping_keeps_all_characters_within_the_width():
    lines = wrap_text(CAPTION, 150, 12)
    assert "".join(lines).replace(" ", "") == CAPTION.replace(" ", "")
    assert max(estimate_text_width(line, 12) for line in lines) <= 150


def test_phrase_is_coloured_when_the_slice_ends_inside_it():
    assert split_coloured_runs(CAPTION, {"neighbours": "orange"}, 0, 8) == [("The ", ""), ("neig", "orange")]
