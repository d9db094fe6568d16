"""Asks which columns were known at baseline, and which to adjust for."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.cohort.prediction.giveaways import Giveaway
from medclust_gui.figures.palette import SCREEN
from medclust_gui.jobs.wording import some_of
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import button, label, plain_tip, row

QUESTION = (
    "Which columns were known before {target}? Untick whatever was recorded later, such as follow-up, treatment given "
    "on the way or length of stay: it would flatter every score. Only the plainest cases can be flagged for you."
)
ADJUSTMENT = (
    "Tick the confounders. They are adjusted for each other, and every other factor is adjusted for them. Table 1 and "
    "the models stay as they are. With none ticked, all factors are adjusted for each other."
)


class Checklist(QTreeWidget):
    def __init__(
        self, names: Sequence[str], ticked: Sequence[str], title: str, giveaways: Sequence[Giveaway] = ()
    ) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setMinimumHeight(340)
        self.setAccessibleName(title)
        self.setHeaderLabels([title, "Flagged because"] if giveaways else [title])
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setToolTip("Space ticks or unticks the selected columns. Shift selects a run of them.")
        reasons = {each.column: each.reason for each in giveaways}
        self.lines = [QTreeWidgetItem(self, [name, reasons.get(name, "")]) for name in names]
        for line in self.lines:
            _tick([line], line.text(0) in ticked)
            line.setForeground(1, QColor(SCREEN.warning))
            line.setToolTip(1, plain_tip(line.text(1)))
        self.setColumnWidth(0, 210)
        self.setCurrentItem(self.lines[0])

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(line.text(0) for line in self.lines if line.checkState(0) == Qt.CheckState.Checked)

    def untick_onwards(self) -> None:
        _tick(self.lines[self.currentIndex().row() :], False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (selected := self.selectedItems()):
            _tick(selected, selected[0].checkState(0) != Qt.CheckState.Checked)
        else:
            super().keyPressEvent(event)


def ask_baseline(
    parent: QWidget, target: str, names: Sequence[str], ticked: Sequence[str], giveaways: Sequence[Giveaway]
) -> tuple[str, ...]:
    """The columns that the user vouches for, or none after a cancel."""
    checklist = Checklist(names, ticked, "Known at baseline", giveaways)
    shortcuts = [
        button("Tick all", "Every column was known at baseline.", partial(_tick, checklist.lines, True)),
        button("Untick all", "Start from an empty list.", partial(_tick, checklist.lines, False)),
        button("Untick from here on", "The selected column and all after it are follow-up.", checklist.untick_onwards),
    ]
    for shortcut in shortcuts:
        shortcut.setAutoDefault(False)  # Enter must analyse, and not tick the flagged columns
    words = [label(QUESTION.format(target=target))]
    if giveaways:
        words.append(label(f"May give {target} away: {some_of(each.column for each in giveaways)}.", "notice"))
    if not dialogs.confirmed(
        parent, "Baseline columns", "Analyse", *words, checklist, row(*shortcuts, None), width=700
    ):
        return ()
    if not checklist.ticked:
        dialogs.tell(parent, "Tick at least one column to predict from.")
        return ask_baseline(parent, target, names, ticked, giveaways)
    return checklist.ticked


def ask_adjustment(parent: QWidget, names: Sequence[str], ticked: Sequence[str]) -> tuple[str, ...] | None:
    """None after a cancel."""
    checklist = Checklist(names, ticked, "Adjust for")
    return (
        checklist.ticked if dialogs.confirmed(parent, "Adjustment set", "Apply", label(ADJUSTMENT), checklist) else None
    )


def _tick(lines: Sequence[QTreeWidgetItem], on: bool) -> None:
    for line in lines:
        line.setCheckState(0, Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
