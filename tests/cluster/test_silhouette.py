from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples, silhouette_score

from medclust_gui.cluster import silhouette_scores
from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.silhouette import labelled_cloud, silhouettes
from medclust_gui.jobs.errors import Cancelled, UserError
from medclust_gui.jobs.progress import Progress
from tests.cluster.builders import SEVEN, SEVEN_WEIGHTS, blobs


def measured(items, labels, **options):
    return silhouettes(*labelled_cloud(distinct_items(items), [labels], None), **options)[0]


def test_worked_example():
    labels = np.array([0, 0, 0, 0, 1, 1, 1])
    assert silhouette_scores(SEVEN, [labels]) == pytest.approx([0.6732], abs=5e-5)
    assert silhouette_scores(SEVEN, [labels], SEVEN_WEIGHTS) == pytest.approx([0.8011], abs=5e-5)
    assert_allclose(np.unique(measured(SEVEN, labels).profiles[0]), [0.0952, 0.7111, 0.7238, 0.7583], atol=5e-5)


@pytest.mark.parametrize("shape", ["blobs", "single precision", "far and tight", "repeated rows", "one value"])
def test_equals_scikit_learn_across_many_tiles(shape):
    items, classes = blobs(4300, 6, 5, apart=2)
    items = {
        "blobs": items,
        "single precision": items.astype(np.float32),
        "far and tight": items + 3000.0 * (classes[:, None] > 2),
        "repeated rows": np.round(items / 3),
        "one value": items[:, :1],
    }[shape]
    labellings = [classes, classes % 2, np.random.default_rng(0).integers(4, size=len(items))]
    distances = cdist(items, items)
    expected = [silhouette_score(distances, labels, metric="precomputed") for labels in labellings]
    assert_allclose(silhouette_scores(items, labellings), expected, rtol=0, atol=2e-7)


@given(seed=st.integers(0, 10_000), width=st.integers(1, 3), clusters=st.integers(2, 6))
def test_weights_are_repetitions_even_with_ties_and_lone_items(seed, width, clusters):
    rng = np.random.default_rng(seed)
    items, labels = rng.integers(0, 4, (14, width)), rng.permutation(14) % clusters
    counts = rng.integers(1, 3, 14)
    repeated = items.repeat(counts, axis=0)
    expected = silhouette_score(cdist(repeated, repeated), labels.repeat(counts), metric="precomputed")
    assert silhouette_scores(items, [labels], counts)[0] == pytest.approx(expected, abs=1e-7)


def test_clusters_have_their_own_scores():
    items, classes = blobs(500, 3, 3, apart=2)
    found, expected = measured(items, classes), silhouette_samples(items, classes)
    assert_allclose(found.cluster_scores, [expected[classes == cluster].mean() for cluster in range(3)])
    assert found.margin is None


def test_past_the_limit_the_score_is_an_estimate_whose_interval_holds_the_truth():
    items, classes = blobs(9000, 4, 4, apart=1.5)
    estimate = measured(items, classes, exact_up_to=5000)
    assert 0 < abs(estimate.score - measured(items, classes).score) < estimate.margin < 0.02


def test_labels_may_be_names_and_one_cluster_is_undefined():
    named, single = silhouette_scores(SEVEN, [list("aaaabbb"), [3] * 7])
    assert named == pytest.approx(0.6732, abs=5e-5)
    assert np.isnan(single)


def test_a_bare_labelling_is_refused():
    with pytest.raises(UserError, match="list of labellings"):
        silhouette_scores(SEVEN, np.zeros(7))


def test_it_can_be_cancelled_midway():
    items, classes = blobs(5000, 3, 3)
    stop = Event()
    with pytest.raises(Cancelled):
        silhouette_scores(items, [classes], progress=Progress(lambda *_: stop.set(), stop))
