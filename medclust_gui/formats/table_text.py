"""Splits CSV and its relatives into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet
import numpy as np

from medclust_gui.cohort.cells import number_readings
from medclust_gui.formats.table_grid import Grid, Strip, grid_from_rows, tidy
from medclust_gui.formats.table_options import AUTO, ENCODINGS, MAX_CELLS, MAX_ROWS, SEPARATORS, check_size
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress

DETECTED_ENCODINGS = ("ascii", "utf-8-sig", *islice(ENCODINGS, 9))  # each further one costs accuracy on these
SAMPLE_CHARACTERS, SAMPLE_LINES = 200_000, 100
NEWLINE, QUOTE = b'\n"'
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.MULTILINE)


def decode(data: bytes, encoding: str) -> tuple[str, str]:
    """The text, with plain line ends, and its encoding."""
    if encoding == AUTO:
        found = chardet.detect(data, include_encodings=DETECTED_ENCODINGS, max_bytes=len(data), compat_names=False)
        encoding = found["encoding"] or ""
    if not encoding:
        raise UserError("it holds binary data, not a table of text")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise UserError(f"it is not {ENCODINGS.get(encoding, encoding)} text; choose another encoding") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, encoding


def find_separator(text: str) -> str:
    """The separator that gives most lines the same number of cells. Ties go to the one least likely in a value."""
    names = {mark: name for name, mark in SEPARATORS.items()}
    if (hint := _EXCEL_HINT.match(text)) and hint[1] in names:
        return names[hint[1]]
    lines = [line for line in text[:SAMPLE_CHARACTERS].split("\n") if line.strip() and not line.startswith("#")]
    lines = lines[:SAMPLE_LINES]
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


def split_cells(text: str, separator: str, progress: Progress) -> Grid:
    """Files that quote by the book (RFC 4180) are split as arrays, several times faster than by the csv module."""
    body = text.encode() if text.endswith("\n") else (text + "\n").encode()
    if len(body) > MAX_ROWS:
        n_lines = body.count(b"\n")
        check_size(n_lines, body.count(separator.encode()) // n_lines if len(body) > MAX_CELLS else 1)
    data = np.frombuffer(body + bytes(8), np.uint8)  # so that eight bytes can be read at any cell
    quotes = np.flatnonzero(data == QUOTE) if b'"' in body else np.zeros(0, int)
    if separator == " " or not _quoted_by_the_book(data, quotes, ord(separator)):
        return grid_from_rows(_checked_rows(text, separator), tidy, progress)

    is_end = (data == ord(separator)) | (data == NEWLINE)
    if len(quotes):
        is_end &= ~np.logical_xor.accumulate(data == QUOTE)
    ends = np.flatnonzero(is_end).astype(np.int32)
    last = np.searchsorted(ends, np.flatnonzero(is_end & (data == NEWLINE)).astype(np.int32))
    widths = np.diff(last, prepend=-1)
    check_size(len(widths), int(widths.max()))
    first = last - widths + 1
    starts, strips = np.append(0, ends[last[:-1]] + 1), []
    for place in range(widths.max()):
        progress(place / widths.max(), "Reading the table")
        stops = ends.take(np.minimum(first + place, last))
        starts = np.minimum(starts, stops)  # a line that has run out gives empty cells
        strips.append(_strip(body, data, starts, stops - starts))
        starts = stops + np.int64(1)
    return Grid(strips, widths)


def _quoted_by_the_book(data: np.ndarray, quotes: np.ndarray, separator: int) -> bool:
    """Whether every quote opens a cell, closes one, or is doubled inside one."""
    opening, closing = quotes[::2], quotes[1::2]
    neighbours = np.concatenate([data[opening[opening > 0] - 1], data[closing + 1]])
    return len(opening) == len(closing) and bool(np.isin(neighbours, [separator, NEWLINE, QUOTE]).all())


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _reader(text, separator, strict=True):
            done += 1
            yield row
    except csv.Error:
        raise UserError(f"a quotation mark in row {done + 1:,} of the file is not closed where its cell ends") from None


def _strip(body: bytes, data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Strip:
    """Cells of up to eight bytes are told apart as integers; only longer ones pass through Python one by one."""
    longest = lengths.max()
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    keys = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    long_cells: dict[bytes, int] = {}
    if longest > 8:
        is_long = lengths > 8
        spans = zip(starts[is_long].tolist(), lengths[is_long].tolist(), strict=True)
        long_codes = [long_cells.setdefault(body[at : at + length], len(long_cells)) for at, length in spans]
        keys[is_long] = 0
    distinct, cells = _distinct(keys)
    raw = distinct.astype("<u8").view("S8").tolist()
    if long_cells:
        cells[is_long] = np.add(long_codes, len(raw))
    unquoted = (cell[1:-1].replace(b'""', b'"') if cell[:1] == b'"' else cell for cell in (*raw, *long_cells))
    return Strip.of([tidy(cell.decode()) for cell in unquoted], cells)


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with its inverse. Most columns hold few values, and then a small hash table beats an argsort."""
    ordered = np.sort(keys)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    spread, shift = np.uint64(0x9E3779B97F4A7C15), np.uint64(48)
    slots = np.zeros(1 << 16, np.int32)
    slots[(distinct * spread >> shift).view(np.int64)] = np.arange(len(distinct))
    cells = slots.take((keys * spread >> shift).view(np.int64))
    collided = np.flatnonzero(distinct.take(cells) != keys)
    cells[collided] = np.searchsorted(distinct, keys[collided])
    return distinct, cells
