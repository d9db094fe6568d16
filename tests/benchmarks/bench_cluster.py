"""The c-means engine beside scikit-fuzzy and scikit-learn."""

import tracemalloc

import numpy as np
import skfuzzy
from sklearn.cluster import KMeans

from medclust_gui.cluster import FuzzyCMeans, HardCMeans
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from tests.benchmarks.harness import Ratio, seconds
from tests.cluster.builders import blobs, head_voxels


def measure():
    voxels = head_voxels(2_000_000)[:, None]
    yield fuzzy("2 million voxels", voxels, 5, 20, target=200)
    yield hard_on_voxels(voxels)
    yield fuzzy("42,038 × 24", blobs(42_038, 24, 7)[0], 7, 50, target=5)
    yield with_restarts("40,000 × 48", blobs(40_000, 48, 20, apart=0.7)[0].astype(np.float32), 8)
    yield with_restarts("19,000 × 300", (blobs(19_000, 300, 9, apart=0.3)[0] > 0.5).astype(np.float32), 4)
    yield memory_of_a_day_of_eeg()


def fuzzy(name, items, clusters, iterations, target):
    ours = seconds(lambda: FuzzyCMeans(clusters, m=2, max_iter=iterations, tol=0).fit(items))
    peer = seconds(lambda: skfuzzy.cmeans(items.T, clusters, 2, 0, iterations, seed=0), repeats=1)
    return Ratio(f"FCM, {name}, c = {clusters}, {iterations} iterations", "scikit-fuzzy", ours, peer, target)


def hard_on_voxels(voxels):
    peer = KMeans(5, n_init=1, max_iter=20, tol=0, random_state=0)
    theirs = seconds(lambda: peer.fit(voxels))
    ours = seconds(lambda: HardCMeans(5, max_iter=peer.n_iter_, tol=0).fit(voxels), repeats=5)
    return Ratio(f"HCM, 2 million voxels, c = 5, {peer.n_iter_} iterations", "scikit-learn KMeans", ours, theirs, 20)


def with_restarts(name, items, clusters):
    ours = seconds(lambda: HardCMeans(clusters, n_init=10).fit(items))
    peer = seconds(lambda: KMeans(clusters, n_init=10, random_state=0).fit(items))
    return Ratio(f"HCM, {name}, c = {clusters}, 10 starts, to convergence", "scikit-learn KMeans", ours, peer, 2)


def memory_of_a_day_of_eeg():
    rng = np.random.default_rng(0)
    items = rng.standard_normal((2_000_000, 48), np.float32)
    items += rng.standard_normal((20, 48), np.float32)[rng.integers(20, size=len(items))]
    tracemalloc.start()
    fit_cmeans(items, ClusterSettings("rfcm", 8))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Ratio("RFCM, 2 million × 48, memory", "a double-precision copy", peak / 1e6, items.size * 8 / 1e6, 1, "MB")
