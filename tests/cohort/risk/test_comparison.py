import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors as their_lilliefors
from statsmodels.stats.multitest import multipletests

from medclust_gui.cohort.risk.comparison import benjamini_hochberg, compare_groups
from medclust_gui.cohort.risk.normality import lilliefors
from medclust_gui.cohort.risk.structure import correlations, find_structure
from medclust_gui.cohort.table import Role
from tests.cohort.prediction.builders import column_of, target_of

A, B = [210, 240, 225, 260, 250], [190, 205, 215, 180, 200]


def compared(*groups):
    classes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return compare_groups([column_of(np.concatenate(groups))], target_of(classes))[0]


def crossed(counts):
    levels, classes = np.divmod(np.repeat(np.arange(np.size(counts)), np.ravel(counts)), len(counts[0]))
    return compare_groups([column_of(levels, Role.CATEGORY)], target_of(classes))[0]


def numbers(test):
    return test.statistic, test.p


def test_measured_worked_example():
    found = compared(B, A)
    welch, smirnov = found.further
    assert found.summary[:2].round(2).tolist() == [[198, 237], [13.51, 19.87]]
    assert (found.test.name, found.test.statistic, round(found.test.p, 4)) == ("Mann-Whitney", 24, 0.0159)
    assert (round(welch.statistic, 3), round(welch.p, 4)) == (3.629, 0.0083)
    assert numbers(smirnov) == pytest.approx((0.8, 0.0794), abs=5e-5)
    assert round(found.effect, 3) == 2.073


@given(st.integers(0, 1000))
def test_measured_factors_equal_scipy_on_the_known_values(seed):
    rng = np.random.default_rng(seed)
    known = [rng.normal(shift, 3, rng.integers(4, 40)).round() for shift in (0, 1, 2)]
    gappy = [np.append(group, [np.nan] * place) for place, group in enumerate(known)]
    two, three = compared(*gappy[:2]), compared(*gappy)
    assert numbers(two.test) == pytest.approx(tuple(stats.mannwhitneyu(known[1], known[0])))
    assert numbers(two.further[0]) == pytest.approx(tuple(stats.ttest_ind(known[1], known[0], equal_var=False)))
    assert numbers(three.test) == pytest.approx(tuple(stats.kruskal(*known)))
    assert three.missing.tolist() == [0, 1, 2]
    assert three.summary[2].tolist() == [np.median(group) for group in known]


def test_category_worked_example():
    found = crossed([[14, 8], [6, 16]])
    assert (found.test.name, round(found.test.statistic, 3), round(found.test.p, 4)) == ("Chi-squared", 5.867, 0.0154)
    assert round(found.further[0].p, 4) == 0.0329
    assert found.effect == pytest.approx(stats.contingency.association([[14, 8], [6, 16]]))


def test_small_counts_get_an_exact_or_a_permutation_test():
    assert numbers(crossed([[7, 1], [2, 6]]).test) == pytest.approx(tuple(stats.fisher_exact([[7, 1], [2, 6]])))
    counts = [[5, 1], [2, 4], [1, 5]]
    method = stats.MonteCarloMethod(n_resamples=20_000, rng=1)
    found = crossed(counts).test
    assert found.name == "Permutation"
    assert found.p == pytest.approx(stats.chi2_contingency(counts, correction=False, method=method).pvalue, abs=0.01)


@pytest.mark.filterwarnings("error")
def test_what_cannot_be_tested_is_undefined_and_not_flagged():
    absent = compared([np.nan, np.nan], [1.0, 2.0, 3.0])
    assert np.isnan([absent.test.p, absent.q, absent.effect]).all()
    assert not absent.differs
    assert np.isnan(compared([0.1] * 3, [0.7] * 3).effect)


def test_benjamini_hochberg():
    assert benjamini_hochberg(np.array([0.01, 0.04, 0.03, 0.2])).round(4).tolist() == [0.04, 0.0533, 0.0533, 0.2]
    p = np.random.default_rng(0).random(30) ** 3
    assert benjamini_hochberg(np.append(p, np.nan))[:-1] == pytest.approx(multipletests(p, method="fdr_bh")[1])


def test_normality_worked_example():
    assert round(lilliefors(np.array(A, float))[1], 4) == 0.16
    assert np.isnan(lilliefors(np.ones(9))).all()


@pytest.mark.parametrize("n", [10, 40, 400, 1600])
def test_normality_agrees_with_the_published_tables(n):
    samples = np.random.default_rng(0).normal(size=(400, n))
    skewness, distance, p = np.transpose([lilliefors(values) for values in samples])
    their_distance, their_p = np.transpose([their_lilliefors(values) for values in samples])
    assert skewness == pytest.approx(stats.skew(samples, axis=1))
    assert distance == pytest.approx(their_distance)
    assert p[p < 0.1] == pytest.approx(their_p[p < 0.1], abs=0.02)  # the tables are coarse above this
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_structure_worked_example():
    found = find_structure([column_of(A, name="a"), column_of(B, name="b")], 7)
    assert (round(found.pearson[0, 1], 4), round(found.spearman[0, 1], 4)) == (-0.3306, -0.4)
    assert found.shares.round(4).tolist() == [0.6653, 0.3347]
    assert found.loadings.shape == (2, 2)


def test_correlations_equal_scipy_on_the_rows_with_both():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(5, 60)) + rng.normal(size=60)).round(1) + 1e6
    values[:3][rng.random((3, 60)) < 0.2] = np.nan
    pearson, spearman = correlations([*map(column_of, values), column_of([0.1] * 60)])
    for one, other in np.ndindex(5, 5):
        both = values[[one, other]][:, ~np.isnan(values[one] + values[other])]
        assert pearson[one, other] == pytest.approx(stats.pearsonr(*both).statistic)
        assert spearman[one, other] == pytest.approx(stats.spearmanr(*both).statistic)
    assert np.isnan([pearson[5], spearman[:, 5]]).all()
