"""A file's cells before anything is known about headers or types."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count, islice, zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np

from medclust_gui.cohort.cells import parse_numbers
from medclust_gui.cohort.table import spelling
from medclust_gui.formats.table.options import check_size
from medclust_gui.jobs.progress import Progress

ROWS_PER_BLOCK = 500


@dataclass(frozen=True, eq=False)
class Strip:
    """One column of the file, from its first line to its last. Entries are as in a `Column`."""

    texts: list[str]
    cells: np.ndarray  # per line: its entry
    typed: np.ndarray  # per text: whether a workbook stored it as a number, so that its point is a decimal point
    numbers: np.ndarray  # per entry, taking the point as decimal mark where the text reads two ways

    @classmethod
    def of(cls, texts: list[str], cells: np.ndarray, typed: Sequence[bool] | np.ndarray | bool = False) -> "Strip":
        return cls(texts, cells, np.broadcast_to(typed, len(texts)), parse_numbers(texts))

    def with_numbers(self, lines: np.ndarray, numbers: np.ndarray) -> "Strip":
        """With these numbers put in as further lines, each an entry without a text."""
        cells, others = np.empty(len(self.cells) + len(lines), np.int32), np.ones(len(self.cells) + len(lines), bool)
        others[lines] = False
        cells[others], cells[lines] = self.cells, np.arange(len(self.numbers), len(self.numbers) + len(lines))
        return replace(self, cells=cells, numbers=np.append(self.numbers, numbers))

    def reread(self, numbers: Sequence[float] | np.ndarray) -> "Strip":
        """With another number for each text that was not typed as one."""
        read = self.numbers.copy()
        np.copyto(read[: len(self.texts)], numbers, where=~self.typed)
        return replace(self, numbers=read)

    def text(self, line: int) -> str:
        return spelling(self.texts, self.numbers, self.cells[line])

    @cached_property
    def filled(self) -> np.ndarray:
        """Per line, whether the cell holds anything."""
        filled = np.ones(len(self.numbers), bool)
        filled[: len(self.texts)] = np.fromiter(map(bool, self.texts), bool, len(self.texts))
        return filled.take(self.cells)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.cells, minlength=len(self.numbers))

    def take(self, lines: np.ndarray) -> "Strip":
        """These lines, and only the entries that they hold."""
        cells = self.cells.take(lines)
        used = np.bincount(cells, minlength=len(self.numbers)) > 0
        places, written = np.cumsum(used, dtype=np.int32) - 1, used[: len(self.texts)]
        texts = [*compress(self.texts, written.tolist())]
        return Strip(texts, places.take(cells), self.typed[written], self.numbers[used])


@dataclass(frozen=True, eq=False)
class Grid:
    strips: list[Strip]
    widths: np.ndarray  # per line: how many cells the file spells out, empty ones included

    def line(self, index: int) -> list[str]:
        return [strip.text(index) for strip in self.strips]

    @cached_property
    def filled(self) -> np.ndarray:
        """Per line, how many cells hold anything."""
        total = np.zeros(len(self.widths), np.int16)
        for strip in self.strips:
            total += strip.filled
        return total


def tidy(text: str) -> str:
    """Without the padding, and with accents in the one form that looks and compares alike."""
    return text.strip(" \t\r\n\0") if text.isascii() else normalize("NFC", text).strip().strip("\0\ufeff\u200b")


def grid_from_rows(rows: Iterable[Sequence[Any]], spell: Callable[[Any], str], progress: Progress) -> Grid:
    distinct: list[defaultdict[Any, int]] = []
    pieces: list[list[np.ndarray]] = []
    widths: list[int] = []
    rows = iter(rows)
    while block := list(islice(rows, ROWS_PER_BLOCK)):
        progress(0.5, f"Reading row {len(widths) + 1:,}")
        width = max(len(distinct), *map(len, block))
        check_size(len(widths) + len(block), width)
        while len(distinct) < width:
            distinct.append(defaultdict(count(1).__next__, {"": 0}))
            pieces.append([np.zeros(len(widths), np.int32)])
        columns = zip_longest(*block, [""] * width, fillvalue="")  # the added row pads a narrow block
        for seen, parts, column in zip(distinct, pieces, columns, strict=True):
            parts.append(np.fromiter(map(seen.__getitem__, column), np.int32, len(block)))
        widths += map(len, block)
    strips = [
        Strip.of([*map(spell, seen)], np.concatenate(parts), [not isinstance(cell, str) for cell in seen])
        for seen, parts in zip(distinct, pieces, strict=True)
    ]
    return Grid(strips, np.array(widths, int))
