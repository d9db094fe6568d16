from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from medclust_gui.cohort.survival.follow_up import FollowUp
from medclust_gui.cohort.survival.kaplan_meier import curves_by_factor, curves_by_group, kaplan_meier
from tests.cohort.prediction.builders import column_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Weeks in remission from leukaemia (Freireich et al. 1963), on 6-MP and then on placebo. Negative is censored.
TREATED = [6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32, -32, -34, -35]
PLACEBO = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]


def followed(weeks):
    weeks = np.array(weeks, float)
    return FollowUp(np.abs(weeks), weeks > 0, "relapse", "weeks", ())


def test_the_leukaemia_trial_gives_its_textbook_figures():
    found = curves_by_group(followed(TREATED + PLACEBO), "arm", np.repeat([0, 1], 21), ["6-MP", "placebo"], (0, 10, 30))
    treated, placebo = found.curves
    assert found.statistic == pytest.approx(16.79, abs=0.005)
    assert (treated.median.value, placebo.median.value) == (23, 8)
    assert astuple(treated.at(10)) == pytest.approx((0.7529, 0.5032, 0.8894), abs=1e-4)
    assert (treated.at_risk, placebo.at_risk) == ((21, 15, 4), (21, 8, 0))
    assert placebo.at(23).value == 0 and np.isnan(placebo.at(24).value)


@pytest.mark.parametrize("seed", range(4))
def test_curves_and_log_rank_equal_scipy(seed):
    rng = np.random.default_rng(seed)
    times, events, groups = rng.integers(0, 30, 90).astype(float), rng.random(90) < 0.6, rng.integers(2, size=90)
    events[times > 26] = False
    found = curves_by_group(FollowUp(times, events, "", "", ()), "", groups, "ab", ())
    samples = [stats.CensoredData.right_censored(times[groups == g], ~events[groups == g]) for g in (0, 1)]
    assert found.p == pytest.approx(stats.logrank(*samples).pvalue)
    for curve, sample in zip(found.curves, samples, strict=True):
        assert [curve.at(t).value for t in range(20)] == pytest.approx(stats.ecdf(sample).sf.evaluate(range(20)))


def test_three_groups_equal_the_log_rank_sums():
    rng = np.random.default_rng(0)
    groups, events = rng.integers(3, size=120), rng.random(120) < 0.7
    times = np.ceil(rng.exponential(8 + 4 * groups))
    excess, variance = np.zeros(3), np.zeros((3, 3))
    for time in np.unique(times[events]):
        at_risk, died = (np.bincount(groups[rows], minlength=3) for rows in (times >= time, (times == time) & events))
        n, d, share = at_risk.sum(), died.sum(), at_risk / at_risk.sum()
        excess += died - d * share
        variance += d * (n - d) / max(n - 1, 1) * (np.diag(share) - np.outer(share, share))
    found = curves_by_group(FollowUp(times, events, "", "", ()), "", groups, "abc", ())
    assert found.statistic == pytest.approx(excess @ np.linalg.pinv(variance, 1e-9) @ excess)
    assert found.p == pytest.approx(stats.chi2.sf(found.statistic, 2))


def test_a_group_without_events_stays_at_one():
    curve = kaplan_meier("", np.array([3.0, 9]), np.array([False, False]), (0, 5))
    assert (curve.at(8).value, curve.at_risk) == (1, (2, 1))
    assert np.isnan(curve.median.value)


def test_a_measurement_is_cut_into_thirds_that_name_their_bounds():
    found = curves_by_factor(followed(PLACEBO), column_of([*range(1, 19), None, None, None]), ())
    assert [(curve.name, curve.n) for curve in found.curves] == [("≤ 6", 6), ("> 6 to 12", 6), ("> 12", 6)]
    found = curves_by_factor(followed(PLACEBO), column_of([1, 2] + [9] * 19), ())
    assert [(curve.name, curve.n) for curve in found.curves] == [("≤ 2", 2), ("> 2", 19)]
