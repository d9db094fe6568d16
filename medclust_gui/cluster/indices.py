"""The Davies-Bouldin (1979) and Xie-Beni (1991) indices. Lower is better, and an undefined index is NaN."""

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.cloud import Cloud, centre_gaps
from medclust_gui.cluster.clustering import Clustering, assigned

_COINCIDENT = 1e-6  # of the spread: the gap below which two centres are one


@one_blas_thread()
def davies_bouldin(cloud: Cloud, fitted: Clustering) -> float:
    """In the algorithm's own form: a cluster's scatter is weighted as its centre is."""
    centres, rule = fitted.centres - cloud.origin, fitted.rule

    def gather(block: slice) -> np.ndarray:
        assignment = assigned(cloud, centres, rule, block)
        pulls = assignment.pulls(cloud.weights[block])
        distances = np.tile(np.sqrt(assignment.squared), (len(pulls) // len(centres), 1))
        return np.column_stack([(pulls * distances).sum(axis=1), pulls.sum(axis=1)])

    sums = cloud.sum_blocks(gather)
    return _worst_overlaps(rule.blend(sums[:, :1], sums[:, 1])[:, 0], centres, cloud)


@one_blas_thread()
def hard_davies_bouldin(cloud: Cloud, labels: np.ndarray) -> float:
    """From the labels of the cloud's points alone, so that different algorithms can be compared by it."""
    clusters = np.flatnonzero(np.bincount(labels))[:, None]

    def members(block: slice) -> np.ndarray:
        return (labels[block] == clusters) * cloud.weights[block]

    sums = cloud.sum_blocks(lambda block: cloud.weighted_sums(members(block), block))
    means, totals = sums[:, :-2] / sums[:, -2:-1], sums[:, -2]

    def scatter(block: slice) -> np.ndarray:
        return (members(block) * np.sqrt(cloud.squared_distances(means, block).clip(min=0))).sum(axis=1)

    return _worst_overlaps(cloud.sum_blocks(scatter) / totals, means, cloud)


@one_blas_thread()
def xie_beni(cloud: Cloud, fitted: Clustering) -> float:
    """Compactness over separation. HCM and RCM have no fuzzifier, and are given 2."""
    centres, rule = fitted.centres - cloud.origin, fitted.rule
    if not _apart(centres, cloud):
        return np.nan

    def cost(block: slice) -> float:
        assignment = assigned(cloud, centres, rule, block)
        strengths = assignment.memberships() ** (rule.fuzzifier if rule.fuzzy else 2)
        return float((strengths * assignment.squared).sum(axis=0) @ cloud.weights[block])

    return sum(cloud.map_blocks(cost)) / cloud.total / float(centre_gaps(centres).min()) ** 2


def _apart(centres: np.ndarray, cloud: Cloud) -> bool:
    return len(centres) > 1 and centre_gaps(centres).min() > _COINCIDENT * cloud.spread


def _worst_overlaps(scatters: np.ndarray, centres: np.ndarray, cloud: Cloud) -> float:
    if not _apart(centres, cloud):
        return np.nan
    return float(((scatters[:, None] + scatters) / centre_gaps(centres)).max(axis=1).mean())
