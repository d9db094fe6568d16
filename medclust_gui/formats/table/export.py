"""Writes result tables as CSV and xlsx. Text stays text: a spreadsheet never runs it as a formula."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from math import isfinite, isnan
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

CELLS_PER_BLOCK = 100_000  # bounds memory, and how long other threads wait for the interpreter
FEWEST_ROWS_PER_BLOCK = 128  # or slicing thousands of columns would take longer than writing them
XLSX_ROWS = 1_048_575  # below the header; longer tables continue on further sheets
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table. A column is an array or a sequence of numbers and text; None and NaN leave the cell empty."""

    name: str
    header: Sequence[str]
    columns: Sequence[Any]

    @classmethod
    def from_rows(cls, name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> "Sheet":
        return cls(name, header, list(zip(*rows, strict=True)) or [() for _ in header])

    @property
    def n_rows(self) -> int:
        return len(self.columns[0])

    def blocks(self, progress: Progress) -> Iterator[list[Any]]:
        step = max(FEWEST_ROWS_PER_BLOCK, CELLS_PER_BLOCK // len(self.columns))
        for start in range(0, self.n_rows, step):
            progress(start / self.n_rows, f"Writing {self.name}")
            yield [column[start : start + step] for column in self.columns]


def write_csv(path: Path, sheet: Sheet, progress: Progress = SILENT) -> None:
    """UTF-8 with commas. Text that begins like a formula gets a leading apostrophe.

    Excel reads UTF-8 only after a byte order mark, which some other readers trip over. Plain ASCII needs none.
    """
    encoding = "utf-8" if all(map(_is_ascii, [sheet.header, *sheet.columns])) else "utf-8-sig"
    with _writing(path), path.open("w", encoding=encoding, newline="") as file:
        file.write(",".join(map(_csv_cell, sheet.header)) + "\n")
        plain = [*map(_is_plain_numbers, sheet.columns)]
        for block in sheet.blocks(progress):
            parts: list[list[str]] = []
            for numeric, run in groupby(range(len(block)), plain.__getitem__):
                columns = [block[place] for place in run]
                parts += [_csv_numbers(columns)] if numeric else map(_csv_cells, columns)
            file.write("\n".join(map(",".join, zip(*parts, strict=True))) + "\n")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError.from_os(path.name, error, "written") from error  # its folder is a draft, with no lasting name


def _is_ascii(column: Any) -> bool:
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return True
    return all(cell.isascii() for cell in set(column) if isinstance(cell, str))


def _is_plain_numbers(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biuf" and not np.isinf(column).any()


def _python_values(column: Any) -> Sequence[Any]:
    if not isinstance(column, np.ndarray):
        return [cell.item() if isinstance(cell, np.generic) else cell for cell in column]
    if column.dtype == np.float32:  # widening alone would print 0.1 as 0.10000000149
        size = np.abs(column, dtype=float)
        scale = 10.0 ** np.maximum(0, 6 - np.floor(np.log10(np.where((size > 0) & (size < np.inf), size, 1))))
        column = np.rint(column * scale) / scale
    return (column.view(np.uint8) if column.dtype == bool else column).tolist()


def _csv_numbers(columns: list[np.ndarray]) -> list[str]:
    """Neighbouring number columns, joined row by row. The JSON encoder prints floats several times faster than repr."""
    if len(columns) > len(columns[0]) and all(column.dtype == np.float64 for column in columns):
        lines = [_as_cells(row.tolist())[1:-1] for row in np.stack(columns, axis=1)]  # a row stays in the cache
    else:
        lines = _as_cells(list(zip(*map(_python_values, columns), strict=True)))[2:-2].split("],[")
    return [line.removesuffix(".0") for line in lines]


def _as_cells(numbers: list[Any]) -> str:
    """JSON with whole numbers bare and missing ones empty."""
    text = msgspec.json.encode(numbers).replace(b".0,", b",")
    return (text.replace(b"null", b"") if b"n" in text else text).decode()


def _csv_cells(column: Any) -> list[str]:
    cells = _python_values(column)
    spelled = {cell: _csv_cell(cell) for cell in set(cells)}
    return list(map(spelled.__getitem__, cells))


def _csv_cell(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or isnan(cell) else f"{cell:.15g}"
    cell = kept_as_text(cell)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def kept_as_text(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_xlsx(path: Path, sheets: Sequence[Sheet], progress: Progress = SILENT) -> None:
    from xlsxwriter import Workbook

    packed = io.BytesIO()  # XlsxWriter would wrap a full disk in an error of its own, and leave its zip open
    book = Workbook(packed, {"in_memory": True, "use_zip64": True})  # its temporary files would hold patient data
    bold = book.add_format({"bold": True})
    for number, sheet in enumerate(sheets):
        page, line = _add_page(book, sheet, bold), 0
        for block in sheet.blocks(progress.nth(number, len(sheets))):
            for row in zip(*map(_python_values, block), strict=True):
                if line == XLSX_ROWS:
                    page, line = _add_page(book, sheet, bold), 0
                line += 1
                _write_row(page, line, row)
    book.close()
    with _writing(path):
        path.write_bytes(packed.getbuffer())


def _add_page(book: Any, sheet: Sheet, bold: Any) -> Any:
    stem = re.sub(r"[\[\]:*?/\\']", " ", sheet.name)[:27].strip() or "Sheet"  # Excel's rules for a sheet's name
    taken = {page.name.lower() for page in book.worksheets()}
    names = (stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2)))
    page = book.add_worksheet(next(name for name in names if name.lower() not in taken))
    page.freeze_panes(1, 0)
    for place, (title, column) in enumerate(zip(sheet.header, sheet.columns, strict=True)):
        page.write_string(0, place, title, bold)
        longest = max(len(cell) for cell in (title, *column[:100]) if isinstance(cell, str))
        page.set_column(place, place, min(max(longest + 2, 12), 44))
    return page


def _write_row(page: Any, line: int, row: Sequence[Any]) -> None:
    for place, cell in enumerate(row):
        if isinstance(cell, str):
            if cell:
                page.write_string(line, place, cell)
        elif cell is not None and isfinite(cell):
            page.write_number(line, place, cell)
        elif cell is not None and not isnan(cell):
            page.write_string(line, place, str(cell))
