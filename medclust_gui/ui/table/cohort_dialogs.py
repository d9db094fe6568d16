"""Asks for a row filter, and for the target's classes."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from medclust_gui.cohort.choices import COMPARISONS
from medclust_gui.cohort.classes import LevelUse, level_uses, settings_for
from medclust_gui.cohort.table import Column, Role, spell_number
from medclust_gui.cohort.target import MAX_CLASSES
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import add_rules, choose
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import described, label, plain_tip, row
from medclust_gui.workflows.table.derived import chosen_of

OPERATORS = {"is": "=", "is not": "!=", "is at least": ">=", "is over": ">", "is at most": "<=", "is under": "<"}
LISTED_LEVELS = 200
VALUE, ROWS, GROUP, USED, EVENT = range(5)
CLASSES_HELP = (
    "Type the same class for values that belong together. Untick a value to leave its rows out. "
    "Tick the event, such as death or dependence, to set it against all the rest."
)


def ask_filter(parent: QWidget, session: Session) -> None:
    columns = [each for each in chosen_of(session.study).table.columns if each.role is not Role.IDENTIFIER]
    if not columns:
        return
    name = described(QComboBox(maxVisibleItems=24), "Column", "The column to test.")
    operator = described(QComboBox(), "Comparison", "How to compare.")
    value = described(QComboBox(editable=True), "Value", "One, or several with commas. Empty stands for “missing”.")
    value.setFixedWidth(200)
    name.addItems([each.name for each in columns])
    operator.addItems(list(OPERATORS))

    def offer_values() -> None:
        column = columns[name.currentIndex()]
        value.clear()
        value.addItems(list(column.levels) if column.n_levels <= LISTED_LEVELS else [])
        operator.setCurrentText("is at least" if column.role is Role.MEASURED else "is")

    name.currentIndexChanged.connect(offer_values)
    offer_values()
    if dialogs.confirmed(parent, "Filter rows", "Add filter", label("Keep the rows where"), row(name, operator, value)):
        condition = name.currentText() + OPERATORS[operator.currentText()] + value.currentText().strip()
        add_rules(session, "Add filter", "where", [condition])


def ask_classes(parent: QWidget, session: Session) -> None:
    settings = session.study.state.settings
    column = chosen_of(session.study).table.column(settings.target)
    if session.study.source.table.column(column.name).role is Role.DATE:
        dialogs.tell(parent, f"{column.name} holds dates, so the event is having a date, and a blank is no event.")
        return
    if column.n_levels > MAX_CLASSES and np.mean(np.isnan(column.values[column.known])) < 0.5:
        _ask_cut_off(parent, session, column)
        return
    if column.n_levels > LISTED_LEVELS:
        dialogs.tell(parent, f"{column.name} has {column.n_levels:,} different values, too many to sort into classes.")
        return
    sheet = described(QTableWidget(column.n_levels, 5), "Classes", "Space ticks a box; typing names a class.")
    sheet.setMinimumHeight(260)
    sheet.setTabKeyNavigation(False)
    sheet.setHorizontalHeaderLabels(["Value", "Rows", "Class", "Use", "Event"])
    sheet.verticalHeader().hide()
    counts = np.bincount(column.codes + 1, minlength=column.n_levels + 1)[1:]
    lines = [_line(use, count) for use, count in zip(level_uses(column, settings), counts.tolist(), strict=True)]
    for line, items in enumerate(lines):
        for place, item in enumerate(items):
            sheet.setItem(line, place, item)
    sheet.horizontalHeader().setDefaultSectionSize(60)
    for place in (VALUE, GROUP):
        sheet.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
    if dialogs.confirmed(parent, "Target classes", "Apply", label(CLASSES_HELP), sheet, width=560):
        choose(session, "Change classes", **settings_for([*map(_use, lines)]))


def _ask_cut_off(parent: QWidget, session: Session, column: Column) -> None:
    operator = described(QComboBox(), "Comparison", "On which side of the cut-off the event lies.")
    operator.addItems([name for name, sign in OPERATORS.items() if sign in COMPARISONS])
    bound = described(QLineEdit(spell_number(np.nanmedian(column.values))), "Cut-off", "It starts at the median.")
    question = label(f"{column.name} is a measurement. The event is that it")
    if dialogs.confirmed(parent, "Target classes", "Apply", question, row(operator, bound)):
        choose(session, "Change classes", event=(OPERATORS[operator.currentText()] + bound.text().strip(),))


def _line(use: LevelUse, count: int) -> list[QTableWidgetItem]:
    items = [QTableWidgetItem(text) for text in (use.level, f"{count:,}", use.group, "", "")]
    items[VALUE].setToolTip(plain_tip(use.level))
    for place in (VALUE, ROWS, USED, EVENT):
        items[place].setFlags(items[place].flags() & ~Qt.ItemFlag.ItemIsEditable)
    for place, ticked in ((USED, not use.excluded), (EVENT, use.event)):
        items[place].setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
    return items


def _use(items: list[QTableWidgetItem]) -> LevelUse:
    used, event = (items[place].checkState() == Qt.CheckState.Checked for place in (USED, EVENT))
    return LevelUse(items[VALUE].text(), items[GROUP].text().strip() or items[VALUE].text(), not used, event)
