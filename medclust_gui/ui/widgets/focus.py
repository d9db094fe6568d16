"""Which control gets the keyboard and the wheel."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDockWidget,
    QWidget,
)

WHEEL_NOTCH = 120


class _Guard(QObject):
    """Stops the wheel, and shares out letters: a list that was tabbed to keeps them, and a number box does not."""

    _tabbed_to = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self._tabbed_to = False
        elif event.type() == QEvent.Type.FocusIn and isinstance(event, QFocusEvent):
            self._tabbed_to |= event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        elif event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            letter = event.text().isalpha() and not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
            if letter and isinstance(watched, QAbstractSpinBox):
                event.ignore()
                return True
            if letter and self._tabbed_to and isinstance(watched, QComboBox):
                event.accept()
                return True
        return False


def ignore_wheel(widget: QWidget) -> None:
    """Scrolling a panel must not change the value that happens to pass under the mouse."""
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_Guard(widget))


def keep_keys_on_view(*controls: QWidget) -> None:
    """Tab reaches these, but a click leaves the keyboard where it was, so that the arrows still turn slices."""
    for control in controls:
        control.setFocusPolicy(Qt.FocusPolicy.TabFocus)


def tab_stops(part: QWidget) -> list[QWidget]:
    """The controls within it that Tab can reach, in the order of Qt's focus chain."""
    stops, control = [], part.nextInFocusChain()
    while control is not None and control is not part:
        in_reach = part.isAncestorOf(control) and control.isVisibleTo(part) and control.isEnabled()
        if in_reach and control.focusPolicy() & Qt.FocusPolicy.TabFocus and control.focusProxy() is None:
            stops.append(control)
        control = control.nextInFocusChain()
    return stops


def bring_forward(control: QWidget) -> None:
    """Give it the keyboard, even if its dock is closed, floating or behind a tab."""
    holder: QWidget | None = control
    while holder is not None and not isinstance(holder, QDockWidget):
        holder = holder.parentWidget()
    if holder is not None:
        holder.show()
        holder.raise_()
    control.activateWindow()
    control.setFocus(Qt.FocusReason.TabFocusReason)


def show_in_front(window: QWidget) -> None:
    window.show()
    window.raise_()
    window.activateWindow()


class Wheel:
    """Adds up the fractions of a notch that a touchpad sends."""

    _turned = 0

    def notches(self, angle: int) -> int:
        self._turned += angle
        whole = int(self._turned / WHEEL_NOTCH)
        self._turned -= whole * WHEEL_NOTCH
        return whole
