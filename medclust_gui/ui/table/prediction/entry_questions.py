"""Asks for a word or number beside each of many names: the labels to print, and the units of ratios."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPushButton, QTableWidget, QTableWidgetItem, QWidget

from medclust_gui.cohort.classes import classify
from medclust_gui.cohort.labels import label_rule
from medclust_gui.cohort.table import ANALYSED, Role
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import button, described, label, plain_tip
from medclust_gui.workflows.table.derived import chosen_of
from medclust_gui.workflows.table.labelling import labels_of, with_exact_labels
from medclust_gui.workflows.table.risk.table_one import INDENT

MOST_LEVELS = 30
LABELS_HELP = "Type what tables and figures should print, such as “Age, years” or “Male”. The data stay as they are."
UNITS_HELP = "Each ratio is for this step of its factor, in the column's own unit. Empty lets MedClust choose."


def labels_button(parent: QWidget, session: Session) -> QPushButton:
    return button("Labels…", "Name columns and values as the paper will.", lambda: ask_labels(parent, session))


def ask_labels(parent: QWidget, session: Session) -> None:
    study = session.study
    table, labels = chosen_of(study).table, labels_of(study)
    subjects: list[tuple[str, str | None]] = []
    for column in sorted(table.with_role(*ANALYSED), key=lambda column: column.role is not Role.TARGET):
        levels = column.levels if column.role is Role.CATEGORY else ()
        if column.role is Role.TARGET:
            dated = study.source.table.column(column.name).role is Role.DATE
            levels = () if dated else classify(column, study.state.settings)[0].classes
        subjects += [(column.name, level) for level in (None, *levels[:MOST_LEVELS])]
    subjects += [(name, None) for name in study.state.settings.time if name in table.names]
    names = [column if level is None else INDENT + level for column, level in subjects]
    before = [labels.column(column) if level is None else labels.value(column, level) for column, level in subjects]
    typed = _ask(parent, "Labels", LABELS_HELP, ("In the table", "Printed as"), names, before)
    changed = [
        label_rule(column, level, new or (column if level is None else level))
        for (column, level), old, new in zip(subjects, before, typed or before, strict=True)
        if new != old
    ]
    if changed:
        session.decide("Change labels", lambda study: with_exact_labels(study, changed))


def ask_units(parent: QWidget, units: Mapping[str, str]) -> tuple[str, ...] | None:
    """Rules such as age=5, or None after a cancel."""
    typed = _ask(parent, "Units of the ratios", UNITS_HELP, ("Factor", "Per"), list(units), list(units.values()))
    return None if typed is None else tuple(f"{name}={step}" for name, step in zip(units, typed, strict=True) if step)


def _ask(
    parent: QWidget, title: str, help_text: str, header: Sequence[str], names: Sequence[str], texts: Sequence[str]
) -> list[str] | None:
    sheet = described(QTableWidget(len(names), 2), title, "Type to replace an entry; the arrow keys move on.")
    sheet.setMinimumHeight(360)
    sheet.setTabKeyNavigation(False)
    sheet.setHorizontalHeaderLabels(list(header))
    sheet.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    sheet.verticalHeader().hide()
    entries = [QTableWidgetItem(text) for text in texts]
    for line, (name, entry) in enumerate(zip(names, entries, strict=True)):
        fixed = QTableWidgetItem(name)
        fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
        fixed.setToolTip(plain_tip(name))
        sheet.setItem(line, 0, fixed)
        sheet.setItem(line, 1, entry)
    sheet.setCurrentCell(0, 1)
    if not dialogs.confirmed(parent, title, "Apply", label(help_text), sheet, width=560):
        return None
    sheet.setCurrentCell(-1, -1)  # takes in what was still being typed
    return [" ".join(entry.text().split()) for entry in entries]
