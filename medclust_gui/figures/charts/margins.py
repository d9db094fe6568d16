"""Figures that stand beside a chart's data: columns at its right, and rows below its x axis."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.charts.projection import Projection
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import CENTRE, RIGHT, Font

GAP, KEY = 10, 12
WIDEST_LABEL = 0.28  # of the chart, for the names of the rows


class Margins:
    """`left`, `right`, `top` and `bottom` are the room that they need."""

    def __init__(self, chart: Chart, style: Style, width: float) -> None:
        self.chart, self.style = chart, style
        self.font, self.bold = Font(11), Font(11, bold=True)
        self.widths = [
            GAP + max([self.bold.width(column.heading), *map(self.font.width, column.texts)])
            for column in chart.columns
        ]
        self.right, self.top = sum(self.widths), self.font.height if chart.columns else 0
        self.left = self.bottom = self.label_width = 0.0
        if chart.rows:
            self.label_width = min(max(self.font.width(row.label) for row in chart.rows), WIDEST_LABEL * width)
            overhang = max(self.font.width(row.texts[0]) for row in chart.rows) / 2
            self.left = KEY + self.label_width + GAP + overhang
            self.bottom = (len(chart.rows) + 1) * self.font.height

    def paint(self, painter: QPainter, to: Projection, box: QRectF) -> None:
        self._paint_columns(painter, to, box)
        if self.chart.rows:
            self._paint_rows(painter, to, box)

    def _paint_columns(self, painter: QPainter, to: Projection, box: QRectF) -> None:
        left, line = box.right() - self.right, self.font.height
        crowded = abs(float(to.down(1) - to.down(0))) < 0.75 * line
        for column, width in zip(self.chart.columns, self.widths, strict=True):
            heading = QRectF(left, to.area.top() - line - 1, width, line)
            self.bold.write(painter, heading, column.heading, self.style.ink, RIGHT)
            for place, text in enumerate(column.texts):
                if not crowded and to.area.top() <= (y := float(to.down(place))) <= to.area.bottom():
                    self.font.write(painter, QRectF(left, y - line / 2, width, line), text, self.style.ink, RIGHT)
            left += width

    def _paint_rows(self, painter: QPainter, to: Projection, box: QRectF) -> None:
        top, line = box.bottom() - self.bottom, self.font.height
        self.bold.write(painter, QRectF(box.left(), top, box.width(), line), self.chart.rows_heading, self.style.ink)
        for row in self.chart.rows:
            top += line
            painter.fillRect(QRectF(box.left(), top + line / 2 - 4, 8, 8), QColor(self.style.resolve(row.colour)))
            self.font.write(painter, QRectF(box.left() + KEY, top, self.label_width, line), row.label, self.style.ink)
            for x, text in zip(to.x(self.chart.x.at).tolist(), row.texts, strict=True):
                if to.area.left() - 1 <= x <= to.area.right() + 1:
                    self.font.write(painter, QRectF(x - 50, top, 100, line), text, self.style.ink, CENTRE)
