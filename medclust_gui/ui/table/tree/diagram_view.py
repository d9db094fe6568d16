"""The drawn tree. Choosing a box picks its patients."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.figures.table.tree.diagram import Diagram
from medclust_gui.ui.table.prediction.parts import plotted
from medclust_gui.ui.widgets.controls import button, column, label, row, scrolling

MOST_LEVELS = 6  # drawn at once, or the picture would be metres high
ROWS_IN_VIEW = 8
COLUMN_WIDTH, ROW_HEIGHT, FRAME_HEIGHT = 140, 66, 56
HINT = "Click a box, or use the arrow keys and Enter, to pick its patients. A box with › opens its branch."


class DiagramView(QWidget):
    node_chosen = Signal(int)

    def __init__(self, model: NamedTree) -> None:
        super().__init__()
        self._model, self.diagram = model, Diagram.overview(model, 0, ROWS_IN_VIEW)
        self.chart, self.caption = plotted(self.diagram.chart()), label(HINT, "muted")
        self.chart.setToolTip(HINT)
        self.back = button("Back to the root", "Show the top of the tree again.", lambda: self._show_from(0))
        self.unfolded = QCheckBox("Unfold")
        self.unfolded.setToolTip("Draw the deeper branches too, and scroll to see them.")
        self._area = scrolling(self.chart)
        self._area.setAlignment(Qt.AlignmentFlag.AlignCenter)
        foot = row(self.caption, self.back, self.unfolded)
        foot.setStretch(0, 1)
        self.setLayout(column(self._area, foot, margin=2))
        self.setFocusProxy(self.chart)
        self.unfolded.setVisible(bool(self.diagram.folded))
        self.unfolded.toggled.connect(lambda: self._show_from(0))
        self.chart.point_clicked.connect(lambda _, node: self._choose(node))
        self.chart.stepped.connect(self._reveal)
        self._show_from(0)

    def _show_from(self, root: int) -> None:
        unfolded = self.unfolded.isChecked()
        self.diagram = (
            Diagram(self._model, root, MOST_LEVELS) if unfolded else Diagram.overview(self._model, root, ROWS_IN_VIEW)
        )
        n_columns, n_rows = self.diagram.shape
        self.chart.show_chart(self.diagram.chart())
        self.chart.setMinimumSize(COLUMN_WIDTH * n_columns, FRAME_HEIGHT + ROW_HEIGHT * n_rows)
        self.chart.setMaximumSize(2 * COLUMN_WIDTH * n_columns, FRAME_HEIGHT + round(1.3 * ROW_HEIGHT * n_rows))
        self.back.setVisible(root != 0)
        QTimer.singleShot(0, self, lambda: self._reveal(self.diagram.root, margin=self._area.height() // 2))

    def _reveal(self, node: int, margin: int = ROW_HEIGHT) -> None:
        (n_columns, n_rows), (across, down) = self.diagram.shape, self.diagram.places[node]
        width, height = self.chart.width() / n_columns, (self.chart.height() - FRAME_HEIGHT) / n_rows
        x, y = width * (across + 0.5), FRAME_HEIGHT + height * (down + 0.5)
        self._area.ensureVisible(round(x), round(y), round(width / 2), margin)

    def _choose(self, node: int) -> None:
        model = self._model
        if node in self.diagram.folded:
            self._show_from(node)
        self.chart.select([node])
        counts = "; ".join(f"{name}: {n:,}" for name, n in zip(model.classes, model.tree.counts[node], strict=True))
        self.caption.setText(f"{' AND '.join(model.conditions(node)) or 'All patients'} ({counts})")
        self.node_chosen.emit(node)
