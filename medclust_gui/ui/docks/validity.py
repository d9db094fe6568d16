"""The Validity panel: one plot at a time in a dock, and four at once where there is room."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QDockWidget, QGridLayout, QSizePolicy, QWidget

from medclust_gui.cluster.sweep import MOST_CLUSTERS
from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.validity import FOLDER, write_validity
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.docks.validity_measures import SWEEP, Measurements
from medclust_gui.ui.docks.validity_pages import CONVERGENCE, INDICES, OF_THE_RESULT, OVERVIEW, PAGES, Page
from medclust_gui.ui.previews.comparison import FOUR_ALGORITHMS, FOUR_KEYS, TWO_KEYS, TWO_RUNS, ComparisonWindow
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import action, action_button, button, column, described, label, plain_tip, row
from medclust_gui.ui.widgets.exporting import export_into_new_folder
from medclust_gui.ui.widgets.focus import ignore_wheel
from medclust_gui.ui.workspace import MenuEntries, Workspace
from medclust_gui.workflows.validity import FLATTERED, adopting_count, advice_on

ROOM_FOR_FOUR, ENLARGED = QSize(620, 440), QSize(680, 560)
_INSET = QPoint(4, 36)  # clear of the status bar
TRY = f"Try 2–{MOST_CLUSTERS}"


class ValidityPanel(QWidget):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__()
        self._session, self._workspace = session, workspace
        self._measurements = Measurements(session, self)
        self._drawn: list[object] = [None] * 4
        self.comparison: ComparisonWindow | None = None

        sweep_tip = f"Cluster with every count from 2 to {MOST_CLUSTERS}, and plot how well each fits"
        self.sweep = action(self, f"&Try 2 to {MOST_CLUSTERS} clusters", sweep_tip, self._start_sweep, "Ctrl+J")
        self.export = action(self, "Export &validity…", "Write every validity plot and table to a folder", self._export)
        four_tip, two_tip = "See HCM, FCM, RCM and RFCM side by side", "See two results of this case side by side"
        self.compare = action(
            self, "&Compare algorithms…", four_tip, partial(self._compare, FOUR_ALGORITHMS), FOUR_KEYS
        )
        self.compare_runs = action(self, "Compare two &runs…", two_tip, partial(self._compare, TWO_RUNS), TWO_KEYS)

        self.choice = described(QComboBox(maxVisibleItems=len(PAGES)), "Plot", "Which plot to show")
        for place, page in enumerate(PAGES):
            self.choice.addItem(page.name)
            self.choice.setItemData(place, plain_tip(page.hint), Qt.ItemDataRole.ToolTipRole)
        self.choice.setCurrentIndex(PAGES.index(CONVERGENCE))
        self.choice.setMinimumWidth(90)
        ignore_wheel(self.choice)
        self.enlarge = button("Large", "Float this panel with four plots at once, or dock it again", self._toggle_size)
        controls = row(
            self.choice, action_button(self.sweep, TRY), action_button(self.compare, "Compare"), self.enlarge
        )
        controls.setStretch(0, 1)

        self.plots = [ChartWidget() for _ in range(4)]
        grid = QGridLayout()
        for place, plot in enumerate(self.plots):
            plot.point_clicked.connect(self._show_count)
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.addWidget(plot, *divmod(place, 2))
        self.words = label()
        layout = column(controls, grid, self.words, margin=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for plot in self.plots[1:]:
            plot.hide()

        self.choice.currentIndexChanged.connect(self._choose)
        self._measurements.arrived.connect(self._refresh)
        session.changed.connect(self._refresh)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return [self.sweep, self.export, None, self.compare, self.compare_runs, None]

    def showEvent(self, event: QShowEvent) -> None:
        if dock := self._dock:
            dock.visibilityChanged.connect(self._refresh, Qt.ConnectionType.UniqueConnection)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    @property
    def _dock(self) -> QDockWidget | None:
        parent = self.parentWidget()
        return parent if isinstance(parent, QDockWidget) else None

    @property
    def _large(self) -> bool:
        return self.width() >= ROOM_FOR_FOUR.width() and self.height() >= ROOM_FOR_FOUR.height()

    def _start_sweep(self) -> None:
        self._measurements.start(SWEEP)
        if PAGES[self.choice.currentIndex()].measure is not SWEEP:
            self.choice.setCurrentIndex(PAGES.index(OVERVIEW))
        if dock := self._dock:
            dock.show()
            dock.raise_()
        self.plots[0].setFocus()
        self._refresh()

    def _show_count(self, _layer: int, clusters: int) -> None:
        entry, session = self._measurements.get(SWEEP), self._session
        if PAGES[self.choice.currentIndex()].measure is not SWEEP or entry is None:
            return
        if clusters != session.study.state.settings.clusters:
            session.decide_slowly(
                f"Use {clusters} clusters", lambda study, _: adopting_count(study, entry.result, clusters)
            )

    def _compare(self, mode: int) -> None:
        if self.comparison is None:
            self.comparison = ComparisonWindow(self._session, self._workspace)
        self.comparison.present(mode)

    def _export(self) -> None:
        export_into_new_folder(self, self._session, FOLDER, partial(write_validity, self._session.study))

    def _toggle_size(self) -> None:
        if dock := self._dock:
            enlarging = not (dock.isFloating() and self._large)
            dock.setFloating(enlarging)
            if enlarging:
                dock.resize(ENLARGED)
                # In the corner, so that part of the view stays in sight for the clustering that a click shows.
                dock.move(self._workspace.window().geometry().bottomRight() - dock.rect().bottomRight() - _INSET)
            dock.raise_()

    def _choose(self) -> None:
        self._measurements.forget_failed()
        self._refresh()

    def _refresh(self) -> None:
        self._measurements.forget_outdated()
        for entry in (self.sweep, self.export, self.compare, self.compare_runs):
            entry.setEnabled(self._session.has_run)
        self.enlarge.setText("Dock" if self._large and self._dock and self._dock.isFloating() else "Large")
        # A dock behind another's tab counts as visible, but lies off the window. Nothing is measured for it.
        if not self.isVisible() or self.visibleRegion().isEmpty():
            return
        chosen = PAGES[self.choice.currentIndex()]
        pages = (INDICES if chosen.measure is SWEEP else OF_THE_RESULT) if self._large else (chosen,)
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(pages))
        for place, page in enumerate(pages):
            self._draw(place, page)
        self._say(chosen)

    def _draw(self, place: int, page: Page) -> None:
        session, plot = self._session, self.plots[place]
        plot.setToolTip(plain_tip(page.hint))
        result, waiting = self._result_for(page)
        drawn = (page, self._large, waiting, result, session.has_run and session.study.partition)
        if drawn == self._drawn[place]:
            return
        self._drawn[place] = drawn
        shown = waiting or page.draw(session.study, result)
        if isinstance(shown, str):
            plot.show_message(shown)
        else:
            plot.show_chart(shown if self._large or page not in OF_THE_RESULT else _compact(shown))

    def _result_for(self, page: Page) -> tuple[object, str]:
        """What the page draws, or else why there is nothing yet. All but the sweep start by being looked at."""
        if not self._session.has_run:
            return None, "The plots appear here when the analysis has run."
        if page.measure is None:
            return None, ""
        entry = self._measurements.get(page.measure)
        if entry is None and page.measure is SWEEP:
            return None, f"Press “{TRY}” to see how many clusters fit this case."
        entry = entry or self._measurements.start(page.measure)
        return entry.result, "" if entry.result is not None else entry.problem or "Measuring…"

    def _say(self, page: Page) -> None:
        entry, text, tip = self._measurements.get(SWEEP), page.hint, ""
        if page.measure is not SWEEP:
            text = f"Point at a plot to read what it shows. {FLATTERED}" if self._large else text
        elif entry is not None and entry.problem:
            text = f"The sweep did not finish. {entry.problem}"
        elif entry is not None and entry.result is not None and entry.result.complete:
            advice = advice_on(self._session.study, entry.result)
            text, tip = advice.text if self._large else advice.headline, advice.text
        self.words.setText(text)
        self.words.setToolTip(plain_tip(tip))


def _compact(chart: Chart) -> Chart:
    """A dock has no room for the key to the clusters' colours, nor for a label under their names."""
    return replace(chart, legend=False, x=replace(chart.x, label="") if chart.y.categories else chart.x)
