"""Cells that the user should look at: likely missing codes, and words among numbers."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.choices import texts_meaning, values_by_column
from medclust_gui.cohort.missing_codes import likely_missing_codes
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Column, Role, Table, counted, some_of

MAX_STRAYS = 20  # different words raised one by one in a column; any others are raised together


@dataclass(frozen=True, eq=False)
class Doubt:
    column: str
    values: tuple[str, ...]
    is_stray: bool  # a word in a measured column, which counts as missing; otherwise a code that counts as a value
    rows: np.ndarray

    def in_words(self, quote_strays: bool) -> str:
        """A stray word may be a patient's name, so records that must hold no identity do not quote it."""
        if not self.is_stray:
            return f"{self.column}: {self.values[0]} in {counted(len(self.rows), 'row')} may be a code for missing."
        what = f'"{some_of(self.values, 3)}"' if quote_strays else "the cell"
        return f"{self.column}, row {some_of(self.rows + 1)}: {what} is not a number, and counts as missing."


def find_doubts(table: Table, settings: TableSettings) -> list[Doubt]:
    """Those not yet settled, in the analysed columns of a table that is already configured."""
    real = values_by_column(settings.real, table)
    doubts = []
    for column in table.with_role(Role.MEASURED, Role.CATEGORY):
        for code in likely_missing_codes(column):
            if code not in real.get(column.name, ()):
                doubts.append(Doubt(column.name, (code,), False, _rows_with(column, texts_meaning(column, [code]))))
        if column.role is Role.MEASURED and column.is_word.any():
            doubts += _strays(column)
    return doubts


def _strays(column: Column) -> list[Doubt]:
    words = np.flatnonzero(column.is_word)
    doubts = []
    for chosen in np.split(words, range(1, min(len(words), MAX_STRAYS + 1))):
        values = tuple(column.texts[index] for index in chosen)
        doubts.append(Doubt(column.name, values, True, np.flatnonzero(np.isin(column.cells, chosen))))
    return doubts


def _rows_with(column: Column, texts: np.ndarray) -> np.ndarray:
    return np.flatnonzero(texts[column.cells])
