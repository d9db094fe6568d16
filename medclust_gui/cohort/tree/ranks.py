"""Each column sorted once. Every node of every tree grown on these records then counts instead of sorting."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class RankedRecords:
    """A bin is one distinct value of one column. Bins run by column, then by value; the last is "missing"."""

    values: np.ndarray  # records x columns
    is_category: np.ndarray  # per column
    bins: np.ndarray  # records x columns
    bin_value: np.ndarray
    first_bin: np.ndarray  # per column, and then the missing bin

    @property
    def n_codes(self) -> int:
        """One more than the highest category code."""
        of_category = np.repeat(self.is_category, np.diff(self.first_bin))
        return int(self.bin_value[of_category].max(initial=-1)) + 1


def rank_records(values: np.ndarray, is_category: np.ndarray) -> RankedRecords:
    values = np.asfortranarray(values, float)
    ranked = [_rank(column) for column in values.T]
    first_bin = np.cumsum([0] + [len(distinct) for distinct, _ in ranked])
    bins = np.empty(values.shape, np.int32, order="F")
    for column, (distinct, ranks) in enumerate(ranked):
        bins[:, column] = np.where(ranks < len(distinct), ranks + first_bin[column], first_bin[-1])
    bin_value = np.concatenate([distinct for distinct, _ in ranked])
    return RankedRecords(values, is_category, np.ascontiguousarray(bins), bin_value, first_bin)


def _rank(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and each record's place among them. Missing values come after the last."""
    lowest = np.fmin.reduce(column)
    with np.errstate(over="ignore"):
        span = np.fmax.reduce(column) - lowest
    if span < len(column) and not (np.floor(column) < column).any():
        # Whole numbers and category codes need no sort at all.
        steps = np.fmin(column - lowest, span + 1).astype(np.intp)
        occurs = np.bincount(steps, minlength=int(span) + 2) > 0
        return np.flatnonzero(occurs[:-1]) + lowest, (np.cumsum(occurs) - 1)[steps]
    # NumPy's vectorised sort gives way to a slow one at the first NaN.
    distinct, ranks = np.unique(np.fmin(column, np.inf), return_inverse=True)
    return distinct[distinct < np.inf], ranks
