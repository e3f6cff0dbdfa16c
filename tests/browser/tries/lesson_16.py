"""Browser tests of the Tries in 16-who-drives-whom.ipynb."""

from tests.browser.tries.page_objects import compute_correlation


def try_conditioning_removes_indirect_links(cell):
    """
    choose grass → owls under link, and switch direct only off and on
    Do the same for snails → voles.
    Pair by pair, both appear, among other false arrows.
    the grass has nothing to add about the owls, and the slope goes flat
    """
    widget = cell.get_widget()

    def get_residual_correlation():
        return compute_correlation(widget.get_panel("Errors of a forecast").get_points("dots", "blue"))

    widget.advance_tour()
    for cause, effect in ("grass", "owls"), ("snails", "voles"):
        widget.select_option("link", f"{cause} → {effect}")
        widget.set_checkbox("direct only", False)
        assert f"9 of the 20 links tested. “{cause} drives {effect}” is supported" in widget.caption
        assert get_residual_correlation() > 0.3
        widget.set_checkbox("direct only", True)
        assert f"5 of the 20 links tested. “{cause} drives {effect}” is unsupported" in widget.caption
        assert abs(get_residual_correlation()) < 0.15
