"""Correlations between the factors, and their principal components."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.cluster.pca import principal_components
from medclust_gui.cohort.encoding import fit_encoding
from medclust_gui.cohort.risk.findings import Structure
from medclust_gui.cohort.table import Column, Role

MIN_PAIRS = 3


def find_structure(factors: Sequence[Column], n_components: int) -> Structure:
    """Categories of more than two levels have no order, and so no correlation."""
    ordered = [column for column in factors if column.role is Role.MEASURED or column.n_levels == 2]
    names = tuple(c.name if c.role is Role.MEASURED else f"{c.name} = {c.levels[1]}" for c in ordered)
    encoding = fit_encoding(factors)
    components = principal_components(encoding.apply(factors))
    shares = components.shares[: components.rank]
    return Structure(names, *correlations(ordered), encoding.names, shares, components.axes[:n_components])


def correlations(columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Pearson's and Spearman's, each pair on the rows that have both."""
    pearson, spearman = np.full((2, len(columns), len(columns)), np.nan)
    # Columns that lack the same rows are correlated in one product.
    alike: dict[bytes, list[int]] = {}
    for place, column in enumerate(columns):
        alike.setdefault(np.packbits(column.known).tobytes(), []).append(place)
    sets = list(alike.values())
    for number, first in enumerate(sets):
        for second in sets[number:]:
            rows = np.flatnonzero(columns[first[0]].known & columns[second[0]].known)
            if len(rows) < MIN_PAIRS:
                continue
            for matrix, numbers in ((pearson, _values), (spearman, _ranks)):
                ones, others = (_unit([numbers(columns[place], rows) for place in each]) for each in (first, second))
                matrix[np.ix_(first, second)] = block = (ones @ others.T).clip(-1, 1)
                matrix[np.ix_(second, first)] = block.T
    return pearson, spearman


def _values(column: Column, rows: np.ndarray) -> np.ndarray:
    return (column.values if column.role is Role.MEASURED else column.codes)[rows]


def _ranks(column: Column, rows: np.ndarray) -> np.ndarray:
    codes = column.codes[rows]
    counts = np.bincount(codes)
    return (np.cumsum(counts) - counts / 2)[codes]


def _unit(vectors: list[np.ndarray]) -> np.ndarray:
    """Centred and of length 1. A constant one becomes NaN."""
    stack = np.array(vectors, float)
    varies = np.ptp(stack, axis=1) > 0
    stack -= stack.mean(axis=1, keepdims=True)
    return stack / np.where(varies, np.sqrt(np.vecdot(stack, stack)), np.nan)[:, None]
