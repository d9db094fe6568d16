"""Reads one sheet of an xlsx, xls or ods workbook into cells."""

import io
import re
from typing import Any

from medclust_gui.cohort.table import spell_number
from medclust_gui.formats.table.grid import Grid, grid_from_rows, tidy
from medclust_gui.formats.table.options import MAX_CELLS, check_bytes, check_size
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import some_of

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, COMPOUND_FILE))


def read_sheet(data: bytes, name: str, progress: Progress) -> tuple[Grid, str, tuple[str, ...]]:
    """The named sheet or else the fullest visible one, its name, and the names of all."""
    import python_calamine as calamine

    if data.startswith(ZIP):
        _check_archive(data)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if name and name not in names:
            raise UserError(f'it has no sheet "{name}"; its sheets are {some_of(names, 20)}')
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        loaded = (book.get_sheet_by_name(each, load_merged_cells=False) for each in ([name] if name else visible))
        sheet = max(loaded, key=lambda each: max(each.height - 1, 0) * each.width, default=None)
    except calamine.PasswordError:
        raise UserError("the workbook is protected by a password; save a copy without one") from None
    except (calamine.CalamineError, OSError) as error:
        raise UserError(f"the workbook is damaged, too large or not a spreadsheet ({error})") from None
    if sheet is None or sheet.end is None:
        raise UserError("the sheet is empty")
    check_size(sheet.end[0] + 1, sheet.width)
    return grid_from_rows(sheet.iter_rows(), _spell, progress), sheet.name, names


def _check_archive(data: bytes) -> None:
    """The workbook reader has no limit on unpacking, may stop before a checksum, and allocates a sheet's whole area."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile  # workbooks use no other method, and others unpack without bound
                with archive.open(member) as file:
                    _check_area(file.read(member.file_size + 1))
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise UserError("the workbook is damaged or cut off") from None


def _check_area(xml: bytes) -> None:
    def column_number(letters: bytes) -> int:
        return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))

    corner = _DECLARED_CORNER.search(xml, 0, 4096)
    if corner and column_number(corner[1]) * int(corner[2]) > MAX_CELLS:  # formatting alone may reach that far
        rows = columns = 0
        for cell in _FILLED_CELL.finditer(xml):
            rows, columns = max(rows, int(cell[2])), max(columns, column_number(cell[1]))
            check_size(rows, columns)


def _spell(cell: Any) -> str:
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    return spell_number(cell) if isinstance(cell, int | float) else str(cell).removesuffix(" 00:00:00")
