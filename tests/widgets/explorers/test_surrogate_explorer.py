"""SurrogateExplorer resolves the options of `surrogate_test`."""

import edm_widgets as edm


def test_seasonal_kind_detects_period():
    widget = edm.SurrogateExplorer(edm.systems.seasonal_pair().to_numpy()[::2], kind="seasonal")
    assert widget.period == 6
    assert widget.result.p_value > 0.05
