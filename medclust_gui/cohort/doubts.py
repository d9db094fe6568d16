"""Cells that the user should look at: likely missing codes, and words among numbers."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from medclust_gui.cohort.choices import texts_meaning, values_by_column
from medclust_gui.cohort.missing_codes import likely_missing_codes
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import FACTORS, Column, Role, Table, counted, in_prose, some_of


@dataclass(frozen=True, eq=False)
class Doubt:
    column: str
    values: tuple[str, ...]
    is_stray: bool  # a word in a measured column, which counts as missing; otherwise a code that counts as a value
    texts: np.ndarray  # per text of the column: whether it is in question
    rows: np.ndarray

    def in_words(self, quote_strays: bool) -> str:
        """A stray word may be a patient's name, so records that must hold no identity do not quote it."""
        name = in_prose(self.column)
        if not self.is_stray:
            return f"{name}: {self.values[0]} in {counted(len(self.rows), 'row')} may be a code for missing."
        words = " (" + some_of((f'"{value}"' for value in self.values), 3) + ")" if quote_strays else ""
        return f"{name}, row {some_of(self.rows + 1)}: not a number{words}, so counted as missing."


def find_doubts(table: Table, settings: TableSettings) -> list[Doubt]:
    """Those not yet settled, in the analysed columns of a table that is already configured."""
    real = values_by_column(settings.real, table)
    doubts = []
    for column in table.with_role(*FACTORS):
        for code in likely_missing_codes(column):
            if code not in real.get(column.name, ()):
                doubts.append(_doubt(column, (code,), False, texts_meaning(column, [code])))
        if column.role is Role.MEASURED and column.is_word.any():
            words = tuple(compress(column.texts, column.is_word))
            doubts.append(_doubt(column, words, True, column.is_word))
    return doubts


def _doubt(column: Column, values: tuple[str, ...], is_stray: bool, texts: np.ndarray) -> Doubt:
    return Doubt(column.name, values, is_stray, texts, np.flatnonzero(texts[column.cells]))
