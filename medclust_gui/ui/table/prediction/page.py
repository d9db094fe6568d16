"""A tab that predicts the target: it asks for the baseline columns, runs its analysis, and shows the result."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtWidgets import QTabWidget, QWidget

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.baseline import baseline_cohort
from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.target import Cohort
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import some_of
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import add_rules
from medclust_gui.ui.table.page import Page
from medclust_gui.ui.table.prediction.baseline_question import ask_baseline
from medclust_gui.ui.table.prediction.entry_questions import labels_button
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import button, column, label, row, show_text
from medclust_gui.ui.widgets.settings_form import SettingsForm
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.edits import with_analysis
from medclust_gui.workflows.table.results import Results, analyses_of

NO_TARGET = " First choose the outcome as the target, above."
OUTDATED = " The last result was for other rows, columns or classes, so it is not shown."
CODES = (
    "These values lie apart from the rest of their columns, and may stand for “not measured”:\n\n{}\n\n"
    "To decide one by one, cancel and use the Columns panel."
)
SETTLEMENTS = {"Count as missing": "missing", "Keep as real values": "real"}

Analyse = Callable[[Study, Any, Progress], Any]


class PredictionPage(Page):
    name: ClassVar[str]  # of the analysis among the study's edits
    verb: ClassVar[str]
    invitation: ClassVar[str]
    settings_type: ClassVar[type]

    def __init__(self, session: Session, views: Mapping[str, Callable[[Any], QWidget]], *buttons: QWidget) -> None:
        """Each of `views` makes one tab's content from the analysis, when that tab is first looked at."""
        super().__init__(session)
        self.shown: Any = None
        self._results: Results | None = None
        self._views, self._built = views, dict[str, QWidget]()
        self._wanted: Any = None  # settings chosen while there was nothing to run
        self.start = button(self.verb, "Choose the columns known at baseline, then analyse.", self.ask_and_run)
        self.adjust = button("Settings…", "Change how the analysis is made and validated.", self._ask_settings)
        self.labels = labels_button(self, session)
        self.verdict, self.warning, self.results = label(), label(tone="notice"), QTabWidget(documentMode=True)
        for title in views:
            holder = QWidget()
            holder.setLayout(column())
            self.results.addTab(holder, title)
        self.results.currentChanged.connect(self._build_current)
        layout = column(row(self.start, *buttons, None, self.labels, self.adjust), self.verdict, self.warning, margin=6)
        layout.addWidget(self.results, 1000)
        layout.addStretch(1)
        self.setLayout(layout)
        self.setFocusProxy(self.start)

    @staticmethod
    def analyse(study: Study, settings: Any, progress: Progress) -> Any:
        raise NotImplementedError

    @property
    def settings(self) -> Any:
        last = getattr(self.session.study.state.edits, self.name)
        return self._wanted or (last.settings if last else self.settings_type())

    def view(self, title: str) -> Any:
        """Show one tab of the result, and return its content."""
        self.results.setCurrentIndex(list(self._views).index(title))
        return self._built[title]

    def ask_and_run(self) -> None:
        study = self.session.study
        screen = partial(baseline_cohort, study.source.table, study.state.settings)
        self.submit_step(self.name, lambda _: screen(), lambda screened: self._ask_baseline(study, *screened))

    def run(self, settings: Any, analyse: Analyse | None = None) -> None:
        study = self.session.study

        def keep(analysis: Any) -> None:
            self._wanted = None
            step = partial(with_analysis, name=self.name, analysis=analysis, basis=study.state.settings)
            self.session.decide(self.verb.rstrip("…"), step)

        self.submit_step(self.name, partial(analyse or self.analyse, study, settings), keep)

    def run_again(self, settings: Any) -> None:
        self.run(settings)

    def keep_threshold(self, threshold: float | None) -> None:
        self.keep_settings("Move the threshold", threshold=threshold)

    def keep_settings(self, step: str, **changes: Any) -> None:
        """Change what only the showing of the result depends on. The tab that asks for it shows it already."""
        settings = replace(self.shown.settings, **changes)
        if settings != self.shown.settings:
            self.shown = changed = replace(self.shown, settings=settings)
            self.session.decide(step, lambda study: study.edited(**{self.name: changed}), gesture=(self.name, step))

    def refresh(self) -> None:
        study = self.session.study
        results, has_target = analyses_of(study).get(self.name), bool(study.state.settings.target)
        analysis = results and results.analysis
        self.start.setEnabled(has_target)
        if results is None:
            outdated = getattr(study.state.edits, self.name) is not None
            self.verdict.setText(self.invitation + (NO_TARGET if not has_target else OUTDATED if outdated else ""))
        else:
            self.verdict.setText(results.headline())
        show_text(self.warning, " ".join(analysis.caveats.warnings) if analysis else "")
        self.results.setVisible(analysis is not None)
        before = self._results
        relabelled = (
            results and before and (results.labels.rules, results.titles) != (before.labels.rules, before.titles)
        )
        self._results = results
        if analysis is not self.shown or relabelled:
            self.shown = analysis
            while self._built:
                old = self._built.popitem()[1]
                old.hide()
                old.deleteLater()
            self._build_current()

    def _build_current(self) -> None:
        title = list(self._views)[self.results.currentIndex()]
        if self._results is not None and title not in self._built:
            self._built[title] = self._views[title](self._results.labelled)
            self.results.currentWidget().layout().addWidget(self._built[title])  # type: ignore[union-attr]
            self._built[title].show()

    def _ask_baseline(self, study: Study, cohort: Cohort, target: Target, caveats: Caveats) -> None:
        usable = [factor.name for factor in cohort.factors]
        offered = {*usable, *(each.column for each in caveats.giveaways)}
        names = [name for name in study.source.table.names if name in offered]
        baseline = ask_baseline(self, caveats.target, names, _last_answer(study) or usable, caveats.giveaways)
        codes = [code for code in caveats.codes if code.rpartition("=")[0] in (target.name, *baseline)]
        if baseline and self._settle(codes):
            self.run(replace(self.settings, baseline=baseline))

    def _settle(self, codes: list[str]) -> bool:
        """Whether to go on, once the user has said what likely missing codes mean."""
        if not codes:
            return True
        answer = dialogs.ask(self, CODES.format(some_of(codes, 12)), [*SETTLEMENTS, dialogs.CANCEL])
        if answer in SETTLEMENTS:
            add_rules(self.session, answer, SETTLEMENTS[answer], codes)
        return answer in SETTLEMENTS

    def _ask_settings(self) -> None:
        form = SettingsForm(self.settings)
        if dialogs.confirmed(self, "Settings", "Apply", form):
            self._wanted = replace(self.settings, **form.values())
            if self.shown is not None:
                self.run_again(self._wanted)


def _last_answer(study: Study) -> tuple[str, ...]:
    """The baseline columns last given for this target, on either tab."""
    edits, target = study.state.edits, study.state.settings.target
    names = [name for name, basis in edits.basis.items() if name in ("risk", "tree") and basis.target == target]
    return next(filter(None, (getattr(edits, name).settings.baseline for name in reversed(names))), ())
