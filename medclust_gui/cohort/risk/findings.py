"""What a risk factor analysis finds. Kept apart from the statistics, so that opening a project does not load SciPy."""

from dataclasses import dataclass, field
from math import nan

import numpy as np

from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.estimate import Estimate
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.survival.curves import CurveSet, FollowUpSummary

SIGNIFICANT = 0.05
CLASSIFIERS = ("Logistic regression", "k-NN", "MLP")
ALL_FACTORS, COMPONENTS = "all factors", "principal components"


@dataclass(frozen=True, eq=False)
class Model:
    classifier: str
    inputs: str  # ALL_FACTORS, COMPONENTS or a factor's name
    scores: Scores
    n_patients: int | None = None  # those who have the single factor; None if all were used, with blanks filled

    @property
    def name(self) -> str:
        return f"{self.classifier} on {self.inputs}"

    @property
    def short_name(self) -> str:
        return self.classifier.removesuffix(" regression")


@dataclass(frozen=True)
class Test:
    name: str = "n/a"
    statistic: float = nan
    p: float = nan


@dataclass(frozen=True, eq=False)
class Comparison:
    """One factor across the groups. Of two groups, signs are those of the event less the other."""

    factor: str
    levels: tuple[str, ...]  # none for a measured factor
    summary: np.ndarray  # per group: the count of each level, or mean, SD, median, lower and upper quartile
    known: np.ndarray  # per group
    missing: np.ndarray
    test: Test = Test()  # the one that is corrected and flagged
    further: tuple[Test, ...] = ()
    effect_name: str = ""
    effect: float = nan
    q: float = nan
    quartiles: tuple[float, ...] = ()  # of a measured factor in all groups together: median, lower and upper
    spread: float = nan  # robust, of the same
    skewed: bool = False

    @property
    def overall(self) -> np.ndarray:
        """A column of `summary` for all groups together."""
        if self.levels:
            return self.summary.sum(axis=1)
        means, spreads = np.nan_to_num(self.summary[:2])
        n = int(self.known.sum())
        mean = self.known @ means / n if n else nan
        squares = (self.known - 1) @ spreads**2 + self.known @ (means - mean) ** 2
        return np.array([mean, np.sqrt(squares / (n - 1)) if n > 1 else nan, *(self.quartiles or (nan, nan, nan))])

    @property
    def differs(self) -> bool:
        return self.q < SIGNIFICANT


@dataclass(frozen=True)
class Normality:
    factor: str
    group: str
    n: int
    skewness: float
    distance: float  # Kolmogorov-Smirnov's D from the fitted normal
    p: float


@dataclass(frozen=True)
class Ratio:
    """Of odds or of hazards."""

    factor: str
    contrast: str  # "per 10", or "Y vs N"
    n: int  # rows behind the crude ratio
    crude: Estimate
    crude_p: float
    adjusted: Estimate = field(default_factory=Estimate)
    adjusted_p: float = nan
    adjusted_n: int | None = None
    level: str = ""  # the two sides of a category's contrast
    reference: str = ""

    @property
    def label(self) -> str:
        return f"{self.factor}, {self.contrast}"


@dataclass(frozen=True)
class RatioTable:
    """The odds of one class against all others, or the hazard of the event."""

    event: str
    ratios: tuple[Ratio, ...]
    warnings: tuple[str, ...]
    basis: str  # the rows and terms of the adjusted model


@dataclass(frozen=True, eq=False)
class Survival:
    follow_up: FollowUpSummary
    by_factor: tuple[CurveSet, ...]
    hazards: RatioTable


@dataclass(frozen=True, eq=False)
class Structure:
    """How the factors go together, whatever the target."""

    correlated: tuple[str, ...]
    pearson: np.ndarray
    spearman: np.ndarray
    features: tuple[str, ...]
    shares: np.ndarray  # of the variance, for every component
    loadings: np.ndarray  # kept components x features


@dataclass(frozen=True, eq=False)
class Sample:
    """Patients to plot: all of them, or of a large table a random part."""

    values: dict[str, np.ndarray]  # by measured factor
    classes: np.ndarray


@dataclass(frozen=True, eq=False)
class RiskAnalysis:
    settings: RiskSettings
    target: str
    classes: tuple[str, ...]
    sizes: tuple[int, ...]  # patients per class
    n_rows: int
    comparisons: tuple[Comparison, ...]
    normality: tuple[Normality, ...]
    odds: tuple[RatioTable, ...]
    structure: Structure
    sample: Sample
    models: tuple[Model, ...]
    single_factor_models: tuple[Model, ...]
    validation: str
    caveats: Caveats
    notes: tuple[str, ...]
    survival: Survival | None = None

    @property
    def measured_by_p(self) -> list[str]:
        """The measured factors, the one that differs most surely first."""
        measured = [each for each in self.comparisons if not each.levels]
        ranked = sorted(
            measured, key=lambda each: (np.nan_to_num(each.test.p, nan=2), -np.nan_to_num(abs(each.effect)))
        )
        return [each.factor for each in ranked]
