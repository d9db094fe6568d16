"""The Risk factors tab."""

from dataclasses import replace

from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.prediction.page import PredictionPage
from medclust_gui.ui.table.risk import views
from medclust_gui.ui.table.risk.odds_view import OddsView
from medclust_gui.workflows.table.risk_command import analyse_study


class RiskPage(PredictionPage):
    name, verb, settings_type = "risk", "Analyse risk factors…", RiskSettings
    analyse = staticmethod(analyse_study)
    invitation = (
        "Which columns go with the outcome, and how well do they predict it in patients who were held out? This gives "
        "Table 1, odds ratios, ROC curves, correlations and principal components."
    )

    def __init__(self, session: Session) -> None:
        tabs = {
            "Table 1": views.table_one_view,
            "Odds ratios": lambda analysis: OddsView(analysis, self._set_reference),
            "Models": views.models_view,
            "Single factors": views.single_factors_view,
            "Correlation": views.correlation_view,
            "Normality": views.normality_view,
            "PCA": views.components_view,
            "3-D": views.three_factor_view,
        }
        super().__init__(session, tabs)

    @property
    def settings(self) -> RiskSettings:
        """Reference levels go with the result that they were chosen on: other rows may lack them."""
        return super().settings if self.shown else replace(super().settings, reference=())

    def _set_reference(self, factor: str, level: str) -> None:
        others = [rule for rule in self.settings.reference if not rule.startswith(f"{factor}=")]
        self.run(replace(self.settings, reference=(*others, f"{factor}={level}")))
