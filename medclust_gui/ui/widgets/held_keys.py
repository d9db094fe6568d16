"""Keeps a held key from repeating an action that must not repeat, such as accepting a finding."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence

REPEAT_GAP_MS = 15  # no finger is back on its key this soon


class HeldKeys(QObject):
    """X11 and remote desktops repeat a key as a release and a press, and Qt does not always see through that."""

    def __init__(self, window: QObject) -> None:
        super().__init__(window)
        self.single: list[QAction] = []
        self._released = (0, 0)  # key and time
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not event.timestamp():
            return False
        if event.type() == QEvent.Type.KeyRelease:
            self._released = event.key(), event.timestamp()
        elif event.type() == QEvent.Type.ShortcutOverride and self._is_held(event):
            event.accept()
            return True
        return False

    def _is_held(self, event: QKeyEvent) -> bool:
        key, when = self._released
        again = event.isAutoRepeat() or (event.key() == key and 0 <= event.timestamp() - when < REPEAT_GAP_MS)
        return again and any(QKeySequence(event.keyCombination()) in each.shortcuts() for each in self.single)
