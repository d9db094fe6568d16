"""Bootstrap stability (Hennig 2007): would a new sample of the same kind give these clusters again?"""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.agreement import adjusted_rand, count_table, jaccard
from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import begin, fit_from
from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

DRAWS = 50
STABLE, UNSTABLE = 0.75, 0.5
LARGEST_SAMPLE = 50_000  # distinct items; fewer than there are can only understate the stability
_TOLERANCE = 1e-3  # far below how much the centres differ between draws


@dataclass(frozen=True, eq=False)
class Stability:
    overlaps: np.ndarray  # draws × clusters: each cluster's best Jaccard overlap with one of the refit
    adjusted_rand: float  # the mean over the draws
    sampled: bool  # whether only `LARGEST_SAMPLE` items took part

    @property
    def jaccard(self) -> np.ndarray:
        return self.overlaps.mean(axis=0)

    @property
    def verdicts(self) -> tuple[str, ...]:
        return tuple("stable" if j >= STABLE else "doubtful" if j >= UNSTABLE else "unstable" for j in self.jaccard)


@one_blas_thread()
def bootstrap_stability(
    items: np.ndarray,
    fitted: Clustering,
    settings: ClusterSettings,
    weights: np.ndarray | None = None,
    progress: Progress = SILENT,
    *,
    draws: int = DRAWS,
    weights_are_counts: bool = True,
) -> Stability:
    """Redraw the items with replacement, refit from fresh starts, and compare the labels of the original items.

    Weights that are not counts but emphasis go with their item, which a draw then takes or leaves whole.
    """
    distinct = distinct_items(items, weights)
    counts = distinct.weights if weights_are_counts else np.bincount(distinct.inverse, minlength=len(distinct.rows))
    emphasis = np.divide(distinct.weights, counts, out=np.zeros(len(counts)), where=counts > 0)
    sampled = distinct.source.shape[1] > 1 and np.count_nonzero(counts) > LARGEST_SAMPLE
    if sampled:
        counts = _redrawn(counts, LARGEST_SAMPLE, settings.seed)
    cloud, kept = Cloud.of(replace(distinct, weights=counts * emphasis)), counts * emphasis > 0
    points, counts, emphasis = distinct.source[distinct.rows[kept]], counts[kept], emphasis[kept]
    labels, count = fitted.assign(points)[0], fitted.n_clusters
    size = max(round(counts.sum()), len(cloud))

    def refit(seed: int) -> np.ndarray:
        resample = cloud.reweighted(_redrawn(counts, size, seed) * emphasis)
        # A small set can lose so many items to a draw that it cannot fill every cluster.
        again = replace(settings, clusters=min(count, len(resample)), fuzzifier=fitted.fuzzifier, seed=seed)
        found = fit_from(begin(resample, again, progress=progress.quiet), again, progress.quiet, _TOLERANCE)
        return count_table(labels, found.assign(points)[0], counts, (count, count))

    seeds = np.random.default_rng(settings.seed).integers(2**31 - 1, size=draws).tolist()
    tables = thread_map(refit, seeds, progress, "Resampling")
    overlaps = np.array([jaccard(table).max(axis=1) for table in tables])
    return Stability(overlaps, float(np.mean([adjusted_rand(table) for table in tables])), bool(sampled))


def _redrawn(counts: np.ndarray, size: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).multinomial(size, counts / counts.sum()).astype(np.float64)
