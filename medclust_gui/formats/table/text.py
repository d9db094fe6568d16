"""Reads CSV and its relatives: encoding, separator and cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from medclust_gui.cohort.cells import number_readings
from medclust_gui.formats.table.grid import Grid, grid_from_rows, tidy
from medclust_gui.formats.table.options import AUTO, ENCODINGS, SEPARATORS, needing
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress

SAMPLE_CHARACTERS, SAMPLE_LINES = 200_000, 100
LONG_TEXT = 100_000  # characters; a shorter one is read before Arrow could be imported
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)


def as_utf8(data: bytes, encoding: str) -> tuple[bytes, str]:
    """The text in UTF-8, with plain line ends, and the encoding that it had."""
    if encoding == AUTO:
        encoding = _detected(data)
    try:
        text = data if encoding == "ascii" else data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError:
        cause = f"it is not {ENCODINGS.get(encoding, encoding)} text; choose another encoding."
        raise needing("--encoding NAME", cause) from None
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text, encoding


def _start(text: bytes) -> str:
    return text[: 4 * SAMPLE_CHARACTERS].decode(errors="ignore")[:SAMPLE_CHARACTERS]


def _detected(data: bytes) -> str:
    """Valid UTF-8 is spared the detector, which takes 0.15 s to load."""
    if not _CONTROL.search(data, 0, 1000):
        if data.isascii():
            return "ascii"
        with suppress(UnicodeError):
            data.decode()
            return "utf-8"
    from medclust_gui.formats.table.code_pages import encoding_of

    return encoding_of(data)


def find_separator(text: bytes) -> str:
    """The separator that gives most lines the same number of cells. Ties go to the one least likely in a value."""
    names = {mark: name for name, mark in SEPARATORS.items()}
    start = _start(text)
    if (hint := _EXCEL_HINT.match(start)) and hint[1] in names:
        return names[hint[1]]
    sample = start.split("\n")
    lines = [*islice((line for line in sample if line.strip() and not line.startswith("#")), SAMPLE_LINES)]
    if lines[1:] and "," not in lines[0] and all(number_readings(line.strip()) for line in lines[1:]):
        return "semicolon"  # one column, whose commas are decimal commas

    def agreement(name: str) -> float:
        try:
            widths = Counter(map(len, _reader("\n".join(lines), SEPARATORS[name], strict=False)))
        except csv.Error:
            return 0
        share = max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)
        return share if name != "space" else 0.3 * (share > 0.9)  # any text has spaces, so they are the last resort

    return max(SEPARATORS, key=agreement)


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text)
    stripped = (line.strip() for line in lines) if separator == " " else lines
    return csv.reader(stripped, delimiter=separator, skipinitialspace=True, strict=strict)


def split_cells(text: bytes, separator: str, decimal: str | None, progress: Progress) -> Grid:
    grid, start = None, _start(text)
    if len(start) > LONG_TEXT and separator != " ":
        from medclust_gui.formats.table.splitting import split_with_arrow

        with suppress(csv.Error):  # the rows below name the place
            width = max(map(len, islice(_reader(start, separator, strict=False), SAMPLE_LINES)))
            grid = split_with_arrow(text, separator, max(width, 1), decimal, progress)
    return grid or grid_from_rows(_checked_rows(text.decode(), separator), tidy, progress)


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _reader(text, separator, strict=True):
            done += 1
            yield row
    except csv.Error as error:
        cause = f"a quotation mark in row {done + 1:,} of the file is not closed where its cell ends"
        if "limit" in str(error):
            cause += f", or a cell there is longer than {csv.field_size_limit():,} characters"
        raise UserError(cause) from None
