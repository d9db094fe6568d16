"""A small table of results, to read and copy."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem

from medclust_gui.figures.document import Table
from medclust_gui.formats.table_export import kept_as_text
from medclust_gui.ui.controls import plain_tip

WIDEST_NAME = 280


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
        self.horizontalHeader().setResizeContentsPrecision(40)

    def show_table(self, table: Table, tints: Sequence[Sequence[QColor | None]] | None = None) -> None:
        """`tints` gives each cell a background."""
        self.clear()
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.header))
        self.setHorizontalHeaderLabels(list(table.header))
        for line, texts in enumerate(table.rows):
            for place, text in enumerate(texts):
                item = QTableWidgetItem(text)
                if place == 0:
                    item.setToolTip(plain_tip(text))
                elif text.lstrip("-−<")[:1].isdigit() or text == "n/a":
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                if tints and (tint := tints[line][place]) is not None:
                    item.setBackground(tint)
                self.setItem(line, place, item)
        self.horizontalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        self.setColumnWidth(0, min(self.columnWidth(0), WIDEST_NAME))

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
