"""Table 1: each factor by group, with its test, its effect size and a p-value corrected for the number of factors."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np
from scipy import stats

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.risk.findings import Comparison, Test
from medclust_gui.cohort.risk.spread import robust_spread
from medclust_gui.cohort.table import Column, Role

MIN_EXPECTED = 5  # per cell, for the chi-squared distribution to hold
PERMUTATIONS = 9_999
SKEWED = 1  # skewness, beyond which mean and SD mislead
_CELLS_AT_ONCE = 2_000_000


def compare_groups(factors: Sequence[Column], target: Target) -> tuple[Comparison, ...]:
    found = [(_measured if column.role is Role.MEASURED else _category)(column, target) for column in factors]
    corrected = benjamini_hochberg(np.array([each.test.p for each in found]))
    return tuple(replace(each, q=q) for each, q in zip(found, corrected.tolist(), strict=True))


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """A test that could not be made stays NaN, and does not count."""
    q, made = np.full(len(p), nan), ~np.isnan(p)
    q[made] = stats.false_discovery_control(p[made])
    return q


def values_by_group(column: Column, target: Target) -> list[np.ndarray]:
    return [column.values[column.known & (target.codes == code)] for code in range(len(target.classes))]


def level_counts(column: Column, classes: np.ndarray, n_classes: int) -> np.ndarray:
    """Levels x classes."""
    return count_table(column.codes[column.known], classes[column.known], shape=(column.n_levels, n_classes))


def _unknown(column: Column, target: Target) -> np.ndarray:
    return np.bincount(target.codes[~column.known], minlength=len(target.classes))


def _measured(column: Column, target: Target) -> Comparison:
    groups = values_by_group(column, target)
    summary = np.array([_summary(group) for group in groups]).T
    sizes = np.array([len(group) for group in groups])
    found = Comparison(column.name, (), summary, sizes, _unknown(column, target))
    if sizes.any():
        values = np.concatenate(groups)
        skewed = values.std() > 0 and abs(np.mean(((values - values.mean()) / values.std()) ** 3)) > SKEWED
        quartiles = tuple(np.quantile(values, [0.5, 0.25, 0.75]).tolist())
        found = replace(found, quartiles=quartiles, spread=robust_spread(values), skewed=bool(skewed))
    filled = [group for group in groups if len(group)]
    if len(filled) < 2 or np.ptp(np.concatenate(filled)) == 0:
        return found
    if len(groups) > 2:
        test = _test("Kruskal-Wallis", stats.kruskal(*filled))
        return replace(found, test=test, effect_name="Epsilon²", effect=test.statistic / (sizes.sum() - 1))
    other, event = groups
    found = replace(
        found,
        test=_test("Mann-Whitney", stats.mannwhitneyu(event, other)),
        further=(_test("Kolmogorov-Smirnov", stats.ks_2samp(event, other)),),
    )
    means, spreads = summary[:2]
    if sizes.min() < 2 or not spreads.any():
        return found
    welch = stats.ttest_ind_from_stats(means[1], spreads[1], sizes[1], means[0], spreads[0], sizes[0], equal_var=False)
    pooled = np.sqrt((sizes - 1) @ spreads**2 / (sizes.sum() - 2))
    g = (means[1] - means[0]) / pooled * (1 - 3 / (4 * sizes.sum() - 9))
    return replace(found, further=(_test("Welch's t", welch), *found.further), effect_name="Hedges' g", effect=float(g))


def _summary(values: np.ndarray) -> list[float]:
    if not len(values):
        return [nan] * 5
    spread = values.std(ddof=1) if np.ptp(values) else 0 if len(values) > 1 else nan
    return [values.mean(), spread, *np.quantile(values, [0.5, 0.25, 0.75])]


def _category(column: Column, target: Target) -> Comparison:
    counts = level_counts(column, target.codes, len(target.classes))
    found = Comparison(column.name, column.levels, counts, counts.sum(axis=0), _unknown(column, target))
    counts = counts[:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return found
    result = stats.chi2_contingency(counts, correction=False)
    test = _test("Chi-squared", result)
    v = np.sqrt(test.statistic / counts.sum() / (min(counts.shape) - 1))
    found = replace(found, test=test, effect_name="Cramér's V", effect=float(v))
    exact = (_test("Fisher's exact", stats.fisher_exact(counts)),) if counts.shape == (2, 2) else ()
    if result.expected_freq.min() >= MIN_EXPECTED:
        return replace(found, further=exact)
    return replace(found, test=exact[0] if exact else _permuted(counts, result.expected_freq, test), further=(test,))


def _permuted(counts: np.ndarray, expected: np.ndarray, observed: Test) -> Test:
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    as_extreme, step = np.intp(0), max(_CELLS_AT_ONCE // counts.size, 1)
    for start in range(0, PERMUTATIONS, step):
        drawn = tables.rvs(min(step, PERMUTATIONS - start))
        as_extreme += np.count_nonzero(
            ((drawn - expected) ** 2 / expected).sum(axis=(1, 2)) >= observed.statistic - 1e-9
        )
    return Test("Permutation", observed.statistic, float(as_extreme + 1) / (PERMUTATIONS + 1))


def _test(name: str, result: Any) -> Test:
    return Test(name, float(result.statistic), float(result.pvalue))
