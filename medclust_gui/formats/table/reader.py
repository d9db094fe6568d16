"""Opens a patient table as people save it."""

from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from medclust_gui.cohort.meaning import with_meaning
from medclust_gui.cohort.roles import make_column
from medclust_gui.cohort.table import EDITION, FIRST_EDITION, Column, Table
from medclust_gui.formats.table.grid import Grid, RawColumn
from medclust_gui.formats.table.layout import Layout, find_layout
from medclust_gui.formats.table.markup import is_markup, read_markup
from medclust_gui.formats.table.numbers import read_numbers
from medclust_gui.formats.table.options import AUTO, DECIMAL_MARKS, ENCODINGS, SEPARATORS, ReadOptions, check_bytes
from medclust_gui.formats.table.percentages import with_fractions_as_percent, with_percent_cells
from medclust_gui.formats.table.statistics_files import package_of, read_statistics_file
from medclust_gui.formats.table.text import as_utf8, find_separator, split_cells
from medclust_gui.formats.table.workbook import is_workbook, read_sheet
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import counted, some_of

AUTOMATIC = ReadOptions()


@dataclass(frozen=True, eq=False)
class TableFile:
    table: Table
    understood: ReadOptions  # what was chosen or detected; automatic where it does not apply
    sha256: str
    sheets: tuple[str, ...] = ()  # of a workbook


def read_table(
    path: Path | str, options: ReadOptions = AUTOMATIC, progress: Progress = SILENT, edition: int = EDITION
) -> TableFile:
    """The content decides the format, since exports are often given the wrong extension."""
    path = Path(path)
    try:
        check_bytes(path.stat().st_size)
        return read_bytes(path.read_bytes(), options, progress, edition)
    except OSError as error:
        raise FileError.from_os(path, error) from error
    except UserError as error:
        refusal = FileError(path, str(error))
        refusal.__notes__ = getattr(error, "__notes__", [])
        raise refusal from error


def read_bytes(
    data: bytes, options: ReadOptions = AUTOMATIC, progress: Progress = SILENT, edition: int = EDITION
) -> TableFile:
    if not data:
        raise UserError("it is empty")
    sheets: tuple[str, ...] = ()
    if package_of(data):
        table = replace(read_statistics_file(data, options.encoding, progress), edition=edition)
        understood = ReadOptions(encoding=options.encoding)
    else:
        grid, understood, sheets, notes = _cells(data, options, edition, progress.part(0, 0.8))
        layout = find_layout(grid, options.header_row, edition)
        header_row = 0 if layout.header is None else layout.header + 1
        understood = replace(understood, header_row=header_row, decimal=options.decimal)
        table = _table(grid, layout, understood, edition, progress.part(0.8, 1))
        table = replace(table, notes=(*notes, *table.notes, *layout.notes))
    if edition > FIRST_EDITION:
        table = with_meaning(table)
    return TableFile(table, understood, sha256(data).hexdigest(), sheets)


def _cells(
    data: bytes, options: ReadOptions, edition: int, progress: Progress
) -> tuple[Grid, ReadOptions, tuple[str, ...], list[str]]:
    """The file's cells, how they were got, the names of its sheets, and notes."""
    notes = []
    if is_workbook(data):
        grid, sheet, sheets = read_sheet(data, options.sheet, edition, progress)
        if len(sheets) > 1:
            notes.append(f'Read the sheet "{sheet}", one of {len(sheets)}.')
        return grid, ReadOptions(sheet=sheet), sheets, notes
    text, encoding = as_utf8(data, options.encoding)
    understood = ReadOptions(encoding=encoding if encoding in ENCODINGS else "utf-8")
    if not understood.encoding.startswith("utf") and options.encoding == AUTO:
        notes.append(f"Read as {ENCODINGS[encoding]} text. If letters look wrong, choose another encoding.")
    if is_markup(text):
        return read_markup(text.decode(), progress), understood, (), notes
    separator = find_separator(text) if options.separator == AUTO else options.separator
    grid = split_cells(text, SEPARATORS[separator], DECIMAL_MARKS.get(options.decimal), progress)
    return grid, replace(understood, separator=separator), (), notes


def _table(grid: Grid, layout: Layout, understood: ReadOptions, edition: int, progress: Progress) -> Table:
    unmerged, n_filled = grid.unmerged(layout.lines)
    names, notes = _distinct_names(unmerged, layout), []
    if blank := len(unmerged) - len(names):
        notes.append(f"{counted(blank, 'blank column')} without a name dropped.")
    if n_filled:
        notes.append(f"Merged cells count for each of their rows, which fills {counted(n_filled, 'cell')}.")
    raw = [unmerged[place].take(layout.lines) for place in names]
    numbers = read_numbers(raw, [*names.values()], DECIMAL_MARKS.get(understood.decimal), understood.separator)
    columns: list[Column] = []
    percentages = []
    for (place, name), column, parsed in zip(names.items(), raw, numbers, strict=True):
        progress(len(columns) / len(raw), "Looking at the columns")
        column = read = column if parsed is column.numbers else replace(column, numbers=parsed)
        if place in grid.percent:
            column = with_percent_cells(column, np.isin(layout.lines, grid.percent[place]))
        elif edition > FIRST_EDITION:
            column = with_fractions_as_percent(column)
        if column is not read and column.texts != read.texts:
            percentages.append(name)
        columns.append(make_column(name, column.texts, column.numbers, column.cells))
    if percentages:
        notes.append(f"Read as percentages, 41 for 41%: {some_of(percentages)}.")
    return Table(tuple(columns), tuple(notes), percentages=tuple(percentages), edition=edition)


def _distinct_names(columns: list[RawColumn], layout: Layout) -> dict[int, str]:
    """By its place, a name for each column that has a heading or a value."""
    names: dict[int, str] = {}
    taken: Counter[str] = Counter()
    for place, (column, name) in enumerate(zip(columns, layout.names, strict=True)):
        if not name and not column.filled[layout.lines].any():
            continue
        stem = name = name or str(len(names) + 1)
        while taken[name]:
            taken[stem] += 1
            name = f"{stem} ({taken[stem]})"
        taken[name] = 1
        names[place] = name
    return names
