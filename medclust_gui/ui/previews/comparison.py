"""The comparison window: results side by side in linked views, where they disagree, and their figures."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QSlider,
    QTabWidget,
    QWidget,
)

from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.compare import FOLDER, convergence_curves, page_charts, write_comparison
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import capitalised
from medclust_gui.review.run import Run
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.previews.comparison_table import ComparisonTable
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import action, build, button, column, described, label, plain_tip, row, swatch
from medclust_gui.ui.widgets.exporting import export_into_new_folder
from medclust_gui.ui.widgets.focus import Wheel, show_in_front
from medclust_gui.ui.workspace import Workspace
from medclust_gui.workflows.comparison import (
    Comparison,
    Contender,
    adopting_run,
    compare_algorithms,
    compare_runs,
    run_titles,
)

FOUR_ALGORITHMS, TWO_RUNS = 0, 1
FOUR_KEYS, TWO_KEYS = "Ctrl+L", "Ctrl+Shift+L"
ONE_RUN_ONLY = "There is only one run so far. Change a setting, then compare the two results here."
VIEW_TIP = "Ctrl+wheel zooms and a drag pans, in every view at once. Home shows everything again."


def _colour_key() -> QListWidget:
    key = QListWidget()
    key.setFlow(QListWidget.Flow.LeftToRight)
    key.setWrapping(True)
    key.setResizeMode(QListWidget.ResizeMode.Adjust)
    key.setSelectionMode(QListWidget.SelectionMode.NoSelection)
    key.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    key.setStyleSheet("QListWidget { border: none; background: transparent; }")
    key.setFixedHeight(40)
    return key


class ResultView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._contender: Contender | None = None
        self.title = label()
        self.adopt = button("Adopt", "Make this the result of the case. Undo takes it back.", self._adopt)
        self.plot = ChartWidget()
        self.plot.setToolTip(plain_tip(VIEW_TIP))
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        heading = row(self.adopt, self.title)
        heading.setStretch(1, 1)
        layout = column(heading, self.plot)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.changed.connect(self._refresh)

    def stand_for(self, contender: Contender | None, difference: str = "") -> None:
        self._contender = contender
        self.title.setText(f"{contender.caption}\n{capitalised(difference)}" if contender else "")
        self._refresh()

    def _adopt(self) -> None:
        if contender := self._contender:
            self._session.decide_slowly(
                f"Adopt {contender.short_title}", lambda study, _: adopting_run(study, contender.run)
            )

    def _refresh(self) -> None:
        in_use = self._contender is not None and self._contender.run.settings == self._session.study.state.settings
        self.adopt.setText("In use" if in_use else "Adopt")
        self.adopt.setEnabled(self._contender is not None and not in_use)


class ComparisonWindow(QWidget):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace, Qt.WindowType.Window, windowTitle="Comparison – MedClust")
        self.resize(workspace.window().size().boundedTo(self.screen().availableSize()) * 0.94)
        self._session, self._workspace = session, workspace
        self._runs: list[Run] = []
        self._wheel = Wheel()
        self.result: Comparison | None = None

        self.mode = described(QComboBox(), "Comparison", "What to set side by side")
        self.mode.addItems(["Four algorithms", "Two runs"])
        self.pickers = [QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents) for _ in range(2)]
        self.differences = build(QCheckBox, "Only differences", checked=True)
        described(self.differences, "Only differences", "Colour each result only where it departs from the one in use")
        self.export = button("Export…", "Write these pictures and the table to a folder", self._export)
        self.views = [ResultView(session) for _ in range(4)]
        grid = QGridLayout()
        for place, view in enumerate(self.views):
            grid.addWidget(view, *divmod(place, 2))
        self.disagreement, self.convergence = ChartWidget(), ChartWidget()
        self.disagreement.setToolTip(plain_tip(VIEW_TIP))
        for plot in (*(view.plot for view in self.views[1:]), self.disagreement):
            plot.follow(self.views[0].plot)
        tabs = QTabWidget(documentMode=True)
        tabs.addTab(self.disagreement, "Where they disagree")
        tabs.addTab(self.convergence, "Convergence")
        self.verdict, self.table = label(), ComparisonTable()
        self.key = _colour_key()
        self.place = label(tone="muted", wrap=False)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        described(self.slider, "Page", "Move through the case. The wheel and the up and down keys do so too.")

        left, right = column(grid, self.key, row(self.place, self.slider)), column(tabs, self.verdict, self.table)
        body = row(left, right)
        layout = column(row(self.mode, *self.pickers, self.differences, None, self.export), body, margin=8)
        for box, part, share in ((left, 0, 1), (right, 0, 1), (body, 0, 3), (body, 1, 2), (layout, 1, 1)):
            box.setStretch(part, share)
        self.setLayout(layout)

        self.addAction(action(self, "Close", "Close the comparison", self.close, ["Esc", "Ctrl+W"]))
        self.addAction(action(self, "Next", "Next page", partial(self._turn, 1), ["Up", "PgUp"]))
        self.addAction(action(self, "Previous", "Previous page", partial(self._turn, -1), ["Down", "PgDown"]))
        self.addAction(action(self, "Undo", "Take back the last decision", session.undo, "Ctrl+Z"))
        for place, keys in enumerate((FOUR_KEYS, TWO_KEYS)):
            self.addAction(action(self, self.mode.itemText(place), "Compare anew", partial(self.present, place), keys))
        self.mode.activated.connect(self.present)
        for picker in self.pickers:
            described(picker, "Run", "A recent result of this case")
            picker.setMinimumWidth(160)
            picker.activated.connect(self._compare)
        self.slider.valueChanged.connect(self._draw_page)
        self.differences.toggled.connect(self._draw_page)

    def present(self, mode: int) -> None:
        earlier_runs = mode == TWO_RUNS
        self.mode.setCurrentIndex(mode)
        self._runs = list(self._session.runs)
        present = self._runs.index(self._session.study.run)
        for picker, chosen in zip(self.pickers, ((present - 1) % len(self._runs), present), strict=True):
            picker.clear()
            picker.addItems(run_titles(self._runs))
            picker.setCurrentIndex(chosen)
            picker.setVisible(earlier_runs)
        for view in self.views[2:]:
            view.setVisible(not earlier_runs)
        show_in_front(self)
        self._compare()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turn(self._wheel.notches(event.angleDelta().y()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._runs = []
        self._clear("")

    def _turn(self, pages: int) -> None:
        self.slider.setValue(self.slider.value() + pages)

    def _compare(self) -> None:
        study, position = self._session.study, self._workspace.position
        earlier_runs, page = self.mode.currentIndex() == TWO_RUNS, self.slider.value() if self.result else None
        if earlier_runs and len(self._runs) < 2:
            self._clear(ONE_RUN_ONLY)
            return
        runs = [self._runs[picker.currentIndex()] for picker in self.pickers]
        titles = [picker.currentText() for picker in self.pickers]

        def job(progress: Progress) -> tuple[Comparison, int]:
            made = compare_runs(study, runs, titles, progress) if earlier_runs else compare_algorithms(study, progress)
            return made, made.first_page(position) if page is None else page

        self._clear("Comparing…")
        self._session.submit("comparison", job, self._show, self._fail)

    def _fail(self, error: UserError) -> None:
        self._clear(str(error))

    def _clear(self, message: str) -> None:
        self.result = None
        self._session.drop("comparison")
        self._session.drop("comparison page")
        for view in self.views:
            view.stand_for(None)
        for plot in (*(view.plot for view in self.views), self.disagreement, self.convergence):
            plot.show_message(message)
        for emptied in (self.key, self.verdict, self.place):
            emptied.clear()
        self.table.hide()
        self.slider.hide()
        self.export.setEnabled(False)

    def _show(self, made: tuple[Comparison, int]) -> None:
        result, page = made
        self.slider.setMaximum(result.places.pages - 1)
        self.slider.setValue(page)
        self.slider.setVisible(result.places.pages > 1)
        self.result = result
        for view, contender in zip(self.views, result.contenders, strict=False):
            view.stand_for(contender, result.difference_text(contender))
        for name, colour in zip(result.names, result.colours, strict=True):
            self.key.addItem(QListWidgetItem(swatch(colour), name))
        self.verdict.setText(result.verdict)
        self.table.show_figures(result)
        self.table.show()
        self.convergence.show_chart(convergence_curves(result))
        self.export.setEnabled(True)
        self._draw_page()

    def _draw_page(self) -> None:
        result, number, differences = self.result, self.slider.value(), self.differences.isChecked()
        if result is None:
            return

        def show(drawn: tuple[list[Chart], Chart, str]) -> None:
            charts, disagreement, caption = drawn
            for view, chart in zip(self.views, charts, strict=False):
                view.plot.show_chart(replace(chart, title="", legend=False), keep_zoom=True)
            self.disagreement.show_chart(replace(disagreement, title=""), keep_zoom=True)
            self.place.setText(caption)

        self._session.submit("comparison page", lambda _: page_charts(result, number, differences), show, quiet=True)

    def _export(self) -> None:
        if result := self.result:
            number = self.slider.value()
            export_into_new_folder(
                self, self._session, FOLDER, lambda folder, _: write_comparison(result, number, folder)
            )
