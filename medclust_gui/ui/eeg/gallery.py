"""Every cluster's typical and doubtful segments, and the selected one's spectrum and channels."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from medclust_gui.eeg.names import event_name
from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.eeg.charts import channel_chart, spectrum_chart, spectrum_line
from medclust_gui.figures.eeg.snippets import DOUBTFUL, TYPICAL, Examples, cluster_examples, draw_snippet
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import tint
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import column, label, plain_tip, row, swatch
from medclust_gui.workflows.eeg.review import SUGGESTED, review_of

ROW_HEIGHT = 48  # at least
CHOOSE = "Select a cluster to see its {}."


class Gallery(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._session = viewer, viewer.session
        self.examples: Examples | None = None
        self._stale = True
        self.table = QTableWidget(0, TYPICAL + DOUBTFUL)
        self.table.setAccessibleName("Examples of each cluster")
        self.table.setHorizontalHeaderLabels(["Typical"] * TYPICAL + ["Doubtful"] * DOUBTFUL)
        self.table.setToolTip(plain_tip("Click to select the cluster. Double-click, or Enter, shows it in the traces."))
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.setItemDelegate(_SnippetPainter(self))
        self.table.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.table.verticalHeader().setMaximumWidth(220)
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.caption = label("The examples appear here when the analysis has run.", "muted")
        self.spectrum = ChartWidget(CHOOSE.format("mean spectrum"))
        self.channels = ChartWidget(CHOOSE.format("share per channel"))
        charts = QWidget()
        charts.setLayout(row(self.spectrum, self.channels))
        charts.setFixedHeight(176)
        self.setLayout(column(self.table, self.caption, charts, margin=4))
        self.setFocusProxy(self.table)

        self.table.currentCellChanged.connect(self._choose)
        self.table.cellActivated.connect(self._visit)
        viewer.reviewed.connect(self._invalidate)
        self._session.selection_changed.connect(self._show_cluster)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._invalidate()
        else:
            self._show_cluster()

    def _invalidate(self) -> None:
        study, self._stale = self._viewer.study, not self.isVisible()
        self._session.drop("gallery")
        if not self._session.has_run:
            self.table.setRowCount(0)
        elif self.isVisible():
            self._session.submit("gallery", lambda progress: cluster_examples(study, progress), self._fill, quiet=True)
            self._show_cluster()

    def _fill(self, examples: Examples) -> None:
        self.examples, review = examples, review_of(self._viewer.study)
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(examples.rows))
        for cluster in range(len(examples.rows)):
            title = event_name(review.title(cluster).rstrip("?")) + (
                "?" if review.origins[cluster] == SUGGESTED else ""
            )
            heading = QTableWidgetItem(
                swatch(review.colours[cluster]), f"{title}\nRow: {examples.microvolts[cluster]:g} µV"
            )
            heading.setToolTip(plain_tip(review.title(cluster)))
            self.table.setVerticalHeaderItem(cluster, heading)
        self.caption.setText(examples.caption)
        self.table.viewport().update()

    def _choose(self, cluster: int) -> None:
        if 0 <= cluster < len(self._viewer.study.partition.clusters):
            self._session.select([cluster])

    def _visit(self, cluster: int, place: int) -> None:
        if self.examples and (snippet := self.examples.rows[cluster][place]):
            self._viewer.jump_to([snippet.span])

    def _show_cluster(self) -> None:
        if not self.isVisible():
            return
        self.table.viewport().update()
        if not self._session.selected:
            self._session.drop("cluster charts")
            self.spectrum.show_message(CHOOSE.format("mean spectrum"))
            self.channels.show_message(CHOOSE.format("share per channel"))
            return
        study, chosen = self._viewer.study, self._session.selected

        def make(_: object) -> tuple[Chart, Chart]:
            lines = [spectrum_line(study, each) for each in (*chosen, None)]
            return spectrum_chart(lines), channel_chart(study, chosen)

        self._session.submit("cluster charts", make, self._show_charts, quiet=True)

    def _show_charts(self, charts: tuple[Chart, Chart]) -> None:
        self.spectrum.show_chart(charts[0])
        self.channels.show_chart(charts[1])

    def paint_cell(self, painter: QPainter, box: QRectF, cluster: int, place: int, current: bool) -> None:
        chosen = cluster in self._session.selected
        painter.fillRect(box, tint(SCREEN.accent, 0.1 * chosen + 0.12 * current))
        if self.examples and (snippet := self.examples.rows[cluster][place]):
            draw_snippet(painter, box, snippet, self.examples.microvolts[cluster], SCREEN)


class _SnippetPainter(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        current = bool(option.state & QStyle.StateFlag.State_HasFocus)
        self._gallery.paint_cell(painter, QRectF(option.rect), index.row(), index.column(), current)
