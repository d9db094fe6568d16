"""The stroke-subtype experiment, as one action."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QLayout, QTabWidget, QWidget

from medclust_gui.cohort.experiment import METHODS, TREATMENTS, Experiment, run_experiment
from medclust_gui.cohort.subgroups import SubgroupSettings
from medclust_gui.figures.table.charts import convergence_charts, experiment_chart, meshes
from medclust_gui.figures.table.tables import ORDER_NOTE, experiment_table
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.charts.surface import SurfaceWidget
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.page import Page
from medclust_gui.ui.widgets.controls import button, column, label, row
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.workflows.table.edits import current_analyses, with_analysis

INVITATION = (
    "Does denoising help clusters to find known subtypes? The experiment clusters the table untreated and under three "
    "multifractal denoisers, by k-means and FCM, and scores each against the target."
)


class ExperimentPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Experiment | None = None
        self.verdict = label()
        self.start = button("Run experiment", "Eight clusterings, scored against the target.", self.run)
        self.accuracy, self.table = ChartWidget(), ResultTable("Accuracy by class")
        self.surfaces = [SurfaceWidget() for _ in TREATMENTS]
        self.curves = [ChartWidget() for _ in METHODS]
        squares = QGridLayout()
        for place, surface in enumerate(self.surfaces):
            squares.addWidget(surface, *divmod(place, 2))
            for other in self.surfaces:
                if other is not surface:
                    surface.turned.connect(other.set_angle)
        self.results = QTabWidget(documentMode=True)
        self._add("Accuracy", column(self.accuracy, self.table))
        self._add("Mesh plots", squares)
        self._add("Convergence", column(*self.curves))
        heading = row(self.verdict, self.start)
        heading.setStretch(0, 1)
        layout = column(heading, label(ORDER_NOTE, "muted"), self.results, None, margin=6)
        layout.setStretch(2, 1000)
        self.setLayout(layout)
        self.setFocusProxy(self.start)

    def run(self) -> None:
        study = self.session.study

        def job(progress: Progress) -> Experiment:
            prepared = study.analysed(progress.part(0, 0.1)).run.prepared
            return run_experiment(prepared, study.state.settings, progress.part(0.1, 1))

        self.submit_step("experiment", job, partial(self._keep, study.state.settings))

    def refresh(self) -> None:
        study = self.session.study
        experiment = current_analyses(study).get("experiment")
        self.start.setEnabled(bool(study.state.settings.target))
        self.results.setVisible(experiment is not None)
        if experiment is None:
            hint = "" if study.state.settings.target else " Choose the subtype column as the target above first."
            self.verdict.setText(INVITATION + hint)
        elif experiment is not self._shown:
            self.verdict.setText(experiment.verdict)
            self.accuracy.show_chart(experiment_chart(experiment))
            self.table.show_table(experiment_table(experiment))
            for surface, mesh in zip(self.surfaces, meshes(experiment), strict=True):
                surface.show_chart(mesh)
            for curve, chart in zip(self.curves, convergence_charts(experiment), strict=True):
                curve.show_chart(chart)
        self._shown = experiment

    def _keep(self, settings: SubgroupSettings, experiment: Experiment) -> None:
        self.session.decide("Run experiment", lambda study: with_analysis(study, "experiment", experiment, settings))

    def _add(self, title: str, layout: QLayout) -> None:
        page = QWidget()
        page.setLayout(layout)
        self.results.addTab(page, title)
