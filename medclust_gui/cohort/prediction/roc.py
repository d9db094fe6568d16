"""The ROC curve and the area under it. With more than two classes, the mean of each class against the rest."""

from dataclasses import dataclass

import numpy as np

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class Ranking:
    auc: float
    influence: np.ndarray  # per record: how far the AUC would move if it counted once more
    curves: list[tuple[np.ndarray, np.ndarray]]  # per class: false and true positive rates

    @property
    def true_positive_rates(self) -> np.ndarray:
        """At `FALSE_POSITIVE_RATES`."""
        return np.mean([np.interp(FALSE_POSITIVE_RATES, *curve) for curve in self.curves], axis=0)


def rank_by_risk(shares: np.ndarray, classes: np.ndarray, weights: np.ndarray | None = None) -> Ranking | None:
    """`shares` is records x classes. None if the records are all of one class.

    The influences are the placement values of DeLong, DeLong and Clarke-Pearson (1988), centred and scaled.
    """
    present = np.flatnonzero(np.bincount(classes, weights))
    if len(present) < 2:
        return None
    areas, influence, curves = [], np.zeros(len(classes)), []
    for code in present[1:] if shares.shape[1] == 2 else present:
        distinct, step = np.unique(-shares[:, code], return_inverse=True)
        cells = step + len(distinct) * (classes == code)
        counts = np.bincount(cells, weights, 2 * len(distinct)).reshape(2, -1)
        totals = counts.sum(axis=1, keepdims=True)
        rates = np.zeros((2, len(distinct) + 1))
        rates[:, 1:] = np.cumsum(counts, axis=1) / totals
        false_above, true_above = (rates[:, 1:] + rates[:, :-1]) / 2  # a tie counts as half
        areas.append(true_above @ counts[0] / totals[0, 0])
        influence += ((np.array([true_above, 1 - false_above]) - areas[-1]) / totals).take(cells)
        curves.append((rates[0], rates[1]))
    return Ranking(float(sum(areas) / len(areas)), influence / len(areas), curves)
