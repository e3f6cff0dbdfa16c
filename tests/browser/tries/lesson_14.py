"""Browser tests of the Tries in 14-forecasts-worth-making.ipynb."""

import numpy as np
from pytest import approx

from tests.browser.tries.page_objects import interpolate_line

FORECAST_PANEL = "The forecast from here"


def get_interval_bounds(panel):
    """Return the lower and upper bounds of the prediction interval from the origin on, each shaped (n, 2)."""
    lower, upper = np.split(panel.get_points("area", "red"), 2)
    return lower, upper[::-1]


def try_prediction_interval_widens_and_saturates(cell):
    """
    drag steps up, and find where the fan stops growing
    The fan widens unevenly for about ten steps, and then levels off.
    By then it covers nearly every value that the population ever takes
    Then move origin back, and see whether what happened stays inside it.
    Now and then the real value falls outside.
    """
    widget = cell.get_widget()
    widget.advance_tour()
    widget.drag_slider("steps", 1)
    forecast_panel = widget.get_panel(FORECAST_PANEL)
    lower, upper = get_interval_bounds(forecast_panel)
    widths = (upper - lower)[:, 1]
    assert widths[1:7].max() < 1.7
    assert widths[10:] == approx(np.ptp(forecast_panel.get_points("line", "blue")[:, 1]), rel=0.2)

    widget.type_value("origin", 70)
    forecast_panel = widget.get_panel(FORECAST_PANEL)
    lower, upper = get_interval_bounds(forecast_panel)
    times, observed = forecast_panel.get_points("dots", "foreground").T
    outside = (observed < interpolate_line(lower, times)) | (observed > interpolate_line(upper, times))
    assert 0 < outside.mean() < 0.25


def try_large_perturbation_extrapolates(cell):
    """
    drag nudge slowly up to 2, and then to its end
    How many points turn grey, which marks a time outside the states seen?
    The effect depends on the state
    A large nudge takes more and more times beyond any temperature recorded, and in the end over half.
    """
    widget = cell.get_widget()

    def get_extrapolated_fraction():
        panel = widget.get_panel("Effect of temperature")
        grey, green = (len(panel.get_points("dots", colour)) for colour in ("grey", "green"))
        return grey / (grey + green)

    effects = widget.get_panel("Effect of temperature +1").get_points("dots", "green")[:, 1]
    assert effects.max() > 1.5 * effects.min() > 0
    fraction_at_one = get_extrapolated_fraction()
    widget.increment_slider("nudge")
    widget.increment_slider("nudge")
    assert widget.get_readout("nudge") == "2"
    fraction_at_two = get_extrapolated_fraction()
    widget.drag_slider("nudge", 1)
    assert fraction_at_one < fraction_at_two < 0.5 < get_extrapolated_fraction()


def try_laser_collapse_is_forecast(cell):
    """
    The forecast follows every pulse for sixty steps, and collapses on time.
    After that the band widens
    type 100 as the origin
    From the early origin the forecast is far worse
    """
    widget = cell.get_widget()

    def get_absolute_errors():
        panel = widget.get_panel(FORECAST_PANEL)
        times, observed = panel.get_points("dots", "foreground").T
        return np.abs(interpolate_line(panel.get_points("line", "red"), times) - observed)

    errors = get_absolute_errors()
    assert errors[:64].mean() < 8
    lower, upper = get_interval_bounds(widget.get_panel(FORECAST_PANEL))
    widths = (upper - lower)[:, 1]
    assert widths[66:].mean() > 3 * widths[:50].mean()
    widget.type_value("origin", 100)
    assert get_absolute_errors().mean() > 2 * errors.mean()
