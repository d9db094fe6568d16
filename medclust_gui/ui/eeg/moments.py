"""A list of moments in the recording. Choosing one shows it in the traces."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QTableView, QWidget

from medclust_gui.eeg.labelling import Span
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import ROOT, Index, column, label, plain_tip, show_text

WAITING = "This appears when the analysis has run."


class _Rows(QAbstractTableModel):
    """Cells are worded only when they are seen, because a day can have tens of thousands of events."""

    def __init__(self, headings: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._headings = headings
        self.entries: Sequence[Any] = ()
        self.cells: Callable[[Any], Sequence[str]] = tuple

    def replace(self, entries: Sequence[Any]) -> None:
        self.beginResetModel()
        self.entries = entries
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.entries)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        across = orientation == Qt.Orientation.Horizontal
        return self._headings[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.cells(self.entries[index.row()])[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(" · ".join(self.cells(self.entries[index.row()])))
        return None


class MomentList(QWidget):
    def __init__(self, viewer: Viewer, name: str, tip: str, widths: dict[str, int]) -> None:
        super().__init__()
        self._viewer = viewer
        self._spans: Callable[[Any], Sequence[Span]] | None = None
        self.rows = _Rows(list(widths), self)
        self.caption = label(WAITING, "muted")
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setAccessibleName(name)
        self.table.setToolTip(plain_tip(tip))
        self.table.setModel(self.rows)
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(21)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for place, width in enumerate(widths.values()):
            self.table.setColumnWidth(place, width)
        self.stack = column(self.caption, self.table, margin=4)
        self.setLayout(self.stack)
        self._is_quiet = False
        self.table.selectionModel().selectionChanged.connect(self._visit)
        self.table.clicked.connect(self._visit)

    def show_entries(
        self,
        entries: Sequence[Any],
        cells: Callable[[Any], Sequence[str]],
        spans: Callable[[Any], Sequence[Span]],
        caption: str,
    ) -> None:
        self.rows.cells, self._spans = cells, spans
        if entries is self.rows.entries:
            self.table.viewport().update()
        else:
            self.rows.replace(entries)
        show_text(self.caption, caption)

    def clear(self) -> None:
        self.rows.replace(())
        show_text(self.caption, WAITING)

    def step(self, by: int) -> None:
        chosen = self.table.selectionModel().selectedRows()
        self.table.selectRow(min(max(chosen[0].row() + by, 0), len(self.rows.entries) - 1) if chosen else 0)

    @property
    def chosen(self) -> list[Any]:
        return [self.rows.entries[at] for at in sorted(row.row() for row in self.table.selectionModel().selectedRows())]

    def select_quietly(self, at: int) -> None:
        """Without moving the traces."""
        self._is_quiet = True
        self.table.selectRow(at)
        self._is_quiet = False

    def _visit(self) -> None:
        if self._spans and not self._is_quiet and (chosen := self.chosen):
            self._viewer.jump_to([span for entry in chosen for span in self._spans(entry)])
