"""How well the clusters recover the target's classes."""

from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.table.charts import accuracy_chart, confusion_chart
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.page import WAITING, Page
from medclust_gui.ui.widgets.controls import column, label
from medclust_gui.workflows.table.derived import Subgroups

NO_TARGET = "Choose the subtype column as the target above, to see how well the clusters match it."


class SubtypesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.verdict, self.confusion, self.accuracy = label(), ChartWidget(), ChartWidget()
        layout = column(self.verdict, margin=6)
        layout.addWidget(self.confusion, 1)
        layout.addWidget(self.accuracy, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        study = self.session.study
        if not self.session.has_run or (target := study.run.prepared.cohort.target) is None:
            self.forget()
            self.verdict.clear()
            self.confusion.show_message(WAITING if study.state.settings.target else NO_TARGET)
            self.accuracy.show_message("")
            return
        colours = study.kind.colours(study)

        def work(subgroups: Subgroups) -> tuple[str, Chart, Chart]:
            score, classes = subgroups.score, len(target.classes)
            assert score is not None
            advice = f" Each class is matched to one cluster, so try {classes} clusters." * (classes != len(colours))
            return subgroups.verdict + advice, confusion_chart(score, target), accuracy_chart(score, target, colours)

        self.work_out(work, lambda made: self._show(*made))

    def _show(self, verdict: str, confusion: Chart, accuracy: Chart) -> None:
        self.verdict.setText(verdict)
        self.confusion.show_chart(confusion)
        self.accuracy.show_chart(accuracy)
