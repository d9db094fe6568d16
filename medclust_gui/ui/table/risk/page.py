"""The Risk factors tab."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from medclust_gui.cohort.choices import named_columns, split_rule
from medclust_gui.cohort.risk.findings import Comparison, RiskAnalysis
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.table import FACTORS
from medclust_gui.figures.table.risk.tables import scores_by_model
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.prediction.baseline_question import ask_adjustment
from medclust_gui.ui.table.prediction.calibration_view import calibration_view
from medclust_gui.ui.table.prediction.entry_questions import ask_units
from medclust_gui.ui.table.prediction.follow_up_question import FollowUpButton
from medclust_gui.ui.table.prediction.page import Analyse, PredictionPage
from medclust_gui.ui.table.risk import views
from medclust_gui.ui.table.risk.ratios_view import RatiosView
from medclust_gui.ui.widgets.controls import action, button, described, menu_text
from medclust_gui.workflows.table.derived import chosen_of
from medclust_gui.workflows.table.risk_command import analyse_study


class RiskPage(PredictionPage):
    name, verb, settings_type = "risk", "Analyse risk factors…", RiskSettings
    analyse = staticmethod(analyse_study)
    invitation = (
        "Which columns go with the outcome, and how well do they predict it in patients who were held out? This gives "
        "Table 1, odds ratios, ROC curves and calibration; with a follow-up time, survival curves and hazard ratios."
    )

    def __init__(self, session: Session) -> None:
        tabs: dict[str, Callable[[RiskAnalysis], QWidget]] = {
            "Table 1": views.table_one_view,
            "Ratios": lambda analysis: RatiosView(analysis, self._ratio_controls()),
            "Survival": lambda analysis: views.survival_view(analysis, self._report_curves),
            "Models": views.models_view,
            "Threshold": lambda found: calibration_view(
                scores_by_model(found), found.settings.threshold, self.keep_threshold
            ),
            "Single factors": views.single_factors_view,
            "Correlation": views.correlation_view,
            "Normality": views.normality_view,
            "PCA": views.components_view,
            "3-D": views.three_factor_view,
        }
        super().__init__(session, tabs, FollowUpButton(session))

    @property
    def settings(self) -> RiskSettings:
        """What names columns or levels goes with the result that it was chosen on: other rows may lack them."""
        settings = super().settings
        return settings if self.shown else replace(settings, reference=(), unit=(), adjust=(), curves=())

    def run(self, settings: RiskSettings, analyse: Analyse | None = None) -> None:
        """A factor that is no longer at baseline has no curves to report."""
        curves = tuple(name for name in settings.curves if name in settings.baseline or not settings.baseline)
        super().run(replace(settings, curves=curves), analyse)

    def _ratio_controls(self) -> list[QWidget]:
        references = described(
            QPushButton("Reference levels"), "Reference levels", "What other levels are compared with."
        )
        menu = QMenu(references)
        for each in (each for each in self.shown.comparisons if each.levels):
            levels = menu.addMenu(menu_text(each.factor))
            levels.aboutToShow.connect(partial(self._list_levels, levels, each))
        references.setMenu(menu)
        references.setEnabled(not menu.isEmpty())
        units = button("Units…", "Choose the step that each measurement's ratio is for.", self._ask_units)
        units.setEnabled(bool(self.shown.measured_by_p))
        return [
            button("Adjust for…", "Choose the columns that the ratios are adjusted for.", self._ask_adjustment),
            units,
            references,
        ]

    def _list_levels(self, menu: QMenu, each: Comparison) -> None:
        menu.clear()
        for level in each.levels:
            choose = partial(self._set_reference, each.factor, level)
            menu.addAction(action(menu, menu_text(level), "Compare the other levels with this one", choose))

    def _set_reference(self, factor: str, level: str) -> None:
        others = [rule for rule in self.settings.reference if not rule.startswith(f"{factor}=")]
        self.run(replace(self.settings, reference=(*others, f"{factor}={level}")))

    def _ask_units(self) -> None:
        table = self.session.study.source.table
        given = {column.name: step for column, _, step in (split_rule(rule, table) for rule in self.settings.unit)}
        measured = [each.factor for each in self.shown.comparisons if not each.levels]
        if (rules := ask_units(self, {name: given.get(name, "") for name in measured})) is not None:
            self.run(replace(self.settings, unit=rules))

    def _ask_adjustment(self) -> None:
        table = chosen_of(self.session.study).table
        factors = [each.factor for each in self.shown.comparisons]
        names = list(dict.fromkeys([*factors, *(column.name for column in table.with_role(*FACTORS))]))
        if (adjust := ask_adjustment(self, names, named_columns(self.settings.adjust, table))) is not None:
            self.run(replace(self.settings, adjust=adjust))

    def _report_curves(self, places: list[int]) -> None:
        by_factor = self.shown.survival.by_factor
        self.keep_settings("Choose survival curves", curves=tuple(by_factor[place].by for place in places))
