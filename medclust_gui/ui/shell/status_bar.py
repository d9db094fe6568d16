"""The foot of the window: messages, progress with its Cancel, and whether the case is signed."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QPushButton, QStatusBar, QWidget

from medclust_gui.ui.widgets.controls import action, action_button, build, label, row, set_tone, show_text
from medclust_gui.ui.workers import Workers

MESSAGE_MS = 10_000


class StatusBar(QStatusBar):
    def __init__(self, workers: Workers) -> None:
        super().__init__(sizeGripEnabled=False)
        self.setMinimumHeight(32)
        self.cancel = action(self, "&Cancel work", "Stop the work under way", workers.cancel, "Esc")
        self.cancel.setEnabled(False)
        self._activity = label(tone="muted", wrap=False)
        self._bar = build(QProgressBar, maximum=100, textVisible=False, maximumWidth=160)
        self._working = QWidget()
        self._working.setLayout(row(None, self._activity, self._bar, action_button(self.cancel, "Cancel")))
        self.status = label(tone="notice", wrap=False)
        self._buttons: list[QPushButton] = []
        self.addPermanentWidget(self._working)
        self.addPermanentWidget(self.status)
        self._working.hide()
        self.status.hide()
        workers.progressed.connect(self._show_progress)
        workers.busy_changed.connect(self._show_busy)

    def say(self, text: str) -> None:
        self.showMessage(text, MESSAGE_MS)

    def show_status(self, text: str, signed: bool) -> None:
        set_tone(self.status, "good" if signed else "notice")
        show_text(self.status, text)

    def offer(self, *actions: QAction) -> None:
        """Keep the case's last steps in sight."""
        for old in self._buttons:
            self.removeWidget(old)
            old.deleteLater()
        self._buttons = [action_button(each) for each in actions]
        for new in self._buttons:
            self.addPermanentWidget(new)

    def _show_progress(self, done: float, activity: str) -> None:
        self._bar.setValue(round(100 * done))
        if activity:
            self._activity.setText(activity)

    def _show_busy(self, busy: bool) -> None:
        self._working.setVisible(busy)
        self.cancel.setEnabled(busy)
        if not busy:
            self._activity.clear()
