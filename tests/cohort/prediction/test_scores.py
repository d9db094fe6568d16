import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from medclust_gui.cohort.prediction.roc import FALSE_POSITIVE_RATES, rank_by_risk
from medclust_gui.cohort.prediction.scores import Prediction, Scorer, wilson_interval
from tests.cohort.prediction.builders import validation_of


def risks(n, k=2, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % k
    weights = np.exp(rng.normal(size=(n, k)) + signal * np.eye(k)[classes]).round(1) + 0.1
    return classes, (weights / weights.sum(axis=1, keepdims=True)).round(12)


def score(plan, shares):
    return Scorer(plan, 0)([Prediction.of_likeliest(shares[rows]) for rows in plan.held_out])


def test_wilson_worked_example():
    assert wilson_interval(30 / 44, 44).spelled(".3f") == "0.682 (0.534 to 0.800)"


@given(st.integers(1, 300), st.floats(0, 1))
def test_wilson_equals_scipy(n, share):
    hits = round(n * share)
    ours = wilson_interval(hits / n, n)
    assert (ours.low, ours.high) == pytest.approx(stats.binomtest(hits, n).proportion_ci(method="wilson"), abs=1e-9)


@given(st.integers(0, 1000), st.integers(2, 4))
def test_auc_equals_scikit_learn(seed, k):
    classes, shares = risks(50, k, seed)
    weights = np.random.default_rng(seed).integers(1, 5, 50)
    theirs = metrics.roc_auc_score(
        classes, shares[:, 1] if k == 2 else shares, multi_class="ovr", sample_weight=weights
    )
    assert rank_by_risk(shares, classes, weights).auc == pytest.approx(theirs)


def test_scores_equal_scikit_learn():
    classes, shares = risks(200)
    classes[:60] = 0
    plan, predicted = validation_of(classes), shares.argmax(axis=1)
    scores = score(plan, shares)
    assert scores.majority == 0.65
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(classes, predicted))
    assert scores.balanced_accuracy.value == pytest.approx(metrics.balanced_accuracy_score(classes, predicted))
    assert scores.sensitivity.value == pytest.approx(metrics.recall_score(classes, predicted))
    assert scores.specificity.value == pytest.approx(metrics.recall_score(classes, predicted, pos_label=0))
    assert scores.confusion == pytest.approx(metrics.confusion_matrix(classes, predicted))
    by_fold = [metrics.roc_auc_score(classes[rows], shares[rows, 1]) for rows in plan.held_out]
    assert scores.auc.value == pytest.approx(np.mean(by_fold))
    assert np.trapezoid(scores.roc, FALSE_POSITIVE_RATES) == pytest.approx(scores.auc.value, abs=0.01)


@pytest.mark.parametrize(("n", "method"), [(300, "jackknife"), (2_400, "folds")])
def test_the_auc_interval_agrees_with_a_full_bootstrap(n, method):
    classes, shares = risks(n)

    def auc(events, others, axis):
        return stats.mannwhitneyu(events, others, axis=axis).statistic / (n / 2) ** 2

    groups = (shares[classes == 1, 1], shares[classes == 0, 1])
    theirs = stats.bootstrap(groups, auc, n_resamples=1000, method="percentile", rng=0).confidence_interval
    ours = score(validation_of(classes, validation=method), shares).auc
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=(theirs.high - theirs.low) / 10)


def test_repeats_and_repeated_visits_do_not_narrow_an_interval():
    classes, shares = risks(100)
    once = score(validation_of(classes, repeats=1), shares)
    patients = np.repeat(np.arange(100), 4)
    often = score(validation_of(classes[patients], patients), shares[patients])
    assert often.accuracy.low == pytest.approx(once.accuracy.low)
    assert often.auc.high - often.auc.low > 0.9 * (once.auc.high - once.auc.low)


def test_a_perfect_score_on_few_patients_keeps_an_interval():
    classes = np.arange(10) % 2
    assert score(validation_of(classes), np.eye(2)[classes]).auc.low < 0.8


def test_the_verdict_says_when_the_interval_holds_the_baseline():
    classes, shares = risks(200, signal=0)
    assert score(validation_of(classes), shares).verdict.startswith("No better")
    classes, shares = risks(200, signal=2)
    assert score(validation_of(classes), shares).verdict.startswith("Better")
    timid = shares * [1, 1e-4]
    assert "no clear gain in accuracy" in score(validation_of(classes), timid).verdict
