"""LagExplorer interprets the peaks of `ccm_lags`."""

import edm_widgets as edm


def test_caption_reports_peak_at_positive_lag():
    pair = edm.systems.synchrony()
    widget = edm.LagExplorer(pair.x, pair.y, E=2, tp=range(-6, 7))
    assert "in the future, which a cause cannot" in widget.caption
