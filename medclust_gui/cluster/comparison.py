"""Several clusterings side by side: the four algorithms from one start, or any earlier results."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.agreement import best_match, count_table
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import begin, fit_from, for_given_items
from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.indices import hard_davies_bouldin, xie_beni
from medclust_gui.cluster.settings import ALGORITHMS, ClusterSettings
from medclust_gui.cluster.silhouette import Silhouette, labelled_cloud, silhouettes
from medclust_gui.jobs.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Scores:
    davies_bouldin: float  # in the hard form, which means the same for every algorithm
    xie_beni: float
    silhouette: Silhouette


def four_algorithms(
    items: np.ndarray, settings: ClusterSettings, weights: np.ndarray | None = None, progress: Progress = SILENT
) -> Iterator[tuple[Clustering, float]]:
    """What `fit_cmeans` gives for each algorithm, and the seconds it took from the start that they share."""
    distinct = distinct_items(items, weights)
    begun = begin(Cloud.of(distinct), settings, progress=progress.part(0, 0.2))
    for place, algorithm in enumerate(ALGORITHMS, 1):
        began = time.perf_counter()
        fitted = fit_from(begun, replace(settings, algorithm=algorithm), progress.part(place / 5, (place + 1) / 5))
        yield for_given_items(fitted, distinct), time.perf_counter() - began


def scores(
    items: np.ndarray, fits: Sequence[Clustering], weights: np.ndarray | None = None, progress: Progress = SILENT
) -> list[Scores]:
    """The indices of several clusterings of the same items."""
    cloud, labellings = labelled_cloud(distinct_items(items, weights), [fitted.labels for fitted in fits], weights)
    return [
        Scores(hard_davies_bouldin(cloud, labels), xie_beni(cloud, fitted), silhouette)
        for fitted, labels, silhouette in zip(fits, labellings, silhouettes(cloud, labellings, progress), strict=True)
    ]


def matched_numbers(
    reference: np.ndarray, labels: np.ndarray, counts: tuple[int, int], weights: np.ndarray
) -> np.ndarray:
    """For each cluster of `labels`, the number of its counterpart in `reference`, or a new number if it has none."""
    match = best_match(count_table(labels, reference, weights, counts[::-1]))
    match[match < 0] = counts[0] + np.arange(np.count_nonzero(match < 0))
    return match


def dissent(labellings: Sequence[np.ndarray]) -> np.ndarray:
    """For each item, how many of the matched labellings depart from its commonest label."""
    stacked = np.array(labellings)
    return len(stacked) - np.max([(stacked == labels).sum(axis=0) for labels in stacked], axis=0)
