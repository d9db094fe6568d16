"""A chart's legend. It flows in rows above the plot, so it never hides data."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from medclust_gui.figures.charts.chart import Band, Bars, Chart, Intervals, Layer, Line, Scatter
from medclust_gui.figures.charts.layers import layer_colours
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import Font, draw_symbols, pen

KEY_WIDTH, GAP, LONGEST_LABEL = 20, 12, 300


class Legend:
    def __init__(self, chart: Chart, style: Style, width: float, most_height: float) -> None:
        self.style, self.font = style, Font(11)
        self.entries: list[tuple[QRectF, str, Layer | None, str]] = []
        entries = list(_entries(chart, style)) if chart.legend else []
        x = y = 0.0
        for index, (label, layer, colour) in enumerate(entries):
            needed = min(KEY_WIDTH + min(self.font.width(label), LONGEST_LABEL), width)
            if x and x + needed > width:
                if y + 2 * self.font.height > most_height and index > 1:
                    box = self.entries.pop()[0]
                    box.setRight(width)
                    self.entries.append((box, f"+ {len(entries) - index + 1} more", None, style.muted))
                    break
                x, y = 0, y + self.font.height
            self.entries.append((QRectF(x, y, needed, self.font.height), label, layer, colour))
            x += needed + GAP
        self.height = y + self.font.height + 3 if entries else 0

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        for place, label, layer, colour in self.entries:
            box = place.translated(corner)
            if layer is None:
                self.font.write(painter, box, label, colour)
                continue
            x, y = box.left() + 8, box.center().y()
            if isinstance(layer, Line):
                painter.setPen(pen(colour, 1.5 if layer.dashed else 2.2, layer.dashed))
                painter.drawLine(QLineF(x - 8, y, x + 8, y))
            else:
                symbol = layer.symbol if isinstance(layer, Scatter | Intervals) else "square"
                opacity = max(layer.opacity, 0.4) if isinstance(layer, Band) else 1
                draw_symbols(painter, np.array([x + 2]), np.array([y]), symbol, 9, colour, opacity)
            self.font.write(painter, box.adjusted(KEY_WIDTH, 0, 0, 0), label, self.style.ink)


def _entries(chart: Chart, style: Style) -> Iterator[tuple[str, Layer, str]]:
    for layer, colours in zip(chart.layers, layer_colours(chart, style), strict=True):
        if isinstance(layer, Bars):
            yield from (
                (bar.label, layer, colour) for bar, colour in zip(layer.series, colours, strict=True) if bar.label
            )
        elif isinstance(layer, Line | Band | Scatter | Intervals) and layer.label:
            yield layer.label, layer, colours[0]
