"""Finds rows that were pasted twice, in a table that has no identifier to show it."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.cohort.row_order import content_hashes
from medclust_gui.cohort.table import Column, Role

MIN_MEASURED = 3  # values that a row must share with its copy
MAX_BY_CHANCE = 0.01  # of the copies found, were the measurements unrelated


def originals(columns: Sequence[Column], classes: np.ndarray) -> np.ndarray:
    """Per row, a number from 0 that it shares only with its copies."""
    own, measured = np.arange(len(classes)), [column for column in columns if column.role is Role.MEASURED]
    if len(measured) < MIN_MEASURED:
        return own
    hashes = content_hashes(columns) + classes.astype(np.uint64)
    _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    if len(first) == len(own):
        return own
    sources = np.where(sum(column.known.astype(int) for column in measured) >= MIN_MEASURED, first[places], own)
    agreeing = np.prod([np.square(np.bincount(column.codes + 1) / len(own)).sum() for column in measured])
    if agreeing * len(own) ** 2 / 2 > MAX_BY_CHANCE * np.count_nonzero(sources != own):
        return own
    return np.unique(sources, return_inverse=True)[1]
