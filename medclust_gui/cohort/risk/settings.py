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
        'What the ratios compare with, in place of "no", the first of two levels or the commonest. May be repeated.',
        in_form=False,
        repeated=True,
        metavar="COL=LEVEL",
    )
    unit: tuple[str, ...] = setting(
        (),
        "Units of the ratios",
        "The step of a measured factor that its odds or hazard ratio is for, as in age=5. May be repeated.",
        in_form=False,
        repeated=True,
        metavar="COL=STEP",
    )
    adjust: tuple[str, ...] = setting(
        (),
        "Adjusted for",
        "The columns that every ratio is adjusted for. By default the factors are adjusted for each other.",
        in_form=False,
        metavar="A,B",
    )
    summary: str = setting(
        "auto",
        "Table 1 summary",
        "How a measured factor is summed up.",
        choices={"auto": "Mean (SD), or median (IQR) if skewed", "mean": "Mean (SD)", "median": "Median (IQR)"},
    )
    curves: tuple[str, ...] = setting(
        (),
        "Survival curves",
        "The factors whose curves the report draws. By default, the four with the smallest log-rank p.",
        in_form=False,
        metavar="A,B",
    )
    ties: str = setting(
        "efron",
        "Tied times",
        "How Cox regression treats events at one time. Efron's is R's default, Breslow's that of SPSS and Stata.",
        choices={"efron": "Efron", "breslow": "Breslow"},
        advanced=True,
    )
