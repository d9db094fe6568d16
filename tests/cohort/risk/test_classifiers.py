import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from medclust_gui.cohort.risk.fold import make_fold
from medclust_gui.cohort.risk.neighbours import vote
from medclust_gui.cohort.risk.network import LOGISTIC, MLP, forward
from medclust_gui.jobs.progress import SILENT


def fold_of(train, classes, test):
    classes = np.asarray(classes)
    return make_fold(np.asarray(train, float), classes, classes.max() + 1, np.asarray(test, float))


def voted(train, classes, test, k):
    return vote(fold_of(train, classes, test), k, SILENT)


def left_out_accuracy(items, classes, k):
    others = ~np.eye(len(classes), dtype=bool)
    return np.mean([voted(items[rest], classes[rest], items[~rest], k).classes == classes[~rest] for rest in others])


def test_neighbours_worked_example():
    items, classes = np.array([1, 2, 4, 5.5, 8, 9.5]), np.array([0, 0, 1, 0, 1, 1])
    assert (voted(items, classes, items, 1).classes == classes).all()
    assert left_out_accuracy(items, classes, 1) == pytest.approx(4 / 6)


def test_noise_looks_predictable_only_on_the_training_set():
    classes, noises = np.arange(44) % 2, np.random.default_rng(0).normal(size=(40, 44, 7))
    on_training = np.mean([voted(items, classes, items, 5).classes == classes for items in noises])
    assert on_training == pytest.approx(0.68, abs=0.03)
    assert np.mean([left_out_accuracy(items, classes, 5) for items in noises]) == pytest.approx(0.48, abs=0.03)


@given(st.integers(0, 1000), st.sampled_from([1, 2, 9]), st.integers(1, 7))
def test_neighbours_equal_scikit_learn(seed, width, k):
    rng = np.random.default_rng(seed)
    train, classes, test = rng.normal(size=(40, width)), np.arange(40) % 3, rng.normal(size=(15, width))
    theirs = KNeighborsClassifier(k).fit(train, classes).predict_proba(test)
    assert voted(train, classes, test, k).shares == pytest.approx(theirs)


def test_a_tied_vote_goes_to_the_nearest_of_the_tied_classes():
    assert voted([0.5, 1, 2, 3, 4], [0, 2, 1, 1, 2], [0], 5).classes.tolist() == [2]


def test_equal_rows_share_the_vote_and_k_is_capped():
    assert voted([0] * 10 + [1] * 10, [0] * 7 + [1] * 13, [0], 5).shares.tolist() == [[0.7, 0.3]]
    assert voted([0, 1], [0, 1], [0], 5).shares.tolist() == [[0.5, 0.5]]


def test_forward_pass_worked_example():
    layers = [(np.array([[[0.5, -0.5], [1, 1]]]), 0), (np.array([[[1.0, -1]]]), 0)]
    assert round(expit(forward(layers, np.array([[[1.0], [2.0]]]))[-1].item()), 4) == 0.3601


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_batch_of_logistic_regressions_equals_scikit_learn(n_classes):
    rng, problems = np.random.default_rng(0), []
    for n, width in [(200, 5), (80, 1), (150, 3)]:
        items = rng.normal(size=(n, width)).round(1)
        classes = (items @ rng.normal(size=(width, n_classes)) + rng.gumbel(size=(n, n_classes))).argmax(axis=1)
        problems.append((items, classes, rng.normal(size=(n // 10, width))))
    ours = LOGISTIC.predict([fold_of(*problem) for problem in problems], 0, SILENT)
    for found, (items, classes, test) in zip(ours, problems, strict=True):
        theirs = LogisticRegression(tol=1e-9, max_iter=1000).fit(items, classes).predict_proba(test)
        assert found.shares == pytest.approx(theirs, abs=3e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_perceptron_learns_what_no_line_can_as_well_as_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    items = rng.normal(size=(2000, 3))
    classes = np.digitize(items[:, 0] * items[:, 1] + rng.normal(0, 0.3, 2000), [0, 0.6][: n_classes - 1])
    (ours,) = MLP.predict([fold_of(items[:1000], classes[:1000], items[1000:])], 0, SILENT)
    peer = MLPClassifier((8,), "logistic", solver="lbfgs", alpha=0.1, max_iter=500, random_state=0)
    theirs = peer.fit(items[:1000], classes[:1000]).predict_proba(items[1000:])
    assert log_loss(classes[1000:], ours.shares) < log_loss(classes[1000:], theirs) + 0.02
