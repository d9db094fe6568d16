"""The result of a c-means fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from medclust_gui.cluster.assignment import Assignment, Rule, marked_row
from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.cluster.distinct import as_rows

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters are numbered from 0, in ascending order of their centres: on CT, dark to bright."""

    centres: np.ndarray  # clusters × values
    labels: np.ndarray  # per item, the nearest centre
    second: np.ndarray  # per item, the second nearest
    boundary: np.ndarray  # per item, whether it is in doubt between those two; never so for HCM and FCM
    history: np.ndarray  # the objective after each iteration
    n_iter: int
    stop_reason: str  # "converged", "cycle" or "limit"
    algorithm: str
    fuzzifier: float  # the value used, which an automatic setting may have lowered
    delta: float
    w_low: float
    notes: tuple[str, ...] = ()

    @property
    def n_clusters(self) -> int:
        return len(self.centres)

    @property
    def rule(self) -> Rule:
        return Rule(self.algorithm, self.fuzzifier, self.delta, self.w_low)

    @property
    def thresholds(self) -> np.ndarray:
        """Where one cluster ends and the next begins, for items of one value each."""
        return (self.centres[:-1, 0] + self.centres[1:, 0]) / 2

    def lower(self, cluster: int) -> np.ndarray:
        """The lower approximation: which items surely belong to the cluster."""
        return (self.labels == cluster) & ~self.boundary

    def upper(self, cluster: int) -> np.ndarray:
        """The upper approximation: which items possibly belong to it."""
        return (self.labels == cluster) | ((self.second == cluster) & self.boundary)

    def memberships(self, items: np.ndarray) -> np.ndarray:
        """Items × clusters, each row summing to 1. The items need not be those that were fitted."""
        return np.concatenate(self._assigned(items, lambda assignment: assignment.memberships().T))

    def assign(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`labels`, `second` and `boundary` of any items."""
        return joined_ranks(self._assigned(items, ranks))

    def _assigned(self, items: np.ndarray, read: Callable[[Assignment], T]) -> list[T]:
        items = as_rows(items)
        cloud = Cloud.around(self.centres.mean(axis=0), items, np.arange(len(items)), np.ones(len(items)))
        centres = self.centres - cloud.origin
        with one_blas_thread():
            return cloud.map_blocks(lambda block: read(assigned(cloud, centres, self.rule, block)))


def assigned(cloud: Cloud, centres: np.ndarray, rule: Rule, block: slice) -> Assignment:
    return Assignment(cloud.squared_distances(centres, block), centres, rule)


def ranks(assignment: Assignment) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second, boundary = assignment.ranking()
    return marked_row(first), marked_row(second), boundary


def joined_ranks(parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    labels, second, boundary = map(np.concatenate, zip(*parts, strict=True))
    return labels, second, boundary
