"""The worklist's table. Its highlighted row is the case on screen, and no click or key can make it any other."""

from pathlib import Path

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QTableView

from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.docks.worklist_model import COLUMNS, FINDING, PATIENT, REVIEWER, WorklistModel
from medclust_gui.ui.widgets.controls import Index

# What each column must have room for. Those that can be longer share the rest.
_WIDEST = dict(zip(COLUMNS, ("Patient", "2024-00-00", "Finding", "000", "Score", "Reviewer", "refused"), strict=True))
_SHARES = {PATIENT: 0.45, FINDING: 0.4, REVIEWER: 0.15}
_PADDING = 8
_LEAST_SPARE = 40
Flag = QItemSelectionModel.SelectionFlag


class WorklistTable(QTableView):
    wanted = Signal(object)  # an entry

    def __init__(self, model: WorklistModel) -> None:
        super().__init__(showGrid=False, wordWrap=True, sortingEnabled=True)
        self._model = model
        self._cursor: Path | None = None
        self._scrolled = 0
        self.setModel(model)
        self.setAccessibleName("Worklist")
        self.setObjectName("worklist")
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 5)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setHighlightSections(False)
        self.sortByColumn(COLUMNS.index(FINDING), Qt.SortOrder.AscendingOrder)
        self.clicked.connect(self._want)
        model.modelAboutToBeReset.connect(self._note_place)
        model.modelReset.connect(self._restore_place)

    def show_current(self) -> None:
        if (row := self._model.row_of(self._model.current)) is not None:
            self.selectionModel().setCurrentIndex(self._model.index(row, 0), Flag.NoUpdate)
            self.scrollTo(self.currentIndex())

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> Flag:
        return Flag.NoUpdate

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._want(self.currentIndex())
        else:
            super().keyPressEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.show_current()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A frame marks the row that Enter would open."""
        super().paintEvent(event)
        if self.hasFocus() and self.currentIndex().isValid():
            cell = self.visualRect(self.currentIndex())
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(QColor(SCREEN.accent), 1, Qt.PenStyle.DashLine))
                painter.drawRect(QRect(0, cell.top(), self.viewport().width() - 1, cell.height() - 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        least = {name: self.fontMetrics().horizontalAdvance(text) + _PADDING for name, text in _WIDEST.items()}
        cramped = self.viewport().width() < sum(least.values()) + _LEAST_SPARE
        self.setColumnHidden(COLUMNS.index(REVIEWER), cramped)  # the row's tooltip still has it
        if cramped:
            least[REVIEWER] = 0
        spare = max(0, self.viewport().width() - sum(least.values()))
        for place, name in enumerate(COLUMNS):
            self.setColumnWidth(place, least[name] + int(spare * _SHARES.get(name, 0)))

    def _want(self, index: Index) -> None:
        if index.isValid():
            self.wanted.emit(self._model.rows[index.row()])

    def _note_place(self) -> None:
        at = self.currentIndex()
        self._cursor = self._model.rows[at.row()].project if at.isValid() else None
        self._scrolled = self.verticalScrollBar().value()

    def _restore_place(self) -> None:
        model, selection = self._model, self.selectionModel()
        if (row := model.row_of(model.current)) is not None:
            selection.select(QItemSelection(model.index(row, 0), model.index(row, len(COLUMNS) - 1)), Flag.Select)
        if (row := model.row_of(self._cursor)) is not None:
            selection.setCurrentIndex(model.index(row, 0), Flag.NoUpdate)
        self.verticalScrollBar().setValue(self._scrolled)
