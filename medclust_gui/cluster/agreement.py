"""How far two labellings of the same items agree. Every measure is read from their table of counts."""

from dataclasses import dataclass

import numpy as np


def count_table(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None, shape: tuple[int, int] | None = None
) -> np.ndarray:
    """How many items have each pair of labels: `first` in rows, `second` in columns. Labels count from 0."""
    rows, columns = shape or (int(np.max(first)) + 1, int(np.max(second)) + 1)
    pairs = np.asarray(first, np.intp) * columns + second
    return np.bincount(pairs, weights, rows * columns).reshape(rows, columns)


def best_match(table: np.ndarray) -> np.ndarray:
    """Each row's column in the one-to-one pairing that holds most items (the Hungarian method); -1 if it has none."""
    favourites = table.argmax(axis=1)
    if len(set(favourites.tolist())) == len(table):  # nothing to settle, so SciPy need not be loaded
        return favourites
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(table, maximize=True)
    match = np.full(len(table), -1)
    match[rows] = columns
    return match


def jaccard(table: np.ndarray) -> np.ndarray:
    """The overlap |A and B| / |A or B| of each row's group with each column's."""
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return table / np.where(unions > 0, unions, 1)


def adjusted_rand(table: np.ndarray) -> float:
    """1 for the same grouping, about 0 for unrelated ones (Hubert and Arabie 1985)."""

    def pairs(counts: np.ndarray) -> float:
        return float((counts * (counts - 1.0)).sum() / 2)

    in_rows, in_columns = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    by_chance = in_rows * in_columns / (pairs(table.sum()) or 1)
    room = (in_rows + in_columns) / 2 - by_chance
    return (pairs(table) - by_chance) / room if room else 1.0


@dataclass(frozen=True, eq=False)
class MatchedAccuracy:
    table: np.ndarray  # classes × clusters
    match: np.ndarray  # each class's cluster, or -1
    overall: float
    per_class: np.ndarray
    majority: float  # what guessing the largest class would score
    adjusted_rand: float


def matched_accuracy(table: np.ndarray) -> MatchedAccuracy:
    """How well clusters (columns) recover known classes (rows). A cluster left without a class counts as wrong."""
    match = best_match(table)
    hits = np.where(match >= 0, table[np.arange(len(table)), match], 0)
    sizes = table.sum(axis=1)
    return MatchedAccuracy(
        table=table,
        match=match,
        overall=float(hits.sum() / sizes.sum()),
        per_class=hits / np.where(sizes > 0, sizes, 1),
        majority=float(sizes.max() / sizes.sum()),
        adjusted_rand=adjusted_rand(table),
    )
