"""The Data panel: what is open, and what was odd about it."""

from PySide6.QtWidgets import QFormLayout, QWidget

from medclust_gui.cluster.cmeans import COLLAPSED
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import column, label, plain_tip, show_text


class DataPanel(QWidget):
    def __init__(self, session: Session, own: QWidget | None) -> None:
        super().__init__()
        self._session = session
        self._shown: dict[str, str] = {}
        self._facts = QFormLayout(verticalSpacing=2)
        self.notes = label(tone="muted")
        self.setLayout(column(self._facts, *([own] if own else []), self.notes, None, margin=8))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study = self._session.study
        facts = study.kind.identity(study.source) | study.kind.description(study)
        if facts != self._shown:
            self._shown = facts
            while self._facts.rowCount():
                self._facts.removeRow(0)
            for name, value in facts.items():
                shown = label(value)
                shown.setMinimumWidth(1)  # or one long word would widen the dock
                shown.setToolTip(plain_tip(value))
                self._facts.addRow(label(name, "muted", wrap=False), shown)
        # How the algorithm fared is for the report's method, unless it bears on the result.
        method = set(study.state.run.clustering.notes if study.state.run else ()) - {COLLAPSED}
        show_text(self.notes, "\n".join(f"• {note}" for note in study.notes if note not in method))
