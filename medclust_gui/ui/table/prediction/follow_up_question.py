"""Asks how long each patient was followed."""

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QFormLayout, QPushButton, QWidget

from medclust_gui.cohort.choices import split_list
from medclust_gui.cohort.later_columns import named_like_follow_up, recorded_later
from medclust_gui.cohort.survival.follow_up import FIXED_DATE
from medclust_gui.cohort.table import Role
from medclust_gui.jobs.wording import shortened
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import choose
from medclust_gui.ui.table.prediction.parts import chooser
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import described, label, menu_text

NONE, COLUMN, DATES = "Not recorded", "A column of times", "Between two dates"
STUDY_END, ISO = "The study's end…", "yyyy-MM-dd"
LONGEST_NAME = 24  # characters, on the button
QUESTION = (
    "How long was each patient followed, until the event or until last seen? With this, MedClust draws Kaplan-Meier "
    "curves and gives hazard ratios. Where the target is itself a date, such as that of death, follow-up ends there."
)


class FollowUpButton(QPushButton):
    """Says what the follow-up is, once there is one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setToolTip("Name the time to the event, for survival analysis.")
        self.clicked.connect(lambda: ask_follow_up(self.window(), session))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        settings = self._session.study.state.settings
        named = shortened(" to ".join(settings.time), LONGEST_NAME)
        self.setText(menu_text(f"Follow-up: {named}") if named else "Follow-up…")
        self.setEnabled(bool(settings.target))


def ask_follow_up(parent: QWidget, session: Session) -> None:
    table, settings = session.study.source.table, session.study.state.settings
    others = [column for column in table.columns if column.name != settings.target]
    times = [column.name for column in others if column.role is Role.MEASURED]
    dates = [column.name for column in others if column.role is Role.DATE]
    sources = [NONE, *(source for source, names in ((COLUMN, times), (DATES, dates)) if names)]
    likely = [at for at, name in enumerate(times) if named_like_follow_up(name)]
    likely += [at for at, name in enumerate(times) if recorded_later(name, settings.target)]
    offered = sources.index(COLUMN) if likely else len(sources) - 1
    source = chooser("Follow-up", "Where the table holds it.", sources, offered)
    time = chooser("Time", "In any unit, such as days or months.", times, likely[0] if likely else 0)
    start = chooser("From", "The start of follow-up, such as admission.", dates)
    end = chooser("To", "The event, or else the last contact.", [*dates, STUDY_END], max(len(dates) - 1, 1))
    day = described(
        QDateEdit(QDate.currentDate()), "Study's end", "Patients without the event were followed until then."
    )
    day.setDisplayFormat(ISO)
    match split_list(settings.time, table.names):
        case [name]:
            source.setCurrentText(COLUMN)
            time.setCurrentText(name)
        case [first, *_, last]:
            source.setCurrentText(DATES)
            start.setCurrentText(first)
            end.setCurrentText(last if last in dates else STUDY_END)
            if FIXED_DATE.fullmatch(last):
                day.setDate(QDate.fromString(last, ISO))
    form = QFormLayout()
    for field in (source, time, start, end, day):
        form.addRow(label(field.accessibleName(), wrap=False), field)

    def show_fields() -> None:
        by_dates = source.currentText() == DATES
        form.setRowVisible(time, source.currentText() == COLUMN)
        form.setRowVisible(start, by_dates)
        form.setRowVisible(end, by_dates)
        form.setRowVisible(day, by_dates and end.currentText() == STUDY_END)

    source.currentIndexChanged.connect(show_fields)
    end.currentIndexChanged.connect(show_fields)
    show_fields()
    if dialogs.confirmed(parent, "Follow-up", "Apply", label(QUESTION), form, width=480):
        last = day.date().toString(ISO) if end.currentText() == STUDY_END else end.currentText()
        answers = {NONE: (), COLUMN: (time.currentText(),), DATES: (start.currentText(), last)}
        choose(session, "Change follow-up", time=answers[source.currentText()])
