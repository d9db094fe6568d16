"""The forest plot and its table, for one class at a time."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget, QWidget

from medclust_gui.cohort.risk.findings import RatioTable, RiskAnalysis
from medclust_gui.figures.table.risk.forest import RATIOS_NOTE, forest_chart, forest_rows, ratio_names, ratios_table
from medclust_gui.ui.table.prediction.parts import chooser, long_page, plotted, tabled
from medclust_gui.ui.table.risk.views import FRAME_HEIGHT, ROW_HEIGHT
from medclust_gui.ui.widgets.controls import column, label, row

MOST_DRAWN = 200  # rows of the plot; the table has all


class RatiosView(QWidget):
    def __init__(self, analysis: RiskAnalysis, controls: Sequence[QWidget]) -> None:
        super().__init__()
        self._analysis, self._pages = analysis, QStackedWidget()
        self._tables = [analysis.survival.hazards, *analysis.odds] if analysis.survival else analysis.odds
        titles = [ratio_names(analysis, table)[0] for table in self._tables]
        self.ratio_chooser = chooser("Ratios", "Which ratios are shown.", titles)
        self.ratio_chooser.setMinimumContentsLength(26)
        self.setLayout(column(row(self.ratio_chooser, None, *controls), self._pages, margin=2))
        self.ratio_chooser.setVisible(len(titles) > 1)
        self.ratio_chooser.currentIndexChanged.connect(self._show)
        self._show(0)

    def _show(self, place: int) -> None:
        if old := self._pages.currentWidget():
            self._pages.removeWidget(old)
            old.deleteLater()
        self._pages.addWidget(self._page(self._tables[place]))

    def _page(self, table: RatioTable) -> QWidget:
        rows = [each for factor in forest_rows(table.ratios) for each in factor][:MOST_DRAWN]
        title, measure = ratio_names(self._analysis, table)
        return long_page(
            label(f"{table.basis} {RATIOS_NOTE}", "muted"),
            *(label(warning, "notice") for warning in table.warnings),
            plotted(forest_chart(rows, table, title, measure), FRAME_HEIGHT + ROW_HEIGHT * len(rows)),
            tabled(ratios_table(table), f"{measure}s", whole=True),
        )
