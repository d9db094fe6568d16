"""Opens a patient table as people save it."""

from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from medclust_gui.cohort.roles import make_column
from medclust_gui.cohort.table import Column, Table
from medclust_gui.formats.table.grid import Grid, Strip
from medclust_gui.formats.table.layout import Layout, find_layout
from medclust_gui.formats.table.numbers import read_numbers
from medclust_gui.formats.table.options import AUTO, DECIMAL_MARKS, ENCODINGS, SEPARATORS, ReadOptions, check_bytes
from medclust_gui.formats.table.text import decode, find_separator, split_cells
from medclust_gui.formats.table.workbook import is_workbook, read_sheet
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import counted

AUTOMATIC = ReadOptions()


@dataclass(frozen=True, eq=False)
class TableFile:
    table: Table
    understood: ReadOptions  # what was chosen or detected; automatic where it does not apply
    sha256: str
    sheets: tuple[str, ...] = ()  # of a workbook


def read_table(path: Path, options: ReadOptions = AUTOMATIC, progress: Progress = SILENT) -> TableFile:
    """The content decides between text and workbook, since exports are often given the wrong extension."""
    try:
        check_bytes(path.stat().st_size)
        return read_bytes(path.read_bytes(), options, progress)
    except OSError as error:
        raise FileError(path, (error.strerror or "it cannot be read").lower()) from error
    except UserError as error:
        raise FileError(path, str(error)) from error


def read_bytes(data: bytes, options: ReadOptions = AUTOMATIC, progress: Progress = SILENT) -> TableFile:
    if not data:
        raise UserError("it is empty")
    sheets: tuple[str, ...] = ()
    notes, decimal = [], DECIMAL_MARKS.get(options.decimal)
    if is_workbook(data):
        grid, sheet, sheets = read_sheet(data, options.sheet, progress.part(0, 0.8))
        understood = ReadOptions(sheet=sheet)
        if len(sheets) > 1:
            notes.append(f'Read the sheet "{sheet}", one of {len(sheets)}.')
    else:
        text, encoding = decode(data, options.encoding)
        if text.lstrip()[:1] in ("<", "{") and text.rstrip()[-1:] in (">", "}"):
            raise UserError("it holds a web page, XML or JSON, not a table; save it as xlsx or CSV")
        separator = find_separator(text) if options.separator == AUTO else options.separator
        grid = split_cells(text, SEPARATORS[separator], decimal, progress.part(0, 0.8))
        understood = ReadOptions(separator=separator, encoding=encoding if encoding in ENCODINGS else "utf-8")
        if not understood.encoding.startswith("utf") and options.encoding == AUTO:
            notes.append(
                f"Read as {ENCODINGS[encoding]} text. If letters look wrong, choose another encoding (--encoding)."
            )
    layout = find_layout(grid, options.header_row)
    strips, names = _data_strips(grid, layout)
    if blank := len(grid.strips) - len(strips):
        notes.append(f"{counted(blank, 'blank column')} without a name dropped.")
    numbers = read_numbers(strips, names, decimal, understood.separator)
    columns: list[Column] = []
    for name, strip, parsed in zip(names, strips, numbers, strict=True):
        progress(0.8 + 0.2 * len(columns) / len(strips), "Looking at the columns")
        columns.append(make_column(name, strip.texts, parsed, strip.cells))
    header_row = 0 if layout.header is None else layout.header + 1
    understood = replace(understood, header_row=header_row, decimal=options.decimal)
    return TableFile(Table(tuple(columns), (*notes, *layout.notes)), understood, sha256(data).hexdigest(), sheets)


def _data_strips(grid: Grid, layout: Layout) -> tuple[list[Strip], list[str]]:
    """The columns that have a name or a value, cut down to the data rows, and a distinct name for each."""
    strips, names = [], []
    taken: Counter[str] = Counter()
    for strip, name in zip(grid.strips, layout.names, strict=True):
        if not name and not strip.filled[layout.lines].any():
            continue
        strips.append(strip.take(layout.lines))
        stem = name = name or str(len(strips))
        while taken[name]:
            taken[stem] += 1
            name = f"{stem} ({taken[stem]})"
        taken[name] = 1
        names.append(name)
    return strips, names
