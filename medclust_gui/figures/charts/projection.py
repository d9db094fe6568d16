"""From a chart's data to pixels."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from medclust_gui.figures.charts.chart import Chart, Numbers
from medclust_gui.figures.charts.scales import Span, on_axis

FAR = 1e8  # pixels; what lies beyond, infinity too, is drawn towards here


@dataclass(frozen=True)
class Projection:
    chart: Chart
    area: QRectF
    x_span: Span
    y_span: Span

    def x(self, values: Numbers | float) -> np.ndarray:
        return self.across(on_axis(self.chart.x, values))

    def y(self, values: Numbers | float) -> np.ndarray:
        return self.down(on_axis(self.chart.y, values))

    def across(self, places: np.ndarray | float) -> np.ndarray:
        """The pixels of places given in the units of the span."""
        return np.clip(self.area.left() + self.area.width() * _share(places, self.x_span), -FAR, FAR)

    def down(self, places: np.ndarray | float) -> np.ndarray:
        return np.clip(self.area.bottom() - self.area.height() * _share(places, self.y_span), -FAR, FAR)

    def box(self, x: float, y: float, width: float, height: float) -> QRectF:
        """The pixels of a box centred on a point."""
        (left, right), (top, bottom) = self.x([x - width / 2, x + width / 2]), self.y([y - height / 2, y + height / 2])
        return QRectF(left, top, right - left, bottom - top).normalized()

    def shows(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which of these pixels lie in the plotting area."""
        area = self.area.adjusted(-0.5, -0.5, 0.5, 0.5)
        return (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())


def _share(places: np.ndarray | float, span: Span) -> np.ndarray | float:
    return (places - span[0]) / (span[1] - span[0])
