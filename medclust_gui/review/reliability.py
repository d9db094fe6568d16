"""How far readers agree: kappa, the intraclass correlation and Bland and Altman's limits. Undefined values are NaN."""

from dataclasses import dataclass
from math import nan

import numpy as np

Z_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float = nan
    low: float = nan  # of its 95% confidence interval
    high: float = nan


def kappa(table: np.ndarray, quadratic: bool = False) -> Estimate:
    """Cohen's kappa of a square table of counts. `quadratic` weighs ordered categories by their squared distance."""
    from statsmodels.stats.inter_rater import cohens_kappa

    if np.count_nonzero(table.sum(axis=0) + table.sum(axis=1)) < 2:
        return Estimate()
    with np.errstate(invalid="ignore"):  # rounding can put the variance of a perfect agreement just below zero
        found = cohens_kappa(table.astype(float), wt="quadratic" if quadratic else None)
    margin = Z_95 * float(np.sqrt(max(found.var_kappa, 0)))
    return Estimate(float(found.kappa), max(float(found.kappa) - margin, -1), min(float(found.kappa) + margin, 1))


def intraclass_correlation(ratings: np.ndarray) -> Estimate:
    """ICC(2,1) of (cases, readers): two-way random effects, absolute agreement, one reader (Shrout & Fleiss 1979)."""
    from scipy.special import fdtri

    n, k = ratings.shape
    if n < 2 or not np.ptp(ratings):
        return Estimate()
    centred = ratings - ratings.mean()
    of_cases, of_readers = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    between_cases = k * np.square(of_cases).sum() / (n - 1)
    between_readers = n * np.square(of_readers).sum() / (k - 1)
    residual = np.square(centred - of_cases - of_readers).sum() / ((n - 1) * (k - 1))
    with np.errstate(all="ignore"):
        value = (between_cases - residual) / (between_cases + (k - 1) * residual + k * (between_readers - residual) / n)
        if np.isclose(value, 1, rtol=0, atol=1e-12):
            return Estimate(1.0, 1.0, 1.0)
        # Satterthwaite's degrees of freedom, as in McGraw & Wong 1996, table 7.
        a = k * value / (n * (1 - value))
        readers, rest = a * between_readers, (1 + a * (n - 1)) * residual
        freedom = (readers + rest) ** 2 / (readers**2 / (k - 1) + rest**2 / ((n - 1) * (k - 1)))
        lower, upper = fdtri(n - 1, freedom, 0.975), fdtri(freedom, n - 1, 0.975)
        error = k * between_readers + (k * n - k - n) * residual
        low = n * (between_cases - lower * residual) / (lower * error + n * between_cases)
        high = n * (upper * between_cases - residual) / (error + n * upper * between_cases)
    return Estimate(float(value), float(low), float(high))


@dataclass(frozen=True)
class Limits:
    """The mean difference, and the limits within which 95% of differences lie (Bland & Altman 1986)."""

    bias: float = nan
    low: float = nan
    high: float = nan


def limits_of_agreement(first: np.ndarray, second: np.ndarray) -> Limits:
    """Of `first` less `second`."""
    differences = first - second
    if len(differences) < 2:
        return Limits(float(differences[0])) if len(differences) else Limits()
    bias, margin = float(differences.mean()), Z_95 * float(differences.std(ddof=1))
    return Limits(bias, bias - margin, bias + margin)
