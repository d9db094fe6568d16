"""In a wide table, narrows the search for a node's split to the few columns that can win.

Counting classes per distinct value pays when values repeat. Where most are distinct, one vectorised sort of all the
columns, scored in single precision, is many times faster. The exact search then decides among the best of them.
"""

import numpy as np

from medclust_gui.cohort.tree.ranks import RankedRecords

MIN_COLUMNS = 50
MIN_DISTINCT_SHARE = 0.1  # of the cells of the measured columns
NEAR_BEST = 0.999  # far wider than the rounding of single precision
_CELLS_AT_ONCE = 1 << 19  # with fewer, threads lose time in handing the interpreter to each other


def is_wide(records: RankedRecords) -> bool:
    distinct = np.diff(records.first_bin)[~records.is_category]
    return len(distinct) >= MIN_COLUMNS and bool(distinct.mean() >= MIN_DISTINCT_SHARE * len(records.values))


class Shortlist:
    def __init__(self, records: RankedRecords, classes: np.ndarray) -> None:
        self._measured, self._categories = np.flatnonzero(~records.is_category), np.flatnonzero(records.is_category)
        self._n_classes = int(classes.max()) + 1
        bits = (self._n_classes - 1).bit_length()
        self._class_mask, self._missing = (1 << bits) - 1, len(classes) << bits
        bins = records.bins[:, self._measured]
        is_missing = bins == records.first_bin[-1]
        ranks = np.where(is_missing, len(classes), bins - records.first_bin[self._measured])
        # Records x columns. Sorting these sorts a column's values, and brings their classes along.
        self._keys = np.ascontiguousarray(ranks << bits | classes[:, None], np.min_scalar_type(2 * self._missing))
        self._gappy = is_missing.any(axis=0)

    def columns(self, rows: np.ndarray, min_leaf: int) -> np.ndarray:
        """Every category column, and the measured ones whose best split of these rows is near the best of all."""
        step = max(_CELLS_AT_ONCE // len(rows), 1)
        gains = np.concatenate(
            [self._best_gains(slice(at, at + step), rows, min_leaf) for at in range(0, len(self._measured), step)]
        )
        near = np.flatnonzero(gains > NEAR_BEST * gains.max())
        earliest = near[np.unique(gains[near], return_index=True)[1]]  # a tie goes to it, and small nodes have hundreds
        return np.union1d(self._categories, self._measured[earliest])

    def _best_gains(self, block: slice, rows: np.ndarray, min_leaf: int) -> np.ndarray:
        """Per column, the highest `gini_gain`; of two classes, half of it."""
        keys = np.ascontiguousarray(self._keys[rows, block].T, np.int32)  # the narrowest type that NumPy sorts fast
        keys.sort(axis=1)
        n = np.full((1, 1), len(rows), np.float32)
        classes = keys & self._class_mask
        if self._gappy[block].any():
            known = keys < self._missing
            n = known.sum(axis=1, keepdims=True, dtype=np.float32)
            classes = np.where(known, classes, 0 if self._n_classes == 2 else -1)
        n_left = np.arange(1, len(rows) + 1, dtype=np.float32)
        squares = []
        for members in [classes] if self._n_classes == 2 else (classes == code for code in range(self._n_classes)):
            excess = np.cumsum(members, axis=1, dtype=np.int32).astype(np.float32)
            excess -= excess[: len(n), -1:] / np.maximum(n, 1) * n_left  # without gaps, all columns share one total
            squares.append(np.square(excess, out=excess))
        gains = sum(squares[1:], squares[0])
        allowed = (n_left >= min_leaf) & (n - n_left >= min_leaf)
        gains *= allowed * n / np.maximum(n_left * (n - n_left), 1)
        # No cut can part equal values. Flat arrays are faster, and a column's last place has no gain anyway.
        flat = keys.ravel()
        gains.ravel()[:-1] *= (flat[1:] ^ flat[:-1]) > self._class_mask
        return np.maximum.reduceat(gains.ravel(), np.arange(0, gains.size, len(rows)))  # faster than `max`
