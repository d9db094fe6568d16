"""Splits long texts into cells with Apache Arrow, ten times as fast as the csv module.

Arrow's `to_numpy` and Python scalars are avoided, because they import pandas wherever it is installed. So is
`pyarrow.compute` where it can be, since importing it takes as long as reading 100,000 rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, compress, count, pairwise, repeat

import numpy as np
import pyarrow as pa
from pyarrow import csv

from medclust_gui.cohort.cells import EXACT_DIGITS, INEXACT, MISSING_WORDS, evident_marks, parse_numbers
from medclust_gui.formats.table.grid import Grid, RawColumn, tidy
from medclust_gui.formats.table.options import check_size
from medclust_gui.jobs.parallel import thread_count, thread_map
from medclust_gui.jobs.progress import Progress

NEWLINE, QUOTE = b'\n"'
BLOCK = 1 << 18  # bytes that stay in the processor's cache
LINES_AS_WRITTEN = 500  # they show what a column holds; below them, a plain number need not keep its text
CELLS_AS_WRITTEN, FEWEST_LINES = 50_000, 12  # so that a wide table keeps fewer lines
CODED = pa.dictionary(pa.int32(), pa.string())
BLANKS = sorted({form for word in MISSING_WORDS if "#" not in word for form in (word, word.upper(), word.title())})


@dataclass(frozen=True)
class _Dialect:
    separator: str
    width: int
    quoted: bool
    decimal: str | None

    @property
    def n_as_written(self) -> int:
        return min(LINES_AS_WRITTEN, max(FEWEST_LINES, CELLS_AS_WRITTEN // self.width))

    def mark(self, texts: list[str]) -> str:
        """The decimal mark that a column's first cells leave no doubt about, if any."""
        no_comma = self.separator == "," and not self.quoted  # such a file can hold no decimal comma
        marks = {"."} if no_comma else evident_marks(texts)
        return next(iter(marks)) if len(marks) == 1 and self.decimal in (None, *marks) else ""


def split_with_arrow(body: bytes, separator: str, width: int, decimal: str | None, progress: Progress) -> Grid | None:
    """None if a line has more cells than `width`, or quotes otherwise than by RFC 4180."""
    ends = _places(body, NEWLINE)
    check_size(len(ends) + (not body.endswith(b"\n")), width)
    dialect = _Dialect(separator, width, QUOTE in body, decimal)
    if dialect.quoted and not _quoted_by_the_book(body, ord(separator)):
        return None
    progress(0, "Reading the table")
    with suppress(pa.ArrowInvalid):  # some cell is not what the first lines promised
        if len(ends) > 2 * dialect.n_as_written and (grid := _split_regular(body, ends, dialect, progress)):
            return grid
    try:
        table, order, widths = _parse_ragged(body, dialect)
    except pa.ArrowInvalid:
        return None
    read = partial(_with_plain_numbers, dialect=dialect)
    columns = thread_map(read, table.columns, progress.part(0.5, 1), "Reading the table")
    return Grid(columns if order is None else [column.take(order) for column in columns], widths)


def _split_regular(body: bytes, ends: np.ndarray, dialect: _Dialect, progress: Progress) -> Grid | None:
    """The usual file: titles and notes at its two ends, and between them full rows, whose decimals Arrow converts."""
    start, stop = ends[dialect.n_as_written - 1] + 1, ends[-1 - min(FEWEST_LINES, dialect.n_as_written)] + 1
    if dialect.quoted and (body.count(QUOTE, 0, start) % 2 or body.count(QUOTE, stop) % 2):
        return None
    top = _parse_ragged(body[:start], dialect)[2] if dialect.quoted else ends[: dialect.n_as_written]
    outer, order, widths = _parse_ragged(body[:start] + body[stop:], dialect)
    margins = _as_written(outer)
    margins = margins if order is None else [column.take(order) for column in margins]
    marks = [dialect.mark(column.texts) if _holds_decimals(column) else "" for column in margins]
    mark = max(".,", key=marks.count)
    types = [
        pa.float64() if each == mark else pa.string() if _never_repeats(column) else CODED
        for column, each in zip(margins, marks, strict=True)
    ]
    # Arrow builds a search tree of these for every column, so those that cannot occur are left out.
    found = {byte for byte in {word.encode()[:1] for word in BLANKS} if body.find(byte, start, stop) >= 0}
    blanks = [word for word in BLANKS if word.encode()[:1] in found]
    inner = _parse(pa.py_buffer(body)[start:stop], dialect, types, mark, blanks)
    progress(0.5, "Reading the table")
    columns = [_joined(margin, len(top), middle) for margin, middle in zip(margins, inner.columns, strict=True)]
    if not all(columns):
        return None
    widths = np.concatenate([widths[: len(top)], np.full(len(inner), dialect.width), widths[len(top) :]])
    return Grid([*filter(None, columns)], widths)


def _as_written(table: pa.Table) -> list[RawColumn]:
    """The columns of a few lines. Their numbers are read in one go, since there may be thousands of columns."""
    coded = [_coded(_tidied(column.to_pylist())) for column in table.columns]
    numbers = parse_numbers([text for texts, _ in coded for text in texts])
    bounds = pairwise(accumulate((len(texts) for texts, _ in coded), initial=0))
    return [
        RawColumn(texts, cells, np.zeros(len(texts), bool), numbers[start:stop])
        for (texts, cells), (start, stop) in zip(coded, bounds, strict=True)
    ]


def _holds_decimals(column: RawColumn) -> bool:
    """Many different ones. Whole numbers may be codes, whose leading zeros count."""
    numbers = compress(column.texts, (~np.isnan(column.numbers)).tolist())
    return 4 * sum("." in text or "," in text for text in numbers) > len(column.cells)


def _never_repeats(column: RawColumn) -> bool:
    """As an identifier, which Arrow would take long to make a dictionary of."""
    return len(column.texts) == len(column.cells) > 2 * FEWEST_LINES


def _joined(margin: RawColumn, n_top: int, middle: pa.ChunkedArray) -> RawColumn | None:
    """The column of the file's two ends with the lines between them. None if a number is too long to be exact."""
    if middle.type == pa.float64():
        numbers = _floats(middle)
        if np.fmax.reduce(numbers) >= INEXACT or np.fmin.reduce(numbers) <= -INEXACT:
            return None
        blank = np.isnan(numbers)
        if not blank.any():
            return margin.with_lines(n_top, [], numbers, _new_entries(margin, len(numbers)))
        texts = [] if "" in margin.texts else [""]
        cells = np.cumsum(~blank, dtype=np.int32) + np.int32(len(margin.texts) + len(texts) - 1)
        cells[blank] = [*margin.texts, ""].index("")
        return margin.with_lines(n_top, texts, numbers[~blank], cells)
    if middle.type == CODED:
        texts, cells = _texts_and_cells(middle)
    else:
        strings = pa.concat_arrays(middle.chunks, pa.system_memory_pool())
        texts = _tidied(strings.to_pylist())
        if _all_differ(strings) and {*margin.texts}.isdisjoint(texts):
            return margin.with_lines(n_top, texts, np.zeros(0), _new_entries(margin, len(texts)))
        texts, cells = _coded(texts)
    known = {text: entry for entry, text in enumerate(margin.texts)}
    entries = np.fromiter(map(known.get, texts, repeat(-1)), np.int32, len(texts))
    new = entries < 0
    entries[new] = len(margin.texts) + np.arange(np.count_nonzero(new))
    return margin.with_lines(n_top, [*compress(texts, new.tolist())], np.zeros(0), entries.take(cells))


def _new_entries(margin: RawColumn, n_lines: int) -> np.ndarray:
    return np.arange(len(margin.texts), len(margin.texts) + n_lines, dtype=np.int32)


def _all_differ(strings: pa.StringArray) -> bool:
    """True if their last eight bytes show it, which is far quicker to learn than by a set."""
    _, offsets, data = strings.buffers()
    ends = np.frombuffer(offsets, np.int32, len(strings) + 1)
    windows = np.ndarray(ends[-1] + 1, "<u8", bytes(8) + memoryview(data)[: ends[-1]], strides=(1,))
    lengths, keys = np.diff(ends), windows[ends[1:]]
    keys >>= (8 * np.clip(8 - lengths, 0, 7)).astype(np.uint8)
    keys.sort()
    return bool(lengths.all() and (keys[1:] != keys[:-1]).all())


def _floats(column: pa.ChunkedArray) -> np.ndarray:
    """With NaN for a null."""
    array = column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks, pa.system_memory_pool())
    validity, data = array.buffers()
    numbers = np.frombuffer(data, np.float64, len(array))
    if not array.null_count:
        return numbers
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=len(array), bitorder="little")
    return np.where(valid, numbers, np.nan)


def _places(body: bytes, byte: int) -> np.ndarray:
    data = np.frombuffer(body, np.uint8)
    return np.concatenate([np.flatnonzero(data[at : at + BLOCK] == byte) + at for at in range(0, len(data), BLOCK)])


def _quoted_by_the_book(body: bytes, separator: int) -> bool:
    """Arrow would let a stray quotation mark swallow the rows after it."""
    data, quotes = np.frombuffer(body, np.uint8), _places(body, QUOTE)
    outside = np.append(quotes[::2] - 1, quotes[1::2] + 1)
    outside = outside[(outside >= 0) & (outside < len(data))]
    return len(quotes) % 2 == 0 and bool(np.isin(data[outside], [separator, NEWLINE, QUOTE]).all())


def _parse_ragged(body: bytes, dialect: _Dialect) -> tuple[pa.Table, np.ndarray | None, np.ndarray]:
    """The lines as text, short ones padded and last; the order that puts them back; and each line's own width."""
    short: list[csv.InvalidRow] = []
    types = [pa.string()] * dialect.width
    table = _parse(pa.py_buffer(body), dialect, types, short=short)
    widths = np.full(len(table) + len(short), dialect.width)
    if not short:
        return table, None, widths
    padded = "".join(row.text + dialect.separator * (dialect.width - row.actual_columns) + "\n" for row in short)
    table = pa.concat_tables([table, _parse(pa.py_buffer(padded.encode()), dialect, types)])
    places = np.array([row.number - 1 for row in short])
    widths[places] = [row.actual_columns for row in short]
    return table, np.argsort(np.append(np.delete(np.arange(len(table)), places), places), kind="stable"), widths


def _parse(
    body: pa.Buffer,
    dialect: _Dialect,
    types: list[pa.DataType],
    mark: str = ".",
    blanks: Sequence[str] = (),
    short: list[csv.InvalidRow] | None = None,
) -> pa.Table:
    """A line that is too short is an error, unless there is a list for it."""
    names = [*map(str, range(dialect.width))]

    def set_aside(row: csv.InvalidRow) -> str:
        assert short is not None
        short.append(row)
        return "skip" if row.actual_columns < dialect.width else "error"

    return csv.read_csv(
        body,
        csv.ReadOptions(
            column_names=names,
            use_threads=short is None and thread_count() > 1,  # threads would not number the short lines
            block_size=max(1 << 20, 8_000 * dialect.width),  # each block has a cost for each column
        ),
        csv.ParseOptions(
            delimiter=dialect.separator,
            newlines_in_values=dialect.quoted,
            ignore_empty_lines=False,
            invalid_row_handler=None if short is None else set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)), check_utf8=False, null_values=blanks, decimal_point=mark
        ),
        memory_pool=pa.system_memory_pool(),  # Arrow's own takes longer to set up than a usual table to read
    )


def _with_plain_numbers(column: pa.ChunkedArray, dialect: _Dialect) -> RawColumn:
    """A column of any cells, in which the plain numbers below the first lines are converted by Arrow."""
    import pyarrow.compute as pc

    cells = column.combine_chunks()
    top, rest = cells[: dialect.n_as_written], cells[dialect.n_as_written :]
    distinct = top.unique()
    if 2 * len(distinct) < len(top):
        return RawColumn.of(*_texts_and_cells(column.dictionary_encode()))
    mark = dialect.mark(distinct.to_pylist())
    fraction = rf"([{mark}]\d{{1,30}})?" if mark else ""
    is_plain = pc.match_substring_regex(rest, rf"^-?(0|[1-9]\d{{0,{EXACT_DIGITS - 1}}}){fraction}$")
    plain = rest.filter(is_plain)
    numbers = np.from_dlpack((pc.replace_substring(plain, ",", ".") if mark == "," else plain).cast(pa.float64()))
    others = pa.chunked_array([top, rest.filter(pc.invert(is_plain))]).dictionary_encode()
    lines = np.flatnonzero(np.from_dlpack(is_plain.cast(pa.uint8()))) + len(top)
    return RawColumn.of(*_texts_and_cells(others)).with_numbers(lines, numbers)


def _texts_and_cells(coded: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    chunks = coded.unify_dictionaries().chunks
    return _tidied(chunks[0].dictionary.to_pylist()), np.concatenate([np.from_dlpack(each.indices) for each in chunks])


def _coded(cells: list[str]) -> tuple[list[str], np.ndarray]:
    places: defaultdict[str, int] = defaultdict(count().__next__)
    entries = np.fromiter(map(places.__getitem__, cells), np.int32, len(cells))
    return [*places], entries


def _tidied(texts: list[str]) -> list[str]:
    joined = "".join(texts)
    return texts if joined.isascii() and not any(padding in joined for padding in " \t\n\0") else [*map(tidy, texts)]
