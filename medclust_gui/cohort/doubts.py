"""Cells that the user should look at: likely missing codes, and words among numbers."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from medclust_gui.cohort.choices import entries_meaning, split_list, values_by_column
from medclust_gui.cohort.missing_codes import likely_missing_codes
from medclust_gui.cohort.settings import EVERY_LIKELY_CODE, EVERY_WORD, TableSettings
from medclust_gui.cohort.table import ANALYSED, Column, Role, Table, in_prose, spell_number
from medclust_gui.jobs.wording import counted, some_of


@dataclass(frozen=True, eq=False)
class Doubt:
    column: str
    values: tuple[str, ...]
    is_stray: bool  # words in a measured column; otherwise a code
    counts_as_missing: bool  # until it is settled
    entries: np.ndarray  # per entry of the column: whether it is in question
    rows: np.ndarray

    @property
    def rule(self) -> str:
        """The entry that settles it, in the setting `missing` or `real`."""
        return f"{self.column}={EVERY_WORD if self.is_stray else self.values[0]}"

    def in_words(self, quote_strays: bool) -> str:
        """A stray word may be a patient's name, so records that must hold no identity do not quote it."""
        name = in_prose(self.column)
        if not self.is_stray:
            verdict = "is taken as" if self.counts_as_missing else "may be"
            return f"{name}: {self.values[0]} in {counted(len(self.rows), 'row')} {verdict} a code for missing."
        words = " (" + some_of((f'"{value}"' for value in self.values), 3) + ")" if quote_strays else ""
        return f"{name}, row {some_of(self.rows + 1)}: not a number{words}, so counted as missing."


def find_doubts(table: Table, settings: TableSettings) -> list[Doubt]:
    """Those not yet settled, in the analysed columns of a table that is already configured."""
    settled = values_by_column([*settings.real, *settings.missing], table)
    for target in table.with_role(Role.TARGET):
        settled.setdefault(target.name, []).extend(split_list(settings.exclude, target.texts))
    doubts = []
    for column in table.with_role(*ANALYSED):
        assumed = [] if EVERY_LIKELY_CODE in settings.missing else np.unique(column.numbers[column.missing]).tolist()
        for code in [spell_number(code) for code in assumed if not isnan(code)] + likely_missing_codes(column):
            entries = entries_meaning(column, [code])
            if column.name not in settled or not (entries & entries_meaning(column, settled[column.name])).any():
                doubts.append(_doubt(column, (code,), False, entries))
        if column.role is Role.MEASURED and column.is_word.any():
            doubts.append(_doubt(column, column.words, True, column.is_word))
    return doubts


def _doubt(column: Column, values: tuple[str, ...], is_stray: bool, entries: np.ndarray) -> Doubt:
    return Doubt(
        column.name,
        values,
        is_stray,
        is_stray or bool(column.missing[entries].any()),
        entries,
        np.flatnonzero(entries[column.cells]),
    )
