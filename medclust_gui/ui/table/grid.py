"""The grid of a table's cells."""

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QStyle, QStyleOptionViewItem, QTableView

from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.table.grid_model import GridModel, Index

PADDING, SWATCH = 5, 9
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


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
            text = option.fontMetrics.elidedText(
                cell.text.replace("\n", " "), Qt.TextElideMode.ElideRight, area.width()
            )
            painter.setPen(cell.ink or SCREEN.ink)
            painter.drawText(area, _RIGHT if cell.is_number else _LEFT, text)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        text = self._cells.cell(index.row(), index.column()).text
        return QSize(option.fontMetrics.horizontalAdvance(text) + 3 * PADDING + SWATCH, option.fontMetrics.height())


class Grid(QTableView):
    def __init__(self, cells: GridModel) -> None:
        super().__init__(accessibleName="Rows", tabKeyNavigation=False, wordWrap=False, cornerButtonEnabled=False)
        self.cells = cells
        cells.setParent(self)
        self.setModel(cells)
        self.setItemDelegate(_CellPainter(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        metrics, across, down = self.fontMetrics(), self.horizontalHeader(), self.verticalHeader()
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMinimumSectionSize(1)
        down.setDefaultSectionSize(metrics.height() + 6)
        down.setDefaultAlignment(_RIGHT)
        # Fixed sizes, or each header would measure a thousand sections whenever the rows change.
        down.setFixedWidth(metrics.horizontalAdvance(str(cells.rowCount())) + 4 * PADDING)
        across.setFixedHeight(2 * metrics.height() + 10)
        for header in (across, down):
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        across.setSortIndicatorClearable(True)
        across.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self._fit_columns()

    @property
    def selected_rows(self) -> np.ndarray:
        """As rows of the table."""
        spans = [self.cells.rows[span.top() : span.bottom() + 1] for span in self.selectionModel().selection()]
        return np.concatenate(spans) if spans else np.zeros(0, int)

    def _fit_columns(self) -> None:
        letter = self.fontMetrics().horizontalAdvance("0")
        widths = [20, 9][: self.cells.first]
        for column in self.cells.chosen.table.columns:
            widths.append(min(max(9, len(column.name) + 2, *map(len, column.texts[-20:])), 22))
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width * letter + 2 * PADDING)
