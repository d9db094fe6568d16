"""Silhouettes beside scikit-learn, and the whole sweep beside its budget."""

import time
import tracemalloc

from sklearn.metrics import silhouette_score

from medclust_gui.cluster import HardCMeans, silhouette_scores
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cluster.sweep import sweep
from tests.benchmarks.harness import Ratio, seconds
from tests.cluster.builders import blobs, head_voxels


def measure():
    yield from exact_silhouettes()
    voxels = head_voxels(512 * 512 * 28)
    ours = seconds(lambda: sweep(voxels, ClusterSettings()))
    yield Ratio("Exact sweep of c = 2 to 12, every voxel of 512 × 512 × 28", "one second", ours, 1, 1)


def exact_silhouettes():
    items, _ = blobs(42_038, 24, 7, apart=0.7)
    labellings = [HardCMeans(clusters).fit(items).labels_ for clusters in range(2, 13)]
    ours = seconds(lambda: silhouette_scores(items, labellings), repeats=2)
    tracemalloc.start()
    scores = silhouette_scores(items, labellings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    # scikit-learn computes every distance anew for each labelling, so three spread over the range stand for all.
    timed, began = (0, 5, 10), time.perf_counter()
    error = max(abs(silhouette_score(items, labellings[place]) - scores[place]) for place in timed)
    peer = (time.perf_counter() - began) * len(labellings) / len(timed)
    assert error < 1e-6, error

    job = "Exact silhouettes, 42,038 × 24, k = 2 to 12"
    yield Ratio(job, "scikit-learn, scaled up from k = 2, 7 and 12", ours, peer, 20)
    yield Ratio(f"{job}, memory", "500 MB", peak / 1e6, 500, 1, "MB")
