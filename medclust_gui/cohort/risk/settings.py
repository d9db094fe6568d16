"""The settings of a risk factor analysis."""

from dataclasses import dataclass

from medclust_gui.cohort.prediction.settings import PredictionSettings
from medclust_gui.jobs.settings import setting


@dataclass(frozen=True)
class RiskSettings(PredictionSettings):
    neighbours: int = setting(
        5, "Neighbours", "How many similar patients vote in k-NN (k).", within=(1, 50), advanced=True, metavar="K"
    )
    components: int = setting(
        7,
        "Principal components",
        "How many components the reduced models use.",
        within=(1, 50),
        advanced=True,
        metavar="N",
    )
    reference: tuple[str, ...] = setting(
        (),
        "Reference levels",
        'What odds ratios compare with, in place of "no", the first of two levels or the commonest. May be repeated.',
        in_form=False,
        repeated=True,
        metavar="COL=LEVEL",
    )
