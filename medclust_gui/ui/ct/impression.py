"""The reader's own part of the report: the Impression, the onset and the key images."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.ui.widgets.controls import action, action_button, build, column, described, row
from medclust_gui.ui.widgets.focus import bring_forward, keep_keys_on_view
from medclust_gui.ui.workspace import MenuEntries
from medclust_gui.workflows.ct import decisions

LONGEST_ONSET = 80
LINES = 4


class ImpressionPanel(QWidget):
    """Each keystroke is a decision, so nothing typed can be left behind by a signature or by the next case."""

    wanted = Signal()

    def __init__(self, viewing: Viewing, view: QWidget) -> None:
        super().__init__()
        self._viewing, self._session, self._view = viewing, viewing.session, view
        self.impression = build(QPlainTextEdit, placeholderText="Impression (Ctrl+I)", tabChangesFocus=True)
        described(self.impression, "Impression", "It heads the report. Escape goes back to the image.")
        self.impression.setMinimumHeight(LINES * self.fontMetrics().lineSpacing())
        self.onset = build(QLineEdit, placeholderText="Onset, or last known well", maxLength=LONGEST_ONSET)
        described(self.onset, "Onset", "As the report will give it: 14:20, or on waking at 06:30.")
        self.key = action(self, "&Key image", "Put this slice into the report", self._pick, "Shift+K", checked=False)
        self._key_button = action_button(self.key)
        self._key_button.setCheckable(True)
        keep_keys_on_view(self._key_button)
        self.setLayout(column(self.impression, row(self.onset, self._key_button)))
        self.impression.textChanged.connect(lambda: self._write("impression", self.impression.toPlainText()))
        self.onset.textEdited.connect(lambda text: self._write("onset", text))
        self._session.changed.connect(self._refresh)
        viewing.changed.connect(self._show_key)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return [action(self, "Write the &Impression", "It heads the report", self._begin, "Ctrl+I"), self.key]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._view.setFocus()
        else:
            super().keyPressEvent(event)

    def _begin(self) -> None:
        self.wanted.emit()
        bring_forward(self.impression)

    def _write(self, name: str, text: str) -> None:
        self._session.decide(f"Write {name}", lambda study: decisions.write(study, **{name: text}), name)

    def _pick(self) -> None:
        index = self._viewing.look.index
        self._session.decide("Pick key image", lambda study: decisions.toggle_key_slice(study, index))

    def _refresh(self) -> None:
        edits = self._session.study.state.edits
        if self.impression.toPlainText().strip() != edits.impression:
            with QSignalBlocker(self.impression):
                self.impression.setPlainText(edits.impression)
        if self.onset.text().strip() != edits.onset:
            self.onset.setText(edits.onset)
        self._show_key()

    def _show_key(self) -> None:
        picked = self._viewing.look.index in self._session.study.state.edits.key_slices
        self.key.setChecked(picked)
        self._key_button.setChecked(picked)
