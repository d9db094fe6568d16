"""A chart in the window. Like every widget, it belongs to the UI thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPixmap, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QToolTip, QWidget

from medclust_gui.figures.charts.cards import outline_card
from medclust_gui.figures.charts.chart import Band, Chart, Line, Mark, Numbers, Rule, Scatter
from medclust_gui.figures.charts.chart_file import save_chart
from medclust_gui.figures.charts.drawing import ChartDrawing, Zoom
from medclust_gui.figures.charts.layers import LayerPainter
from medclust_gui.figures.charts.projection import Projection
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import draw_focus, draw_symbols, pen, tint, write_message
from medclust_gui.ui.charts.picking import Points
from medclust_gui.ui.charts.save_menu import add_save_actions
from medclust_gui.ui.widgets.controls import plain_tip
from medclust_gui.ui.widgets.focus import WHEEL_NOTCH

CLICK_SLACK = 4  # pixels that the mouse may move during a click
ZOOM_STEP = 1.4
COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
ZOOMS = {Qt.Key.Key_Plus: 1 / ZOOM_STEP, Qt.Key.Key_Equal: 1 / ZOOM_STEP, Qt.Key.Key_Minus: ZOOM_STEP}


class ChartWidget(pg.GraphicsView):
    """Ctrl+wheel, + and − zoom, a drag pans, and Home or a double click shows everything again.

    The arrow keys step through the points and Enter clicks one. With `lasso`, a left drag selects points (Shift adds),
    a middle drag pans and the wheel alone zooms. `view_box` spans 0 to 1 over the whole chart.
    """

    point_clicked = Signal(int, int)  # the layer's index, and the point's id or else its index in the layer
    stepped = Signal(int)  # the id of the point that the arrow keys have reached
    lassoed = Signal(np.ndarray)  # sorted ids; empty when the selection is cleared

    def __init__(self, message: str = "", parent: QWidget | None = None, *, lasso: bool = False) -> None:
        super().__init__(parent, background=SCREEN.background)
        self.chart: Chart | None = None
        self.message, self.lasso = message, lasso
        self.selection = np.empty(0, int)
        self._points = Points.of(Chart([]))
        self._drawing: ChartDrawing | None = None
        self._picture: QPixmap | None = None  # so that a moving lasso does not redraw the data
        self._stroke: list[QPointF] = []
        self._current: int | None = None  # the point that the keyboard is on

        self.view_box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.view_box.setLimits(xMin=0, xMax=1, yMin=0, yMax=1, minXRange=1e-4, minYRange=1e-4)
        self.addItem(self.view_box)
        self.show_all()
        self.view_box.sigRangeChanged.connect(self._invalidate)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setMinimumSize(160, 120)
        show_all = QAction("Show everything", self)
        show_all.triggered.connect(self.show_all)
        self.addAction(show_all)
        self._save_actions = add_save_actions(self, self._saver)

    def show_chart(self, chart: Chart, *, keep_zoom: bool = False) -> None:
        self._show(chart)
        self.setAccessibleName(chart.title)
        if not keep_zoom:
            self.show_all()

    def show_message(self, message: str) -> None:
        """Show no chart, but what to do next."""
        self.message = message
        self._show(None)

    def select(self, ids: Numbers) -> None:
        """Highlight the points with these ids, without a signal."""
        self.selection = np.asarray(ids, int)
        self._invalidate()

    def show_all(self) -> None:
        self.view_box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)

    def follow(self, other: "ChartWidget") -> None:
        """Zoom and pan together with another chart of the same limits."""
        for source, target in ((self, other), (other, self)):
            source.view_box.sigRangeChanged.connect(target._adopt_zoom)

    @property
    def projection(self) -> Projection:
        """Where the data lands in the widget."""
        return self._layout().projection

    def _adopt_zoom(self, source: pg.ViewBox) -> None:
        x, y = source.viewRange()
        if not np.allclose([x, y], self._zoom(), rtol=0, atol=1e-9):
            self.view_box.setRange(xRange=x, yRange=y, padding=0)

    def _show(self, chart: Chart | None) -> None:
        self.chart, self._points = chart, Points.of(chart or Chart([]))
        if self._current is not None and self._current >= len(self._points.x):
            self._current = None
        for action in self._save_actions:
            action.setEnabled(chart is not None)
        self._invalidate()

    def _zoom(self) -> Zoom:
        x, y = self.view_box.viewRange()
        return (x[0], x[1]), (y[0], y[1])

    def _saver(self) -> Callable[[Path], None]:
        size = (max(self.width(), 560), max(self.height(), 360))
        return partial(save_chart, self._layout().chart, size=size, zoom=self._zoom())

    def _invalidate(self, *_: object) -> None:
        self._drawing = self._picture = None
        self.viewport().update()

    def _layout(self) -> ChartDrawing:
        if self._drawing is None:
            drawing = ChartDrawing(self.chart or Chart([]), SCREEN, QRectF(self.rect()), self._zoom())
            self.view_box.setGeometry(drawing.projection.area)
            self._drawing = drawing
        return self._drawing

    def sizeHint(self) -> QSize:
        return QSize(360, 240)

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        self._drawing = self._picture = None

    def drawForeground(self, painter: QPainter, _exposed: QRectF) -> None:
        if self.chart is None:
            write_message(painter, self.rect(), self.message)
            return
        if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatioF():
            self._picture = self._draw()
        painter.drawPixmap(0, 0, self._picture)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.lasso and len(self._stroke) > 2:
            painter.setPen(pen(SCREEN.accent, 1.3, dashed=True))
            painter.setBrush(tint(SCREEN.accent, 0.12))
            painter.drawPolygon(QPolygonF(self._stroke))
        if not self.hasFocus():
            return
        draw_focus(painter, self.rect())
        if self._current is None:
            return
        if (card := self._points.cards(self.projection).get(self._current)) is not None:
            outline_card(painter, card.adjusted(-3, -3, 3, 3), pen(SCREEN.ink, dashed=True))
        else:
            x, y = self._points.x[[self._current]], self._points.y[[self._current]]
            draw_symbols(painter, self.projection.x(x), self.projection.y(y), "ring", 16, SCREEN.accent)

    def _draw(self) -> QPixmap:
        drawing, picture = self._layout(), QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor(SCREEN.background))
        with QPainter(picture) as painter:
            drawing.paint(painter)
            chosen = self._points.selectable & np.isin(self._points.ids, self.selection)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for point, card in self._points.cards(drawing.projection).items():
                if chosen[point]:
                    outline_card(painter, card, pen(SCREEN.accent, 2))
                    chosen[point] = False
            if chosen.any():
                few = chosen.sum() <= 100
                marks = Scatter(
                    self._points.x[chosen],
                    self._points.y[chosen],
                    symbol="ring" if few else "dot",
                    size=10 if few else None,
                )
                LayerPainter(painter, drawing.projection, SCREEN).draw(marks, ["#ffffff"])
        return picture

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._stroke = [event.position()] if left and self.chart is not None else []
        if event.button() == Qt.MouseButton.MiddleButton or (left and not self.lasso):
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            self._stroke.append(event.position())
            self.viewport().update()
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self._stroke:
            return
        loop = np.array([(point.x(), point.y()) for point in [*self._stroke, event.position()]])
        self._stroke = []
        self.viewport().update()
        if np.ptp(loop, axis=0).max() <= CLICK_SLACK:
            self._click(self._points.nearest(self.projection, *loop[0]))
        elif self.lasso:
            ids = self._points.ids_inside(self.projection, loop)
            adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._announce(np.union1d(self.selection, ids) if adding else ids)

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.show_all()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.chart is not None and (self.lasso or event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            factor = ZOOM_STEP ** (-event.angleDelta().y() / WHEEL_NOTCH)
            self._scale(factor, self.view_box.mapSceneToView(event.position()))
        else:
            event.ignore()  # the panel around the chart scrolls

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (response := self._response_to(event)) is None:
            event.ignore()
        else:
            response()

    def event(self, event: QEvent) -> bool:
        # While the chart has the keyboard, its keys come before the window's shortcuts.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._response_to(event):
            event.accept()
            return True
        return super().event(event)

    def _response_to(self, event: QKeyEvent) -> Callable[[], None] | None:
        key = Qt.Key(event.key())
        if self.chart is None or event.modifiers() & COMMAND_KEYS:
            return None
        if key in STEPS and len(self._points.x):
            return partial(self._step, STEPS[key])
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._current is not None:
            return partial(self._click, self._current)
        if key == Qt.Key.Key_Escape and self.lasso and self.selection.size:
            return partial(self._click, None)
        if key in ZOOMS:
            return partial(self._scale, ZOOMS[key])
        return self.show_all if key == Qt.Key.Key_Home else None

    def _step(self, step: int) -> None:
        if len(shown := self._points.in_view(self.projection)):
            here = np.flatnonzero(shown == self._current)
            self._current = int(shown[(here[0] + step) % len(shown) if here.size else 0])
            self.stepped.emit(int(self._points.ids[self._current]))
            self.viewport().update()

    def _scale(self, factor: float, centre: QPointF | None = None) -> None:
        """Curves are only stretched sideways, so that none of them leaves the view."""
        chart = self.projection.chart
        curves = not chart.equal_aspect and all(isinstance(layer, Line | Band | Rule | Mark) for layer in chart.layers)
        self.view_box.scaleBy((factor, 1 if curves else factor), centre)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            point = self._points.nearest(self.projection, event.x(), event.y())
            if point is None:
                event.ignore()  # the widget's own tooltip shows
                return False
            QToolTip.showText(event.globalPos(), plain_tip(self._points.describe(self.projection.chart, point)), self)
            return True
        return super().viewportEvent(event)

    def _click(self, point: int | None) -> None:
        if point is not None:
            self.point_clicked.emit(int(self._points.layers[point]), int(self._points.ids[point]))
        elif self.lasso:
            self._announce(np.empty(0, int))

    def _announce(self, ids: np.ndarray) -> None:
        self.select(ids)
        self.lassoed.emit(ids)
