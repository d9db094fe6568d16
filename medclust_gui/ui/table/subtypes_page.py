"""How each subgroup fares on the target: its rate, its survival, and how well the subgroups recover the classes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from medclust_gui.figures.table.charts import accuracy_chart, confusion_chart
from medclust_gui.figures.table.outcomes import OUTCOMES_NOTE, curve_colours, rates_chart, rates_table
from medclust_gui.figures.table.prediction.survival import CURVES_NOTE, survival_chart
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.page import WAITING, Page
from medclust_gui.ui.table.prediction.entry_questions import labels_button
from medclust_gui.ui.table.prediction.follow_up_question import FollowUpButton
from medclust_gui.ui.table.prediction.parts import long_page, stacked
from medclust_gui.ui.widgets.controls import column, label, row, show_text
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.workflows.table.labelling import labels_of
from medclust_gui.workflows.table.outcomes import (
    Outcomes,
    circularity_warning,
    labelled,
    outcomes_of,
    rates_in_words,
    survival_in_words,
)

NO_TARGET = "Choose the outcome or subtype as the target above, to see how each subgroup fares."
FRAME_HEIGHT, ROW_HEIGHT = 95, 40  # pixels of the chart of rates
NO_TIME = "Press Follow-up… and name the time to the event, to see each subgroup's survival."


class SubtypesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.verdict, self.rates_text, self.survival_text = label(), label(), label(tone="muted")
        self.rates, self.survival, self.confusion, self.accuracy = (ChartWidget() for _ in range(4))
        self.table, self.follow_up = ResultTable("Rates by subgroup"), FollowUpButton(session)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(long_page(self.rates_text, self.rates, self.table, None), "Rates")
        self.tabs.addTab(stacked(self.survival, self.survival_text), "Survival")
        self.tabs.addTab(stacked(self.verdict, self.confusion, self.accuracy), "Agreement")
        corner = QWidget()
        corner.setLayout(row(self.follow_up, labels_button(self, session)))
        self.tabs.setCornerWidget(corner)
        self.warning = label(tone="notice")
        self.warning.hide()
        self.setLayout(column(self.warning, self.tabs, margin=6))
        self.setFocusProxy(self.tabs)

    def refresh(self) -> None:
        study = self.session.study
        if (outcomes := outcomes_of(study)) is None:
            self.forget()
            for text in (self.verdict, self.rates_text, self.survival_text):
                text.clear()
            for chart in (self.rates, self.survival, self.confusion):
                chart.show_message(WAITING if study.state.settings.target else NO_TARGET)
            self.accuracy.show_message("")
            self.table.hide()
            self.warning.hide()
            self.rates.show()
            return
        colours, labels = study.kind.colours(study), labels_of(study)
        self.work_out(lambda _: self._prepared(labelled(outcomes, labels), colours), lambda show: show(), labels.rules)

    def _prepared(self, outcomes: Outcomes, colours: list[str]) -> Callable[[], None]:
        """Works out what is slow, in a worker, and returns the step that shows it."""
        verdict, warning, otherwise = outcomes.subgroups.verdict, circularity_warning(outcomes), NO_TIME
        try:
            survival = survival_in_words(outcomes)
        except UserError as error:
            survival, otherwise = "", str(error)
        return partial(self._show, outcomes, colours, verdict, warning, survival, otherwise)

    def _show(
        self, outcomes: Outcomes, colours: list[str], verdict: str, warning: str, survival: str, otherwise: str
    ) -> None:
        show_text(self.warning, warning)
        subgroups, target = outcomes.subgroups, outcomes.target
        two_classes = len(target.classes) == 2
        self.rates_text.setText(f"{rates_in_words(outcomes)} {OUTCOMES_NOTE}".strip())
        self.rates.show_chart(rates_chart(outcomes, outcomes.events[-1], colours))
        self.rates.setFixedHeight(FRAME_HEIGHT + ROW_HEIGHT * len(colours))
        self.rates.setVisible(two_classes)
        self.table.show_table(rates_table(outcomes))
        self.table.fit_height()
        self.table.setVisible(not two_classes)
        self.survival_text.setText(survival and f"{survival} {CURVES_NOTE}")
        if survival and outcomes.survival:
            overall, curves = outcomes.survival
            own = curve_colours(outcomes, curves, colours)
            self.survival.show_chart(survival_chart(overall, curves, outcomes.event_name(1), own))
        else:
            self.survival.show_message(otherwise)
        assert subgroups.score is not None
        self.verdict.setText(verdict)
        self.confusion.show_chart(confusion_chart(subgroups.score, target, subgroups.titles))
        self.accuracy.show_chart(accuracy_chart(subgroups.score, target, colours))
