"""A small table of results, to read and copy."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem

from medclust_gui.figures.pdf.document import Table
from medclust_gui.figures.strokes import LEFT, RIGHT
from medclust_gui.formats.table.export import kept_as_text
from medclust_gui.ui.widgets.controls import plain_tip

WIDEST_NAME, NARROWEST_NAME = 280, 170
SPACING = 14  # between columns, where there is room


class ResultTable(QTableWidget):
    def __init__(self, name: str = "Results") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.horizontalHeader().setResizeContentsPrecision(40)

    def show_table(self, table: Table, tints: Sequence[Sequence[QColor | None]] | None = None) -> None:
        """`tints` gives each cell a background."""
        self.clear()
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.header))
        self.setHorizontalHeaderLabels(list(table.header))
        numeric = set()
        for line, texts in enumerate(table.rows):
            for place, text in enumerate(texts):
                item = QTableWidgetItem(text)
                if place == 0:
                    item.setToolTip(plain_tip(text))
                elif text.lstrip("-−<")[:1].isdigit() or text == "n/a":
                    item.setTextAlignment(RIGHT)
                    numeric.add(place)
                if tints and (tint := tints[line][place]) is not None:
                    item.setBackground(tint)
                self.setItem(line, place, item)
        for place in numeric:
            if heading := self.horizontalHeaderItem(place):
                heading.setTextAlignment(RIGHT)
        self.fit_columns()

    def fit_height(self) -> None:
        """As high as its rows, so that it never scrolls up or down."""
        frame = self.horizontalHeader().sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(self.verticalHeader().length() + frame + 4)

    def fit_columns(self) -> None:
        """Spare room goes between the columns. Where room is short, the names give way before the numbers do."""
        header = self.horizontalHeader()
        if not self.columnCount() or header.stretchSectionCount():
            return
        header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        names = self.columnWidth(0)
        room = self.viewport().width() - header.length() + names
        self.setColumnWidth(0, min(names, WIDEST_NAME, max(room, NARROWEST_NAME)))
        spare = min(max(room - self.columnWidth(0), 0) // self.columnCount(), SPACING)
        for place in range(self.columnCount()):
            self.setColumnWidth(place, self.columnWidth(place) + spare)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        lines: dict[int, list[str]] = {}
        for item in sorted(self.selectedItems(), key=lambda item: (item.row(), item.column())):
            lines.setdefault(item.row(), []).append(kept_as_text(item.text()))
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(lines.values())
        QApplication.clipboard().setText(text.getvalue())
