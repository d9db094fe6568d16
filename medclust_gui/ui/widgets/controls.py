"""Small makers of controls, so that each has a tooltip and shows users' text as text."""

import html
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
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


def described(widget: Widget, name: str, tip: str = "") -> Widget:
    """Give a control the name that a screen reader says, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))
    return widget
