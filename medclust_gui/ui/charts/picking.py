"""Finds the points of a chart under a click or inside a lasso."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from medclust_gui.figures.charts.chart import Cards, Chart, Line, Scatter
from medclust_gui.figures.charts.projection import Projection

REACH = 10  # pixels


@dataclass(frozen=True, eq=False)
class Points:
    """Every point that can be picked, in the order of the layers."""

    x: np.ndarray
    y: np.ndarray
    layers: np.ndarray
    ids: np.ndarray
    selectable: np.ndarray  # came with ids of its own

    @classmethod
    def of(cls, chart: Chart) -> "Points":
        parts: list[tuple] = [(np.empty(0), np.empty(0), np.empty(0, int), np.empty(0, int), np.empty(0, bool))]
        for index, layer in enumerate(chart.layers):
            if isinstance(layer, Scatter | Cards) or (isinstance(layer, Line) and layer.markers):
                count, own = len(layer.x), None if isinstance(layer, Line) else layer.ids
                ids = np.arange(count) if own is None else np.asarray(own, int)
                x, y = np.asarray(layer.x, float), np.asarray(layer.y, float)
                parts.append((x, y, np.full(count, index), ids, np.full(count, own is not None)))
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def in_view(self, to: Projection) -> np.ndarray:
        return np.flatnonzero(to.shows(to.x(self.x), to.y(self.y)))

    def cards(self, to: Projection) -> dict[int, QRectF]:
        """The box of each point that is a card."""
        return {
            point: to.box(self.x[point], self.y[point], layer.width, layer.height)
            for index, layer in enumerate(to.chart.layers)
            if isinstance(layer, Cards)
            for point in np.flatnonzero(self.layers == index).tolist()
        }

    def nearest(self, to: Projection, x: float, y: float) -> int | None:
        """The point within reach of a pixel. Of two at one place, that of the earlier layer."""
        for point, box in self.cards(to).items():
            if box.contains(x, y):
                return point
        distances = (to.x(self.x) - x) ** 2 + (to.y(self.y) - y) ** 2
        near = np.flatnonzero(distances <= REACH**2)
        return int(near[distances[near].argmin()]) if near.size else None

    def describe(self, chart: Chart, point: int) -> str:
        layer = chart.layers[self.layers[point]]
        if isinstance(layer, Cards):
            return "\n".join(filter(None, layer.texts[point - np.searchsorted(self.layers, self.layers[point])]))
        lines = [getattr(layer, "label", "")]
        for axis, value in ((chart.x, self.x[point]), (chart.y, self.y[point])):
            named = 0 <= round(value) < len(axis.categories)
            text = axis.categories[round(value)] if named else format(value, axis.tick_format or ".5g")
            lines.append(f"{axis.label}: {text}" if axis.label else text)
        return "\n".join(filter(None, lines))

    def ids_inside(self, to: Projection, loop: np.ndarray) -> np.ndarray:
        """The sorted ids of the points in view within a loop of pixels (n, 2), by the even-odd rule."""
        x, y = to.x(self.x), to.y(self.y)
        candidates = np.flatnonzero(self.selectable & to.shows(x, y))
        candidates = candidates[np.argsort(y[candidates])]
        x, y = x[candidates], y[candidates]
        inside = np.zeros(len(candidates), bool)
        for (x0, y0), (x1, y1) in zip(loop, np.roll(loop, 1, axis=0), strict=True):
            if y0 != y1:
                level = slice(*np.searchsorted(y, sorted((y0, y1))))
                inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
        return np.unique(self.ids[candidates[inside]])
