"""The one way by which the open case is replaced or closed, so that no dialog outlives it or acts on the next."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from medclust_gui.ui.widgets import dialogs

RETRY_MS = 50
TURN_S = 0.003

Step = Callable[[], object]


class Changeover(QObject):
    def __init__(self, window: QMainWindow, settle: Callable[[Step], object]) -> None:
        """`settle` calls its argument once no unsaved work would be lost."""
        super().__init__(window)
        self._window, self._settle = window, settle
        self._wanted: Step | None = None
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._try)

    def request(self, change: Step) -> None:
        """Call `change` when every question is answered and the work is safe. A later request replaces this one."""
        self._wanted = change
        self._try()

    def _try(self) -> None:
        if (change := self._wanted) is not None and self._is_free():
            self._settle(lambda: self._finish(change))

    def _finish(self, change: Step) -> None:
        # Saving takes time, in which another dialog may have been opened or another case asked for.
        if change is self._wanted and self._is_free():
            self._wanted = None
            change()

    def _is_free(self) -> bool:
        if dialogs.awaiting_answer():
            self._retry.start()
            return False
        return True


def let_input_in(_: object) -> None:
    """A job to put between two steps. One that ended at once would post its callback ahead of waiting keys."""
    time.sleep(TURN_S)


def close_windows_of(*owners: QWidget | None) -> None:
    """Close the dialogs and windows that these parts of a case have opened."""
    for window in QApplication.topLevelWidgets():
        holder: QWidget | None = window.parentWidget() if window.isVisible() else None
        while holder is not None and holder not in owners:
            holder = holder.parentWidget()
        if holder is not None:
            window.close()
