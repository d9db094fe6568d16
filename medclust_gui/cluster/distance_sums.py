"""The weighted sum of each point's distances to each cluster, for many labellings in one pass over the distances."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.cloud import Cloud
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress

_TILE = 448  # a tile of distances then fits the processor's cache
_BAND = 4  # tiles along each side of one thread's piece of work
_ACTIVITY = "Measuring silhouettes"


@dataclass(frozen=True, eq=False)
class _Tile:
    """Consecutive points. Distances times `gather`, times `scatter`, are their sums per cluster."""

    rows: slice
    left: np.ndarray
    right: np.ndarray
    gather: np.ndarray
    scatter: np.ndarray


def sums_between_all(cloud: Cloud, columns: np.ndarray, precision: type, progress: Progress) -> np.ndarray:
    """Points × clusters. `columns` (labellings × points) numbers the clusters of all labellings side by side.

    Each distance is computed once and serves both its points.
    """
    order = np.lexsort(columns[::-1])  # a tile of points that share their labels touches few clusters
    count = int(columns.max()) + 1
    tiles = [_tile(cloud, columns, count, order, at, precision) for at in range(0, len(cloud), _TILE)]
    bands = [tiles[at : at + _BAND] for at in range(0, len(tiles), _BAND)]
    sums = np.zeros((len(cloud), count))

    def add(pair: tuple[int, int]) -> None:
        for one in bands[pair[0]]:
            for other in bands[pair[1]]:
                if one.rows.start > other.rows.start:
                    continue
                distances = _distances(one.left, other.right)
                if one is other:
                    np.fill_diagonal(distances, 0)
                else:
                    sums[other.rows] += (one.gather.T @ distances).T @ one.scatter
                sums[one.rows] += distances @ other.gather @ other.scatter

    # A band appears once in each round, so threads never share a sum and the order of additions is fixed.
    for turn in range(len(bands)):
        pairs = [(band, (turn - band) % len(bands)) for band in range(len(bands))]
        share = progress.nth(turn, len(bands))
        thread_map(add, [pair for pair in pairs if pair[0] <= pair[1]], share, _ACTIVITY)
    return sums[order.argsort()]


def sums_from(cloud: Cloud, columns: np.ndarray, chosen: np.ndarray, precision: type, progress: Progress) -> np.ndarray:
    """As `sums_between_all`, for the chosen points only."""
    order, count = np.lexsort(columns[::-1]), int(columns.max()) + 1
    left = cloud.lifted[chosen].astype(precision)
    stride = 64 * _TILE

    def add(first: int) -> np.ndarray:
        sums = np.zeros((len(chosen), count))
        for at in range(first, min(first + stride, len(cloud)), _TILE):
            tile = _tile(cloud, columns, count, order, at, precision)
            sums += _distances(left, tile.right) @ tile.gather @ tile.scatter
        return sums

    return np.sum(thread_map(add, range(0, len(cloud), stride), progress, _ACTIVITY), axis=0)


def sums_on_a_line(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For ascending values, each one's weighted sum of distances to all: two running sums in place of all pairs."""
    weight_below, sum_below = weights.cumsum(), (weights * values).cumsum()
    return values * (2 * weight_below - weight_below[-1]) + sum_below[-1] - 2 * sum_below


def _tile(cloud: Cloud, columns: np.ndarray, count: int, order: np.ndarray, at: int, precision: type) -> _Tile:
    rows = order[at : at + _TILE]
    points = cloud.points[rows].astype(np.float64)
    ones, norms = np.ones(len(rows)), np.einsum("ij,ij->i", points, points)
    members: np.ndarray = np.zeros((len(rows), count), precision)
    members[np.arange(len(rows)), columns[:, rows]] = 1
    # Sum over runs of points with the same labels, or over the clusters present, whichever are fewer.
    starts_run = np.r_[True, (members[1:] != members[:-1]).any(axis=1)]
    present = np.flatnonzero(members.any(axis=0))
    if starts_run.sum() < len(present):
        gather, scatter = np.eye(starts_run.sum())[starts_run.cumsum() - 1], members[starts_run]
    else:
        gather, scatter = members[:, present], (present[:, None] == np.arange(count)).astype(precision)
    return _Tile(
        rows=slice(at, at + len(rows)),
        left=np.column_stack([points, ones, norms]).astype(precision),
        right=np.vstack([-2 * points.T, norms, ones]).astype(precision, order="C"),
        gather=(gather * cloud.weights[rows, None]).astype(precision),
        scatter=scatter,
    )


def _distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    squared = left @ right
    return np.sqrt(np.abs(squared, out=squared), out=squared)  # rounding can leave a zero slightly negative
