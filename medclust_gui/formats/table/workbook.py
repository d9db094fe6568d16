"""Reads one sheet of an xlsx, xls or ods workbook into cells."""

import io
from dataclasses import replace
from typing import Any

from medclust_gui.cohort.table import FIRST_EDITION, spell_number
from medclust_gui.formats.table.grid import Grid, Merge, grid_from_rows, tidy
from medclust_gui.formats.table.options import check_size
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import some_of

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, COMPOUND_FILE))


def read_sheet(data: bytes, name: str, edition: int, progress: Progress) -> tuple[Grid, str, tuple[str, ...]]:
    """The named sheet or else the fullest visible one, its name, and the names of all."""
    import python_calamine as calamine

    from medclust_gui.formats.table.cell_formats import ods_formats, xls_percent_cells
    from medclust_gui.formats.table.workbook_parts import percent_cells, repacked, unpacked

    parts = unpacked(data) if data.startswith(ZIP) else {}
    plain = edition == FIRST_EDITION
    merges = not plain and "content.xml" not in parts  # calamine does not give those of an ods
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(repacked(parts) if parts else data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if name and name not in names:
            raise UserError(f'it has no sheet "{name}"; its sheets are {some_of(names, 20)}')
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        loaded = (book.get_sheet_by_name(each, load_merged_cells=merges) for each in ([name] if name else visible))
        sheet = max(loaded, key=lambda each: max(each.height - 1, 0) * each.width, default=None)
    except calamine.PasswordError:
        raise UserError("the workbook is protected by a password; save a copy without one") from None
    except (calamine.CalamineError, OSError) as error:
        raise UserError(f"the workbook is damaged, too large or not a spreadsheet ({error})") from None
    if sheet is None or sheet.start is None or sheet.end is None:
        raise UserError("the sheet is empty")
    check_size(sheet.end[0] + 1, sheet.width)
    grid = grid_from_rows(sheet.iter_rows(preserve_errors=not plain), spell_cell, progress)
    if not plain:
        if merges:
            spans = [Merge(place, top, bottom) for (top, place), (bottom, _) in sheet.merged_cell_ranges or ()]
            percent = percent_cells(parts, sheet.name) if parts else xls_percent_cells(data, sheet.name)
        else:
            spans, percent = ods_formats(parts["content.xml"], sheet.name)
        left = sheet.start[1]  # rows come from the sheet's first, and columns from the first that is filled
        merged = tuple(each._replace(column=each.column - left) for each in spans if each.last > each.first)
        grid = replace(grid, merges=merged, percent={place - left: lines for place, lines in percent.items()})
    return grid, sheet.name, names


def spell_cell(cell: Any) -> str:
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return spell_number(cell)
    return str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")  # a formula's error, or a date
