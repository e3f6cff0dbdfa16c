"""Browser tests of the Tries in 13-many-short-series.ipynb."""


def try_embedding_drops_rows_of_each_replicate(cell):
    """
    Drag E from 1 to 10, and watch the dots in Predicted thin out.
    A state never reaches from one pond into the next
    With E 4, twenty ponds give 220 forecasts; with E 10 they give only five each.
    """
    widget = cell.get_widget()

    def count_forecasts():
        return len(widget.get_panel("Predicted").get_points("dots", "blue"))

    assert count_forecasts() == 220
    widget.drag_slider("E", 0)
    assert count_forecasts() == 20 * 14
    widget.drag_slider("E", 1)
    assert widget.get_readout("E") == "10"
    assert count_forecasts() == 20 * 5
