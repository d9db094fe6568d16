"""One image pane: draws a scene, pans and zooms, and passes the left button to a tool."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.ct.midline import Point
from medclust_gui.figures.ct.slices import Scene, Trace, draw_scene, draw_traces, fitted, write
from medclust_gui.figures.palette import SCREEN

Align = Qt.AlignmentFlag
Button = Qt.MouseButton
ZOOM_RANGE = (0.25, 20.0)
WHEEL_NOTCH = 120
STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}
_EDGES = (
    Align.AlignLeft | Align.AlignVCenter,
    Align.AlignRight | Align.AlignVCenter,
    Align.AlignTop | Align.AlignHCenter,
    Align.AlignBottom | Align.AlignHCenter,
)
_CORNERS = (
    Align.AlignTop | Align.AlignLeft,
    Align.AlignTop | Align.AlignRight,
    Align.AlignBottom | Align.AlignLeft,
    Align.AlignBottom | Align.AlignRight,
)


class Tool(Protocol):
    """Points are (row, column) in the pane's image."""

    def press(self, point: Point, shifted: bool) -> None: ...
    def drag(self, point: Point, moved: QPointF) -> None: ...
    def release(self, point: Point) -> None: ...
    def preview(self, pointer: Point | None) -> list[Trace]: ...


class Camera(QObject):
    """Shared by the panes that pan and zoom together."""

    moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.zoom, self.shift_mm = 1.0, QPointF()

    def zoom_by(self, factor: float) -> None:
        self.zoom = float(np.clip(self.zoom * factor, *ZOOM_RANGE))
        self.moved.emit()

    def pan_by(self, millimetres: QPointF) -> None:
        self.shift_mm += millimetres
        self.moved.emit()

    def fit(self) -> None:
        self.zoom, self.shift_mm = 1.0, QPointF()
        self.moved.emit()


class Pane(QWidget):
    stepped = Signal(int)

    def __init__(
        self,
        name: str,
        make_scene: Callable[[], Scene],
        camera: Camera,
        tool: Tool,
        probe: Callable[[int, int], str] | None = None,
    ) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName=name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(120, 120)
        self.tool, self.camera = tool, camera
        self._make_scene, self._probe = make_scene, probe
        self._scene: Scene | None = None
        self._pointer: QPointF | None = None
        self._held = Button.NoButton
        self._wheel = 0
        camera.moved.connect(self.update)

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            self._scene = self._make_scene()
        return self._scene

    def refresh(self) -> None:
        self._scene = None
        self.update()

    def place_of(self, point: Point) -> QPointF:
        return self._to_widget().map(QPointF(point[1], point[0]))

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, to_widget = self.scene, self._to_widget()
        pointer = None if self._pointer is None else self._point_at(self._pointer)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            draw_scene(painter, scene, to_widget)
            draw_traces(painter, self.tool.preview(pointer), to_widget)
            probed = self._probe(round(pointer[0]), round(pointer[1])) if self._probe and pointer else ""
            self._annotate(painter, scene, probed)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._held == Button.NoButton:
            self._held, self._pointer = event.button(), event.position()
            if self._held == Button.LeftButton:
                self.tool.press(
                    self._point_at(self._pointer), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
                )
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = event.position() - (event.position() if self._pointer is None else self._pointer)
        self._pointer = event.position()
        if self._held == Button.LeftButton:
            self.tool.drag(self._point_at(self._pointer), moved)
        elif self._held == Button.MiddleButton:
            self.camera.pan_by(moved / self._pixels_per_mm())
        elif self._held == Button.RightButton:
            self.camera.zoom_by(1.008 ** -moved.y())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == self._held:
            self._held = Button.NoButton
            if event.button() == Button.LeftButton:
                self.tool.release(self._point_at(event.position()))
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()  # a touchpad sends fractions of a notch
        notches = int(self._wheel / WHEEL_NOTCH)
        self._wheel -= notches * WHEEL_NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.camera.zoom_by(1.15**notches)
        elif self._held == Button.NoButton:
            self.stepped.emit(notches)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key not in STEPS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            sideways = key in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            self.camera.pan_by(QPointF(-10, 0) * STEPS[key] if sideways else QPointF(0, 10) * STEPS[key])
        else:
            self.stepped.emit(STEPS[key])

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def _pixels_per_mm(self) -> float:
        return self._to_widget().m22() / self.scene.pixel_mm[0]

    def _to_widget(self) -> QTransform:
        shift, (down_mm, across_mm) = self.camera.shift_mm, self.scene.pixel_mm
        return fitted(self.scene, self.width(), self.height(), self.camera.zoom).translate(
            shift.x() / across_mm, shift.y() / down_mm
        )

    def _point_at(self, place: QPointF) -> Point:
        point = self._to_widget().inverted()[0].map(place)
        return point.y(), point.x()

    def _annotate(self, painter: QPainter, scene: Scene, probed: str) -> None:
        box = QRectF(self.rect()).adjusted(8, 6, -8, -6)
        corners = [*scene.corners[:2], f"{probed}\n{scene.corners[2]}", scene.corners[3]]
        for alignment, text in zip(_CORNERS, corners, strict=True):
            write(painter, box, alignment, text, SCREEN.ink)
        below_patient = "\n" * len(scene.corners[0].splitlines())
        write(painter, box, _CORNERS[0], below_patient + scene.warning, SCREEN.warning)
        if scene.scaled:
            self._draw_scale(painter, box)
        font = painter.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * 1.4)
        painter.setFont(font)
        for alignment, text in zip(_EDGES, scene.edges, strict=True):
            write(painter, box, alignment, text, "#ffffff")

    def _draw_scale(self, painter: QPainter, box: QRectF) -> None:
        scale = self._pixels_per_mm()
        length_mm = next((mm for mm in (100, 50, 20, 10, 5, 2) if mm * scale < box.width() / 4), 1)
        right, y = box.right(), box.bottom() - 24
        left = right - length_mm * scale
        painter.setPen(QPen(QColor(SCREEN.ink), 1.2))
        painter.drawLines([QLineF(left, y, right, y), QLineF(left, y - 5, left, y), QLineF(right, y - 5, right, y)])
        write(painter, QRectF(right - 100, y - 22, 100, 16), Align.AlignRight, f"{length_mm} mm", SCREEN.ink)
