"""Fits one number of clusters after another, and measures each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.assignment import Rule
from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import COLLAPSED, TOLERANCE, begin, fit_from, for_given_items
from medclust_gui.cluster.descent import descend
from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.elbow import knees
from medclust_gui.cluster.indices import davies_bouldin, xie_beni
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cluster.silhouette import Silhouette, silhouettes
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress

MOST_CLUSTERS = 12
_SILHOUETTE_AT_ONCE = 3000  # points; with more, one pass at the end serves every number of clusters


@dataclass(frozen=True, eq=False)
class SweepPoint:
    clustering: Clustering  # the very one that `fit_cmeans` gives for this number of clusters
    davies_bouldin: float
    xie_beni: float
    silhouette: Silhouette | None  # None until it has been measured

    @property
    def clusters(self) -> int:
        return self.clustering.n_clusters

    @property
    def silhouette_score(self) -> float:
        return self.silhouette.score if self.silhouette else np.nan

    @property
    def collapsed(self) -> bool:
        return COLLAPSED in self.clustering.notes


@dataclass(frozen=True, eq=False)
class Sweep:
    points: tuple[SweepPoint, ...]  # from 2 clusters up
    within: tuple[float, ...]  # hard c-means' sum of squares, from 1 cluster up
    most: int  # where the sweep ends

    @property
    def complete(self) -> bool:
        return len(self.within) == self.most and all(point.silhouette for point in self.points)

    @property
    def knees(self) -> tuple[int, ...]:
        return knees(self.within) if len(self.within) == self.most else ()

    def at(self, clusters: int) -> SweepPoint | None:
        return next((point for point in self.points if point.clusters == clusters), None)


def sweep(
    items: np.ndarray,
    settings: ClusterSettings,
    weights: np.ndarray | None = None,
    most: int = MOST_CLUSTERS,
    progress: Progress = SILENT,
) -> Sweep:
    """Every index for 2 to `most` clusters, or as many as the items allow."""
    *_, whole = growing_sweep(items, settings, weights, most, progress)
    return whole


def growing_sweep(
    items: np.ndarray,
    settings: ClusterSettings,
    weights: np.ndarray | None = None,
    most: int = MOST_CLUSTERS,
    progress: Progress = SILENT,
) -> Iterator[Sweep]:
    """The sweep so far, each time that there is more to show. The last one is complete."""
    if most < 2:
        raise UserError("A sweep must go up to 2 clusters at least.")
    distinct = distinct_items(items, weights)
    cloud = Cloud.of(distinct)
    cloud.require(2)
    if cloud.total < 3 and weights is None:
        raise UserError("At least 3 items are needed to judge a number of clusters.")
    most = min(most, len(cloud), max(2, int(cloud.total) - 1))  # with a cluster for each item, none can be judged
    at_once = cloud.width == 1 or len(cloud) <= _SILHOUETTE_AT_ONCE
    fitting = progress.part(0, 1 if at_once else 0.7)
    with one_blas_thread():
        so_far, hard_centres = Sweep((), (cloud.spread**2 * cloud.total,), most), cloud.mean[None]
    labellings = []
    for clusters in range(2, most + 1):
        fitting((clusters - 2) / (most - 1), f"Trying {clusters} clusters")
        begun = begin(cloud, replace(settings, clusters=clusters), progress=progress.quiet)
        fitted = fit_from(begun, settings, progress.quiet)
        within, hard_centres = _hard_fit(cloud, begun.centres, hard_centres, so_far.within[-1], progress.quiet)
        labellings.append(fitted.labels)
        point = SweepPoint(
            clustering=for_given_items(fitted, distinct),
            davies_bouldin=davies_bouldin(cloud, fitted),
            xie_beni=xie_beni(cloud, fitted),
            silhouette=silhouettes(cloud, [fitted.labels], progress.quiet)[0] if at_once else None,
        )
        so_far = Sweep((*so_far.points, point), (*so_far.within, within), most)
        yield so_far
    if not at_once:
        measured = zip(so_far.points, silhouettes(cloud, labellings, progress.part(0.7, 1)), strict=True)
        yield replace(so_far, points=tuple(replace(point, silhouette=found) for point, found in measured))


@one_blas_thread()
def _hard_fit(
    cloud: Cloud, start: np.ndarray, previous: np.ndarray, ceiling: float, progress: Progress
) -> tuple[float, np.ndarray]:
    """The elbow's next sum of squares and its centres. Adding a centre to the previous ones can never do worse."""

    def refined(centres: np.ndarray) -> tuple[float, np.ndarray]:
        # The sum settles long before the centres do.
        descent = descend(cloud, centres, Rule("hcm"), ClusterSettings.max_iter, 50 * TOLERANCE, progress)
        return descent.history[-1], descent.centres

    within, centres = refined(start)
    if within <= ceiling:
        return within, centres
    return refined(np.vstack([previous, cloud.points[cloud.to_nearest(previous).argmax()]]))
