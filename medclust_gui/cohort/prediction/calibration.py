"""How well held-out risks match what happened, and what follows from calling a patient positive at a threshold."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.prediction.estimate import Z95, Estimate, proportion
from medclust_gui.cohort.prediction.logistic import fit_logistic
from medclust_gui.jobs.progress import SILENT

STEPS = 1_000  # of risk from 0 to 1; a threshold is a whole number of them
MOST_GROUPS, FEWEST_GROUPS, PATIENTS_PER_GROUP = 10, 3, 25


@dataclass(frozen=True)
class OperatingPoint:
    """Patients whose risk is at least `threshold` are called positive."""

    threshold: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    positive: float  # the share of patients called positive


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of a target with two classes. Counts are of patients, and are averaged over the repeats."""

    counts: np.ndarray  # (no event, event) x steps of risk
    groups: np.ndarray  # of rising risk x (mean predicted risk, events, patients)
    slope: Estimate  # of the outcome on the logit of the risk: 1 is right, and below it the risks are too extreme

    @property
    def observed(self) -> float:
        return float(self.counts[1].sum() / self.counts.sum())

    @property
    def expected(self) -> float:
        return float(np.average(self.groups[:, 0], weights=self.groups[:, 2]))

    def at(self, threshold: float | None) -> OperatingPoint:
        """None takes the event's rate, which is picked by no score and so flatters none."""
        step = min(max(round(STEPS * (self.observed if threshold is None else threshold)), 1), STEPS - 1)
        true_negative, false_negative = self.counts[:, :step].sum(axis=1).tolist()
        false_positive, true_positive = self.counts[:, step:].sum(axis=1).tolist()
        return OperatingPoint(
            step / STEPS,
            proportion(true_positive, true_positive + false_negative),
            proportion(true_negative, true_negative + false_positive),
            proportion(true_positive, true_positive + false_positive),
            proportion(true_negative, true_negative + false_negative),
            float((true_positive + false_positive) / self.counts.sum()),
        )


def calibrate(risks: np.ndarray, events: np.ndarray, n_patients: int) -> Calibration:
    """`risks` and `events` (0 or 1) have one entry per held-out prediction, of `n_patients` different patients."""
    weight = n_patients / len(risks)
    steps = np.floor((STEPS * risks).round(6)).astype(np.intp)
    counts = count_table(events, steps, shape=(2, STEPS + 1)) * weight

    n_groups = min(max(n_patients // PATIENTS_PER_GROUP, FEWEST_GROUPS), MOST_GROUPS)
    group = np.searchsorted(np.quantile(risks, np.arange(1, n_groups) / n_groups), risks)
    risk, n_events, size = (np.bincount(group, each)[np.unique(group)] for each in (risks, events, None))

    used = np.flatnonzero(counts.any(axis=0))
    middles = (np.bincount(steps, risks)[used] / np.bincount(steps)[used]).clip(0.5 / STEPS, 1 - 0.5 / STEPS)
    logits = np.log(middles / (1 - middles))
    slope, error = np.ravel(fit_logistic(logits[None], counts[1, used], counts[:, used].sum(axis=0), SILENT)).tolist()
    groups = np.column_stack([risk / size, n_events * weight, size * weight])
    return Calibration(counts, groups, Estimate(slope, slope - Z95 * error, slope + Z95 * error))


def brier_score(shares: np.ndarray, classes: np.ndarray, patients: np.ndarray) -> Estimate:
    """The mean squared error of the risk; with more than two classes, summed over them. 0 is best."""
    errors = (shares - np.eye(shares.shape[1])[classes]) ** 2
    losses = errors[:, 1] if shares.shape[1] == 2 else errors.sum(axis=1)
    score = float(losses.mean())
    reach = Z95 * float(np.linalg.norm(np.bincount(patients, losses - score))) / len(losses)
    return Estimate(score, max(score - reach, 0), score + reach)
