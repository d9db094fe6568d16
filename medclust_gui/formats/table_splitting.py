"""Splits text that quotes by the book (RFC 4180) with array operations, several times faster than the csv module.

A cell of up to eight bytes is handled as the integer that its bytes spell. Only longer ones pass through Python singly.
"""

import numpy as np

from medclust_gui.formats.table_grid import Grid, Strip, tidy
from medclust_gui.formats.table_options import check_size
from medclust_gui.jobs.progress import Progress

NEWLINE, QUOTE = b'\n"'
BYTES_PER_BLOCK, CELLS_PER_BLOCK = 1 << 18, 1 << 15  # temporaries of these sizes stay in the processor's cache
LONG = np.uint64(0xFF << 56)  # marks a key that holds a long cell's number; UTF-8 never has the byte FF
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


def split_as_arrays(text: str, separator: str, progress: Progress) -> Grid | None:
    """None if a quotation mark stands anywhere else."""
    # Every cell has an end before it, and eight bytes can be read from any cell.
    body = b"".join([b"\n", text.encode(), b"" if text.endswith("\n") else b"\n", bytes(8)])
    data = np.frombuffer(body, np.uint8)
    found = _cell_ends(data, ord(separator), progress.part(0, 0.2))
    if found is None:
        return None
    ends, line_ends = found
    widths = np.diff(line_ends)
    check_size(len(widths), int(widths.max()))
    keys = _keys(data, ends, line_ends, progress.part(0.2, 0.5))
    strips = []
    for place, column in enumerate(keys):
        progress(0.5 + 0.5 * place / len(keys), "Reading the table")
        strips.append(_strip(body, ends, column))
    return Grid(strips, widths)


def _cell_ends(data: np.ndarray, separator: int, progress: Progress) -> tuple[np.ndarray, np.ndarray] | None:
    """The positions at which cells end, and which of those, by number, end a line."""
    ends, line_ends = [], []
    n_cells = n_lines = n_quotes = 0
    for at in range(0, len(data), BYTES_PER_BLOCK):
        progress(at / len(data), "Reading the table")
        block = data[at : at + BYTES_PER_BLOCK]
        is_end, is_quote = (block == separator) | (block == NEWLINE), block == QUOTE
        if n_quotes % 2 or is_quote.any():
            quotes = np.flatnonzero(is_quote) + at
            opening, closing = quotes[n_quotes % 2 :: 2], quotes[1 - n_quotes % 2 :: 2]
            if not np.isin(data[np.append(opening - 1, closing + 1)], [separator, NEWLINE, QUOTE]).all():
                return None
            is_end &= np.logical_xor.accumulate(is_quote) == bool(n_quotes % 2)
            n_quotes += len(quotes)
        places = np.flatnonzero(is_end)
        line_ends.append(np.flatnonzero(block.take(places) == NEWLINE) + n_cells)
        ends.append(places.astype(np.int32) + at)
        n_cells, n_lines = n_cells + len(places), n_lines + len(line_ends[-1])
        check_size(n_lines - 1, n_cells // (n_lines + 1))
    return None if n_quotes % 2 else (np.concatenate(ends), np.concatenate(line_ends))


def _keys(data: np.ndarray, ends: np.ndarray, line_ends: np.ndarray, progress: Progress) -> np.ndarray:
    """Columns × lines. A line that ends early gets empty cells."""
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    widths = np.diff(line_ends)
    keys = np.zeros((widths.max(), len(widths)), np.uint64)
    step = max(1, CELLS_PER_BLOCK // len(keys))
    for at in range(0, len(widths), step):
        progress(at / len(widths), "Reading the table")
        block = widths[at : at + step]
        first, last = line_ends[at], line_ends[at + len(block)]
        starts = ends[first:last] + np.intp(1)
        lengths = ends[first + 1 : last + 1] - starts
        flat = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
        long = np.flatnonzero(lengths > 8)
        flat[long] = LONG | (long + first).astype(np.uint64)
        lines = keys[:, at : at + step].T
        if len(flat) == lines.size:
            lines[:] = flat.reshape(lines.shape)
        else:
            lines[np.arange(len(keys)) < block[:, None]] = flat
    return keys


def _strip(body: bytes, ends: np.ndarray, keys: np.ndarray) -> Strip:
    long_lines = np.flatnonzero(keys >= LONG)
    numbers = (keys[long_lines] ^ LONG).astype(np.intp)
    long_cells: dict[bytes, int] = {}
    spans = zip(ends[numbers].tolist(), ends[numbers + 1].tolist(), strict=True)
    long_codes = [long_cells.setdefault(body[before + 1 : end], len(long_cells)) for before, end in spans]
    keys[long_lines] = 0
    distinct, cells = _distinct(keys)
    cells[long_lines] = np.add(long_codes, len(distinct))
    return Strip.of(_texts([*distinct.astype("<u8").view("S8").tolist(), *long_cells]), cells)


def _texts(raw: list[bytes]) -> list[str]:
    joined = b"\n".join(raw)
    if joined.isascii() and not any(mark in joined for mark in b'" \t\0'):
        return joined.decode().split("\n")
    return [tidy((cell[1:-1].replace(b'""', b'"') if cell[:1] == b'"' else cell).decode()) for cell in raw]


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
