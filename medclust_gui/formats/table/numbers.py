"""Numbers that need their column to be understood: 1,234 and 1.234, and those followed by a unit."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from medclust_gui.cohort.cells import UNIT, evident_marks, parse_number, parse_numbers
from medclust_gui.formats.table.grid import RawColumn
from medclust_gui.formats.table.options import needing

SAMPLE = 1_000  # words
_TWO_WAYS = re.compile(r"^[^\w\n.,]{0,3}[1-9]\d{0,2}[.,]\d{3}[^\w\n.,]{0,2}$", re.MULTILINE)
_WITH_UNIT = re.compile(r"\n[^\w\n]{0,2}[\d.,]*\d( ?(?:°|[^\W\d])\S{0,11})$", re.MULTILINE)


def _without_unit(column: RawColumn) -> RawColumn:
    """Drops the unit that most of a column's words end in, as in 72 kg. Cells in another unit remain words."""
    is_word = np.isnan(column.numbers[: len(column.texts)])
    entries = is_word.nonzero()[0]
    sample = map(column.texts.__getitem__, entries[:: len(entries) // SAMPLE + 1].tolist())
    if not _WITH_UNIT.search("\n".join(["", *sample])):
        return column
    words = [*filter(None, compress(column.texts, is_word.tobytes()))]
    endings = Counter(map(str.strip, _WITH_UNIT.findall("\n" + "\n".join(words))))
    for unit, count in endings.most_common(1):
        if count > max(len(words), len(column.numbers) - len(words) - 1) / 2 and UNIT.fullmatch(unit):
            texts = [text.removesuffix(unit).rstrip() for text in column.texts]
            return replace(column, texts=texts).reread(parse_numbers(texts))
    return column


def _written(column: RawColumn) -> list[str]:
    entries = (~column.typed & ~np.isnan(column.numbers[: len(column.texts)])).nonzero()[0]
    return [*map(column.texts.__getitem__, entries.tolist())]


def read_numbers(
    columns: Sequence[RawColumn], names: Sequence[str], mark: str | None, separator: str
) -> list[np.ndarray]:
    """Each column's numbers. Without a given `mark`, the column decides, then the file, then its separator."""
    columns = [_without_unit(column) for column in columns]
    written = [_written(column) for column in columns]
    if mark is None and separator != "semicolon" and not any("," in "".join(texts) for texts in written):
        return [column.numbers for column in columns]
    in_file: set[str] | None = None
    found = []
    for column, name, texts in zip(columns, names, written, strict=True):
        doubtful = _TWO_WAYS.findall("\n".join(texts))
        chosen = {mark} if mark else {"."} if not doubtful else evident_marks(texts)
        if len(chosen) != 1:
            in_file = set().union(*map(evident_marks, written)) if in_file is None else in_file
            chosen = in_file if len(in_file) == 1 else _customary(doubtful, separator)
        if not chosen:
            cause = f'"{doubtful[0]}" in column {name} may hold a decimal mark or a thousands mark'
            raise needing("--decimal point or comma", f"{cause}; choose the decimal mark.")
        if doubtful and chosen == {","}:
            column = column.reread([parse_number(text, ",") for text in column.texts])
        found.append(column.numbers)
    return found


def _customary(doubtful: list[str], separator: str) -> set[str]:
    """Commas separate cells where the point is the decimal mark, and semicolons where the comma is."""
    used = {mark for mark in ".," if any(mark in text for text in doubtful)}
    if separator == "comma" or (used == {"."} and separator != "semicolon"):
        return {"."}
    return {","} if used == {","} and separator == "semicolon" else set()
