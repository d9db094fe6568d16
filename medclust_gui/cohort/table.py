"""A patient table. Each column keeps its distinct cells once, so work on a cell's meaning is done once too."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import compress
from unicodedata import normalize

import numpy as np

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import some_of


class Role(StrEnum):
    MEASURED = "measured"
    CATEGORY = "category"
    DATE = "date"
    IDENTIFIER = "identifier"
    TARGET = "target"
    IGNORED = "ignored"


FACTORS = (Role.MEASURED, Role.CATEGORY)
ANALYSED = (*FACTORS, Role.TARGET)

# The rules by which a file becomes rows, cells and roles. A project keeps the edition that it was reviewed under.
FIRST_EDITION, SECOND_EDITION, EDITION = 1, 2, 3
LONG_COLUMN = 10_000  # rows


def spell_number(number: float) -> str:
    return f"{number + 0.0:.15g}"  # adding zero turns -0 into 0


def spelling(texts: Sequence[str], numbers: np.ndarray, entry: int) -> str:
    return texts[entry] if entry < len(texts) else spell_number(numbers[entry])


def level_key(text: str) -> str:
    """What two spellings of one category share. Case is ignored, except in genotypes such as AA, Aa and aa."""
    folded = " ".join(normalize("NFKC", text).split()).casefold().removesuffix(".")
    return text if len(folded) == 2 and folded[0] == folded[1] else folded


def band_key(text: str) -> str:
    """What two spellings of one band share, such as "≥ 65" and ">=65"."""
    return level_key(text).replace(" ", "").replace("≥", ">=").replace("≤", "<=").replace("–", "-")


@dataclass(frozen=True, eq=False)
class Column:
    """Rows that are written alike share an entry. In a long file, most plain numbers are entries without a text."""

    name: str
    role: Role
    texts: tuple[str, ...]  # of the first entries, which include every word
    numbers: np.ndarray  # per entry: its number, or NaN
    missing: np.ndarray  # per entry: whether it stands for "not known"
    cells: np.ndarray  # per row: its entry
    # The levels of bands such as <1, 1 and >1, or of labelled codes: their texts tell them apart, not their numbers.
    order: tuple[str, ...] = ()

    def text(self, entry: int) -> str:
        return spelling(self.texts, self.numbers, entry)

    @cached_property
    def counts(self) -> np.ndarray:
        """Per entry, the rows that hold it."""
        return np.bincount(self.cells, minlength=len(self.numbers))

    def n_rows_with(self, entries: np.ndarray) -> int:
        """How many rows hold one of the entries of this mask."""
        return int(self.counts[entries].sum()) if np.count_nonzero(entries) else 0

    @cached_property
    def values(self) -> np.ndarray:
        """Per row, the number; NaN where the cell is missing or a word."""
        return np.where(self.missing, np.nan, self.numbers).take(self.cells)

    @cached_property
    def ascending(self) -> np.ndarray:
        """Every row's number in ascending order, those that stand for "not known" included."""
        if 20 * len(self.numbers) < len(self.cells):
            order = np.argsort(self.numbers)[: np.count_nonzero(~np.isnan(self.numbers))]
            return np.repeat(self.numbers[order], self.counts[order])
        numbers = self.numbers.take(self.cells)
        numbers.sort()
        return numbers[: numbers.searchsorted(np.nan)]

    @cached_property
    def distinct(self) -> np.ndarray:
        """`ascending` without its repeats."""
        numbers = self.ascending
        rises = numbers[1:] > numbers[:-1]
        return numbers if rises.all() else np.concatenate([numbers[:1], numbers[1:][rises]])

    @cached_property
    def is_plainly_continuous(self) -> bool:
        """Whether its first rows already show dozens of different small decimals, which spares a long column's sort."""
        if len(self.cells) < LONG_COLUMN:
            return False
        first = self.numbers[self.cells[:200]]
        return len({*first[(first % 1 > 0) & (first < 1000)].tolist()}) > 60  # `np.unique` would import `numpy.ma`

    @cached_property
    def is_word(self) -> np.ndarray:
        """Per entry, whether it is neither a number nor missing."""
        return np.isnan(self.numbers) & ~self.missing

    @cached_property
    def words(self) -> tuple[str, ...]:
        is_word = self.is_word[: len(self.texts)]
        return self.texts if is_word.all() else tuple(compress(self.texts, is_word.tolist()))

    @cached_property
    def known(self) -> np.ndarray:
        """Per row, whether the cell holds a value that the column's role can use."""
        return ~self._unusable.take(self.cells)

    def varies(self, rows: np.ndarray | bool = True) -> bool:
        """Whether it holds two different values, among all rows or those of a mask."""
        codes = (self.values if self.role is Role.MEASURED else self.codes)[rows & self.known]
        return len(codes) > 0 and bool(codes.min() < codes.max())

    @property
    def n_unknown(self) -> int:
        return self.n_rows_with(self._unusable)

    @property
    def _unusable(self) -> np.ndarray:
        return self.missing | self.is_word if self.role is Role.MEASURED else self.missing

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """The categories that occur: as in `order`, or else numbers ascending and then words alphabetically."""
        numbers, words, _ = self._ranking
        return (*map(spell_number, numbers.tolist()), *words)

    @property
    def n_levels(self) -> int:
        numbers, words, _ = self._ranking
        return len(numbers) + len(words)

    @property
    def entry_codes(self) -> np.ndarray:
        """Per entry, its index into `levels`; -1 if it is missing or in no row."""
        return self._ranking[2]

    @cached_property
    def codes(self) -> np.ndarray:
        """Per row, its index into `levels`; -1 where missing."""
        return self.entry_codes[self.cells]

    @cached_property
    def _ranking(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        present = (self.counts > 0) & ~self.missing
        ranks = np.full(len(self.numbers), -1, np.int32)
        if self.order:
            levels, ranks[present] = self._in_order(np.flatnonzero(present).tolist())
            return np.zeros(0), levels, ranks
        numeric = present & ~self.is_word
        numbers, ranks[numeric] = np.unique(self.numbers[numeric], return_inverse=True)
        if not self.words:
            return numbers, [], ranks
        entries = np.flatnonzero(present & self.is_word)
        texts = [*map(self.texts.__getitem__, entries.tolist())]
        keys = [*map(level_key, texts)]
        places = {key: place for place, key in enumerate(sorted(set(keys)), len(numbers))}
        ranks[entries] = [*map(places.__getitem__, keys)]
        spelled = dict(zip(keys, texts, strict=True))
        if len(spelled) < len(keys):  # a level is shown in its commonest spelling
            by_count = sorted(zip((-self.counts[entries]).tolist(), texts, keys, strict=True), reverse=True)
            spelled = {key: text for _, text, key in by_count}
        return numbers, [*map(spelled.__getitem__, places)], ranks

    def _in_order(self, entries: list[int]) -> tuple[list[str], np.ndarray]:
        """The levels that these entries hold, and each entry's place among them."""
        names, found = list(self.order), []
        places = {band_key(name): place for place, name in enumerate(names)}
        for entry in entries:
            key = band_key(self.text(entry))
            if key not in places and not self.is_word[entry]:
                key = spell_number(self.numbers[entry])  # 1.0 for 1
            if key not in places:
                places[key] = len(names)
                names.append(self.text(entry))
            found.append(places[key])
        used, codes = np.unique(np.array(found, int), return_inverse=True)
        return [names[place] for place in used], codes

    @property
    def level_numbers(self) -> np.ndarray:
        """Per level, its number, code or bound; NaN for a word."""
        numbers, ranked = np.full(self.n_levels, np.nan), self.entry_codes >= 0
        numbers[self.entry_codes[ranked]] = self.numbers[ranked]
        return numbers

    def as_role(self, role: Role) -> "Column":
        """Keeps what has been worked out about the cells, which takes a pass over every row."""
        column = object.__new__(Column)
        vars(column).update(vars(self), role=role)
        vars(column).pop("known", None)
        return column

    def as_written(self) -> "Column":
        """With no number counted as missing."""
        return replace(self, missing=self.missing & np.isnan(self.numbers))

    def take(self, rows: np.ndarray) -> "Column":
        """These rows alone. Levels that they lack are gone, so codes are renumbered."""
        return Column(self.name, self.role, self.texts, self.numbers, self.missing, self.cells[rows], self.order)

    def codes_among(self, levels: Iterable[str]) -> np.ndarray:
        """Per row, its index into another column's `levels`; -1 where missing or not among them."""
        key = band_key if self.order else level_key
        places = {key(level): place for place, level in enumerate(levels)}
        return np.array([*(places.get(key(level), -1) for level in self.levels), -1], np.int32)[self.codes]


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what reading left out or assumed
    labels: dict[str, str] = field(default_factory=dict)  # by column name or "name:code", as the file gives them
    percentages: tuple[str, ...] = ()  # columns whose cells a workbook stores as fractions, and shows times 100
    edition: int = EDITION

    def __repr__(self) -> str:
        """Without the cells, which would put patients' data into a notebook or a log."""
        return f"<Table: {self.n_rows:,} rows, {len(self.columns):,} columns>"

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].cells)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        """The column of this name, in any case."""
        if name in self._by_name:
            return self._by_name[name]
        by_key = {level_key(column.name): column for column in reversed(self.columns)}
        if level_key(name) in by_key:
            return by_key[level_key(name)]
        from difflib import get_close_matches

        near = [by_key[key].name for key in get_close_matches(level_key(name), by_key)]
        hint = f"Did you mean {' or '.join(near)}?" if near else f"The columns are {some_of(self.names, 20)}."
        if not name.isascii():
            hint += " If letters look wrong, choose the file's encoding."
        raise UserError(f'There is no column "{name}". {hint}')

    def with_role(self, *roles: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role in roles)

    def with_columns(self, changed: Iterable[Column]) -> "Table":
        """With these columns in the places of their namesakes."""
        by_name = self._by_name | {column.name: column for column in changed}
        return replace(self, columns=tuple(by_name.values()))

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))


def in_prose(name: str) -> str:
    """A column's name within a sentence, where the bare number of a headerless column would read as a value."""
    return f"column {name}" if name.isdigit() else name
