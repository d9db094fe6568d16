"""Where a fit begins: the best of several k-means++ draws, each refined by hard c-means. All advance together."""

import numpy as np

from medclust_gui.cluster.assignment import smallest
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.jobs.progress import Progress

SAMPLE_BASE, SAMPLE_PER_CLUSTER = 1024, 256
_JUDGED_ON = 100_000  # points that rank the refined starts
_MAX_STEPS = 300
_SETTLED = 0.01  # of the spread: a start that moves less than this is good enough to be ranked
_BATCH = 1 << 18  # distances held at once, to stay in the processor's cache


def sample_of(cloud: Cloud, size: int, rng: np.random.Generator) -> Cloud:
    """About `size` points, weighted to stand for all. Far points are favoured, so that rare clusters stay in.

    This is the lightweight coreset of Bachem, Lucic and Krause (2018), drawn systematically.
    """
    if len(cloud) <= 1.5 * size:
        return cloud
    weights = cloud.weights.astype(np.float64)
    remoteness = cloud.to_nearest(cloud.mean[None]) / cloud.spread**2
    chances = np.minimum(weights * (1 + remoteness) * (size / 2 / cloud.total), 1)
    chances = np.maximum(chances, size / 4 / len(cloud))  # a few heavy points must not crowd out the rest
    drawn = np.diff(np.floor(chances.cumsum() + rng.random()), prepend=0) > 0
    return cloud.reweighted(weights / chances * drawn)


def sample_for(cloud: Cloud, clusters: int, rng: np.random.Generator) -> Cloud:
    """The points that starts are tried on."""
    return sample_of(cloud, (SAMPLE_BASE + SAMPLE_PER_CLUSTER * clusters) * (4 if cloud.width == 1 else 1), rng)


def best_start(
    cloud: Cloud, sample: Cloud, clusters: int, restarts: int, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    at_once = restarts if cloud.width == 1 else max(1, _BATCH // (clusters * len(sample)))
    refine = _refined_on_a_line if cloud.width == 1 else _refined
    starts: list[np.ndarray] = []
    while len(starts) < restarts:
        progress(len(starts) / restarts, "Choosing a start")
        starts.extend(refine(sample, _spread_out(sample, clusters, min(at_once, restarts - len(starts)), rng)))
    if restarts == 1:
        return starts[0]
    judge, centres = sample_of(cloud, _JUDGED_ON, rng), np.concatenate(starts)

    def costs(block: slice) -> np.ndarray:
        return (
            judge.squared_distances(centres, block).reshape(restarts, clusters, -1).min(axis=1) @ judge.weights[block]
        )

    return starts[judge.sum_blocks(costs).argmin()]


def _spread_out(cloud: Cloud, clusters: int, restarts: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): restarts × clusters × values."""
    tries = 2 + int(np.log(clusters))
    each = np.arange(restarts)
    chosen = np.empty((restarts, clusters), np.intp)
    chosen[:, 0] = _draw(cloud.weights[None], restarts, rng)[0]
    nearest = cloud.squared_distances(cloud.points[chosen[:, 0]]).clip(min=0)
    for cluster in range(1, clusters):
        candidates = _draw(nearest * cloud.weights, tries, rng)
        after = cloud.squared_distances(cloud.points[candidates.ravel()]).reshape(restarts, tries, -1)
        np.minimum(after, nearest[:, None], out=after)
        best = (after @ cloud.weights).argmin(axis=1)
        chosen[:, cluster], nearest = candidates[each, best], after[each, best].clip(min=0)
    return cloud.points[chosen].astype(np.float64)


def _draw(chances: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` places from each row of chances."""
    running = chances.cumsum(axis=1, dtype=np.float64)
    marks = rng.random((len(running), count)) * running[:, -1:]
    return np.array([row[:-1].searchsorted(mark, "right") for row, mark in zip(running, marks, strict=True)])


def _refined(cloud: Cloud, starts: np.ndarray) -> np.ndarray:
    weighted = cloud.lifted[:, :-1] * cloud.weights[:, None]
    moving = np.arange(len(starts))
    for _ in range(_MAX_STEPS):
        centres = starts[moving]
        squared = cloud.squared_distances(centres.reshape(-1, cloud.width)).reshape(*centres.shape[:2], -1)
        np.copyto(squared, smallest(squared, squared.min(axis=1)))
        sums = (squared.reshape(-1, len(cloud)) @ weighted).reshape(*centres.shape[:2], -1)
        moved = np.divide(sums[..., :-1], sums[..., -1:], out=centres.copy(), where=sums[..., -1:] > 0)
        starts[moving] = moved
        moving = moving[np.square(moved - centres).sum(axis=2).max(axis=1) > (_SETTLED * cloud.spread) ** 2]
        if not len(moving):
            break
    return starts


def _refined_on_a_line(cloud: Cloud, starts: np.ndarray) -> np.ndarray:
    """On sorted values a cluster is a range, and its mean comes from two look-ups in running sums."""
    values = cloud.points[:, 0] - cloud.mean
    running = np.zeros((2, len(values) + 1))
    np.cumsum([cloud.weights, cloud.weights * values], axis=1, out=running[:, 1:])
    centres = np.sort(starts[..., 0]) - cloud.mean
    edges = np.zeros((len(centres), centres.shape[1] + 1), np.intp)
    edges[:, -1] = len(values)
    for step in range(_MAX_STEPS):
        cuts = values.searchsorted((centres[:, :-1] + centres[:, 1:]) / 2, "right")
        if step and (cuts == edges[:, 1:-1]).all():
            break
        edges[:, 1:-1] = cuts
        at_edges = running.take(edges, axis=1)
        totals, sums = at_edges[..., 1:] - at_edges[..., :-1]
        np.divide(sums, totals, out=centres, where=totals > 0)
    return centres[..., None] + cloud.mean
