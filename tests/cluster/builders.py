"""Items for the clustering tests."""

import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings

SEVEN = np.array([0, 1, 2, 4.8, 8, 9, 10])
SEVEN_WEIGHTS = np.array([3, 1, 2, 1, 1, 4, 2])


def fit_seven(algorithm, weights=None, **settings):
    """The worked example of docs/clustering.md."""
    return fit_cmeans(SEVEN, ClusterSettings(algorithm, 2, **settings), weights, start=np.array([1, 9]), tol=1e-9)


def blobs(count, width, clusters, apart=5.0, seed=0):
    """Unit Gaussians around random centres, and the class of each item."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(clusters, size=count)
    return rng.normal(0, apart, (clusters, width))[classes] + rng.normal(size=(count, width)), classes


def binary_table(seed=0):
    """Seven weakly marked classes in 23 yes-or-no columns, z-scored: FCM collapses on it at m = 2."""
    rng = np.random.default_rng(seed)
    table = rng.random((2204, 23)) < rng.uniform(0.25, 0.75, (7, 23))[rng.integers(7, size=2204)]
    return (table - table.mean(axis=0)) / table.std(axis=0)


def head_voxels(count):
    """Whole HU of air, CSF, infarct, white matter, grey matter and bone, in a head's proportions."""
    rng = np.random.default_rng(0)
    tissues = rng.choice(6, count, p=np.array([50, 3, 2, 15, 18, 9]) / 97)
    means, deviations = np.array([[-1000, 6, 18, 28, 38, 900], [5, 3, 3, 3, 3, 250]])
    return rng.normal(means[tissues], deviations[tissues]).round().astype(np.int16)
