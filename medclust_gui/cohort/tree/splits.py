"""The best split of one node by the Gini index, from its class counts per distinct value."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from medclust_gui.cohort.tree.ranks import RankedRecords

MAX_EXHAUSTIVE = 10  # categories; beyond this, with three or more classes, the subset is grown greedily
TIE = 1e-11  # gains this close, relatively, differ by rounding alone


@dataclass(frozen=True, eq=False)
class Split:
    column: int
    left: np.ndarray  # the bins of each side, as places in the node's own list
    right: np.ndarray


def gini_gain(left: np.ndarray, total: np.ndarray, min_leaf: int) -> np.ndarray:
    """The fall in Gini times the records that have the value, for class counts given as classes x candidates.

    Within a node this is proportional to the gain times their share. A side under `min_leaf` scores 0.
    """
    n_left, n = left.sum(axis=0), total.sum(axis=0)
    n_right = n - n_left
    if len(left) == 2:
        spread = 2 * (left[0] * n - total[0] * n_left) ** 2
    else:
        spread = ((left * n - total * n_left) ** 2).sum(axis=0)
    spread[np.minimum(n_left, n_right) < min_leaf] = 0
    return spread / np.maximum(n_left * n_right * n, 1)


def best_split(records: RankedRecords, bins: np.ndarray, counts: np.ndarray, min_leaf: int) -> Split | None:
    """`counts` is classes x `bins`, the bins that occur in the node. Ties go to the earlier column, then value."""
    if not len(bins):
        return None
    edges = np.searchsorted(bins, records.first_bin)
    columns = np.flatnonzero(edges[1:] > edges[:-1])  # of a wide table, a few; below, `column` is a place among them
    edges = np.append(edges[columns], len(bins))
    widths = np.diff(edges)
    two_classes = len(counts) == 2
    by_subset = records.is_category[columns] & (widths > 2)
    order = None
    if two_classes and by_subset.any():
        # In the order of their share of one class, categories can be scanned like numbers (Breiman et al., 1984).
        places = np.flatnonzero(np.repeat(by_subset, widths))
        share = counts[0, places] / counts[:, places].sum(axis=0)
        order = np.arange(len(bins))
        order[places] = places[np.lexsort((share, np.searchsorted(edges, places, "right")))]
        counts = counts.take(order, axis=1)

    running = np.zeros((len(counts), len(bins) + 1))
    running[:, 1:] = np.cumsum(counts, axis=1)
    before = running[:, edges]
    left = running[:, 1:] - np.repeat(before[:, :-1], widths, axis=1)
    gains = gini_gain(left, np.repeat(np.diff(before), widths, axis=1), min_leaf)
    subsets = {}
    for column in () if two_classes else np.flatnonzero(by_subset):
        own = slice(edges[column], edges[column + 1])
        gains[own] = 0
        gains[edges[column]], subsets[column] = _best_subset(counts[:, own].astype(float), min_leaf)

    if (top := gains.max()) <= 0:
        return None
    place = np.argmax(gains >= top * (1 - TIE))
    column = np.searchsorted(edges, place, "right") - 1
    places = np.arange(edges[column], edges[column + 1])
    goes_left = subsets.get(column, places <= place)
    if order is not None:
        places = order[places]
    return Split(int(columns[column]), places[goes_left], places[~goes_left])


def _best_subset(counts: np.ndarray, min_leaf: int) -> tuple[float, np.ndarray]:
    n_categories = counts.shape[1]
    subsets = _all_subsets(n_categories) if n_categories <= MAX_EXHAUSTIVE else _greedy_subsets(counts)
    gains = gini_gain(counts @ subsets.T, counts.sum(axis=1, keepdims=True), min_leaf)
    return gains.max(), subsets[gains.argmax()]


@cache
def _all_subsets(n_categories: int) -> np.ndarray:
    """Every way to part the categories in two, once."""
    return (np.arange(1, 2 ** (n_categories - 1))[:, None] >> np.arange(n_categories)) & 1 == 1


def _greedy_subsets(counts: np.ndarray) -> np.ndarray:
    """Subsets of every size, each the one before with the category that helps most."""
    total = counts.sum(axis=1, keepdims=True)
    chosen = np.zeros(counts.shape[1], bool)
    left = np.zeros_like(total)
    subsets = []
    for _ in range(len(chosen) - 1):
        best = np.where(chosen, -1, gini_gain(left + counts, total, 1)).argmax()
        chosen[best] = True
        left = left + counts[:, [best]]
        subsets.append(chosen.copy())
    return np.array(subsets)
