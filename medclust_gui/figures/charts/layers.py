"""Draws each kind of layer. A new kind needs a class in `chart`, its reach in `scales`, and a case in `draw`."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from medclust_gui.figures.charts.cards import draw_cards
from medclust_gui.figures.charts.chart import (
    Band,
    Bars,
    Cards,
    Chart,
    HeatMap,
    Intervals,
    Layer,
    Line,
    Mark,
    Raster,
    Rule,
    Scatter,
)
from medclust_gui.figures.charts.projection import Projection
from medclust_gui.figures.charts.scales import bar_edges, colour_limits, picture_spans, positions
from medclust_gui.figures.palette import INK, MUTED, Style
from medclust_gui.figures.strokes import (
    CENTRE,
    Font,
    as_image,
    colour_table,
    draw_symbols,
    ink_on,
    pen,
    polygon,
    tint,
)
from medclust_gui.jobs.wording import number_text
from medclust_gui.review.colours import cluster_colour, rgb

MANY_POINTS = 4000  # in a chart; past this, dots become one picture, which keeps drawing fast and SVG files small
STROKE_POINTS = 40  # Qt's time to stroke a path grows faster than its length


def layer_colours(chart: Chart, style: Style) -> list[list[str]]:
    """For each layer, the colour of each of its series."""
    colours: list[list[str]] = []
    taken = 0
    for layer in chart.layers:
        colours.append([])
        for part in layer.series if isinstance(layer, Bars) else (layer,):
            if isinstance(part, HeatMap | Raster | Cards):
                continue
            if isinstance(part, Rule | Mark):
                colour = part.colour or (MUTED if isinstance(part, Rule) else INK)
            elif part.colour:
                colour = part.colour if isinstance(part.colour, str) else part.colour[0]
            else:
                colour, taken = cluster_colour(taken), taken + 1
            colours[-1].append(style.resolve(colour))
    return colours


class LayerPainter:
    def __init__(self, painter: QPainter, projection: Projection, style: Style) -> None:
        self.painter, self.to, self.style = painter, projection, style
        self.font = Font(11)
        self.points = sum(len(layer.x) for layer in projection.chart.layers if isinstance(layer, Scatter))
        self.captions: list[QRectF] = []

    def draw(self, layer: Layer, colours: list[str]) -> None:
        self.painter.save()
        # Symbols on the very edge stay whole.
        margin = 6 if isinstance(layer, Scatter) or (isinstance(layer, Line) and layer.markers) else 0
        self.painter.setClipRect(
            self.to.area.adjusted(-margin, -margin, margin, margin), Qt.ClipOperation.IntersectClip
        )
        match layer:
            case Line():
                self._line(layer, colours[0])
            case Band():
                self._band(layer, colours[0])
            case Scatter():
                self._scatter(layer, colours[0])
            case Bars():
                self._bars(layer, colours)
            case Intervals():
                self._intervals(layer, colours[0])
            case HeatMap():
                self._heat_map(layer)
            case Raster():
                self.painter.drawImage(self._box_of(layer), as_image(layer.pixels))
            case Cards():
                draw_cards(self.painter, layer, self.to, self.style)
            case Rule():
                self._rule(layer, colours[0])
            case Mark():
                self._caption(float(self.to.x(layer.x)), float(self.to.y(layer.y)) - 20, layer.text, colours[0])
        self.painter.restore()

    def _line(self, line: Line, colour: str) -> None:
        x, y = self.to.x(line.x), self.to.y(line.y)
        crowded = len(x) > self.to.area.width()
        self.painter.setPen(pen(colour, min(line.width, 1) if crowded else line.width, line.dashed))
        for run in _unbroken(x + y):
            run = run[_outline(x[run], y[run])]
            stride = len(run) if line.dashed else STROKE_POINTS
            for start in range(0, len(run) - 1, stride):
                piece = run[start : start + stride + 1]
                self.painter.drawPolyline(polygon(x[piece], y[piece]))
        if line.markers:
            shown = self.to.shows(x, y)
            draw_symbols(self.painter, x[shown], y[shown], "dot", 6.5, colour)

    def _band(self, band: Band, colour: str) -> None:
        x, low, high = np.broadcast_arrays(self.to.x(band.x), self.to.y(band.low), self.to.y(band.high))
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(tint(colour, band.opacity))
        for run in _unbroken(x + low + high):
            there, back = run[_outline(x[run], high[run])], run[_outline(x[run], low[run])][::-1]
            self.painter.drawPolygon(polygon(np.append(x[there], x[back]), np.append(high[there], low[back])))

    def _scatter(self, scatter: Scatter, colour: str) -> None:
        x, y = self.to.x(scatter.x), self.to.y(scatter.y)
        shown = self.to.shows(x, y)
        x, y = x[shown], y[shown]
        size = scatter.size or float(np.clip(22 / max(self.points, 1) ** 0.23, 2, 7.5))
        if len(x) > 100 and self.points > MANY_POINTS and (scatter.symbol == "dot" or len(x) > MANY_POINTS / 4):
            self._cloud(x, y, size, colour)
        else:
            draw_symbols(self.painter, x, y, scatter.symbol, size, colour, 0.8 if len(x) > 20 else 1)

    def _cloud(self, x: np.ndarray, y: np.ndarray, size: float, colour: str) -> None:
        """Dots counted into pixels, more opaque where more of them fall."""
        zoom = max(self.painter.deviceTransform().m11(), 1)
        radius = size / 2 * zoom
        reach = math.ceil(radius)
        left, top = math.floor(x.min()), math.floor(y.min())
        columns, rows = ((x - left) * zoom).astype(int) + reach, ((y - top) * zoom).astype(int) + reach
        width, height = int(columns.max()) + reach + 1, int(rows.max()) + reach + 1
        counts = np.bincount(rows * width + columns, minlength=width * height)
        centres = np.flatnonzero(counts)
        stacked = np.minimum(counts[centres], 4).astype(np.uint8)
        depth = np.zeros(width * height, np.uint16)
        for down, across in np.argwhere(np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= radius) - reach:
            depth[centres + down * width + across] += stacked
        shades = np.array([(*rgb(colour), 255 * (1 - 0.45**count)) for count in range(5)], np.uint8)
        pixels = shades.take(depth.reshape(height, width), axis=0, mode="clip")
        box = QRectF(left - reach / zoom, top - reach / zoom, width / zoom, height / zoom)
        self.painter.drawImage(box, as_image(pixels))

    def _bars(self, bars: Bars, colours: list[str]) -> None:
        for series, colour, (sides, ends) in zip(bars.series, colours, bar_edges(bars), strict=True):
            x, y = (self.to.x(ends), self.to.y(sides)) if bars.horizontal else (self.to.x(sides), self.to.y(ends))
            for index in np.flatnonzero(np.isfinite(x + y).all(0)).tolist():
                own = colour if isinstance(series.colour, str | None) else self.style.resolve(series.colour[index])
                box = QRectF(x[:, index].min(), y[:, index].min(), np.ptp(x[:, index]), np.ptp(y[:, index]))
                box = box.intersected(self.to.area)
                self.painter.fillRect(box, QColor(own))
                if bars.value_format:
                    self._value(box, format(float(series.values[index]), bars.value_format), rgb(own))

    def _intervals(self, intervals: Intervals, colour: str) -> None:
        area, flat = self.to.area, intervals.horizontal
        along, across = (self.to.x, self.to.y) if flat else (self.to.y, self.to.x)
        places = across(positions(intervals, len(intervals.values)))
        edges = (area.left(), area.right()) if flat else (area.top(), area.bottom())

        def stroke(*ends: float) -> None:
            self.painter.drawLine(QLineF(*ends) if flat else QLineF(*ends[::-1]))

        self.painter.setPen(pen(colour, 1.5))
        for low, high, place in zip(along(intervals.low), along(intervals.high), places, strict=True):
            if np.isnan(low + high + place):
                continue
            stroke(np.clip(low, *edges), place, np.clip(high, *edges), place)
            for end in (low, high):
                tip = np.clip(end, *edges)
                barb = tip - 6 * np.sign(end - tip)
                stroke(tip, place, barb, place - 3.5)
                stroke(tip, place, barb, place + 3.5)
        x, y = (along(intervals.values), places) if flat else (places, along(intervals.values))
        shown = self.to.shows(x, y)
        draw_symbols(self.painter, x[shown], y[shown], intervals.symbol, 7, colour)

    def _heat_map(self, heat_map: HeatMap) -> None:
        values = np.asarray(heat_map.values, float)
        if not values.size:
            return
        low, high = colour_limits(heat_map)
        levels = np.nan_to_num(np.clip((values - low) * (255 / (high - low)), 0, 255)).round().astype(np.uint8)
        pixels = colour_table(heat_map.colours).take(levels, axis=0)
        pixels[np.isnan(values)] = (*rgb("#000000" if heat_map.colours == "grey" else self.style.grid), 255)
        x, y = self.to.x(np.arange(values.shape[1] + 1) - 0.5), self.to.y(np.arange(values.shape[0] + 1) - 0.5)
        width, height = x[1] - x[0], y[1] - y[0]
        if values.size > 4000:
            self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(max(width, height) < 3))
            self.painter.drawImage(self._box_of(heat_map), as_image(pixels))
            return
        # Cell by cell, since PDF and SVG viewers would blur a small picture.
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for (row, column), value in np.ndenumerate(values):
            box, colour = QRectF(x[column], y[row], width, height), tuple(pixels[row, column].tolist())
            self.painter.fillRect(box.adjusted(0, 0, 0.4, 0.4), QColor(*colour))
            if heat_map.value_format:
                self._value(box, number_text(value, heat_map.value_format), colour)

    def _box_of(self, picture: HeatMap | Raster) -> QRectF:
        x_span, y_span = picture_spans(picture)
        (left, right), (bottom, top) = self.to.x(x_span), self.to.y(y_span)
        return QRectF(left, top, right - left, bottom - top)

    def _value(self, box: QRectF, text: str, background: tuple[int, ...]) -> None:
        if box.height() >= 12 and self.font.width(text) + 2 <= box.width():
            self.font.write(self.painter, box, text, ink_on(background), CENTRE)

    def _rule(self, rule: Rule, colour: str) -> None:
        area = self.to.area
        self.painter.setPen(pen(colour, 1.1, dashed=True))
        if rule.x is not None and self.to.shows(x := self.to.x(rule.x), np.array(area.top())):
            self.painter.drawLine(QLineF(float(x), area.top(), float(x), area.bottom()))
            self._caption(float(x), area.top(), rule.text, colour)
        elif rule.y is not None and self.to.shows(np.array(area.left()), y := self.to.y(rule.y)):
            self.painter.drawLine(QLineF(area.left(), float(y), area.right(), float(y)))
            self._caption(area.right(), float(y) - self.font.height - 1, rule.text, colour)

    def _caption(self, x: float, top: float, text: str, colour: str) -> None:
        """Words to the right of `x`, or to its left near the edge, moved down past those already written."""
        area = self.to.area
        if not text or not area.adjusted(-1, -21, 1, 1).contains(x, top):
            return
        width = min(self.font.width(text), area.width() - 8)
        left = x + 5 if x + 5 + width < area.right() else max(x - 5 - width, area.left() + 2)
        box = QRectF(left, max(top, area.top()), width, self.font.height)
        while any(box.intersects(other) for other in self.captions):
            box.translate(0, self.font.height / 2)
        self.captions.append(box)
        self.painter.fillRect(box.adjusted(-2, 1, 2, -1), tint(self.style.background, 0.7))
        self.font.write(self.painter, box, text, colour)


def _unbroken(values: np.ndarray) -> list[np.ndarray]:
    """The indices of each stretch between NaNs."""
    known = np.flatnonzero(~np.isnan(values))
    return np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if known.size else []


def _outline(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The indices of the points that matter: the lowest and the highest of those that follow within half a pixel."""
    visit = np.cumsum(np.diff(np.floor(2 * x), prepend=np.inf) != 0) - 1
    starts = np.flatnonzero(np.diff(visit, prepend=-1))
    if len(x) < 3 * len(starts):
        return np.arange(len(x))
    kept = [np.array([0, len(x) - 1])]
    for extreme in (np.minimum, np.maximum):
        hits = np.flatnonzero(y == extreme.reduceat(y, starts)[visit])
        kept.append(hits[np.diff(visit[hits], prepend=-1) > 0])
    return np.unique(np.concatenate(kept))
