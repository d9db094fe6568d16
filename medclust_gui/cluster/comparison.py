"""Several clusterings side by side: the four algorithms from one start, or any earlier results."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.agreement import best_match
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


def timed_fits(
    items: np.ndarray,
    settings: ClusterSettings,
    weights: np.ndarray | None = None,
    progress: Progress = SILENT,
    algorithms: Collection[str] = ALGORITHMS,
) -> list[tuple[Clustering, float]]:
    """What `fit_cmeans` gives for each algorithm, and its seconds, which include finding the start that all share."""
    began = time.perf_counter()
    distinct = distinct_items(items, weights)
    begun = begin(Cloud.of(distinct), settings, progress=progress.part(0, 0))
    shared, fits = time.perf_counter() - began, []
    for place, algorithm in enumerate(algorithms):
        began, share = time.perf_counter(), progress.nth(place, len(algorithms))
        fitted = for_given_items(fit_from(begun, replace(settings, algorithm=algorithm), share), distinct)
        fits.append((fitted, shared + time.perf_counter() - began))
    return fits


def scores(
    items: np.ndarray, fits: Sequence[Clustering], weights: np.ndarray | None = None, progress: Progress = SILENT
) -> list[Scores]:
    """The indices of several clusterings of the same items."""
    cloud, labellings = labelled_cloud(distinct_items(items, weights), [fitted.labels for fitted in fits], weights)
    return [
        Scores(hard_davies_bouldin(cloud, labels), xie_beni(cloud, fitted), silhouette)
        for fitted, labels, silhouette in zip(fits, labellings, silhouettes(cloud, labellings, progress), strict=True)
    ]


def matched_numbers(table: np.ndarray) -> np.ndarray:
    """For each row's cluster, the number of its counterpart among the columns, or a new number if it has none."""
    match = best_match(table)
    match[match < 0] = table.shape[1] + np.arange(np.count_nonzero(match < 0))
    return match


def dissent(labellings: Sequence[np.ndarray]) -> np.ndarray:
    """For each item, how many of the matched labellings depart from its commonest label."""
    stacked = np.array(labellings)
    return len(stacked) - np.max([(stacked == labels).sum(axis=0) for labels in stacked], axis=0)
