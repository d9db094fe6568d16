"""One image pane: draws a scene, pans and zooms, and passes the left button to a tool."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.figures.ct.slices import Scene, draw_scene, fitted
from medclust_gui.figures.ct.traces import Trace, draw_traces
from medclust_gui.ui.ct.annotations import annotate, draw_crosshair, written_areas
from medclust_gui.ui.widgets.focus import Wheel

Modifier = Qt.KeyboardModifier
Button = Qt.MouseButton
ZOOM_RANGE = (0.25, 20.0)
STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}
WAYS = {Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Left: (-1, 0)}
PAN_MM, POINTER_STEP = 10, 8
REACH = 7  # screen pixels within which a press takes a handle


class Tool(Protocol):
    """Points are (row, column) in the pane's image."""

    def press(self, point: Point, shifted: bool, reach_mm: float) -> None: ...
    def drag(self, point: Point, moved: QPointF) -> None: ...
    def release(self, point: Point) -> None: ...
    def abandon(self) -> None: ...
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
    pointed = Signal(object)  # the Point under the pointer, or None

    def __init__(
        self,
        name: str,
        make_scene: Callable[[], Scene],
        camera: Camera,
        tool: Tool,
        probe: Callable[[int, int], str] | None = None,
    ) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.WheelFocus, accessibleName=name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(120, 120)
        self.tool, self.camera = tool, camera
        self._make_scene, self._probe = make_scene, probe
        self._scene: Scene | None = None
        self._pointer: QPointF | None = None
        self._linked: Point | None = None
        self._held = Button.NoButton
        self._keyed = False  # whether the keyboard, and not the mouse, moved the pointer last
        self._wheel = Wheel()
        camera.moved.connect(self.update)

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            self._scene = self._make_scene()
        return self._scene

    def refresh(self) -> None:
        self._scene = None
        self.update()

    def take(self, tool: Tool) -> None:
        if tool is not self.tool:
            self._let_go()
        self.tool = tool
        self.update()

    def follow(self, point: Point | None) -> None:
        """Mark where another pane's pointer is."""
        self._linked = point
        self.update()

    def place_of(self, point: Point) -> QPointF:
        return self._to_widget().map(QPointF(point[1], point[0]))

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, to_widget = self.scene, self._to_widget()
        pointer = None if self._pointer is None else self._point_at(self._pointer)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            draw_scene(painter, scene, to_widget, written_areas(painter, QRectF(self.rect()), scene))
            draw_traces(painter, self.tool.preview(pointer), to_widget)
            spot = pointer or self._linked
            probed = self._probe(round(spot[0]), round(spot[1])) if self._probe and spot else ""
            annotate(painter, QRectF(self.rect()), scene, probed, self._pixels_per_mm())
            if self._keyed and self._pointer is not None:
                draw_crosshair(painter, self._pointer)
            elif self._linked is not None:
                draw_crosshair(painter, self.place_of(self._linked))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._keyed:
            self._let_go()
        self._keyed = False
        self._press(event.button(), event.position(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._keyed and self._held != Button.NoButton):
            self._keyed = False
            self._move(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._release(event.button(), event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = self._wheel.notches(event.angleDelta().y())
        if event.modifiers() & Modifier.ControlModifier:
            self.camera.zoom_by(1.15**notches)
        elif self._held == Button.NoButton:
            self.stepped.emit(notches)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = Qt.Key(event.key()), event.modifiers()
        shifted, pointer = bool(modifiers & Modifier.ShiftModifier), self._pointer or QRectF(self.rect()).center()
        if key in WAYS and modifiers & Modifier.ControlModifier:
            self._keyed = True
            self._move(self._within(pointer + QPointF(*WAYS[key]) * (1 if shifted else POINTER_STEP)))
        elif key in WAYS and shifted:
            self.camera.pan_by(QPointF(*WAYS[key]) * -PAN_MM)
        elif key in WAYS:
            self.stepped.emit(STEPS[key] * (self._held == Button.NoButton))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self._keyed:
            if not (event.isAutoRepeat() or modifiers & Modifier.ControlModifier):
                self._click(pointer, modifiers, holds=key == Qt.Key.Key_Space)
        elif key == Qt.Key.Key_Escape and self._held != Button.NoButton:
            self._let_go()
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._keyed:
            self._pointer = None
            self.pointed.emit(None)
            self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._let_go()  # a message that opens in the middle of a drag takes the release for itself

    def _click(self, place: QPointF, modifiers: Modifier, holds: bool) -> None:
        """The keyboard's left button."""
        if self._held == Button.NoButton:
            self._press(Button.LeftButton, place, modifiers)
            if holds:
                return
        self._release(Button.LeftButton, place)

    def _press(self, button: Button, place: QPointF, modifiers: Modifier) -> None:
        if self._held == Button.NoButton:
            self._held, self._pointer = button, place
            if button == Button.LeftButton:
                self.tool.press(
                    self._point_at(place), bool(modifiers & Modifier.ShiftModifier), REACH / self._pixels_per_mm()
                )
            self.update()

    def _move(self, place: QPointF) -> None:
        moved = place - (place if self._pointer is None else self._pointer)
        self._pointer = place
        self.pointed.emit(self._point_at(place))
        if self._held == Button.LeftButton:
            self.tool.drag(self._point_at(place), moved)
        elif self._held == Button.MiddleButton:
            self.camera.pan_by(moved / self._pixels_per_mm())
        elif self._held == Button.RightButton:
            self.camera.zoom_by(1.008 ** -moved.y())
        self.update()

    def _release(self, button: Button, place: QPointF) -> None:
        if button == self._held:
            self._held = Button.NoButton
            if button == Button.LeftButton:
                self.tool.release(self._point_at(place))
            self.update()

    def _let_go(self) -> None:
        """End a drag without carrying it out."""
        self._held = Button.NoButton
        self.tool.abandon()
        self.update()

    def _within(self, place: QPointF) -> QPointF:
        return QPointF(min(max(place.x(), 0), self.width() - 1), min(max(place.y(), 0), self.height() - 1))

    def _pixels_per_mm(self) -> float:
        to_widget = fitted(self.scene, self.width(), self.height(), self.camera.zoom)
        return float(np.hypot(to_widget.m21(), to_widget.m22())) / self.scene.pixel_mm[0]

    def _to_widget(self) -> QTransform:
        """A pan follows the screen's axes, however the scene is turned."""
        shift = self.camera.shift_mm * self._pixels_per_mm()
        centred = fitted(self.scene, self.width(), self.height(), self.camera.zoom)
        return centred * QTransform.fromTranslate(shift.x(), shift.y())

    def _point_at(self, place: QPointF) -> Point:
        point = self._to_widget().inverted()[0].map(place)
        return point.y(), point.x()
