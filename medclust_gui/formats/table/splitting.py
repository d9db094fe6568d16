"""Splits long texts into cells with Apache Arrow, ten times as fast as the csv module.

Arrow's `to_numpy` and Python scalars are avoided, because they import pandas wherever it is installed.
"""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from medclust_gui.cohort.cells import EXACT_DIGITS, evident_marks
from medclust_gui.formats.table.grid import Grid, RawColumn, tidy
from medclust_gui.formats.table.options import check_size
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress

NEWLINE, QUOTE = b'\n"'
BLOCK = 1 << 18  # bytes that stay in the processor's cache
LINES_AS_WRITTEN = 500  # they show what a column holds; below them, a plain number need not keep its text


def split_with_arrow(text: str, separator: str, width: int, decimal: str | None, progress: Progress) -> Grid | None:
    """None if a line has more cells than `width`, or quotes otherwise than by RFC 4180."""
    body = text.encode()
    check_size(len(_places(body, NEWLINE)) + (not text.endswith("\n")), width)
    quoted = QUOTE in body
    if quoted and not _quoted_by_the_book(body, ord(separator)):
        return None
    progress(0, "Reading the table")
    try:
        table, short = _parse(body, separator, width, quoted)
        if short:
            padded = "".join(row.text + separator * (width - row.actual_columns) + "\n" for row in short)
            table = pa.concat_tables([table, _parse(padded.encode(), separator, width, quoted)[0]])
    except pa.ArrowInvalid:
        return None
    usual = {"."} if separator == "," and not quoted else set()  # such a file can hold no decimal comma
    read = partial(_raw_column, usual=usual, decimal=decimal)
    columns = thread_map(read, table.columns, progress.part(0.5, 1), "Reading the table")
    widths = np.full(len(table), width)
    if short:
        places = np.array([row.number - 1 for row in short])
        widths[places] = [row.actual_columns for row in short]
        order = np.argsort(np.append(np.delete(np.arange(len(table)), places), places), kind="stable")
        columns = [column.take(order) for column in columns]
    return Grid(columns, widths)


def _places(body: bytes, byte: int) -> np.ndarray:
    data = np.frombuffer(body, np.uint8)
    return np.concatenate([np.flatnonzero(data[at : at + BLOCK] == byte) + at for at in range(0, len(data), BLOCK)])


def _quoted_by_the_book(body: bytes, separator: int) -> bool:
    """Arrow would let a stray quotation mark swallow the rows after it."""
    data, quotes = np.frombuffer(body, np.uint8), _places(body, QUOTE)
    outside = np.append(quotes[::2] - 1, quotes[1::2] + 1)
    outside = outside[(outside >= 0) & (outside < len(data))]
    return len(quotes) % 2 == 0 and bool(np.isin(data[outside], [separator, NEWLINE, QUOTE]).all())


def _parse(body: bytes, separator: str, width: int, quoted: bool) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The lines of full width as text, and the shorter ones."""
    names, short = [*map(str, range(width))], []

    def set_aside(row: csv.InvalidRow) -> str:
        short.append(row)
        return "skip" if row.actual_columns < width else "error"

    table = csv.read_csv(
        pa.py_buffer(body),
        csv.ReadOptions(column_names=names, use_threads=False),  # threads would not number the short lines
        csv.ParseOptions(
            delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return table, short


def _raw_column(column: pa.ChunkedArray, usual: set[str], decimal: str | None) -> RawColumn:
    cells = column.combine_chunks()
    top, rest = cells[:LINES_AS_WRITTEN], cells[LINES_AS_WRITTEN:]
    distinct = top.unique()
    if 2 * len(distinct) < len(top):
        return _as_written(cells)
    marks = evident_marks(distinct.to_pylist()) or usual
    mark = marks.copy().pop() if len(marks) == 1 and decimal in (None, *marks) else ""
    fraction = rf"([{mark}]\d{{1,30}})?" if mark else ""
    is_plain = pc.match_substring_regex(rest, rf"^-?(0|[1-9]\d{{0,{EXACT_DIGITS - 1}}}){fraction}$")
    plain = rest.filter(is_plain)
    numbers = np.from_dlpack((pc.replace_substring(plain, ",", ".") if mark == "," else plain).cast(pa.float64()))
    written = _as_written(pa.concat_arrays([top, rest.filter(pc.invert(is_plain))]))
    return written.with_numbers(np.flatnonzero(np.from_dlpack(is_plain.cast(pa.uint8()))) + len(top), numbers)


def _as_written(cells: pa.Array) -> RawColumn:
    coded = cells.dictionary_encode()
    texts = coded.dictionary.to_pylist()
    joined = "".join(texts)
    if not joined.isascii() or any(padding in joined for padding in " \t\n\0"):
        texts = [*map(tidy, texts)]
    return RawColumn.of(texts, np.from_dlpack(coded.indices))
