"""Several charts in equal cells."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from medclust_gui.figures.charts.chart import Chart
from medclust_gui.ui.charts.plot import ChartWidget

TIP = "Ctrl+wheel zooms, a drag pans and a double click shows everything. Right-click to save."


class ChartGrid(QWidget):
    point_clicked = Signal(int, int)  # the chart's index, and the point's id

    def __init__(self, message: str = "") -> None:
        super().__init__()
        self.views: list[ChartWidget] = []
        self._grid = QGridLayout(self)
        self._grid.setSpacing(4)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._shape = (0, 0, 0)
        self.show_message(message)

    def show_message(self, message: str) -> None:
        self._arrange(1, 1, 0)
        self.views[0].show_message(message)

    def show_charts(self, charts: Sequence[Chart], per_row: int, linked: int = 0) -> None:
        """The first `linked` charts zoom and pan together. While the grid keeps its shape, it keeps its zoom."""
        self._arrange(len(charts), per_row, linked)
        for view, chart in zip(self.views, charts, strict=True):
            view.show_chart(chart, keep_zoom=True)

    def _arrange(self, count: int, per_row: int, linked: int) -> None:
        if (count, per_row, linked) == self._shape:
            return
        self._shape = (count, per_row, linked)
        for view in self.views:
            self._grid.removeWidget(view)
            view.hide()
            view.deleteLater()
        self.views = [ChartWidget() for _ in range(count)]
        for index, view in enumerate(self.views):
            view.setToolTip(TIP)
            view.point_clicked.connect(partial(self._pass_on, index))
            self._grid.addWidget(view, *divmod(index, per_row))
            if 0 < index < linked:
                view.follow(self.views[0])

    def _pass_on(self, index: int, _layer: int, point: int) -> None:
        self.point_clicked.emit(index, point)
