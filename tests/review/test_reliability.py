"""The statistics of agreement, against published worked examples as other libraries quote them, and against peers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from medclust_gui.review.reliability import intraclass_correlation, kappa, limits_of_agreement


def test_the_icc_of_shrout_and_fleiss():
    """Psychological Bulletin 1979; 86: 420. The ratings are from the manual of R's DescTools."""
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    found = intraclass_correlation(ratings)
    assert found.value == pytest.approx(0.290, abs=0.0005)  # as DescTools prints it
    assert (round(found.low, 3), round(found.high, 2)) == (0.019, 0.76)  # as R's psych prints them


@pytest.mark.parametrize("readers", [2, 3, 5])
def test_the_icc_follows_from_the_mean_squares_of_statsmodels(readers):
    random = np.random.default_rng(readers)
    ratings = random.gamma(2, 20, (9, 1)) + random.normal(0, 8, (1, readers)) + random.normal(0, 6, (9, readers))
    case, reader = np.indices(ratings.shape).reshape(2, -1)
    model = ols("y ~ C(case) + C(reader)", pd.DataFrame({"y": ratings.ravel(), "case": case, "reader": reader})).fit()
    cases, judges, error = anova_lm(model)["mean_sq"]
    of_cases, of_readers = (cases - error) / readers, (judges - error) / 9  # the components of variance
    assert intraclass_correlation(ratings).value == pytest.approx(of_cases / (of_cases + of_readers + error))


def test_the_peak_flows_of_bland_and_altman():
    """Lancet 1986; i: 307, table 1: the large meter less the mini meter has mean -2.1 and SD 38.8 l/min."""
    large = np.array([494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427])
    mini = np.array([512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451])
    found = limits_of_agreement(large, mini)
    assert found.bias == pytest.approx(-2.1, abs=0.05)
    assert (found.low, found.high) == pytest.approx((-2.1 - 1.96 * 38.8, -2.1 + 1.96 * 38.8), abs=0.1)


def test_the_kappa_of_cohen():
    """Educational and Psychological Measurement 1960; 20: 37, table 2: kappa = .492."""
    assert kappa(np.array([[88, 14, 18], [10, 40, 10], [2, 6, 12]])).value == pytest.approx(0.492, abs=0.0005)


def test_the_interval_of_kappa_is_that_of_sas():
    """From a printout that statsmodels keeps with its tests."""
    found = kappa(np.array([[0, 4, 1], [0, 8, 0], [0, 1, 5]]))
    assert (found.value, found.low, found.high) == pytest.approx((0.4842, 0.2137, 0.7547), abs=1e-4)


def test_weighted_kappa_counts_the_distance_between_scores_that_nobody_gave():
    first, second = [10, 10, 9, 7, 7, 3, 10, 8], [10, 9, 9, 8, 3, 3, 10, 10]
    table = confusion_matrix(first, second, labels=range(11))
    expected = cohen_kappa_score(first, second, labels=range(11), weights="quadratic")
    assert kappa(table, quadratic=True).value == pytest.approx(expected)


def test_a_constant_bias_lowers_the_icc():
    volumes = np.array([5.0, 20, 40, 80])
    assert intraclass_correlation(np.column_stack([volumes, volumes])).value == 1
    assert intraclass_correlation(np.column_stack([volumes, volumes + 30])).value < 0.75


def test_what_is_undefined_is_not_a_number():
    assert np.isnan(kappa(np.array([[5, 0], [0, 0]])).value)
    assert np.isnan(intraclass_correlation(np.zeros((3, 2))).value)
    assert np.isnan(intraclass_correlation(np.array([[1.0, 2.0]])).value)
    assert np.isnan(limits_of_agreement(np.array([3.0]), np.array([1.0])).low)
