"""The list of the Check page: a line for each column, worked out when it comes into view."""

from collections import defaultdict
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from medclust_gui.cohort.doubts import Doubt, Kind
from medclust_gui.cohort.overview import Overview, overview_of
from medclust_gui.cohort.table import ANALYSED
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import LEFT, RIGHT
from medclust_gui.jobs.wording import counted
from medclust_gui.ui.widgets.controls import ROOT, Index, plain_tip
from medclust_gui.workflows.table.derived import Chosen

HEADINGS = ("Column", "Role", "Spread", "Lowest", "Median", "Highest", "Blank", "To check")
NAME, ROLE, SPREAD, LOWEST, MEDIAN, HIGHEST, BLANK, TO_CHECK = range(len(HEADINGS))
Asked = Qt.ItemDataRole


class CheckModel(QAbstractTableModel):
    def __init__(self, chosen: Chosen) -> None:
        super().__init__()
        self.show_table(chosen)

    def show_table(self, chosen: Chosen) -> None:
        self.chosen, self._overviews = chosen, dict[int, Overview]()
        self._doubts = defaultdict[str, list[Doubt]](list)
        for doubt in chosen.doubts:
            self._doubts[doubt.column].append(doubt)
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, TO_CHECK))

    def overview(self, line: int) -> Overview:
        if line not in self._overviews:
            self._overviews[line] = overview_of(self.chosen.table.columns[line])
        return self._overviews[line]

    def doubts(self, line: int) -> list[Doubt]:
        return self._doubts[self.chosen.table.names[line]]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.chosen.table.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Asked.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        return {Asked.DisplayRole: HEADINGS[section], Asked.TextAlignmentRole: _alignment(section)}.get(Asked(role))

    def data(self, index: Index, role: int = Asked.DisplayRole) -> Any:
        line, part = index.row(), index.column()
        if role == Asked.DisplayRole:
            return self._text(line, part)
        if role == Asked.ToolTipRole:
            return plain_tip(self._text(line, part))
        if role == Asked.TextAlignmentRole:
            return _alignment(part)
        if role == Asked.ForegroundRole:
            if self.doubts(line) and part in (NAME, TO_CHECK):
                return QColor(SCREEN.warning)
            return None if self.chosen.table.columns[line].role in ANALYSED else QColor(SCREEN.muted)
        return None

    def _text(self, line: int, part: int) -> str:
        column = self.chosen.table.columns[line]
        if part in (NAME, ROLE, SPREAD):
            return (column.name, column.role.value, "")[part]
        if part == TO_CHECK:
            n_cells = sum(len(doubt.rows) for doubt in self.doubts(line))
            cells = counted(n_cells, "cell") if n_cells else ""
            role = "role" if any(doubt.kind is Kind.ROLE for doubt in self.doubts(line)) else ""
            return ", ".join(filter(None, (cells, role)))
        overview = self.overview(line)
        if part == BLANK:
            return f"{overview.n_blank:,}" if overview.n_blank else ""
        return f"{overview.extremes[part - LOWEST]:,.6g}" if overview.extremes else ""


def _alignment(part: int) -> Qt.AlignmentFlag:
    return RIGHT if part >= LOWEST else LEFT


class SmallHistogram(QStyledItemDelegate):
    def __init__(self, model: CheckModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        overview, area = self._model.overview(index.row()), QRectF(option.rect).adjusted(4, 3, -4, -3)
        width = area.width() / max(len(overview.counts), 6)
        gap = 2 if overview.levels and width > 4 else 0
        for place, count in enumerate(overview.counts.tolist()):
            height = max(area.height() * count / overview.counts.max(), 1) if count else 0
            bar = QRectF(area.left() + place * width, area.bottom() - height, width - gap, height)
            painter.fillRect(bar, QColor(SCREEN.accent))
