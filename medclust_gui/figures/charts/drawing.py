"""Lays a chart out in a box and paints it: the same code for window, PNG, SVG and PDF. Any thread may use it."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from medclust_gui.figures.charts.chart import Axis, Chart, HeatMap, Intervals
from medclust_gui.figures.charts.layers import LayerPainter, layer_colours
from medclust_gui.figures.charts.legend import Legend
from medclust_gui.figures.charts.margins import Margins
from medclust_gui.figures.charts.projection import Projection
from medclust_gui.figures.charts.scales import Span, Tick, colour_limits, full_spans, picture_of, ticks
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT, Font, as_image, colour_table, pen, tint, write_sides

# The part of the full x and y spans that is in view, each from 0 to 1.
Zoom = tuple[Span, Span]
WHOLE: Zoom = ((0, 1), (0, 1))

MARGIN, TICK_GAP, BAR_WIDTH = 6, 5, 10
SLANT = math.sqrt(0.5)  # of names set at 45°
TIGHT_LINE, MOST_LINES = 12, 3  # of a name that wraps


class ChartDrawing:
    """`projection` says where the data lands."""

    def __init__(self, chart: Chart, style: Style, box: QRectF, zoom: Zoom = WHOLE) -> None:
        self.chart, self.style = chart, style
        self.small, self.bold = Font(11), Font(12, bold=True)
        self.box = box.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        self.legend = Legend(chart, style, self.box.width(), self.box.height() / 4)
        self.margins = Margins(chart, style, self.box.width())
        self.picture = picture_of(chart)
        self.title_height = self.bold.height + 3 if chart.title else 0
        # Margins depend on the tick labels, and those on the room that the margins leave: two rounds settle it.
        spans, room = full_spans(chart), self.box
        for _ in range(2):
            self.projection = self._project(room, spans, zoom)
            room = self._room()
        self.projection = self._project(room, spans, zoom)

    def _project(self, room: QRectF, spans: tuple[Span, Span], zoom: Zoom) -> Projection:
        area, (x, y) = QRectF(room), spans
        if self.chart.equal_aspect:
            wide, high = abs(x[1] - x[0]), abs(y[1] - y[0])
            scale = min(room.width() / wide, room.height() / high)
            if self.picture is not None:
                area = QRectF(0, 0, wide * scale, high * scale)
                area.moveCenter(room.center())
            else:
                x, y = _widen(x, room.width() / scale / wide), _widen(y, room.height() / scale / high)
        return Projection(self.chart, area, _part(x, zoom[0]), _part(y, zoom[1]))

    @property
    def _head(self) -> float:
        """The height of all that stands above the data."""
        return self.title_height + self.legend.height + self.margins.top + (4 if self.chart.y.ticks else 0)

    def _room(self) -> QRectF:
        """What the title, legend, axes and colour bar leave for the data."""
        chart, line = self.chart, self.small.height
        x_ticks = self._x_ticks()
        self.y_names = min(self._widest(self._y_ticks()), 0.38 * self.box.width())
        if chart.columns:  # the names give way before the data does
            self.y_names = min(self.y_names, 0.55 * (self.box.width() - self.margins.right))
        self.slot = self.projection.area.width() / max(len(x_ticks), 1) - 4
        self.slanted, self.x_names = False, line if x_ticks else 0
        if len(chart.x.categories) and self._widest(x_ticks) > self.slot:
            words = [(0.0, word) for _, text in x_ticks for word in text.split()]
            self.slanted = self._widest(words) > self.slot or self.slot < 60
            if self.slanted:
                self.x_names = min(SLANT * (self._widest(x_ticks) + line), 0.3 * self.box.height())
            else:
                self.x_names += TIGHT_LINE * (max(len(self._lines(text, self.slot)) for _, text in x_ticks) - 1)

        left = self.y_names + (TICK_GAP if chart.y.ticks else 0) + (line + 3 if chart.y.label else 0)
        bottom = self.x_names + (TICK_GAP if chart.x.ticks else 0) + (line if chart.x.label else 0)
        right = 0 if len(chart.x.categories) else self._widest(x_ticks[-1:]) / 2
        if isinstance(self.picture, HeatMap) and self.picture.colour_bar:
            right = 2 * MARGIN + BAR_WIDTH + self._widest(self._bar_ticks(self.picture))
            right += line if self.picture.label else 0
        margins = self.margins
        room = self.box.adjusted(
            max(left, margins.left), self._head, -max(right, margins.right), -bottom - margins.bottom
        )
        return QRectF(room.left(), room.top(), max(room.width(), 1), max(room.height(), 1))

    def _x_ticks(self) -> list[Tick]:
        axis, span, width = self.chart.x, self.projection.x_span, self.projection.area.width()
        if len(axis.categories):
            return ticks(axis, span, width / 16)
        each = self._widest(ticks(axis, span, width / 60)) + (12 if axis.whole else 34)
        return ticks(axis, span, width / each)

    def _y_ticks(self) -> list[Tick]:
        each = 12 if len(self.chart.y.categories) else 30
        return ticks(self.chart.y, self.projection.y_span, self.projection.area.height() / each)

    def _bar_ticks(self, heat_map: HeatMap) -> list[Tick]:
        return ticks(Axis(), colour_limits(heat_map), self.projection.area.height() / 36)

    def _widest(self, marks: list[Tick]) -> float:
        return max((self.small.width(text) for _, text in marks), default=0)

    def _lines(self, text: str, width: float, most: int = MOST_LINES) -> list[str]:
        """The last holds whatever is left, and is cut when it is written."""
        lines = self.small.wrap(text, width + 0.5)
        return [*lines[: most - 1], " ".join(lines[most - 1 :])] if len(lines) > most else lines

    def paint(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        # A picture that does not fill its box keeps its title beside it.
        area = self.projection.area
        corner = QPointF(
            self.box.left() if self.chart.y.ticks else area.left(),
            area.top() - self._head,
        )
        title = QRectF(corner.x(), corner.y(), self.box.right() - corner.x(), self.bold.height)
        self.bold.write(painter, title, self.chart.title, self.style.ink)
        self.legend.paint(painter, QPointF(self.box.left(), corner.y() + self.title_height))
        self._paint_x_axis(painter)
        self._paint_y_axis(painter)
        layers = LayerPainter(painter, self.projection, self.style)
        for layer, colours in zip(self.chart.layers, layer_colours(self.chart, self.style), strict=True):
            layers.draw(layer, colours)
        self.margins.paint(painter, self.projection, self.box)
        write_sides(painter, area, self.chart.sides)
        if isinstance(self.picture, HeatMap) and self.picture.colour_bar:
            self._paint_colour_bar(painter, self.picture)
        painter.restore()

    def _paint_x_axis(self, painter: QPainter) -> None:
        axis, area, line = self.chart.x, self.projection.area, self.small.height
        top = area.bottom() + TICK_GAP - 2
        written_to = -math.inf
        for place, text in self._x_ticks():
            x = float(self.projection.across(place))
            if not len(axis.categories):
                self._hairline(painter, QLineF(x, area.top(), x, area.bottom()), self.style.grid)
            if self.slanted:
                length = min(self.x_names / SLANT - line + 1, (x - self.box.left()) / SLANT)
                self._write_turned(painter, QPointF(x, top + 3), -45, QRectF(-length, -line / 2, length, line), text)
            elif len(axis.categories):
                for index, part in enumerate(self._lines(text, self.slot)):
                    box = QRectF(x - self.slot / 2, top + index * TIGHT_LINE, self.slot, line)
                    self.small.write(painter, box, part, self.style.ink, CENTRE)
            elif x - (half := self.small.width(text) / 2) > written_to:  # never one number over another
                self.small.write(painter, QRectF(x - 200, top, 400, line), text, self.style.muted, CENTRE)
                written_to = x + half + 3
        if axis.ticks and self.picture is None:
            self._hairline(painter, QLineF(area.bottomLeft(), area.bottomRight()), self.style.muted)
        reach = min(area.center().x() - self.box.left(), self.box.right() - area.center().x())
        reach = max(reach, min(self.small.width(axis.label), self.box.width()) / 2)
        left = min(area.center().x() - reach, self.box.right() - 2 * reach)
        box = QRectF(left, top + self.x_names + 2 * axis.ticks, 2 * reach, line)
        self.small.write(painter, box, axis.label, self.style.ink, CENTRE)

    def _paint_y_axis(self, painter: QPainter) -> None:
        axis, area, line = self.chart.y, self.projection.area, self.small.height
        left = area.left() - TICK_GAP * axis.ticks - self.y_names
        named = bool(len(axis.categories))
        for place, text in self._y_ticks():
            y = float(self.projection.down(place))
            if not named:
                self._hairline(painter, QLineF(area.left(), y, area.right(), y), self.style.grid)
                box = QRectF(left - 20, y - line / 2, self.y_names + 20, line)
                self.small.write(painter, box, text, self.style.muted, RIGHT)
                continue
            half = abs(float(self.projection.down(place + 0.5)) - y)
            if place % 2 == 0 and any(isinstance(layer, Intervals) for layer in self.chart.layers):
                span = self.box if self.chart.columns else area  # stripes lead the eye from name to interval
                stripe = QRectF(span.left(), y - half, span.width(), 2 * half)
                within = QRectF(span.left(), area.top(), span.width(), area.height())
                painter.fillRect(stripe.intersected(within), tint(self.style.muted, 0.08))
            name = text.lstrip()
            indent = self.small.width(text) - self.small.width(name)
            lines = self._lines(name, self.y_names - indent, min(max(int(2 * half / TIGHT_LINE), 1), MOST_LINES))
            for index, part in enumerate(lines):
                top = y - line / 2 + (index - (len(lines) - 1) / 2) * TIGHT_LINE
                box = QRectF(left + indent, top, self.y_names - indent, line)
                self.small.write(painter, box, part, self.style.ink, LEFT if self.chart.columns else RIGHT)
        self._write_upright(painter, left - 3 - line / 2, axis.label)

    def _paint_colour_bar(self, painter: QPainter, heat_map: HeatMap) -> None:
        area, line = self.projection.area, self.small.height
        bar = QRectF(area.right() + MARGIN + 2, area.top(), BAR_WIDTH, area.height())
        painter.drawImage(bar, as_image(colour_table(heat_map.colours)[::-1, np.newaxis].repeat(BAR_WIDTH, 1)))
        low, high = colour_limits(heat_map)
        marks = self._bar_ticks(heat_map)
        for value, text in marks:
            y = bar.bottom() - bar.height() * (value - low) / (high - low)
            self.small.write(painter, QRectF(bar.right() + 3, y - line / 2, 200, line), text, self.style.muted)
        self._write_upright(painter, bar.right() + 5 + self._widest(marks) + line / 2, heat_map.label)

    def _hairline(self, painter: QPainter, line: QLineF, colour: str) -> None:
        painter.setPen(pen(colour, 0.8))
        painter.drawLine(line)

    def _write_upright(self, painter: QPainter, x: float, text: str) -> None:
        top = self.box.top() + self.title_height + self.legend.height
        length, line = min(self.small.width(text), self.box.bottom() - top), self.small.height
        start = max(self.projection.area.center().y() - length / 2, top)
        self._write_turned(painter, QPointF(x, start), -90, QRectF(-length, -line / 2, length, line), text)

    def _write_turned(self, painter: QPainter, pivot: QPointF, degrees: float, box: QRectF, text: str) -> None:
        painter.save()
        painter.translate(pivot)
        painter.rotate(degrees)
        self.small.write(painter, box, text, self.style.ink, RIGHT)
        painter.restore()


def _part(span: Span, shares: Span) -> Span:
    return span[0] + shares[0] * (span[1] - span[0]), span[0] + shares[1] * (span[1] - span[0])


def _widen(span: Span, factor: float) -> Span:
    return _part(span, ((1 - factor) / 2, (1 + factor) / 2))
