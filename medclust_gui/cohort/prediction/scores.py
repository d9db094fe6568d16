"""Scores of held-out predictions, each with a 95% interval that counts every patient once."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.prediction.calibration import Calibration, brier_score, calibrate
from medclust_gui.cohort.prediction.estimate import Estimate, wilson_interval
from medclust_gui.cohort.prediction.roc import FALSE_POSITIVE_RATES, rank_by_risk
from medclust_gui.cohort.prediction.validation import Validation

RESAMPLES = 1_000
MAX_RESAMPLED = 2_000  # patients; past this the resampled AUC is normal, and is drawn as such


@dataclass(frozen=True, eq=False)
class Prediction:
    """For the held-out rows of one trial."""

    shares: np.ndarray  # rows x classes
    classes: np.ndarray

    @classmethod
    def of_likeliest(cls, shares: np.ndarray) -> "Prediction":
        return cls(shares, shares.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Scores:
    majority: float  # the accuracy of always naming the largest class
    accuracy: Estimate
    balanced_accuracy: Estimate
    sensitivity: Estimate  # these two need a target of two classes
    specificity: Estimate
    auc: Estimate
    roc: np.ndarray  # true positive rates at FALSE_POSITIVE_RATES
    confusion: np.ndarray  # true x predicted class, per repeat
    brier: Estimate
    calibration: Calibration | None = None  # needs a target of two classes

    @classmethod
    def unknown(cls) -> "Scores":
        """For a model that too few patients can test."""
        none = Estimate()
        return cls(nan, none, none, none, none, none, np.full(len(FALSE_POSITIVE_RATES), nan), np.zeros((0, 0)), none)

    @property
    def majority_brier(self) -> float:
        """The Brier score of giving every patient the cohort's own rates."""
        shares = self.confusion.sum(axis=1) / self.confusion.sum()
        return float(shares @ (1 - shares)) / (2 if len(shares) == 2 else 1)

    @property
    def verdict(self) -> str:
        if isnan(self.accuracy.value):
            return "Too few patients to test"
        ranks = self.auc.low > 0.5
        if self.accuracy.low > self.majority:
            return "Better than the majority baseline" if ranks else "Above the baseline, but the AUC may be chance"
        if ranks:
            return "Ranks better than chance, but no clear gain in accuracy over the majority baseline"
        return "No better than the majority baseline or chance"


class Scorer:
    """Scores any number of models on one validation, with the same resamples of patients for all."""

    def __init__(self, validation: Validation, seed: int) -> None:
        self.validation = validation
        tested = np.concatenate(validation.held_out)
        self._truth, patients = validation.classes[tested], validation.patients[tested]
        self._patients = patients
        self._n_tested = len(np.unique(patients))
        self._n_of_class = [len(np.unique(patients[self._truth == code])) for code in range(validation.n_classes)]
        self._n_patients = n = int(validation.patients.max()) + 1
        rng = np.random.default_rng(seed)
        self._normal = rng.standard_normal((RESAMPLES, 1))
        self._times_drawn = None
        if n <= MAX_RESAMPLED:
            drawn = rng.integers(n, size=(RESAMPLES, n)) + n * np.arange(RESAMPLES)[:, None]
            self._times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(-1, n).astype(float)

    def __call__(self, predictions: Sequence[Prediction], calibrated: bool = True) -> Scores:
        k = self.validation.n_classes
        predicted = np.concatenate([prediction.classes for prediction in predictions])
        risks = np.concatenate([prediction.shares for prediction in predictions])
        confusion = count_table(self._truth, predicted, shape=(k, k))
        shares = confusion.diagonal() / np.maximum(confusion.sum(axis=1), 1)
        recalls = [wilson_interval(share, n) for share, n in zip(shares, self._n_of_class, strict=True)]
        specificity, sensitivity = recalls if k == 2 else (Estimate(), Estimate())
        return Scores(
            float(confusion.sum(axis=1).max() / confusion.sum()),
            wilson_interval(confusion.trace() / confusion.sum(), self._n_tested),
            _mean_of([recall for recall in recalls if not isnan(recall.value)]),
            sensitivity,
            specificity,
            *self._auc(predictions),
            confusion / len(self.validation.repeats),
            brier_score(risks, self._truth, self._patients),
            calibrate(risks[:, 1], self._truth, self._n_tested) if calibrated and k == 2 else None,
        )

    def _auc(self, predictions: Sequence[Prediction]) -> tuple[Estimate, np.ndarray]:
        """The mean over folds, since the risks that different fits give are not on one scale.

        The bootstrap resamples the patients' influences. Every repeat is resampled, so the luck of the folds counts.
        """
        plan = self.validation
        areas, influences, curves = [], [], []
        for repeat in plan.repeats:
            own_areas, influence = [], np.zeros(self._n_patients)
            for block in repeat:
                rows = np.concatenate([plan.held_out[trial] for trial in block])
                shares = np.concatenate([predictions[trial].shares for trial in block])
                if ranking := rank_by_risk(shares, plan.classes[rows]):
                    own_areas.append(ranking.auc)
                    curves.append(ranking.true_positive_rates)
                    influence += np.bincount(plan.patients[rows], ranking.influence, self._n_patients)
            if own_areas:
                areas.append(np.mean(own_areas))
                influences.append(influence / len(own_areas))
        if not areas:
            return Estimate(), np.full(len(FALSE_POSITIVE_RATES), nan)
        if self._times_drawn is None:
            shifts = self._normal * np.linalg.norm(influences, axis=1)
        else:
            shifts = self._times_drawn @ np.transpose(influences)
        auc = float(np.mean(areas))
        low, high = np.quantile(np.array(areas) + shifts, [0.025, 0.975]).clip(0, 1).tolist()
        # A handful of patients can be ranked without a fault by luck, and then every resample is faultless too.
        pairs = wilson_interval(auc, self._n_tested)
        low, high = (pairs.low, pairs.high) if auc in (0, 1) else (min(low, auc), max(high, auc))
        return Estimate(auc, low, high), np.mean(curves, axis=0)


def _mean_of(estimates: list[Estimate]) -> Estimate:
    """Of independent proportions, with their Wilson intervals joined as by Newcombe (1998)."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
    below, above = (float(np.linalg.norm(bound - value)) / len(value) for bound in (low, high))
    mean = float(value.mean())
    return Estimate(mean, mean - below, mean + above)
