"""Named colours for the light and dark themes, based on the colour-blind-safe Okabe-Ito palette."""

import numpy as np

COLOURS = {  # (light theme, dark theme); the steps of each ramp are added below
    "foreground": ("#1f2328", "#f0f0f0"),
    "grey": ("#666c75", "#9aa1aa"),
    "muted": ("#c3c8cf", "#555b63"),
    "background": ("#ffffff", "#111111"),
    "blue": ("#0072b2", "#56b4e9"),
    "sky": ("#86c3e8", "#2f6f96"),
    "orange": ("#e69f00", "#f0b030"),
    "red": ("#d55e00", "#ff7f3f"),
    "green": ("#009e73", "#2cc79b"),
    "pink": ("#cc79a7", "#e59ac4"),
    "navy": ("#08306b", "#d5efff"),
    # Text needs more contrast than marks do.
    "orange-text": ("#946400", "#f0b030"),
    "red-text": ("#b84f00", "#ff7f3f"),
    "green-text": ("#007a59", "#2cc79b"),
    "pink-text": ("#a8467d", "#e59ac4"),
    "sky-text": ("#0072b2", "#56b4e9"),
    "muted-text": ("#666c75", "#9aa1aa"),
}
SERIES_COLOURS = ("blue", "red", "green", "pink", "orange", "grey")
RAMPS = {  # (step count, light theme's stops, dark theme's stops)
    "weight": (24, "#dde1e6 #86c3e8 #0072b2 #08306b", "#3a3f46 #2f6f96 #56b4e9 #d5efff"),
    "depth": (10, "#cfe3f1 #5ea9d6 #0060a0 #08306b", "#203846 #2f6f96 #56b4e9 #d5efff"),
    "sign": (21, "#08519c #6bb1dd #d5d8dc #f0a860 #b83c00", "#8fd0f8 #3f87b3 #50555c #b8682c #ffa066"),
    "value": (20, "#440154 #3b528b #21918c #5ec962 #bddf26", "#8a4fc0 #5677c4 #24a8a2 #5ec962 #e0ee50"),
}


def _interpolate_colours(stops: str, step_count: int) -> list[str]:
    """Return `step_count` hex colours, interpolated linearly in RGB between the space-separated `stops`."""
    # matplotlib's LinearSegmentedColormap would add the import of matplotlib, 0.26 s, to the first widget.
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops.split()]).T
    positions = np.linspace(0, channels.shape[1] - 1, step_count)
    rgb = np.rint([np.interp(positions, range(len(channel)), channel) for channel in channels]).astype(
        np.uint8
    )
    return [f"#{colour.tobytes().hex()}" for colour in rgb.T]


def get_ramp_colours(ramp: str) -> list[str]:
    """Return the colour names of a ramp's steps, from its low end."""
    return [f"{ramp}-{step}" for step in range(RAMPS[ramp][0])]


for _ramp, (_step_count, *_theme_stops) in RAMPS.items():
    _light, _dark = (_interpolate_colours(stops, _step_count) for stops in _theme_stops)
    COLOURS.update(zip(get_ramp_colours(_ramp), zip(_light, _dark, strict=True), strict=True))


def get_text_colour(colour: str) -> str:
    """Return the name of the high-contrast variant of `colour`, or `colour` if it has none."""
    return f"{colour}-text" if f"{colour}-text" in COLOURS else colour


def get_css_colour(colour: str) -> str:
    """Return the CSS variable for a colour name. Its value follows the notebook's theme."""
    return f"var(--edm-{colour})"


def get_hex_colour(colour: str) -> str:
    """Return the light theme's hex code for a colour name."""
    return COLOURS[colour][0]
