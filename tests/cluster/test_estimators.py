import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from medclust_gui.cluster import FuzzyCMeans, HardCMeans, RoughCMeans, RoughFuzzyCMeans
from tests.cluster.builders import SEVEN, binary_table, blobs

ESTIMATORS = [HardCMeans, FuzzyCMeans, RoughCMeans, RoughFuzzyCMeans]


@parametrize_with_checks([estimator() for estimator in ESTIMATORS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_predictions_fit_the_fitted_labels(estimator):
    items, classes = blobs(600, 4, 5)
    model = estimator(n_clusters=5, max_iter=300, tol=1e-4, n_init=10, random_state=0).fit(items, sample_weight=None)
    assert adjusted_rand_score(classes, model.labels_) > 0.99
    assert_array_equal(model.predict(items), model.labels_)
    memberships = model.predict_proba(items)
    assert_allclose(memberships[np.arange(600), model.labels_], memberships.max(axis=1))
    assert model.cluster_centers_.shape == (5, 4)
    assert len(model.history_) == model.n_iter_


def test_approximations():
    model = RoughFuzzyCMeans(2, init=[[1], [9]]).fit(SEVEN[:, None])
    assert model.lower_approximation_.T.tolist() == [[1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1]]
    assert model.upper_approximation_.T.tolist() == [[1, 1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1, 1]]


def test_more_clusters_than_the_window_offers():
    assert len(set(HardCMeans(100, n_init=1).fit(blobs(400, 2, 3)[0]).labels_)) == 100


def test_collapse_at_a_fixed_fuzzifier_warns():
    with pytest.warns(ConvergenceWarning, match="run into one another"):
        FuzzyCMeans(7, m=2).fit(binary_table())


@pytest.mark.parametrize(
    ("name", "value"),
    [("m", 1), ("m", np.nan), ("delta", 1), ("w_low", 0.5), ("n_clusters", 0), ("tol", -1), ("init", [[1.0]])],
)
def test_a_parameter_out_of_range_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        RoughFuzzyCMeans(**{name: value}).fit(SEVEN[:, None])
