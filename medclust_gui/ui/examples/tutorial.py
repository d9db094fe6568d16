"""The window that goes through the lessons. It leaves the open case alone."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTabBar, QWidget

from medclust_gui.figures.lessons import Lesson, Outcome, all_lessons
from medclust_gui.figures.pdf.document import Table
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.charts.grid import ChartGrid
from medclust_gui.ui.following_job import FollowingJob
from medclust_gui.ui.widgets.controls import button, column, label, row
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.ui.widgets.setting_slider import SettingSlider
from medclust_gui.ui.workers import Workers


class Tutorial(QDialog):
    def __init__(self, parent: QWidget, workers: Workers) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples (synthetic data)")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.resize(1120, 690)
        self._lessons = all_lessons()
        self._job = FollowingJob(workers.submit, self._draw, self._explain)
        self.lesson = self._lessons[0]
        self.settings: Any = self.lesson.settings
        self.sliders: dict[str, SettingSlider] = {}

        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName("Lesson")
        for lesson in self._lessons:
            self.tabs.setTabToolTip(self.tabs.addTab(lesson.name), lesson.topic)
        self._back = button("&Back", "Go to the lesson before.", partial(self._turn, -1))
        self._next = button("&Next", "Go to the next lesson.", partial(self._turn, 1))
        self._next.setDefault(True)
        self.title, self.text, self.verdict = label(tone="title"), label(), label(tone="notice")
        self.charts = ChartGrid()
        self.table = ResultTable()
        self.table.setToolTip("What was measured on this example.")
        self._controls = column()
        below = row(self.table, column(self._controls, self.verdict, None))
        below.setSpacing(12)
        below.setStretch(0, 3)
        below.setStretch(1, 2)
        top = row(self.tabs, None, self._back, self._next)
        layout = column(top, self.title, self.text, self.charts, below, margin=10)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._begin)
        self.charts.point_clicked.connect(self._click)

    def open_lesson(self, name: str) -> None:
        index = [lesson.name for lesson in self._lessons].index(name)
        if index == self.tabs.currentIndex():
            self._begin(index)
        self.tabs.setCurrentIndex(index)

    def _turn(self, step: int) -> None:
        self.tabs.setCurrentIndex(self.tabs.currentIndex() + step)

    def _begin(self, index: int) -> None:
        lesson = self.lesson = self._lessons[index]
        self.settings = lesson.settings
        self._back.setEnabled(index > 0)
        self._next.setEnabled(index < len(self._lessons) - 1)
        self.title.setText(f"{lesson.name}: {lesson.topic}")
        self.text.setText(lesson.text)
        for slider in self.sliders.values():
            slider.hide()
            slider.deleteLater()
        self.sliders = {name: SettingSlider(self.settings, name, step) for name, step in lesson.sliders.items()}
        for slider in self.sliders.values():
            slider.edited.connect(self._change)
            self._controls.addWidget(slider)
        self._clear("Working…")
        self._work()

    def _click(self, chart: int, point: int) -> None:
        if self.lesson.clicked and chart > 0:
            self.sliders[self.lesson.clicked].slider.setValue(point)

    def _change(self, name: str, value: Any) -> None:
        self.settings = replace(self.settings, **{name: value})
        self._work()

    def _work(self) -> None:
        lesson, settings = self.lesson, self.settings
        self._job.run(lambda progress: (lesson, lesson.work(settings, progress)))

    def _draw(self, result: tuple[Lesson, Outcome]) -> None:
        lesson, outcome = result
        if lesson is self.lesson:
            self.charts.show_charts(outcome.charts, lesson.per_row, linked=0 if lesson.clicked else len(outcome.charts))
            self.verdict.setText(outcome.verdict)
            self._tabulate(outcome.table)

    def _tabulate(self, table: Table) -> None:
        self.table.show_table(table)
        self.table.fit_height()

    def _explain(self, error: UserError) -> None:
        self._clear(str(error))

    def _clear(self, message: str) -> None:
        self.charts.show_message(message)
        self.table.setRowCount(0)
        self.verdict.clear()
