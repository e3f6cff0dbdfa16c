"""Style your own matplotlib figures to match the widgets. Nothing here modifies `rcParams`."""

from typing import TYPE_CHECKING, Any

from edm_widgets.scene.palette import SERIES_COLOURS, get_hex_colour, get_ramp_colours
from edm_widgets.validation import validate_choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["of", "subplots"]

FIGURE_WIDTH, FIGURE_HEIGHT = 8.0, 2.6  # inches, for one row of axes
EXTRA_ROW_HEIGHT = 0.8  # inches
STYLES: dict[str, dict[str, object]] = {
    "observed": {"color": get_hex_colour("foreground"), "linewidth": 1},
    "forecast": {"color": get_hex_colour("red")},
    "interval": {"color": get_hex_colour("red"), "alpha": 0.2, "linewidth": 0},
    "library": {"color": get_hex_colour("blue"), "alpha": 0.15, "linewidth": 0},
    "guide": {"color": get_hex_colour("grey"), "linewidth": 1, "linestyle": "--"},
    "thin": {"linewidth": 0.6, "alpha": 0.55},
    **{name: {"color": get_hex_colour(name)} for name in SERIES_COLOURS},
}


# `Figure` is quoted so that inspect.signature works although matplotlib is imported only on a call.
def subplots(rows: int = 1, columns: int = 1, **options: Any) -> tuple["Figure", Any]:  # noqa: UP037
    """Create a figure and a grid of axes in the size and style of the lessons.

    The colour cycle is that of the widgets: blue, red, green, pink, orange and grey. The top and right
    spines are hidden.

    Parameters
    ----------
    rows : int, default 1
        Number of rows of axes.
    columns : int, default 1
        Number of columns of axes.
    **options : dict
        Passed to `matplotlib.pyplot.subplots`. By default the layout is "constrained", and `figsize` is
        8 by 2.6 inches, plus 0.8 inches of height for each additional row.

    Returns
    -------
    figure : matplotlib.figure.Figure
        The new figure.
    axes : matplotlib.axes.Axes or ndarray of Axes
        The axes, shaped as `matplotlib.pyplot.subplots` returns them.

    Examples
    --------
    >>> fig, ax = edm.style.subplots()
    >>> ax.plot(edm.systems.ricker())[0].get_color()
    '#0072b2'
    >>> import matplotlib.pyplot as plt
    >>> plt.close(fig)
    """
    import matplotlib.pyplot as plt  # deferred, so that the engine never loads matplotlib

    defaults = {
        "figsize": (FIGURE_WIDTH, FIGURE_HEIGHT + EXTRA_ROW_HEIGHT * (rows - 1)),
        "layout": "constrained",
    }
    options = defaults | options
    figure, grid = plt.subplots(rows, columns, **options)
    for axes in figure.axes:
        axes.set_prop_cycle(color=[get_hex_colour(name) for name in SERIES_COLOURS])
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["bottom", "left"]].set_color(get_hex_colour("grey"))
        axes.tick_params(which="both", color=get_hex_colour("grey"), labelsize="small")
    return figure, grid


def of(*names: str) -> dict[str, Any]:
    """Return the matplotlib keyword arguments that style an artist like a mark in the widgets.

    Parameters
    ----------
    *names : str
        Styles to merge, in order. If two set the same keyword, the later one takes precedence.

        - "observed", "forecast": a line or points.
        - "interval", "library": a filled band.
        - "guide": a dashed reference line.
        - "thin": one of many overlapping lines.
        - "shaded": a scatter plot that is coloured by a value.
        - "blue", "red", "green", "pink", "orange", "grey": only that colour.

    Returns
    -------
    dict
        Keyword arguments for a plotting method such as `Axes.plot`, `Axes.fill_between` or `Axes.scatter`.

    Raises
    ------
    InvalidInputError
        If a name is not one of the styles above.

    Examples
    --------
    >>> edm.style.of("forecast")  # as in ax.plot(predicted, **edm.style.of("forecast"))
    {'color': '#d55e00'}
    >>> edm.style.of("guide", "green")
    {'color': '#009e73', 'linewidth': 1, 'linestyle': '--'}
    """
    from matplotlib.colors import ListedColormap

    colormap = ListedColormap([get_hex_colour(colour) for colour in get_ramp_colours("value")])
    styles = STYLES | {"shaded": {"cmap": colormap, "s": 6}}
    keywords: dict[str, object] = {}
    for name in names:
        keywords |= styles[validate_choice("style", name, styles)]
    return keywords
