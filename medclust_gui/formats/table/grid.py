"""A file's cells before anything is known about headers or types."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count, islice, zip_longest
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from medclust_gui.cohort.cells import parse_numbers
from medclust_gui.cohort.table import spelling
from medclust_gui.formats.table.options import check_size
from medclust_gui.jobs.progress import Progress

ROWS_PER_BLOCK = 500


@dataclass(frozen=True, eq=False)
class RawColumn:
    """One column of the file, from its first line to its last. Entries are as in a `Column`."""

    texts: list[str]
    cells: np.ndarray  # per line: its entry
    typed: np.ndarray  # per text: whether a workbook stored it as a number, so that its point is a decimal point
    numbers: np.ndarray  # per entry, taking the point as decimal mark where the text reads two ways

    @classmethod
    def of(cls, texts: list[str], cells: np.ndarray, typed: Sequence[bool] | np.ndarray | bool = False) -> "RawColumn":
        return cls(texts, cells, np.full(len(texts), typed, bool), parse_numbers(texts))

    def with_numbers(self, lines: np.ndarray, numbers: np.ndarray) -> "RawColumn":
        """With these numbers put in as further lines, each an entry without a text."""
        cells, others = np.empty(len(self.cells) + len(lines), np.int32), np.ones(len(self.cells) + len(lines), bool)
        others[lines] = False
        cells[others], cells[lines] = self.cells, np.arange(len(self.numbers), len(self.numbers) + len(lines))
        return replace(self, cells=cells, numbers=np.append(self.numbers, numbers))

    def with_lines(self, at: int, texts: list[str], numbers: np.ndarray, cells: np.ndarray) -> "RawColumn":
        """With further lines before line `at`. Their entries may be new: first these texts, then bare numbers."""
        return RawColumn(
            [*self.texts, *texts],
            np.concatenate([self.cells[:at], cells, self.cells[at:]]),
            np.zeros(len(self.texts) + len(texts), bool),
            np.concatenate([self.numbers, parse_numbers(texts), numbers]),
        )

    def reread(self, numbers: Sequence[float] | np.ndarray) -> "RawColumn":
        """With another number for each text that was not typed as one."""
        read = self.numbers.copy()
        np.copyto(read[: len(self.texts)], numbers, where=~self.typed)
        return replace(self, numbers=read)

    def text(self, line: int) -> str:
        return spelling(self.texts, self.numbers, self.cells[line])

    @cached_property
    def filled(self) -> np.ndarray:
        """Per line, whether the cell holds anything."""
        if all(self.texts):
            return np.ones(len(self.cells), bool)
        filled = np.ones(len(self.numbers), bool)
        filled[: len(self.texts)] = np.fromiter(map(bool, self.texts), bool, len(self.texts))
        return filled.take(self.cells)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.cells, minlength=len(self.numbers))

    def take(self, lines: np.ndarray) -> "RawColumn":
        """These lines, and only the entries that they hold."""
        cells, used = self.cells.take(lines), np.zeros(len(self.numbers), bool)
        used[cells] = True
        first = int(used.argmax())
        if used[first:].all():  # as where the header alone is left out
            cells -= first
            return RawColumn(self.texts[first:], cells, self.typed[first:], self.numbers[first:])
        places, written = used.astype(np.int32), used[: len(self.texts)]
        places[0] -= 1
        texts = [*compress(self.texts, written.tobytes())]
        return RawColumn(texts, places.cumsum(out=places).take(cells), self.typed[written], self.numbers[used])


class Merge(NamedTuple):
    """A cell that reaches down over several lines. All three count from 0."""

    column: int
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[RawColumn]
    widths: np.ndarray  # per line: how many cells the file spells out, empty ones included
    merges: tuple[Merge, ...] = ()
    percent: dict[int, np.ndarray] = field(default_factory=dict)  # by column: the lines formatted as percentages

    def line(self, index: int) -> list[str]:
        return [column.text(index) for column in self.columns]

    @cached_property
    def filled(self) -> np.ndarray:
        """Per line, how many cells hold anything."""
        total = np.zeros(len(self.widths), np.int16)
        for column in self.columns:
            total += column.filled
        return total

    def unmerged(self, lines: np.ndarray) -> tuple[list[RawColumn], int]:
        """The columns with each merged cell of these lines repeated downwards, and how many cells that filled."""
        cells: dict[int, np.ndarray] = {}
        starts = np.isin(np.array([merge.first for merge in self.merges], int), lines, kind="table")
        for place, first, last in compress(self.merges, starts.tolist()):
            if 0 <= place < len(self.columns):
                if place not in cells:
                    cells[place] = self.columns[place].cells.copy()
                cells[place][first : last + 1] = cells[place][first]
        n_filled = sum(np.count_nonzero((new != self.columns[place].cells)[lines]) for place, new in cells.items())
        columns = [replace(each, cells=cells[at]) if at in cells else each for at, each in enumerate(self.columns)]
        return columns, int(n_filled)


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
        by_column = zip_longest(*block, [""] * width, fillvalue="")  # the added row pads a narrow block
        for seen, parts, column in zip(distinct, pieces, by_column, strict=True):
            try:
                entries = np.fromiter(map(seen.__getitem__, column), np.int32, len(block))
            except TypeError:  # a workbook's error values cannot be hashed
                hashable = (cell if isinstance(cell, Hashable) else spell(cell) for cell in column)
                entries = np.fromiter(map(seen.__getitem__, hashable), np.int32, len(block))
            parts.append(entries)
        widths += map(len, block)
    columns = [
        RawColumn.of([*map(spell, seen)], np.concatenate(parts), [not isinstance(cell, str) for cell in seen])
        for seen, parts in zip(distinct, pieces, strict=True)
    ]
    return Grid(columns, np.array(widths, int))
