"""Whose recording this is, and what was odd about it, in sight above the traces."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy

from medclust_gui.figures.palette import SCREEN
from medclust_gui.jobs.wording import counted, shortened
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import menu_text, plain_tip

NAME_LENGTH = 28


class AboutButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__(flat=True)
        self._session, self._words = session, ""
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: dialogs.tell(self, self._words))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study = self._session.study
        notes = [*filter(None, [study.origin.note]), *study.kind.notes(study)]
        facts = [f"{name}: {value}" for name, value in study.kind.identity(study.source).items()]
        self._words = "\n".join([*facts, *(f"• {note}" for note in notes)])
        parts = [counted(len(notes), "note") if notes else "", shortened(study.source.patient, NAME_LENGTH)]
        self.setText(menu_text(" · ".join(filter(None, parts)) or "About"))
        self.setToolTip(plain_tip(self._words))
        colour = SCREEN.warning if study.source.notes or study.origin.note else SCREEN.muted
        self.setStyleSheet(f"QPushButton {{ text-align: left; background: none; border: none; color: {colour}; }}")
