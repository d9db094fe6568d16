"""Weighted points, laid out so that one matrix product gives their distances to any centres."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import TypeVar

import numpy as np

from medclust_gui.cluster.distinct import Distinct
from medclust_gui.cluster.spare_cores import map_with_spare_cores
from medclust_gui.jobs.errors import UserError

T = TypeVar("T")

_BLOCK = 8192  # points handled at once: their distances then stay in the processor's cache
_THREADED_FROM = 3_000_000  # bytes of points; with fewer, waking a thread costs more than it saves


@dataclass(frozen=True, eq=False)
class Cloud:
    """Each row of `lifted` is (x, 1, |x|²), with x measured from `origin`. So are the centres that methods take."""

    lifted: np.ndarray
    weights: np.ndarray
    origin: np.ndarray

    @classmethod
    def around(cls, origin: np.ndarray, items: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> "Cloud":
        """The cloud of `items[rows]`. Single precision is kept for wide items, where it halves time and memory."""
        width = items.shape[1]
        precision: type = np.float32 if items.dtype == np.float32 and width > 1 else np.float64
        # One value's distances are plain differences, which are exact only if nothing was subtracted before.
        origin = origin.astype(precision) if width > 1 else np.zeros(1)
        cloud = cls(np.empty((len(rows), width + 2), precision), weights.astype(precision), origin.astype(np.float64))

        def lift(block: slice) -> None:
            points: np.ndarray = items.take(rows[block], axis=0).astype(precision, copy=False)
            points -= origin
            cloud.lifted[block, :-2] = points
            cloud.lifted[block, -2] = 1
            cloud.lifted[block, -1] = np.einsum("ij,ij->i", points, points)

        cloud.map_blocks(lift)
        return cloud

    @classmethod
    def of(cls, distinct: Distinct) -> "Cloud":
        """The distinct items that have weight, around a point in their midst."""
        weighty = distinct.weights > 0
        rows = distinct.rows[weighty]
        origin = distinct.source[rows[:: 1 + len(rows) // 512]].mean(axis=0, dtype=np.float64)
        return cls.around(origin, distinct.source, rows, distinct.weights[weighty])

    def __len__(self) -> int:
        return len(self.lifted)

    @property
    def points(self) -> np.ndarray:
        return self.lifted[:, :-2]

    @property
    def width(self) -> int:
        return self.lifted.shape[1] - 2

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum(dtype=np.float64))

    @cached_property
    def mean(self) -> np.ndarray:
        return self.sum_blocks(lambda block: self.weights[block] @ self.points[block]) / self.total

    @cached_property
    def spread(self) -> float:
        """The root mean square distance to the mean: the unit of every tolerance."""
        return float(np.sqrt(self.sum_of_squares(self.mean[None]) / self.total))

    def require(self, clusters: int) -> None:
        if len(self) == 1 and clusters > 1:
            raise UserError("Every item has the same value, so there are no clusters to find.")
        if len(self) < clusters:
            raise UserError(f"There are only {len(self)} distinct items, too few for {clusters} clusters.")

    def reweighted(self, weights: np.ndarray) -> "Cloud":
        """The same points under other weights, without those that now have none."""
        kept = np.flatnonzero(weights)
        return replace(self, lifted=self.lifted[kept], weights=weights[kept].astype(self.lifted.dtype))

    def squared_distances(self, centres: np.ndarray, block: slice = slice(None)) -> np.ndarray:
        """Centres × points. Rounding can leave a distance a little below zero."""
        if self.width == 1:
            differences = self.lifted[block, 0] - centres
            return np.square(differences, out=differences)
        lifted = np.empty((len(centres), self.width + 2), self.lifted.dtype)
        lifted[:, :-2] = -2 * centres
        lifted[:, -2] = np.einsum("ij,ij->i", centres, centres)
        lifted[:, -1] = 1
        return _product(lifted, self.lifted[block].T)

    def to_nearest(self, centres: np.ndarray) -> np.ndarray:
        """Each point's squared distance to its nearest centre."""
        parts = self.map_blocks(lambda block: self.squared_distances(centres, block).min(axis=0))
        return np.concatenate(parts).clip(min=0)

    def sum_of_squares(self, centres: np.ndarray) -> float:
        return float((self.to_nearest(centres) * self.weights).sum(dtype=np.float64))

    def map_blocks(self, work: Callable[[slice], T]) -> list[T]:
        """`work` of every block of points, in order. The blocks are the same on every machine."""
        if self.lifted.nbytes < _THREADED_FROM:
            return [work(slice(at, at + _BLOCK)) for at in range(0, max(len(self), 1), _BLOCK)]
        count = 2 * ceil(len(self) / (2 * _BLOCK))  # an even number of equal blocks leaves no core idle
        blocks = [slice(len(self) * at // count, len(self) * (at + 1) // count) for at in range(count)]
        return map_with_spare_cores(work, blocks)

    def sum_blocks(self, work: Callable[[slice], np.ndarray]) -> np.ndarray:
        return np.array(self.map_blocks(work), np.float64).sum(axis=0)

    def weighted_sums(self, pulls: np.ndarray, block: slice) -> np.ndarray:
        """For each row of pulls on the block's points, the sum of their lifted rows."""
        return _product(pulls, self.lifted[block])


def _product(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    """`few @ many`. BLAS takes rows four at a time, and is slower with three left over than with one more."""
    if len(few) % 4 < 3 or len(few) > 16:
        return few @ many
    return (np.concatenate([few, few[:1]]) @ many)[:-1]


def centre_gaps(centres: np.ndarray) -> np.ndarray:
    """The distance between each two centres, and infinity between a centre and itself."""
    differences = centres[:, None] - centres
    gaps = np.sqrt(np.einsum("ijk,ijk->ij", differences, differences))
    np.fill_diagonal(gaps, np.inf)
    return gaps
