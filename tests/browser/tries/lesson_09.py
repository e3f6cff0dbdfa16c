"""Browser tests of the Tries in 09-multiview.ipynb."""

from pytest import approx

from tests.browser.tries.page_objects import interpolate_line


def try_view_ranking_predicts_held_out_skill(cell):
    """
    the grey line, marked within the library, is ranking skill and the blue dots are held-out skill
    Step view drawn from 1 to 8, and follow the ring.
    View 1 scores 0.75 on held-out rows, and view 2 scores 0.83, without using the resource at all.
    the dots fall towards the right, and the last view scores only 0.26
    """
    widget = cell.get_widget()
    widget.advance_tour()
    views = widget.get_panel("The views in order")
    assert "within the library" in views.labels
    assert views.get_points("line", "grey")[0, 1] == approx(0.74, abs=0.02)
    held_out = views.get_points("dots", "blue")[:, 1]
    assert held_out[:16].mean() > held_out[-16:].mean() + 0.2

    assert views.get_point("ring", "foreground")[1] == approx(0.75, abs=0.02)
    widget.increment_slider("view drawn")
    assert widget.get_panel("The views in order").get_point("ring", "foreground")[1] == approx(0.83, abs=0.02)
    assert "View 2 is consumer(t), consumer(t-1), predator(t-1)." in widget.caption
    widget.type_value("view drawn", 64)
    assert widget.get_panel("The views in order").get_point("ring", "foreground")[1] == approx(0.26, abs=0.02)


def try_averaging_views_improves_skill(cell):
    """
    Move views averaged slowly from 1 to 64.
    Follow the marker in Held-out skill of the average
    One view gives 0.65, eight give 0.86, and all 64 give 0.82.
    The curve starts below the dashed line
    ordinary simplex on the top view, with four neighbours
    """
    widget = cell.get_widget()
    average = widget.get_panel("Held-out skill of the average")
    assert "top view, 4 neighbours" in average.labels
    assert average.get_points("line", "green")[0, 1] < interpolate_line(
        average.get_points("dashed", "blue"), 1
    )
    for view_count, rho in (1, 0.65), (8, 0.86), (64, 0.82):
        widget.type_value("views averaged", view_count)
        assert widget.get_panel("Predicted").get_title_number("rho") == approx(rho, abs=0.006)
        assert widget.get_panel("Held-out skill").get_point("marker", "green")[1] == approx(rho, abs=0.01)
