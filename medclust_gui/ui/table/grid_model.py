"""A table's cells for a view, with each row's cluster in front."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from medclust_gui.cohort.table import Column, Role
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT
from medclust_gui.review.opinions import Opinions
from medclust_gui.ui.table.choosing import ROLE_TIPS
from medclust_gui.ui.widgets.controls import ROOT, Index, plain_tip
from medclust_gui.workflows.table.derived import Chosen, Subgroups

TEXT, TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
MUTED, WARNING = QColor(SCREEN.muted), QColor(SCREEN.warning)
LAST = 2**31
SHORT_CODE = 7
LONGEST_CELL = 200  # characters shown


@dataclass(frozen=True, eq=False)
class RowClusters:
    """Per row of the table; -1 or NaN where it has none."""

    labels: np.ndarray
    rivals: np.ndarray
    memberships: np.ndarray
    titles: Sequence[str]
    colours: Sequence[str]

    @classmethod
    def of(cls, subgroups: Subgroups, n_rows: int, colours: Sequence[str]) -> "RowClusters":
        return cls(*subgroups.by_row(n_rows), subgroups.titles, colours)


@dataclass(frozen=True)
class Cell:
    text: str
    ink: QColor | None = None
    tip: str = ""
    swatch: QColor | None = None
    align: Qt.AlignmentFlag = LEFT


class GridModel(QAbstractTableModel):
    RESULTS = (("Cluster", "The row's subgroup."), ("Membership", "How firmly the row belongs to it, from 0 to 1."))

    def __init__(self, chosen: Chosen, with_clusters: bool) -> None:
        super().__init__()
        self.first = len(self.RESULTS) * with_clusters  # the place of the table's first column
        self.clusters: RowClusters | None = None
        self.readers: Sequence[str] = ()  # each has a column, before all others
        self.rows = np.arange(chosen.table.n_rows)  # those shown, in order
        self._order = (-1, Qt.SortOrder.AscendingOrder)
        # A short code at the left edge would seem to belong to the number before it.
        self._alignments = [
            LEFT if any(len(text) > SHORT_CODE for text in column.texts[-100:]) else CENTRE
            for column in chosen.table.columns
        ]
        self.show_table(chosen)

    def show_table(self, chosen: Chosen) -> None:
        """The same rows and columns, under other roles."""
        self.chosen = chosen
        self._doubtful: dict[str, np.ndarray] = {}
        for doubt in chosen.doubts:
            self._doubtful[doubt.column] = doubt.entries | self._doubtful.get(doubt.column, False)
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)
        self._repaint()

    def show_clusters(self, clusters: RowClusters | None) -> None:
        self.clusters = clusters
        self._repaint()

    def show_readers(self, readers: Sequence[str], opinions: Opinions) -> None:
        self.beginResetModel()
        self.first += len(readers) - len(self.readers)
        self.readers, self._titles = readers, opinions.titles
        self._codes = np.zeros((len(readers), self.chosen.table.n_rows), int)
        self._codes[:, opinions.places] = opinions.codes
        self._disputed = np.isin(np.arange(self.chosen.table.n_rows), opinions.places[opinions.disputed])
        self.endResetModel()

    def show_rows(self, rows: np.ndarray) -> None:
        place, order = self._order
        ranks, n_rows = self._ranks(place)[rows].astype(np.int64), self.chosen.table.n_rows
        ranks = np.where(ranks < 0, LAST, ranks if order == Qt.SortOrder.AscendingOrder else LAST - 1 - ranks)
        self.beginResetModel()
        self.rows = np.sort(ranks * n_rows + rows) % n_rows  # many times as fast as a stable argsort
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order if column >= 0 else Qt.SortOrder.AscendingOrder)
        self.show_rows(self.rows)

    def column_at(self, place: int) -> Column | None:
        return self.chosen.table.columns[place - self.first] if place >= self.first else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.first + len(self.chosen.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = TEXT) -> Any:
        if role not in (TEXT, TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.rows[section] + 1) if role == TEXT and section < len(self.rows) else None
        name, _, tip = self.heading(section)
        return name if role == TEXT else plain_tip(f"{name}\n{tip}")

    def heading(self, place: int) -> tuple[str, str, str]:
        """The name, the role and what that means."""
        if column := self.column_at(place):
            return column.name, column.role.value, ROLE_TIPS[column.role]
        if place < len(self.readers):
            return self.readers[place], "reader", "The subgroup in this reader's saved review."
        name, tip = self.RESULTS[place - len(self.readers)]
        return name, "", tip

    def data(self, index: Index, role: int = TEXT) -> Any:
        cell = self.cell(index.row(), index.column()) if role in (TEXT, TIP) else None
        return cell and (cell.text if role == TEXT else plain_tip(f"{cell.text}\n{cell.tip}".strip()))

    def cell(self, line: int, place: int) -> Cell:
        row, column = self.rows[line], self.column_at(place)
        if place < len(self.readers):
            return Cell(self._titles[self._codes[place, row]], WARNING if self._disputed[row] else None)
        if column is None:
            return self._result(row, place - len(self.readers))
        at = column.cells[row]
        text, is_number = column.text(at)[:LONGEST_CELL], column.role is Role.MEASURED
        align = RIGHT if is_number else self._alignments[place - self.first]
        if column.name in self._doubtful and self._doubtful[column.name][at]:
            tip = "Counts as missing." if not column.known[row] else "A code for missing? It counts as a value."
            return Cell(text, WARNING, tip, align=align)
        if column.missing[at]:
            return Cell(text and f"({text})", MUTED, "Missing.", align=align)
        return Cell(text, MUTED if column.role is Role.IGNORED else None, align=align)

    def _result(self, row: int, place: int) -> Cell:
        clusters = self.clusters
        if clusters is None:
            return Cell("")
        label, rival = clusters.labels[row], clusters.rivals[row]
        if label < 0:
            return Cell("" if place else "not clustered", MUTED, "Filtered out, excluded, or without data.")
        if place == 0:
            return Cell(clusters.titles[label], swatch=QColor(clusters.colours[label]))
        if rival < 0:
            return Cell(f"{clusters.memberships[row]:.2f}", align=RIGHT)
        tip = f"Doubtful: may also belong to {clusters.titles[rival]}"
        return Cell(f"or {rival + 1}  {clusters.memberships[row]:.2f}", WARNING, tip, align=RIGHT)

    def _ranks(self, place: int) -> np.ndarray:
        """Per row; -1 for those without a value, which come last in both directions."""
        if column := self.column_at(place):
            return np.where(column.known, column.codes, -1)
        if 0 <= place < len(self.readers):
            return self._codes[place]
        place -= len(self.readers)
        if place < 0 or self.clusters is None:
            return np.zeros(self.chosen.table.n_rows)
        return np.nan_to_num(self.clusters.memberships * 10_000, nan=-1).round() if place else self.clusters.labels

    def _repaint(self) -> None:
        if len(self.rows):
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, self.columnCount() - 1))
