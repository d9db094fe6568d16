"""A batch's cases as rows, with the order of urgency that they are read in."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.shell.theme import GOOD, URGENT
from medclust_gui.ui.widgets.controls import ROOT, Index, plain_tip

if TYPE_CHECKING:
    from medclust_gui.workflows.batch.worklist import Entry

COLUMNS = PATIENT, DATE, FINDING, VOLUME, SCORE, REVIEWER, STATUS = (
    "Patient",
    "Date",
    "Finding",
    "mL",
    "Score",
    "Reviewer",
    "Status",
)
SHOWN_STATUSES = {"All": (), "To read": ("draft",), "Signed": ("signed",), "Not analysed": ("waiting", "refused")}
Role = Qt.ItemDataRole


class WorklistModel(QAbstractTableModel):
    """The open case is never filtered out, so that its row can always be the highlighted one."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: dict[Path, Entry] = {}
        self.rows: list[Entry] = []
        self.current: Path | None = None
        self._order, self._descending = FINDING, False
        self._words: list[str] = []
        self._statuses: tuple[str, ...] = ()
        self._namesakes = Counter[tuple[str, str]]()

    def put(self, entries: Iterable["Entry"]) -> None:
        """Add or update these. Who the patient is, once known, stays."""
        for entry in entries:
            known = self.entries.get(entry.project, entry)
            who = entry if entry.patient or entry.date else known
            self.entries[entry.project] = replace(entry, patient=who.patient, date=who.date)

    def narrow(self, text: str, statuses: tuple[str, ...]) -> None:
        self._words, self._statuses = text.casefold().split(), statuses
        self.arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order, self._descending = COLUMNS[column], order == Qt.SortOrder.DescendingOrder
        self.arrange()

    def arrange(self) -> None:
        self.beginResetModel()
        self._namesakes = Counter((entry.patient, entry.date) for entry in self.entries.values())
        shown = sorted(filter(self._passes, self.entries.values()), key=lambda entry: (entry.urgency, entry.name))
        self.rows = sorted(shown, key=self._sort_key, reverse=self._descending)
        self.endResetModel()

    def row_of(self, project: Path | None) -> int | None:
        return next((row for row, entry in enumerate(self.rows) if entry.project == project), None)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.ToolTipRole:
            return "Sort by urgency" if COLUMNS[section] == FINDING else "Sort by this column"
        return COLUMNS[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry, column = self.rows[index.row()], COLUMNS[index.column()]
        if role == Role.DisplayRole:
            return self.text(entry, column)
        if role == Role.ToolTipRole:
            whose = " · ".join(filter(None, (entry.patient, entry.date, entry.name)))
            return plain_tip("\n".join(filter(None, (whose, entry.headline.text, entry.reviewer))))
        if role == Role.ForegroundRole:
            return QColor(_colour(entry, column))
        if role == Role.TextAlignmentRole and column == VOLUME:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.TextAlignmentRole and column == SCORE:
            return Qt.AlignmentFlag.AlignCenter
        return None

    def text(self, entry: "Entry", column: str) -> str:
        headline = entry.headline
        if column == PATIENT:
            alike = not entry.patient or self._namesakes[entry.patient, entry.date] > 1
            return " · ".join(filter(None, (entry.name if alike else "", entry.patient)))
        if column == FINDING and entry.status in ("refused", "unreadable"):
            return "Not analysed"
        if column == FINDING:
            partial = "" if headline.coverage is None else f"◐ {headline.coverage:.0%} "
            return partial + (headline.finding or headline.text)
        if column == VOLUME:
            return f"{entry.volume_ml:.{0 if entry.volume_ml >= 10 else 1}f}" if entry.volume_ml else ""
        if column == SCORE:
            return headline.score.removeprefix("ASPECTS ")
        return {DATE: entry.date, REVIEWER: entry.reviewer, STATUS: entry.status}[column]

    def _passes(self, entry: "Entry") -> bool:
        if entry.project == self.current:
            return True
        status = "refused" if entry.status == "unreadable" else entry.status
        if self._statuses and status not in self._statuses:
            return False
        cells = (self.text(entry, column) for column in COLUMNS if self._words)
        said = " ".join([entry.name, *cells]).casefold()
        return all(word in said for word in self._words)

    def _sort_key(self, entry: "Entry") -> Any:
        if self._order == FINDING:
            return entry.urgency
        if self._order == VOLUME:
            return entry.volume_ml
        text = self.text(entry, self._order).casefold()
        return not text, re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)  # so that 9 comes before 10


def _colour(entry: "Entry", column: str) -> str:
    if entry.status == "waiting":
        return SCREEN.muted
    if column in (FINDING, VOLUME) and entry.headline.urgent:
        return URGENT
    if column in (FINDING, STATUS) and entry.status in ("refused", "unreadable"):
        return SCREEN.warning
    if column == FINDING and entry.headline.coverage is not None:
        return SCREEN.warning
    return GOOD if column == STATUS and entry.status == "signed" else SCREEN.ink
