"""The Check tab: each column's spread, range and blanks, and the cells in question, which a click settles."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QPushButton, QSplitter, QTableView, QWidget

from medclust_gui.cohort.doubts import Doubt, Kind, one_by_one
from medclust_gui.cohort.overview import Overview
from medclust_gui.cohort.table import Column, spell_number
from medclust_gui.figures.charts.chart import Axis, Bars, Chart, Layer, Mark, Scatter, Series
from medclust_gui.figures.palette import ACCENT, WARNING
from medclust_gui.jobs.wording import counted, shortened, some_of
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.check_model import NAME, SPREAD, CheckModel, SmallHistogram
from medclust_gui.ui.table.choosing import answers_to
from medclust_gui.ui.table.page import Page
from medclust_gui.ui.widgets.controls import button, column, described, label, row, scrolling
from medclust_gui.workflows.table.derived import chosen_of

MAX_ONE_BY_ONE = 12  # values of one kind; more are settled together


class CheckPage(Page):
    rows_wanted = Signal(np.ndarray, str)  # rows of the table, and a column's name

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = CheckModel(chosen_of(session.study))
        self.list = described(QTableView(wordWrap=False, showGrid=False), "Columns", "Select one to see it below.")
        self.list.setModel(self.model)
        self.list.setItemDelegateForColumn(SPREAD, SmallHistogram(self.model))
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.list.setTabKeyNavigation(False)
        self.list.verticalHeader().hide()
        self.list.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.list.horizontalHeader()
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("1,000 cells") + 14)
        header.resizeSection(SPREAD, 110)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.verdict, self.histogram, self._questions = label(), ChartWidget(), scrolling(QWidget())
        self.answers: list[QPushButton] = []  # of the questions in view
        self._shown: object = None
        lower, halves = QSplitter(), QSplitter(Qt.Orientation.Vertical)
        for splitter, parts in ((lower, (self.histogram, self._questions)), (halves, (self.list, lower))):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes([550, 450])
        self.setLayout(column(self.verdict, margin=6))
        self.layout().addWidget(halves, 1)  # type: ignore[union-attr, call-arg]
        self.setFocusProxy(self.list)
        self._go_to_next()
        self.list.selectionModel().currentRowChanged.connect(self.refresh)

    def refresh(self) -> None:
        chosen = chosen_of(self.session.study)
        if chosen is not self.model.chosen:
            had_questions = bool(self.model.doubts(self._line))
            self.model.show_table(chosen)
            if had_questions and not self.model.doubts(self._line):
                self._go_to_next()
        if self._shown == (chosen, self._line):
            return
        self._shown = (chosen, self._line)
        n_columns = len({doubt.column for doubt in chosen.doubts})
        self.verdict.setText(f"{counted(n_columns, 'column')} to check." if n_columns else "Nothing is in question.")
        found, overview = chosen.table.columns[self._line], self.model.overview(self._line)
        doubts = self.model.doubts(self._line)
        if len(overview.counts):
            self.histogram.show_chart(_histogram(found, overview, doubts))
        else:
            self.histogram.show_message("This column is not analysed.")
        self._ask([part for doubt in doubts for part in one_by_one(doubt, found, MAX_ONE_BY_ONE)])

    @property
    def _line(self) -> int:
        return max(self.list.currentIndex().row(), 0)

    def _go_to_next(self) -> None:
        lines = np.roll(np.arange(self.model.rowCount()), -self._line).tolist()
        self.list.selectRow(next((line for line in lines if self.model.doubts(line)), self._line))

    def _ask(self, doubts: list[Doubt]) -> None:
        if self._questions.isAncestorOf(self.focusWidget() or self):
            self.list.setFocus()
        layout, self.answers = column(margin=6), []
        for doubt in doubts:
            buttons = [button(*answer) for answer in answers_to(self.session, doubt)]
            self.answers += buttons
            if len(doubt.rows):
                show = partial(self.rows_wanted.emit, doubt.rows, doubt.column)
                buttons.append(button("Show", "List these rows.", show))
            layout.addWidget(label(doubt.in_words(quote_strays=True), "notice"))
            layout.addLayout(row(*buttons, None))
        if not doubts:
            layout.addWidget(label("Nothing in this column is in question.", "muted"))
        layout.addStretch(1)
        holder = QWidget()
        holder.setLayout(layout)
        self._questions.takeWidget().deleteLater()  # not at once: one of its buttons may be in the midst of a click
        self._questions.setWidget(holder)


def _histogram(found: Column, overview: Overview, doubts: list[Doubt]) -> Chart:
    rows, title = Axis("Rows", whole=True), shortened(found.name, 60)
    series = [Series(overview.counts, colour=ACCENT)]
    if overview.levels:
        return Chart([Bars(series)], title, Axis(categories=[shortened(each, 16) for each in overview.levels]), rows)
    edges = overview.edges
    layers: list[Layer] = [Bars(series, positions=(edges[1:] + edges[:-1]) / 2, width=0.95 * (edges[1] - edges[0]))]
    suspects = np.concatenate([[], *(found.numbers[doubt.entries] for doubt in doubts if doubt.kind is not Kind.ROLE)])
    if len(suspects := np.unique(suspects[~np.isnan(suspects)])):
        # One far away stands at the edge of the chart, or it would press all the bars into one.
        places = np.clip(suspects, edges[0] - np.ptp(edges) / 2, edges[-1] + np.ptp(edges) / 2)
        height = overview.counts.max() / 30
        for place in np.setdiff1d(places, suspects).tolist():
            beyond = some_of(map(spell_number, suspects[places == place].round(4).tolist()), 2)
            layers.append(Mark(place, height, f"{beyond} (off the scale)", WARNING))
        layers.append(Scatter(places, np.full(len(places), height), "In question", WARNING, symbol="diamond"))
    return Chart(layers, title, y=rows)
