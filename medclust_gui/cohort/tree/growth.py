"""Grows the tree. Only the smaller child of a split is counted; the larger is what remains of its parent."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.tree.nodes import LEAF, LEFT, RIGHT, STOP, Tree, sides_of, subtree_ends
from medclust_gui.cohort.tree.ranks import RankedRecords
from medclust_gui.cohort.tree.shortlist import Shortlist, is_wide
from medclust_gui.cohort.tree.splits import Split, best_split

_NONE = np.empty(0)


@dataclass(frozen=True, eq=False)
class _Node:
    rows: np.ndarray
    depth: int
    bins: np.ndarray  # may include some that no longer occur
    counts: np.ndarray  # classes x bins; left empty at the depth limit, and in a wide table


def usual_leaf_size(n_records: int) -> int:
    """Five records are too few to state a risk, but in a small table a leaf cannot be given more."""
    return min(max(n_records // 25, 5), 10)


class Grower:
    """Grows trees on any subset of the same records, as cross-validation needs. Threads may share it."""

    def __init__(self, records: RankedRecords, classes: np.ndarray, max_depth: int, min_leaf: int) -> None:
        self._shortlist = Shortlist(records, classes) if is_wide(records) else None
        self.records, self.classes, self.max_depth, self.min_leaf = records, classes, max_depth, min_leaf
        self.n_classes = int(classes.max()) + 1
        self._n_codes = records.n_codes

    def grow(self, rows: np.ndarray) -> Tree:
        waiting = [_Node(rows, 0, _NONE, _NONE)]
        if self._shortlist is None:
            bins = np.arange(len(self.records.bin_value))
            waiting = [_Node(rows, 0, bins, self._count(rows, bins))]
        columns, thresholds, all_sides, all_counts = [], [], [], []
        while waiting:
            node = waiting.pop()
            class_counts = np.bincount(self.classes[node.rows], minlength=self.n_classes)
            column, threshold, sides = LEAF, np.nan, np.full(self._n_codes, STOP, np.int8)
            is_mixed = class_counts.max() < len(node.rows)
            if node.depth < self.max_depth and is_mixed and len(node.rows) >= 2 * self.min_leaf:
                node = self._searchable(node)
                if split := best_split(self.records, node.bins, node.counts, self.min_leaf):
                    column = split.column
                    threshold, sides = self._condition(split, node.bins)
                    side = sides_of(self.records.values[:, column][node.rows], threshold, sides)
                    waiting += reversed(self._children(node, side))
            columns.append(column)
            thresholds.append(threshold)
            all_sides.append(sides)
            all_counts.append(class_counts)
        return Tree(
            np.array(columns), np.array(thresholds), np.array(all_sides), subtree_ends(columns), np.array(all_counts)
        )

    def _searchable(self, node: _Node) -> _Node:
        """With the counts of just the bins that occur, and in a wide table just those of the shortlisted columns."""
        if self._shortlist is None:
            occurs = np.flatnonzero(node.counts.any(axis=0))
            return _Node(node.rows, node.depth, node.bins[occurs], node.counts.take(occurs, axis=1))
        cells = self.records.bins[np.ix_(node.rows, self._shortlist.columns(node.rows, self.min_leaf))]
        known = cells < self.records.first_bin[-1]
        bins, places = np.unique(cells[known], return_inverse=True)
        classes = np.repeat(self.classes[node.rows], known.sum(axis=1))
        return _Node(node.rows, node.depth, bins, count_table(classes, places, shape=(self.n_classes, len(bins))))

    def _condition(self, split: Split, bins: np.ndarray) -> tuple[float, np.ndarray]:
        value = self.records.bin_value
        sides = np.full(self._n_codes, STOP, np.int8)
        if self.records.is_category[split.column]:
            for side, places in ((LEFT, split.left), (RIGHT, split.right)):
                codes = value[bins[places]]
                sides[codes.astype(int)] = side
            return np.nan, sides
        below, above = split.left[-1], split.right[0]
        return _midpoint(value[bins[below]], value[bins[above]]), sides

    def _children(self, node: _Node, side: np.ndarray) -> list[_Node]:
        rows = [node.rows.compress(side == one) for one in (LEFT, RIGHT, STOP)]
        counts = [_NONE] * 2
        if node.depth + 1 < self.max_depth and self._shortlist is None:
            smaller = int(len(rows[RIGHT]) < len(rows[LEFT]))
            counts[smaller] = self._count(rows[smaller], node.bins)
            counts[1 - smaller] = node.counts - counts[smaller]
            if len(rows[STOP]):
                counts[1 - smaller] -= self._count(rows[STOP], node.bins)
        return [_Node(rows[one], node.depth + 1, node.bins, counts[one]) for one in (LEFT, RIGHT)]

    def _count(self, rows: np.ndarray, bins: np.ndarray) -> np.ndarray:
        width = len(bins) + 1
        place = np.empty(len(self.records.bin_value) + 1, np.intp)
        place[bins] = np.arange(len(bins))
        place[-1] = len(bins)
        cells = place.take(self.records.bins.take(rows, axis=0))
        cells += self.classes[rows, None] * width
        return np.bincount(cells.ravel(), minlength=self.n_classes * width).reshape(-1, width)[:, :-1]


def _midpoint(below: float, above: float) -> float:
    """Without the noise of binary fractions, so that the threshold a rule prints is the one applied."""
    middle = below / 2 + above / 2
    tidy = float(f"{middle:.12g}")
    return next(candidate for candidate in (tidy, middle, below) if below <= candidate < above)
