"""An order of rows that their content fixes, so that sorting a file differently changes no result."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from medclust_gui.cohort.table import Column, Role

CELLS_AT_ONCE = 1 << 16
WIDE = 500  # columns. Ranks keep the order through a change of unit, but thousands of columns take long to rank


def content_order(columns: Sequence[Column], ties: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Rows by a hash of their values, then by `ties`. The columns' names play no part."""
    return np.lexsort([*reversed(ties), content_hashes(columns)])


def content_hashes(columns: Sequence[Column]) -> np.ndarray:
    hashes = np.zeros(len(columns[0].cells), np.uint64)
    salts: Counter[int] = Counter()
    for per_row in _hashed(columns):
        # Two columns with the same counts must still hash apart, or swapping their values would go unseen.
        sums = per_row.sum(axis=1)
        repeats = np.zeros_like(sums)
        for at, salt in enumerate(sums.tolist()):
            repeats[at] = salts[salt]
            salts[salt] += 1
        hashes += _scramble((per_row ^ sums[:, None]) + repeats[:, None]).sum(axis=0)
    return hashes


def _hashed(columns: Sequence[Column]) -> Iterator[np.ndarray]:
    """Columns x rows, a block at a time."""
    step, wide = max(CELLS_AT_ONCE // len(columns[0].cells), 1), len(columns) > WIDE
    for start in range(0, len(columns), step):
        yield _scramble(np.array([_bits(column, wide) for column in columns[start : start + step]]))


def _bits(column: Column, wide: bool) -> np.ndarray:
    if wide and column.role is Role.MEASURED:
        return np.fmin(column.values + 0.0, np.inf).view(np.uint64)  # one spelling of zero, and of "missing"
    return (column.codes + 2).astype(np.uint64)


def _scramble(bits: np.ndarray) -> np.ndarray:
    """The mixing step of the SplitMix64 generator."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)
