"""Tick positions and labels."""

import pytest

from edm_widgets.scene.axes import build_log_count_axis


@pytest.mark.parametrize(("min_count", "max_count"), [(4, 4), (4, 5), (12, 19), (4, 999), (3, 2_000_000)])
def test_log_axis_has_at_most_seven_ticks_whose_labels_match_their_positions(min_count, max_count):
    ticks = build_log_count_axis("", min_count, max_count).ticks
    assert min(2, max_count - min_count + 1) <= len(ticks) <= 7
    assert all(10**position == pytest.approx(int(text.replace(",", ""))) for position, text in ticks.items())
