"""Greedy label placement: each label takes the candidate position that overlaps other marks least."""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.scene.elements import Annotations, Area, Layer, Line, Markers, Panel, Text
from edm_widgets.scene.palette import get_text_colour
from edm_widgets.scene.text import FONT_SIZE, estimate_text_width, truncate_to_width

CELL_SIZE = 5  # pixels on each side of a cell of the occupancy grid
MAX_OVERLAP = 0.1  # fraction of an inline label's box that may cover other marks
# Candidate positions, in order of preference:
DIRECTIONS = np.array([(1, 0), (0, 1), (0, -1), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
LINE_ANCHOR_FRACTIONS = np.array([1, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1])  # the line's maximum is tried second
FALLBACK_OFFSET = 7  # extra pixels from the anchor, for a second ring of candidates
RANK_PENALTY = 0.0002  # cost of each step down the order of preference, which breaks ties


def lay_out_labels(
    panel: Panel, width: float, height: float, zoom: float
) -> tuple[dict[str, Layer], list[Layer]]:
    """Position the annotations and inline labels in a plot area of `width` by `height` pixels.

    Returns the layers to draw, in which one final `Text` layer holds all that was positioned, and the
    labelled layers that need a legend entry.
    """
    layers = {key: layer for key, layer in panel.layers.items() if not isinstance(layer, Annotations)}
    annotation_layers = [layer for layer in panel.layers.values() if isinstance(layer, Annotations)]
    labelled_layers = [layer for layer in layers.values() if layer.label]
    if not annotation_layers and not any(layer.has_inline_label for layer in labelled_layers):
        return layers, labelled_layers

    canvas = _LabelCanvas(panel, width, height, zoom)
    for annotations in annotation_layers:
        canvas.add_annotations(annotations)
    legend = []
    for layer in labelled_layers:
        if not (layer.has_inline_label and canvas.try_add_inline_label(layer)):
            legend.append(layer)
    return layers | {"labels": canvas.build_text_layer()}, legend


class _Label(NamedTuple):
    """A positioned label."""

    centre: FloatArray  # (x, y) as axis fractions
    text: str
    colour: str


class _LabelCanvas:
    """The occupied regions of a plot area. Points are (n, 2) arrays of pixels from its lower left corner."""

    def __init__(self, panel: Panel, width: float, height: float, zoom: float) -> None:
        self.panel, self.zoom, self.font_size = panel, zoom, FONT_SIZE * zoom
        self.extent = np.array([width, height])
        self.labels: list[_Label] = []
        self.obstacles = np.empty((0, 5))  # centre x and y, half width, half height, cost of overlapping it
        occupancy = np.zeros((self.extent // CELL_SIZE).astype(int) + 2)
        for layer in panel.layers.values():
            if isinstance(layer, Markers):
                points = self._select_visible(self._to_pixels(layer))
                self._add_obstacles(points, np.full(2, layer.size * zoom / 2), 1.0)
            elif type(layer) is Text:
                for point, text in zip(self._to_pixels(layer), layer.texts, strict=True):
                    self._add_obstacles(point[None], self._measure_half_size(text), np.inf)
            elif not isinstance(layer, Area | Annotations):
                cells = (self._select_visible(self._sample_points(layer)) // CELL_SIZE).astype(int) + 1
                occupancy[cells[:, 0], cells[:, 1]] = 1
        self.summed_area_table = occupancy.cumsum(0).cumsum(1)

    def add_annotations(self, layer: Annotations) -> None:
        """Position each string beside its point. One that can only overlap other text is dropped."""
        colours = layer.colours or [layer.colour] * len(layer.texts)
        width = self.extent[0]
        for point, text, colour in zip(self._to_pixels(layer), layer.texts, colours, strict=True):
            max_width, directions = 0.8 * width, DIRECTIONS
            if layer.faces_outward:
                outward = (point - self.extent / 2) * [2, 1]  # favours left and right, where text stacks best
                alignment = DIRECTIONS @ outward / np.hypot(*DIRECTIONS.T)
                directions = DIRECTIONS[np.argsort(-alignment)[:3]]
                max_width = min(point[0], width - point[0]) - layer.gap
            truncated = truncate_to_width(text, max_width, self.font_size)
            self._try_add_label(truncated, colour, point[None], layer.gap, np.inf, directions)

    def try_add_inline_label(self, layer: Layer) -> bool:
        """Position the layer's label beside its mark, and return whether a clear position was found."""
        gap = layer.size / 2 + (3 if isinstance(layer, Markers) else 4)
        return self._try_add_label(layer.label, layer.colour, self._find_anchors(layer), gap, MAX_OVERLAP)

    def build_text_layer(self) -> Text:
        """Return all the positioned labels as one layer in data units."""
        centres: FloatArray = np.reshape([label.centre for label in self.labels], (-1, 2))
        return Text(
            self.panel.x.denormalise(centres[:, 0]),
            self.panel.y.denormalise(centres[:, 1]),
            "foreground",
            texts=[label.text for label in self.labels],
            colours=[label.colour for label in self.labels],
        )

    def _to_pixels(self, layer: Layer) -> FloatArray:
        return np.array([self.panel.x.normalise(layer.x), self.panel.y.normalise(layer.y)]).T * self.extent

    def _select_visible(self, points: FloatArray) -> FloatArray:
        x, y = points.T
        return points[(x >= 0) & (x <= self.extent[0]) & (y >= 0) & (y <= self.extent[1])]

    def _sample_points(self, layer: Layer) -> FloatArray:
        """Return the layer's points in pixels, interpolating along a line that has few vertices."""
        points = self._to_pixels(layer)
        if not isinstance(layer, Line) or not 1 < len(points) < 500:
            return points
        fractions = np.linspace(0, 1, min(120, 1500 // len(points)))[:, None]
        return (points[:-1, None] + fractions * np.diff(points, axis=0)[:, None]).reshape(-1, 2)

    def _find_anchors(self, layer: Layer) -> FloatArray:
        """Return the points that the layer's label may be attached to, in order of preference."""
        points = self._select_visible(self._sample_points(layer))
        if not len(points) or not isinstance(layer, Line):
            return points[:1]
        indices = np.rint(LINE_ANCHOR_FRACTIONS * (len(points) - 1)).astype(int)
        return points[np.insert(indices, 1, points[:, 1].argmax())]

    def _measure_half_size(self, text: str) -> FloatArray:
        """Return half the width and half the height of the bounding box of `text`."""
        return np.array([estimate_text_width(text, self.font_size) / 2 + 1, 0.55 * self.font_size])

    def _add_obstacles(self, centres: FloatArray, half_size: FloatArray, cost: float) -> None:
        obstacles = np.empty((len(centres), 5))
        obstacles[:, :2], obstacles[:, 2:4], obstacles[:, 4] = centres, half_size, cost
        self.obstacles = np.concatenate((self.obstacles, obstacles))

    def _try_add_label(
        self,
        text: str,
        colour: str,
        anchors: FloatArray,
        gap: float,
        max_cost: float,
        directions: IntArray = DIRECTIONS,
    ) -> bool:
        """Add `text` at the cheapest candidate around `anchors`. Return False if that costs `max_cost`."""
        half_size = self._measure_half_size(text)
        unit_offsets = directions / np.hypot(*directions.T)[:, None] * self.zoom
        offsets = np.concatenate(
            [directions * half_size + unit_offsets * distance for distance in (gap, gap + FALLBACK_OFFSET)]
        )
        candidates = (self._select_visible(anchors)[:, None] + offsets).reshape(-1, 2)
        if not len(candidates) or (2 * half_size > self.extent).any():
            return False
        centres = np.clip(candidates, half_size, self.extent - half_size)
        costs = self._compute_overlap_costs(centres, half_size) + RANK_PENALTY * np.arange(len(centres))
        costs += 10 * RANK_PENALTY * np.abs(centres - candidates).sum(axis=1)
        best = costs.argmin()
        if costs[best] >= max_cost:
            return False
        self._add_obstacles(centres[best, None], half_size + 1, np.inf)
        self.labels.append(_Label(centres[best] / self.extent, text, get_text_colour(colour)))
        return True

    def _compute_overlap_costs(self, centres: FloatArray, half_size: FloatArray) -> FloatArray:
        """Return each box's fraction of occupied cells, plus the costs of the obstacles that it overlaps."""
        left, bottom = ((centres - half_size) // CELL_SIZE).astype(int).T
        right, top = ((centres + half_size) // CELL_SIZE).astype(int).T + 1
        table, obstacles = self.summed_area_table, self.obstacles
        occupied = table[right, top] - table[left, top] - table[right, bottom] + table[left, bottom]
        overlaps = (np.abs(centres[:, None] - obstacles[:, :2]) < half_size + obstacles[:, 2:4]).all(axis=2)
        return occupied / ((right - left) * (top - bottom)) + np.where(overlaps, obstacles[:, 4], 0).sum(
            axis=1
        )
