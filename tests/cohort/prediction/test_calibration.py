import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from medclust_gui.cohort.prediction.calibration import brier_score, calibrate

RNG = np.random.default_rng(0)
LOGITS = RNG.normal(-2, 1.2, 2000)
EVENTS = (RNG.logistic(size=2000) < LOGITS).astype(int)
RISKS = 1 / (1 + np.exp(-1.5 * LOGITS))  # too extreme


def test_groups_and_slope_equal_the_peers():
    found = calibrate(RISKS, EVENTS, 2000)
    observed, predicted = calibration_curve(EVENTS, RISKS, n_bins=10, strategy="quantile")
    assert found.groups[:, 0] == pytest.approx(predicted)
    assert found.groups[:, 1] / found.groups[:, 2] == pytest.approx(observed)
    fit = sm.Logit(EVENTS, sm.add_constant(1.5 * LOGITS)).fit(disp=False)
    assert (found.slope.low, found.slope.high) == pytest.approx(fit.conf_int()[1], abs=0.003)
    assert found.expected == pytest.approx(RISKS.mean())


@pytest.mark.parametrize("threshold", [0.013, 0.2, 0.5, None])
def test_scores_at_a_threshold_equal_scikit_learn(threshold):
    point = calibrate(RISKS, EVENTS, 2000).at(threshold)
    called = (threshold or round(EVENTS.mean(), 3)) <= RISKS
    (npv, ppv), (specificity, sensitivity), *_ = metrics.precision_recall_fscore_support(EVENTS, called)
    found = [each.value for each in (point.sensitivity, point.specificity, point.ppv, point.npv)]
    assert found == pytest.approx([sensitivity, specificity, ppv, npv])
    interval = proportion_confint(EVENTS[called].sum(), called.sum(), method="wilson")
    assert (point.ppv.low, point.ppv.high) == pytest.approx(interval)


def test_a_risk_on_the_threshold_is_positive_and_repeats_narrow_no_interval():
    risks, events = np.array([0.2, 0.6, 0.6, 0.2]), np.array([0, 1, 1, 1])
    once, often = (calibrate(np.tile(risks, n), np.tile(events, n), 4).at(0.6) for n in (1, 8))
    assert once == often
    assert once.sensitivity.value == pytest.approx(2 / 3)
    assert np.isnan(calibrate(risks, events, 4).at(0.9).ppv.value)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_brier_score_equals_scikit_learn(n_classes):
    rng = np.random.default_rng(1)
    shares, classes = rng.dirichlet(np.ones(n_classes), 300), rng.integers(n_classes, size=300)
    found = brier_score(shares, classes, np.arange(300))
    assert found.value == pytest.approx(metrics.brier_score_loss(classes, shares))
    again = brier_score(np.tile(shares, (3, 1)), np.tile(classes, 3), np.tile(np.arange(300), 3))
    assert again.low == pytest.approx(found.low)
