"""Finds numbers that cannot be right, such as a pulse of 7 or a result 100 times too large.

Laboratory values are skewed, so distance from the mean proves nothing. What counts is a gap: on the logarithmic scale,
a true extreme lies nearer to its neighbour than that neighbour lies to the median. The thresholds are tuned.
"""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.measures import UNBOUNDED, measure_of
from medclust_gui.cohort.missing_codes import MIN_MEASUREMENTS, SENTINELS, likely_missing_codes
from medclust_gui.cohort.table import Column, Role

MAX_SHARE = 0.05  # of a column at one end; more are a second population, unless they are plainly in another unit
MAX_SHARE_IN_OTHER_UNIT = 0.25
FAR_RATIO, SURE_RATIO = 4, 20  # between a value and its neighbour towards the median
FAR_SPREADS, SURE_SPREADS = 6, 20  # from the median, in robust standard deviations of the logarithm
TIGHT_RATIO = 2  # enough in a column as tight as a temperature's
NORMAL_NINETIETH = 1.2816  # the 90th centile of the standard normal distribution
SCORE_START = 3  # a scale that starts this low is judged by its own ends alone
NONE = np.zeros(0)


@dataclass(frozen=True, eq=False)
class Slips:
    """Distinct numbers of one column."""

    impossible: np.ndarray
    far: np.ndarray  # a long way from the rest, and yet perhaps true

    def wrong(self, far_too: bool) -> np.ndarray:
        return np.append(self.impossible, self.far) if far_too else self.impossible


NO_SLIPS = Slips(NONE, NONE)


def find_slips(column: Column) -> Slips:
    """Likely codes for missing are left to `likely_missing_codes`."""
    if column.role is not Role.MEASURED or not len(values := column.ascending):
        return NO_SLIPS
    impossible, far = [NONE], [NONE]
    if measure := measure_of(column):
        possible = (values >= measure.possible[0]) & (values <= measure.possible[1])
        impossible.append(values[~possible])
        values = values[possible]
    bounded = measure is not None and measure.possible != UNBOUNDED
    if len(values) >= MIN_MEASUREMENTS and not (bounded and values[0] <= SCORE_START):
        for beyond, sure in _ends(values):
            if sure or measure is None or bounded:
                (impossible if sure else far).append(beyond)
    if not any(map(len, impossible + far)):
        return NO_SLIPS
    wrong, odd = np.unique(np.concatenate(impossible)), np.unique(np.concatenate(far))
    raised = np.isin(np.append(wrong, odd), SENTINELS).any()
    codes = [*map(float, likely_missing_codes(column.as_written()))] if raised else []
    return Slips(np.setdiff1d(wrong, codes), np.setdiff1d(odd, codes))


def _ends(values: np.ndarray) -> list[tuple[np.ndarray, bool]]:
    """The values beyond a gap at either end, and whether they are surely wrong."""
    n_negative = int(values.searchsorted(0.0))
    if n_negative > MAX_SHARE * len(values):
        few = max(1, int(MAX_SHARE * len(values)))
        if values[-1] - values[0] <= FAR_RATIO * (values[-few - 1] - values[few]):
            return []
        high = [values[start:] for start in _linear_gap(values)]
        low = [values[: len(values) - start] for start in _linear_gap(-values[::-1])]
        return [(beyond, False) for beyond in (*high, *low)]
    positive = values[values.searchsorted(0.0, "right") :]
    if len(positive) < MIN_MEASUREMENTS:
        return []
    spread = (positive[len(positive) // 2] - positive[len(positive) // 10]) / NORMAL_NINETIETH
    ends = []
    if n_negative and values[n_negative] - values[n_negative - 1] > FAR_SPREADS * spread > 0:
        ends.append((values[:n_negative], False))
    if not (positive[1:] >= TIGHT_RATIO * positive[:-1]).any():
        return ends
    ends += [(positive[start:], sure) for start, sure in _ratio_gap(np.log(positive))]
    for start, sure in _ratio_gap(-np.log(positive[::-1])):
        stop = len(positive) - start
        # Any quantity that reaches down to zero has values far below their neighbours, as a ratio.
        if positive[stop] - positive[stop - 1] > spread:
            ends.append((positive[:stop], sure))
    return ends


def _ratio_gap(logs: np.ndarray) -> list[tuple[int, bool]]:
    """Where, if anywhere, these ascending logarithms break off at their upper end."""
    n = len(logs)
    starts = np.arange(n - int(MAX_SHARE_IN_OTHER_UNIT * n), n)
    for start in starts[logs[starts] - logs[starts - 1] >= np.log(TIGHT_RATIO)].tolist():
        median, ratio = logs[start // 2], np.exp(logs[start] - logs[start - 1])
        spread = (logs[start * 9 // 10] - median) / NORMAL_NINETIETH
        if spread == 0:  # most results are at one limit of detection
            continue
        spreads, few = (logs[start] - median) / spread, n - start <= max(1, MAX_SHARE * n)
        apart = np.log(ratio) > logs[start - 1] - median
        if apart and spreads > SURE_SPREADS and (few or ratio >= SURE_RATIO):
            return [(start, bool(ratio >= 2 * FAR_RATIO or logs[start - 1] - median < np.log(ratio) / 4))]
        if few and spreads > FAR_SPREADS and (ratio >= SURE_RATIO or (apart and ratio >= FAR_RATIO)):
            return [(start, bool(ratio >= SURE_RATIO))]
    return []


def _linear_gap(values: np.ndarray) -> list[int]:
    """The same for a column with both signs: a gap several times as wide as all that lies below it."""
    n = len(values)
    starts = np.arange(n - max(1, int(MAX_SHARE * n)), n)
    ranges = values[starts - 1] - values[n - starts]
    return starts[(values[starts] - values[starts - 1] > FAR_RATIO * ranges) & (ranges > 0)][:1].tolist()
