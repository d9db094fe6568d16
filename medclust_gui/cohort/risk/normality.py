"""Whether a measured factor is normal within each group, by Lilliefors' form of the Kolmogorov-Smirnov test."""

from collections.abc import Sequence
from functools import lru_cache
from math import nan, sqrt

import numpy as np
from scipy.special import ndtr

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.risk.comparison import values_by_group
from medclust_gui.cohort.risk.findings import Normality
from medclust_gui.cohort.table import Column, Role

SIMULATIONS = 9_999
MIN_VALUES = 4
MAX_SIMULATED = 100  # values; larger samples are brought to this size by `_scale`


def check_normality(factors: Sequence[Column], target: Target) -> tuple[Normality, ...]:
    return tuple(
        Normality(column.name, group, len(values), *lilliefors(values))
        for column in factors
        if column.role is Role.MEASURED
        for group, values in zip(target.classes, values_by_group(column, target), strict=True)
    )


def lilliefors(values: np.ndarray) -> tuple[float, float, float]:
    """Skewness, D and p. Mean and SD come from the same values, so the textbook p would be too high."""
    if len(values) < MIN_VALUES or np.ptp(values) == 0:
        return nan, nan, nan
    distance = float(_distance(values))
    simulated = _simulated(min(len(values), MAX_SIMULATED))
    p = (np.count_nonzero(simulated >= distance * _scale(len(values))) + 1) / (SIMULATIONS + 1)
    return float(np.mean(((values - values.mean()) / values.std()) ** 3)), distance, float(p)


def _distance(samples: np.ndarray) -> np.ndarray:
    n = samples.shape[-1]
    centred = np.sort(samples) - samples.mean(axis=-1, keepdims=True)
    gaps = ndtr(centred / centred.std(axis=-1, ddof=1, keepdims=True)) - (np.arange(n) + 0.5) / n
    return np.abs(gaps).max(axis=-1) + 0.5 / n


@lru_cache(maxsize=MAX_SIMULATED)
def _simulated(n: int) -> np.ndarray:
    return _distance(np.random.default_rng(0).standard_normal((SIMULATIONS, n))) * _scale(n)


def _scale(n: int) -> float:
    """D times this hardly depends on n: the steps of the distribution function shorten D by about 1 / 6n."""
    return sqrt(n) + 0.26
