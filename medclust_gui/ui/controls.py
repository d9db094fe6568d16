"""Small makers of controls, so that each has a tooltip and shows users' text as text."""

import html
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QColor, QFocusEvent, QIcon, QKeyEvent, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)

Built = TypeVar("Built", bound=QObject)
Index = QModelIndex | QPersistentModelIndex

ROOT = QModelIndex()
WHEEL_NOTCH = 120
RESOURCES = files("medclust_resources")


def build(made: type[Built], *arguments: Any, **properties: Any) -> Built:
    """PySide's constructors take any Qt property by name, but their type stubs leave out the inherited ones."""
    return made(*arguments, **properties)


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


@cache
def _action_icon(name: str) -> QIcon:
    """The style greys a disabled icon, which does not show on one that is grey already."""
    drawn = icon(name).pixmap(40)
    faded = QPixmap(drawn)
    faded.fill(Qt.GlobalColor.transparent)
    with QPainter(faded) as painter:
        painter.setOpacity(0.3)
        painter.drawPixmap(0, 0, drawn)
    made = QIcon(icon(name))
    made.addPixmap(faded, QIcon.Mode.Disabled)
    return made


def swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(colour))
    made = QIcon(square)
    made.addPixmap(square, QIcon.Mode.Selected)
    return made


def plain_tip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like it. This one always is, so it also wraps."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def label(text: str = "", tone: str = "", wrap: bool = True) -> QLabel:
    """`tone` is "muted", "notice", "urgent", "good" or "title"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("tone", tone)
    return made


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QCoreApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))  # or the padding stays as it was


def show_text(shown: QLabel, text: str) -> None:
    """The label takes no room while there is nothing to say."""
    shown.setText(text)
    shown.setVisible(bool(text))


def action(
    parent: QObject,
    text: str,
    tip: str,
    slot: Callable[[], object] | None = None,
    keys: str | Sequence[str] = (),
    *,
    icon_name: str = "",
    checked: bool | None = None,
    repeats: bool = True,
) -> QAction:
    """Passing `checked` makes it a toggle. Its keys work while it is in a menu or toolbar of the window."""
    made = QAction(text, parent, checkable=checked is not None, checked=bool(checked))
    made.setAutoRepeat(repeats and checked is None)
    made.setShortcuts([QKeySequence(key) for key in ([keys] if isinstance(keys, str) else keys)])
    shown_key = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(plain_tip(f"{tip} ({shown_key})" if shown_key else tip))
    if icon_name:
        made.setIcon(_action_icon(icon_name))
        made.setIconVisibleInMenu(False)
    if slot is not None:
        made.triggered.connect(lambda: slot())
    return made


def button(text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
    made = build(QPushButton, text, toolTip=plain_tip(tip))
    made.clicked.connect(lambda: slot())
    return made


def action_button(source: QAction, text: str = "") -> QPushButton:
    """A button that does what an action does, and is enabled when it is."""
    made = build(QPushButton, text or source.iconText(), toolTip=source.toolTip(), enabled=source.isEnabled())
    made.clicked.connect(source.trigger)
    source.enabledChanged.connect(made.setEnabled)
    return made


def fill(target: QMenu | QToolBar, entries: Iterable[QAction | QWidget | None]) -> None:
    """None is a separator."""
    for entry in entries:
        if entry is None:
            target.addSeparator()
        elif isinstance(entry, QAction):
            target.addAction(entry)
        elif isinstance(entry, QMenu):
            target.addAction(entry.menuAction())
        elif isinstance(target, QToolBar):
            target.addWidget(entry)


def row(*parts: QWidget | QLayout | None) -> QBoxLayout:
    """None is stretch."""
    return _box(QHBoxLayout(), parts, 0)


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _box(QVBoxLayout(), parts, margin)


def _box(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def scrolling(content: QWidget) -> QScrollArea:
    area = build(QScrollArea, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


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


def described(widget: Widget, name: str, tip: str = "") -> Widget:
    """Give a control the name that a screen reader says, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))
    return widget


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
