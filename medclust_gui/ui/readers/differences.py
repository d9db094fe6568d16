"""Lists where readers differ in the open recording or table, and takes the view to each place."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QDialog

from medclust_gui.figures.pdf.document import Table
from medclust_gui.review.opinions import MAX_DIFFERENCES, Difference
from medclust_gui.ui.widgets.controls import column, label
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.ui.workspace import Workspace


class DifferencesDialog(QDialog):
    def __init__(self, workspace: Workspace, readers: Sequence[str], differences: Sequence[Difference]) -> None:
        super().__init__(workspace, Qt.WindowType.Tool)
        self.setWindowTitle("Where the readers differ")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(460, 300)
        self.table = ResultTable("Differences")
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.show_table(Table(["Where", *readers], [[each.where, *each.names] for each in differences]))
        text = f"The view shows the review of {readers[0]}. " + (
            "Select a line to go there." if differences else "The readers agree throughout."
        )
        if len(differences) == MAX_DIFFERENCES:
            text += f" Only the first {MAX_DIFFERENCES:,} are listed."
        self.setLayout(column(label(text, "muted"), self.table, margin=10))
        self.table.currentCellChanged.connect(lambda line, *_: workspace.go_to(differences[line].place))
        self.table.selectRow(0)
