"""A fitted tree as plain arrays, and the way of a record through it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

LEAF = -1
LEFT, RIGHT, STOP = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Tree:
    """One entry per node, each node before its subtree and left before right, so a left child is the next node.

    Records are rows of floats. NaN is missing, and a category is its code, counted from 0.
    """

    column: np.ndarray  # the column tested, or LEAF
    threshold: np.ndarray  # left if at most this; NaN where the column is a category
    sides: np.ndarray  # nodes x category codes: LEFT, RIGHT, or STOP for one that the node never saw
    end: np.ndarray  # one past the last node of the subtree
    counts: np.ndarray  # nodes x classes: the training records that reached the node

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.column == LEAF

    def children(self, node: int) -> tuple[int, int]:
        return node + 1, int(self.end[node + 1])

    def parent(self, node: int) -> int:
        return int(np.flatnonzero(self.end[:node] > node)[-1])

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    @cached_property
    def ended(self) -> np.ndarray:
        """Nodes x classes: the records that end at each node, at a leaf or for want of the value tested."""
        ended = self.counts.copy()
        inner = np.flatnonzero(~self.is_leaf)
        ended[inner] -= self.counts[inner + 1] + self.counts[self.end[inner + 1]]
        return ended

    def apply(self, records: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The node at which each record ends, or each of these rows."""
        rows = np.arange(len(records)) if rows is None else rows
        reached = np.zeros(len(records), np.intp)
        waiting = [(0, rows)]
        while waiting:
            node, here = waiting.pop()
            reached[here] = node
            if not self.is_leaf[node] and len(here):
                side = sides_of(records[here, self.column[node]], self.threshold[node], self.sides[node])
                left, right = self.children(node)
                waiting += [(left, here[side == LEFT]), (right, here[side == RIGHT])]
        return reached[rows]

    def passes_through(self, node: int, reached: np.ndarray) -> np.ndarray:
        """Which of the records that end at `reached` came by this node."""
        return (node <= reached) & (reached < self.end[node])

    def stand_ins(self, collapsed: np.ndarray) -> np.ndarray:
        """For each node, the one that takes its records once the marked nodes have become leaves."""
        nodes = np.arange(len(self))
        hidden_until = np.maximum.accumulate(np.where(collapsed, self.end, 0))
        visible = nodes >= np.concatenate([[0], hidden_until[:-1]])
        return np.maximum.accumulate(np.where(visible, nodes, 0))

    def collapse(self, collapsed: np.ndarray) -> "Tree":
        """The tree in which the marked nodes are leaves."""
        kept = self.stand_ins(collapsed) == np.arange(len(self))
        end = np.cumsum(kept)[self.end[kept] - 1]
        column = np.where(collapsed, LEAF, self.column)
        return Tree(column[kept], self.threshold[kept], self.sides[kept], end, self.counts[kept])


def sides_of(values: np.ndarray, threshold: float, sides: np.ndarray) -> np.ndarray:
    """LEFT, RIGHT or STOP for each value at one node."""
    if np.isnan(threshold):
        known = (values >= 0) & (values < len(sides))
        return np.append(sides, np.int8(STOP))[np.where(known, values, len(sides)).astype(np.intp)]
    side = (values > threshold).view(np.int8)
    side[np.isnan(values)] = STOP
    return side


def subtree_ends(columns: list[int]) -> np.ndarray:
    """`Tree.end`, from the column that each node tests."""
    ends = np.arange(1, len(columns) + 1)
    for node in reversed(range(len(columns))):
        if columns[node] != LEAF:
            ends[node] = ends[ends[node + 1]]
    return ends
