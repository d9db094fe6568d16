import numpy as np
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from medclust_gui.cluster.pca import principal_components
from tests.cluster.builders import blobs


def test_worked_example():
    items = np.array([[210, 240, 225, 260, 250], [190, 205, 215, 180, 200]]).T
    assert_allclose(principal_components(items / items.std(axis=0)).shares, [0.6653, 0.3347], atol=5e-5)


def test_equals_scikit_learn_with_weights_as_repetitions():
    items, _ = blobs(200, 6, 4)
    counts = np.random.default_rng(0).integers(0, 4, 200)
    found, peer = principal_components(items, 3, counts), PCA(3).fit(items.repeat(counts, axis=0))
    assert_allclose(found.variances[:3], peer.explained_variance_)
    assert_allclose(found.project(items), peer.transform(items), atol=1e-9)


def test_more_values_than_items_equals_scikit_learn_too():
    items = np.random.default_rng(0).normal(size=(12, 40))
    counts = np.arange(12) % 3 + 1
    found, peer = principal_components(items, 3, counts), PCA(3).fit(items.repeat(counts, axis=0))
    assert (found.rank, len(found.variances)) == (11, 40)
    assert_allclose(found.shares[:3], peer.explained_variance_ratio_)
    assert_allclose(found.project(items), peer.transform(items), atol=1e-9)


def test_directions_without_variance_are_dropped_or_zero():
    line = np.outer(np.arange(9.0), [1, -2, 0.5])
    assert principal_components(line).axes.shape == (1, 3)
    assert not principal_components(line, 2).project(line)[:, 1].any()
    assert principal_components(np.ones((4, 2)), 2).rank == 0
