"""Puts "value 1", "value 2" and so on in the place of private values, in columns and in sentences."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.table import Column, level_key, spell_number

_PIECE = re.compile(r"\w+|[^\w\s]")


class StandIns:
    def __init__(self, private: Iterable[str], headings: Sequence[str], renamed: Mapping[str, str]) -> None:
        """Headings stay whole unless `renamed`, and so does a value that only repeats one."""
        printed = {level_key(name) for name in headings if name not in renamed}
        self._codes: dict[str, str] = {}  # by `level_key`
        self._phrases: dict[tuple[str, ...], str] = {}  # by a spelling's words and signs, so in any spacing
        for text in private:
            if (key := level_key(text)) and key not in printed:
                code = self._codes.setdefault(key, f"value {len(self._codes) + 1}")
                self._phrases[tuple(_PIECE.findall(text))] = code
        self._phrases |= {tuple(_PIECE.findall(name)): renamed.get(name, "") for name in headings}
        self._lengths = sorted({*map(len, self._phrases)} - {0}, reverse=True)
        self.count = len(self._codes) + len(renamed)

    def text(self, text: str) -> str:
        pieces = [*_PIECE.finditer(text)]
        words, parts, at, end = tuple(piece[0] for piece in pieces), [], 0, 0
        while at < len(words):
            phrase = next((words[at : at + n] for n in self._lengths if words[at : at + n] in self._phrases), ())
            if code := self._phrases.get(phrase):
                parts += [text[end : pieces[at].start()], code]
                end = pieces[at + len(phrase) - 1].end()
            at += len(phrase) or 1
        return "".join([*parts, text[end:]])

    def column(self, column: Column, measured: bool, settled: Sequence[str] = ()) -> Column:
        """A measurement keeps its numbers, but for those `settled` as missing, which the settings name by code."""
        numbers = column.numbers.copy()
        entries = np.arange(len(numbers))
        if measured:
            entries = entries[np.isnan(numbers) | np.isin(numbers, [*map(parse_number, settled)])]
        found = {at: code for at in entries.tolist() if (code := self._code(column, at))}
        if not found:
            return column
        numbers[[*found]] = np.nan
        texts = tuple(found.get(at) or _spelled(column, at) for at in range(len(numbers)))
        # The levels keep their places, which stored results count on.
        order = () if measured else tuple(self._codes.get(level_key(level), level) for level in column.levels)
        return replace(column, texts=texts, numbers=numbers, order=order)

    def _code(self, column: Column, entry: int) -> str | None:
        return self._codes.get(level_key(_spelled(column, entry)))


def _spelled(column: Column, entry: int) -> str:
    """A stored column has no text for its numbers."""
    number = column.numbers[entry]
    return column.text(entry) or ("" if np.isnan(number) else spell_number(number))
