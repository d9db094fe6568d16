"""Asks which rows belong to one patient, and which of their values counts."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from medclust_gui.cohort.patients import PatientInDoubt, named_patient_column
from medclust_gui.cohort.settings import NO_PATIENT_COLUMN, PER_PATIENT
from medclust_gui.jobs.wording import counted, shortened
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import choose
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import button, column, described, label, menu_text, row
from medclust_gui.workflows.table.derived import chosen_of

EACH_ROW = "Each row is a patient"
VALUE_HELP = (
    "Where a patient has several rows, take each column's value from the rows that have one. The worst is the highest "
    "or lowest for a known score or test, and otherwise the furthest from the median."
)


class PatientQuestion(QWidget):
    """In sight for as long as the table cannot be analysed without the answer."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._row = session, row(None)
        self._asked: dict[str, int] = {}
        self.answers: list[QPushButton] = []
        question = label("Some rows share an identifier. Which column tells whose row it is?", "notice")
        self.setLayout(column(question, self._row, margin=6))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        doubt = chosen_of(self._session.study).patient if self._session.problem else None
        self.setHidden(not isinstance(doubt, PatientInDoubt))
        if not isinstance(doubt, PatientInDoubt) or doubt.choices == self._asked:
            return
        self._asked = doubt.choices
        while self.answers:
            self.answers.pop().deleteLater()
        for name, count in [*doubt.choices.items(), (NO_PATIENT_COLUMN, doubt.n_rows)]:
            text = EACH_ROW if name == NO_PATIENT_COLUMN else shortened(name, 24)
            answer = partial(choose, self._session, "Choose patients", patient=name)
            self.answers.append(button(menu_text(f"{text} ({count:,})"), f"Gives {counted(count, 'patient')}.", answer))
            self._row.insertWidget(self._row.count() - 1, self.answers[-1])


def ask_patients(parent: QWidget, session: Session) -> None:
    settings, table = session.study.state.settings, session.study.source.table
    who = described(QComboBox(maxVisibleItems=24), "Patient column", "Rows that share its value are one patient's.")
    for text, value in (("Automatic", ""), (EACH_ROW, NO_PATIENT_COLUMN), *zip(table.names, table.names, strict=True)):
        who.addItem(text, value)
    named = named_patient_column(table, settings)
    who.setCurrentIndex(who.findData(named.name if named else settings.patient.lower()))
    which = described(QComboBox(), "Value", "Which of a patient's values counts.")
    for value, text in PER_PATIENT.items():
        which.addItem(text, value)
    which.setCurrentIndex(which.findData(settings.per_patient))
    if dialogs.confirmed(parent, "Patients", "Apply", label("Patient column"), who, label(VALUE_HELP), which):
        choose(session, "Choose patients", patient=who.currentData(), per_patient=which.currentData())
