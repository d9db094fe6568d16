"""An order of rows that their content fixes, so that sorting a file differently changes no result."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from medclust_gui.cohort.table import Column


def content_order(columns: Sequence[Column], ties: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Rows by a hash of their values, then by `ties`. The columns' names play no part."""
    hashes = np.zeros(len(columns[0].cells), np.uint64)
    salts: Counter[int] = Counter()
    for column in columns:
        per_entry = _scramble((column.entry_codes + 2).astype(np.uint64))
        salt = (per_entry * column.counts.astype(np.uint64)).sum()
        # Two columns with the same counts must still hash apart, or swapping their values would go unseen.
        hashes += _scramble((per_entry ^ salt) + np.uint64(salts[int(salt)]))[column.cells]
        salts[int(salt)] += 1
    return np.lexsort([*reversed(ties), hashes])


def _scramble(bits: np.ndarray) -> np.ndarray:
    """The mixing step of the SplitMix64 generator."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)
