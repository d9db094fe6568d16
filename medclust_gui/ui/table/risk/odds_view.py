"""The forest plot and its table, for one class at a time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from medclust_gui.cohort.risk.findings import Comparison, OddsTable, RiskAnalysis
from medclust_gui.figures.table.risk import charts, tables
from medclust_gui.ui.table.prediction.parts import chooser, long_page, plotted, tabled
from medclust_gui.ui.table.risk.views import FRAME_HEIGHT, ROW_HEIGHT
from medclust_gui.ui.widgets.controls import action, column, label, menu_text, row

MOST_DRAWN = 200  # rows of the plot; the table has all


class OddsView(QWidget):
    def __init__(self, analysis: RiskAnalysis, set_reference: Callable[[str, str], None]) -> None:
        super().__init__()
        self._analysis, self._set_reference, self._pages = analysis, set_reference, QStackedWidget()
        self.event_chooser = chooser("Class", "The class whose odds are shown.", [odds.event for odds in analysis.odds])
        self.references = QPushButton("Reference levels")
        self.references.setToolTip("Choose the category that the others are compared with.")
        self.references.setMenu(self._reference_menu([each for each in analysis.comparisons if each.levels]))
        self._basis = label(tone="muted")
        heading = row(self._basis, self.event_chooser, self.references)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self._pages, margin=2))
        self.event_chooser.setVisible(len(analysis.odds) > 1)
        self.references.setVisible(not self.references.menu().isEmpty())
        self.event_chooser.currentIndexChanged.connect(self._show)
        self._show(0)

    def _show(self, place: int) -> None:
        odds = self._analysis.odds[place]
        self._basis.setText(odds.basis)
        if old := self._pages.currentWidget():
            self._pages.removeWidget(old)
            old.deleteLater()
        self._pages.addWidget(self._page(odds))

    def _page(self, odds: OddsTable) -> QWidget:
        drawn = odds.ratios[:MOST_DRAWN]
        return long_page(
            *(label(warning, "notice") for warning in odds.warnings),
            plotted(
                charts.forest_chart(drawn, tables.odds_title(self._analysis, odds)),
                FRAME_HEIGHT + ROW_HEIGHT * len(drawn),
            ),
            tabled(tables.odds_table(odds), "Odds ratios", whole=True),
            label(tables.ODDS_NOTE, "muted"),
        )

    def _reference_menu(self, categories: list[Comparison]) -> QMenu:
        menu = QMenu(self)
        for each in categories:
            levels = menu.addMenu(menu_text(each.factor))
            levels.aboutToShow.connect(partial(self._list_levels, levels, each))
        return menu

    def _list_levels(self, menu: QMenu, each: Comparison) -> None:
        menu.clear()
        for level in each.levels:
            choose = partial(self._set_reference, each.factor, level)
            menu.addAction(action(menu, menu_text(level), "Compare the other levels with this one", choose))
