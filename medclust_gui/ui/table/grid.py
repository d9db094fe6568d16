"""The grid of a table's cells."""

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QStyle, QStyleOptionViewItem, QTableView

from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import RIGHT, elided
from medclust_gui.ui.table.grid_model import GridModel
from medclust_gui.ui.widgets.controls import Index

PADDING, SWATCH = 5, 9
LONGEST_NAME = 24  # characters


class _CellPainter(QAbstractItemDelegate):
    """Calls Python once a cell, where Qt's own delegate asks the model about each of seven roles."""

    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._cells = grid.cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, area, state = self._cells.cell(index.row(), index.column()), option.rect, option.state
        if state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, option.palette.highlight())
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(SCREEN.accent))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        if cell.text:
            area = area.adjusted(PADDING, 0, -PADDING, 0)
            if cell.swatch is not None:
                painter.fillRect(QRect(area.left(), area.center().y() - SWATCH // 2, SWATCH, SWATCH), cell.swatch)
                area.setLeft(area.left() + SWATCH + PADDING)
            text = elided(QFontMetricsF(option.fontMetrics), cell.text.replace("\n", " "), area.width())
            painter.setPen(cell.ink or SCREEN.ink)
            painter.drawText(area, cell.align, text)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        text = self._cells.cell(index.row(), index.column()).text
        return QSize(option.fontMetrics.horizontalAdvance(text) + 3 * PADDING + SWATCH, option.fontMetrics.height())


class _Header(QHeaderView):
    """Qt's own measures thousands of sections to size itself, and walks every selected row to paint one."""

    def __init__(self, orientation: Qt.Orientation, grid: "Grid") -> None:
        super().__init__(orientation, grid)
        self._cells = grid.cells
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        metrics, n_rows = self.fontMetrics(), self._cells.chosen.table.n_rows
        return QSize(metrics.horizontalAdvance(str(n_rows)) + 3 * PADDING, 2 * metrics.height() + 2 * PADDING)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        painter.fillRect(area, SCREEN.grid)
        painter.fillRect(area.adjusted(0, 0, -1, -1), SCREEN.background)
        area = area.adjusted(PADDING, 2, -PADDING, -2)
        painter.setPen(SCREEN.muted)
        if self.orientation() == Qt.Orientation.Vertical:
            painter.drawText(area, RIGHT, str(self._cells.rows[section] + 1))
            return
        name, role, _ = self._cells.heading(section)
        if section == self.sortIndicatorSection():
            role += " ▲" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else " ▼"
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, role.strip())
        painter.setPen(SCREEN.ink)
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, name)


class Grid(QTableView):
    def __init__(self, cells: GridModel) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setAccessibleName("Rows")
        self.setTabKeyNavigation(False)
        self.cells = cells
        cells.setParent(self)
        self.setModel(cells)
        self.setItemDelegate(_CellPainter(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = _Header(Qt.Orientation.Horizontal, self), _Header(Qt.Orientation.Vertical, self)
        self.setHorizontalHeader(across)
        self.setVerticalHeader(down)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMinimumSectionSize(1)
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)
        across.setSortIndicatorClearable(True)
        across.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.fit_columns()

    @property
    def selected_rows(self) -> np.ndarray:
        """As rows of the table."""
        selection = self.selectionModel().selection()
        spans = [self.cells.rows[span.top() : span.bottom() + 1] for span in map(selection.at, range(selection.size()))]
        return np.concatenate(spans) if spans else np.zeros(0, int)

    def fit_columns(self) -> None:
        letter = self.fontMetrics().horizontalAdvance("0")
        widths = [*(18 for _ in self.cells.readers), 22, 11][: self.cells.first]
        for column in self.cells.chosen.table.columns:
            widths.append(min(max(9, len(column.name) + 1, *map(len, column.texts[-20:])), LONGEST_NAME))
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width * letter + 2 * PADDING)
