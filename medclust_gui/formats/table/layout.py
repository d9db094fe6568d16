"""Finds the table among a file's lines: its header, and the titles, units and totals around the data."""

import re
from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.cells import UNIT, are_missing, is_missing, parse_numbers
from medclust_gui.cohort.table import FIRST_EDITION, level_key
from medclust_gui.formats.table.grid import Grid, RawColumn
from medclust_gui.formats.table.margins import footnotes, further_headings, section_headings, summaries
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted, some_of

SEARCHED_LINES = 60  # for the header at the top, and for totals at the bottom
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|median|sd|std|st\.? ?dev|min|max|moyenne|mittelwert)\W*", re.I
)


@dataclass(frozen=True, eq=False)
class Layout:
    header: int | None  # index of the line
    names: list[str]  # per column; empty where the file gives none
    lines: np.ndarray  # those that hold data
    notes: list[str]


def find_layout(grid: Grid, header_row: int | None, edition: int) -> Layout:
    """`header_row` counts from 1; 0 says there is none, and None asks for it to be found."""
    lines = np.flatnonzero(grid.filled)
    if len(lines) == 0:
        raise UserError("it is empty")
    numeric = np.array([*map(_is_numeric, grid.columns)])
    if header_row is None:
        header, start = _find_header(grid, lines[:SEARCHED_LINES].tolist(), numeric)
    elif header_row and header_row - 1 not in lines:
        raise UserError(f"row {header_row} is empty, so it cannot be the header")
    else:
        header, start = header_row - 1 if header_row else None, header_row
    notes: list[str] = []

    def leave_out(unwanted: np.ndarray, what: str) -> None:
        nonlocal lines
        if len(unwanted):
            lines = np.delete(lines, np.searchsorted(lines, unwanted))
            notes.append(f"Not read as data: {what} (file row {some_of(unwanted + 1)}).")

    lines = lines[lines != header]
    leave_out(lines[lines < start], "text above the table")
    names = [""] * len(grid.columns)
    if header is None:
        notes.append("No header row was found, so the columns are named 1, 2 and so on.")
    else:
        names = _header_names(grid, header)
        if len(lines) > 1 and _continues_header(grid, int(lines[0]), names, numeric):
            names = _with_second_line(names, grid.line(int(lines[0])))
            leave_out(lines[:1], "units or a second line of the header")
        leave_out(_repeats_of(grid, header, lines), "the header repeated")
        if edition > FIRST_EDITION:
            leave_out(further_headings(grid, lines, numeric), "further lines of the header")
    end = len(lines) - len(_footer(grid, lines))
    while edition > FIRST_EDITION and len(found := footnotes(grid, lines[:end], numeric)):
        end -= len(found)
        end -= len(_footer(grid, lines[:end]))  # totals may stand between the data and the notes
    if edition > FIRST_EDITION:
        end -= len(summaries(grid, lines[:end]))
    leave_out(lines[end:], "totals or notes below the table")
    widths = grid.widths[lines]
    remarks = lines[widths < np.median(widths)] if len(lines) and np.ptp(widths) else lines[:0]
    first = grid.columns[0]
    leave_out(np.array([at for at in remarks.tolist() if first.text(at).startswith("#")]), "comments")
    if edition > FIRST_EDITION:
        leave_out(section_headings(grid, lines, numeric), "headings within the table")
    if len(lines) == 0:
        raise UserError("it has a header but no rows of data")
    if empty := np.count_nonzero(grid.filled[lines[0] : lines[-1]] == 0):
        notes.append(f"{counted(int(empty), 'empty row')} skipped.")
    if header is not None and _has_row_names(grid, header, lines):
        return Layout(header, ["row", *names[:-1]], lines, notes)
    return Layout(header, names, lines, notes + _check_widths(grid, header, lines))


def _is_numeric(column: RawColumn) -> bool:
    no_number = np.isnan(column.numbers)
    if no_number.all():
        return False
    others = column.cells[no_number[column.cells]]
    n_numbers = len(column.cells) - len(others)
    allowed = n_numbers + 2  # a title and a header are words too
    return n_numbers > 0 and (len(others) <= allowed or int((~are_missing(column.texts))[others].sum()) <= allowed)


def _numbers_and_words(grid: Grid, line: int, among: np.ndarray) -> tuple[np.ndarray, int]:
    cells = [cell for cell, chosen in zip(grid.line(line), among, strict=True) if chosen and not is_missing(cell)]
    numbers = parse_numbers(cells)
    return numbers[~np.isnan(numbers)], int(np.isnan(numbers).sum())


def _find_header(grid: Grid, lines: list[int], numeric: np.ndarray) -> tuple[int | None, int]:
    """The header's line, if there is one, and the line where the data may start."""
    usual = np.median(grid.filled[grid.filled > 0])
    wide = [line for line in lines if grid.filled[line] > min(usual / 2, 2) or usual == 1] or lines
    above: list[int] = []
    for line in wide:
        numbers, n_words = _numbers_and_words(grid, line, numeric)
        looks_like_data = len(numbers) > n_words if numeric.any() else _recurs(grid, line)
        if looks_like_data and (above or not _are_labels(grid, line, numbers, n_words)):
            break
        if n_words or len(numbers) or not numeric.any():
            above.append(line)
    else:
        line = wide[0]
    if not above:
        sparse = [at for at in lines if at < line and (grid.widths[at] == grid.widths[line] or at in wide)]
        data = [at for at in sparse if at in wide or not _numbers_and_words(grid, at, numeric)[1]]
        return None, min([line, *data]) if numeric[0] else min([line, *(at for at in sparse if at in wide)])
    # Titles and group names have fewer different cells than the header. In a single column, the header comes last.
    header = max(above if usual > 1 or not numeric.any() else above[::-1], key=lambda at: len({*grid.line(at), ""}))
    return header, header + 1


def _recurs(grid: Grid, line: int) -> bool:
    """Whether many of the line's cells occur again in their columns, as values do and names do not."""
    again = sum(column.filled[line] and column.counts[column.cells[line]] > 1 for column in grid.columns)
    return bool(again > grid.filled[line] / 3)


def _are_labels(grid: Grid, line: int, numbers: np.ndarray, n_words: int) -> bool:
    """Whether a first line's numbers name their columns, as years or 1, 2, 3 do."""
    steps = np.diff(numbers)
    if len(numbers) < 2 or (steps <= 0).any() or (numbers != np.rint(numbers)).any():
        return False
    years = numbers[0] >= 1900 and numbers[-1] <= 2100
    counting = len(numbers) > 2 and (steps == 1).all() and numbers[0] <= 1
    return bool(n_words or ((years or counting) and not _recurs(grid, line)))


def _header_names(grid: Grid, header: int) -> list[str]:
    """A cell merged over two rows has its text in the upper one."""
    above = grid.line(header - 1) if header and grid.filled[header - 1] > 1 else [""] * len(grid.columns)
    return [" ".join((name or upper).split()) for name, upper in zip(grid.line(header), above, strict=True)]


def _continues_header(grid: Grid, line: int, names: list[str], numeric: np.ndarray) -> bool:
    cells = grid.line(line)
    numbers, _ = _numbers_and_words(grid, line, np.ones(len(cells), bool))
    over_numbers = [cell for cell, is_numeric in zip(cells, numeric, strict=True) if is_numeric and cell]
    if len(numbers) or not over_numbers:
        return False
    units = [cell for cell in cells if UNIT.fullmatch(cell) and (cell == "-" or not is_missing(cell))]
    names_a_blank = any(cell and not name and not is_missing(cell) for name, cell in zip(names, cells, strict=True))
    if set(units) == {"-"}:  # dashes beside a name or a number are a patient with no data
        return len(units) == grid.filled[line]
    return names_a_blank or len(units) >= grid.filled[line] / 2


def _with_second_line(names: list[str], cells: list[str]) -> list[str]:
    """A name that spans columns is joined to the names beneath it."""
    joined, group = [], ""
    for name, following, cell in zip(names, [*names[1:], "end"], cells, strict=True):
        group = name or group
        joined.append(f"{group} {cell}".strip() if cell and not (name and following) else name)
    return joined


def _repeats_of(grid: Grid, header: int, lines: np.ndarray) -> np.ndarray:
    for column in grid.columns:
        lines = lines[column.cells[lines] == column.cells[header]]
    return lines


def _footer(grid: Grid, lines: np.ndarray) -> np.ndarray:
    usual = np.median(grid.filled[lines]) if len(lines) else 0
    end = len(lines)
    while end > max(1, len(lines) - SEARCHED_LINES):
        line = lines[end - 1]
        label, column = next((cell, column) for cell, column in zip(grid.line(line), grid.columns, strict=True) if cell)
        entry = column.cells[line]
        once = np.isnan(column.numbers[entry]) and np.count_nonzero(column.cells == entry) == 1
        apart = line - lines[end - 2] > 1 or grid.widths[line] < grid.widths[lines[0]]
        remark = grid.filled[line] == 1 < usual and (label.count(" ") > 2 or (apart and not is_missing(label)))
        if not ((once and _SUMMARY.fullmatch(level_key(label))) or (remark and (once or label.startswith("`")))):
            break
        end -= 1
    return lines[end:]


def _has_row_names(grid: Grid, header: int, lines: np.ndarray) -> bool:
    """R writes a name before each row, and no header over those names."""
    one_short = grid.widths[header] + 1 == len(grid.columns) and (grid.widths[lines] == len(grid.columns)).all()
    return bool(one_short and grid.columns[-1].filled[lines].all() and grid.columns[0].counts.max() == 1)


def _check_widths(grid: Grid, header: int | None, lines: np.ndarray) -> list[str]:
    """A row with a cell too many or too few may have every later value in the wrong column."""
    widths = grid.widths[lines]
    usual = int(np.bincount(widths).argmax())
    expected = usual if header is None else int(grid.widths[header])
    surplus = np.zeros(len(lines), bool)
    for column in grid.columns[expected:]:
        surplus |= column.filled[lines]
    needed = next(place for place in range(len(grid.columns), 0, -1) if grid.columns[place - 1].filled[lines].any())
    short = widths < min(expected, needed)
    # Some programs stop a row at its last value. They never write an empty last cell.
    writes_empty_ends = not grid.columns[needed - 1].filled[lines[widths >= needed]].all()
    cut_off = short[-1] and np.count_nonzero(short) == 1
    wrong = surplus | (short & (writes_empty_ends or cut_off))
    if wrong.any():
        at = wrong.argmax()
        cause = "a value may hold the separator without quotes" if surplus[at] else "the file may be cut off or damaged"
        raise UserError(f"row {lines[at] + 1:,} of the file has {counted(widths[at], 'cell')}, not {expected}; {cause}")
    if not short.any():
        return []
    return [f"Rows that end early have missing last cells (file row {some_of(lines[short] + 1)})."]
