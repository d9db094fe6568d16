"""A column at a glance: its range, its blanks and how its values spread."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.table import ANALYSED, Column, Role

MAX_BARS = 30


@dataclass(frozen=True, eq=False)
class Overview:
    """Of the values that count. Only a measured column has `edges` and `extremes`, and only a category `levels`."""

    n_blank: int
    counts: np.ndarray  # rows per bar
    edges: np.ndarray
    extremes: tuple[float, ...] = ()  # lowest, median, highest
    levels: tuple[str, ...] = ()  # the commonest, in their own order


def overview_of(column: Column) -> Overview:
    nothing = np.zeros(0)
    if column.role not in ANALYSED or not column.known.any():  # an identifier's values are no one's business
        return Overview(column.n_unknown, nothing, nothing)
    if column.role is Role.MEASURED or (column.n_levels > MAX_BARS and not column.is_word.any()):
        values = np.sort(column.values[column.known])
        counts, edges = np.histogram(values, _edges(values))
        return Overview(column.n_unknown, counts, edges, (values[0], float(np.median(values)), values[-1]))
    counts = np.bincount(column.codes[column.known])
    shown = np.sort(np.argsort(-counts, kind="stable")[:MAX_BARS])
    return Overview(column.n_unknown, counts[shown], nothing, levels=tuple(column.levels[code] for code in shown))


def _edges(values: np.ndarray) -> np.ndarray:
    """Each bar spans as many of the column's own steps, or rounded values would make a comb."""
    steps = np.diff(values)
    step = steps[steps > 0].min() if steps.any() else 1.0
    width = step * np.ceil((np.ptp(values) / step + 1) / min(MAX_BARS, max(8, 2 * np.sqrt(len(values)))))
    return values[0] - step / 2 + width * np.arange(int((np.ptp(values) + step / 2) / width) + 2)
