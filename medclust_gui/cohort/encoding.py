"""Turns mixed columns into one matrix in which distances make sense.

A measured column is z-scored. A category column becomes one indicator per level, so that two patients who differ in it
are as far apart as two typical patients are in a measured column. A missing value gets the column's average.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from medclust_gui.cohort.table import Column, Role

MISSING_RULE = "A missing value counts as its column's average, so it draws a row towards no group."
MAX_INDICATORS = 40  # per column; rarer levels are told apart from these, but not from each other
EVERY_ROW = slice(None)


@dataclass(frozen=True)
class Coder:
    """How one column is encoded."""

    name: str
    levels: tuple[str, ...]  # those with an indicator; none for a measured column
    means: tuple[float, ...]
    scale: float

    def apply(self, column: Column, rows: np.ndarray | slice, dtype: type) -> np.ndarray:
        """Features × rows."""
        if not self.levels:
            scores = (column.values[rows] - self.means[0]) / self.scale
            scores[np.isnan(scores)] = 0
            return scores[None].astype(dtype)
        # One look-up row per code, and a last one for unknown.
        indicators = np.array(self.levels, object)[:, None] == np.array([*column.levels, None], object)
        lookup = (indicators - np.array(self.means)[:, None]) / self.scale
        lookup[:, -1] = 0
        return lookup.astype(dtype).take(column.codes[rows], axis=1)


@dataclass(frozen=True)
class Encoding:
    coders: tuple[Coder, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """Of each feature, such as "AGE" or "SEX = M"."""
        return tuple(
            f"{coder.name} = {level}" if level else coder.name
            for coder in self.coders
            for level in coder.levels or ("",)
        )

    def apply(self, columns: Sequence[Column], rows: np.ndarray | slice = EVERY_ROW, dtype: type = float) -> np.ndarray:
        """Rows × features, with no NaN. `columns` are those it was fitted on; `rows` may be others."""
        features = [coder.apply(column, rows, dtype) for coder, column in zip(self.coders, columns, strict=True)]
        return np.ascontiguousarray(np.concatenate(features).T)


def fit_encoding(columns: Sequence[Column], rows: np.ndarray | slice = EVERY_ROW) -> Encoding:
    """Learn the averages, spreads and levels from these rows alone."""
    return Encoding(tuple((_measured if c.role is Role.MEASURED else _category)(c, rows) for c in columns))


def _measured(column: Column, rows: np.ndarray | slice) -> Coder:
    values = column.values[rows]
    values = values[~np.isnan(values)]
    if len(values) == 0 or (values[0] == values[-1] and values.min() == values.max()):
        return Coder(column.name, (), (0.0,), np.inf)
    mean = float(values.sum()) / len(values)  # `mean` and `std` take three times as long, over thousands of columns
    return Coder(column.name, (), (mean,), sqrt(np.square(values - mean).sum() / len(values)) or np.inf)


def _category(column: Column, rows: np.ndarray | slice) -> Coder:
    counts = np.bincount(column.codes[rows] + 1, minlength=column.n_levels + 1)[1:]
    chosen = np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_INDICATORS)])
    if len(chosen) < 2:
        return Coder(column.name, (), (0.0,), np.inf)
    scale = 1.0
    if len(chosen) == 2:  # one longer indicator gives the same distances as two
        chosen, scale = chosen[1:], np.sqrt(0.5).item()
    shares = counts[chosen] / counts.sum()
    return Coder(column.name, tuple(column.levels[code] for code in chosen), tuple(shares.tolist()), scale)
