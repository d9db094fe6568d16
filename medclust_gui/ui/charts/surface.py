"""A rotatable 3-D chart in the window. It is rendered off the UI thread, so turning it never blocks."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.figures.charts.chart import Chart3D
from medclust_gui.figures.charts.chart_file import save_chart
from medclust_gui.figures.charts.perspective import Angle, render_3d
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import draw_focus, write_message
from medclust_gui.ui.charts.save_menu import add_save_actions

DEGREES_PER_PIXEL = 0.5
TURNS = {Qt.Key.Key_Left: (-10, 0), Qt.Key.Key_Right: (10, 0), Qt.Key.Key_Up: (0, -10), Qt.Key.Key_Down: (0, 10)}


# Matplotlib draws one picture at a time, so among the window's workers several plots would hold up every other job.
_renderer = ThreadPoolExecutor(1, "surfaces")


class SurfaceWidget(QWidget):
    turned = Signal(Angle)  # by the user; connect it to another's `set_angle` to turn both

    def __init__(self, message: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.chart: Chart3D | None = None
        self.message, self.angle = message, Angle()
        self._picture: QImage | None = None
        self._requested: tuple | None = None
        self._rendering: tuple[Chart3D, Future[QImage]] | None = None
        self._watch = QTimer(self, interval=8)
        self._watch.timeout.connect(self._receive)
        self._grip = QPointF()
        self.setMinimumSize(200, 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setToolTip("Drag, or press the arrow keys, to turn the plot. Right-click to save it.")
        self._save_actions = add_save_actions(self, self._saver)

    def show_chart(self, chart: Chart3D) -> None:
        self.setAccessibleName(chart.title)
        self._show(chart)

    def show_message(self, message: str) -> None:
        """Show no chart, but what to do next."""
        self.message = message
        self._show(None)

    def set_angle(self, angle: Angle) -> None:
        self.angle = angle
        self.update()

    def _show(self, chart: Chart3D | None) -> None:
        self.chart, self._picture, self._requested = chart, None, None
        for action in self._save_actions:
            action.setEnabled(chart is not None)
        self.update()

    def _saver(self) -> Callable[[Path], None]:
        assert self.chart is not None
        return partial(save_chart, self.chart, angle=self.angle)

    def sizeHint(self) -> QSize:
        return QSize(420, 340)

    def paintEvent(self, _event: QPaintEvent) -> None:
        self._request()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(SCREEN.background))
            if self._picture is None:
                write_message(painter, self.rect(), self.message if self.chart is None else "Drawing…")
            else:
                painter.drawImage(self.rect(), self._picture)
            if self.hasFocus():
                draw_focus(painter, self.rect())

    def _request(self) -> None:
        """One picture is made at a time. The paint after it asks for the latest view."""
        view = ((self.width(), self.height()), self.angle, self.devicePixelRatioF())
        if (chart := self.chart) is not None and self._rendering is None and view != self._requested:
            self._requested = view
            self._rendering = chart, _renderer.submit(lambda: QImage.fromData(render_3d(chart, SCREEN, *view)))
            self._watch.start()

    def _receive(self) -> None:
        if self._rendering is not None and self._rendering[1].done():
            (chart, picture), self._rendering = self._rendering, None
            self._watch.stop()
            self.update()
            if chart is self.chart:
                self._picture = picture.result()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            moved, self._grip = (event.position() - self._grip) * DEGREES_PER_PIXEL, event.position()
            self._turn(moved.x(), moved.y())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in TURNS:
            event.accept()  # the arrow keys turn the plot, whatever they do elsewhere in the window
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if turn := TURNS.get(Qt.Key(event.key())):
            self._turn(*turn)
        else:
            event.ignore()

    def _turn(self, across: float, down: float) -> None:
        self.set_angle(Angle(min(max(self.angle.elevation + down, -90), 90), self.angle.azimuth - across))
        self.turned.emit(self.angle)
