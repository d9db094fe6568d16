"""Puts a column's percentages on one scale, that of 41 for 41%, whether a cell holds text or a fraction."""

from dataclasses import replace

import numpy as np

from medclust_gui.cohort.table import spell_number
from medclust_gui.formats.table.grid import RawColumn


def with_percent_cells(column: RawColumn, shown_as_percent: np.ndarray) -> RawColumn:
    """A workbook stores the cell that it shows as 41% as 0.41. The mask is per line."""
    entries = np.unique(column.cells[shown_as_percent])
    entries = entries[column.typed[entries] & ~np.isnan(column.numbers[entries])]
    texts = [f"{spell_number(100 * number)}%" for number in column.numbers[entries].tolist()]
    moved = np.arange(len(column.texts))
    moved[entries] = len(column.texts) + np.arange(len(entries))
    return RawColumn(
        [*column.texts, *texts],
        np.where(shown_as_percent, moved[column.cells], column.cells).astype(np.int32),
        np.append(column.typed, np.ones(len(texts), bool)),
        np.append(column.numbers, [float(text[:-1]) for text in texts]),
    ).take(np.arange(len(column.cells)))


def with_fractions_as_percent(column: RawColumn) -> RawColumn:
    """Where a file has no formats, 0.41 beside ">70%" is still 41%: no plain number is over 1, and most texts are."""
    if "%" not in "".join(column.texts):
        return column
    is_percent = np.zeros(len(column.numbers), bool)
    is_percent[: len(column.texts)] = [text.endswith("%") for text in column.texts]
    known = ~np.isnan(column.numbers)
    plain, percent = column.numbers[known & ~is_percent], column.numbers[known & is_percent]
    if not len(percent) or np.median(percent) < 5 or np.abs(plain).max(initial=0) > 1 or not (plain % 1).any():
        return column
    numbers = np.where(is_percent, column.numbers, (100 * column.numbers).round(10))
    fractions = np.flatnonzero((known & ~is_percent)[: len(column.texts)])
    texts = dict(enumerate(column.texts)) | {entry: f"{spell_number(numbers[entry])}%" for entry in fractions.tolist()}
    return replace(column, texts=[*texts.values()], numbers=numbers)
