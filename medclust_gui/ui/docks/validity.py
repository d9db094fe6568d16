"""The Validity panel."""

import numpy as np
from PySide6.QtWidgets import QWidget

from medclust_gui.figures.chart import Axis, Chart, Line
from medclust_gui.figures.plot import ChartWidget
from medclust_gui.ui.controls import column
from medclust_gui.ui.session import Session
from medclust_gui.ui.workspace import MenuEntries, Workspace


class ValidityPanel(QWidget):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__()
        self._session = session
        self.plot = ChartWidget("The convergence curve appears here when the analysis has run.")
        self.setLayout(column(self.plot))
        session.changed.connect(self._refresh)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return []

    def _refresh(self) -> None:
        if self._session.has_run:
            history = self._session.study.run.clustering.history
            line = Line(np.arange(1, len(history) + 1), history, markers=True)
            self.plot.show_chart(Chart([line], "Convergence", Axis("Iteration"), Axis("Objective")))
