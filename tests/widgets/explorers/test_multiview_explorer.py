"""MultiviewExplorer displays the views of `multiview`'s ranking."""

from tests.widgets.inspect import click_panel, create_example


def test_click_on_ranking_selects_view():
    widget = create_example("MultiviewExplorer")
    click_panel(widget, "ranking", 12, 0.5)
    assert widget.result.ranking.view[12] in widget.caption
