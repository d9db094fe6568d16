"""The files within an xlsx or ods, and the one thing that the workbook reader does not tell: what shows as percent."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from posixpath import join, normpath

import numpy as np

from medclust_gui.formats.table import options
from medclust_gui.formats.table.options import MAX_CELLS, check_size
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.zips import check_zip

BUILT_IN_PERCENT = ("9", "10")  # 0% and 0.00% (ECMA-376 part 1, 18.8.30)
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # a percent sign in one of these is only shown, and multiplies nothing
_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def unpacked(data: bytes) -> dict[str, bytes]:
    """The workbook reader has no limit on unpacking, may stop before a checksum, and allocates a sheet's whole area."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_zip(archive, options.MAX_BYTES)
            parts = {member.filename.replace("\\", "/"): archive.read(member) for member in archive.infolist()}
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise UserError("the workbook is damaged or cut off") from None
    for part in parts.values():
        _check_area(part)
    return parts


def repacked(parts: Mapping[str, bytes]) -> bytes:
    """The workbook reader refuses some zips that Excel opens. It also need not inflate this one again."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part)
    return packed.getvalue()


def _check_area(xml: bytes) -> None:
    corner = _DECLARED_CORNER.search(xml, 0, 4096)
    if corner and _column_number(corner[1]) * int(corner[2]) > MAX_CELLS:  # formatting alone may reach that far
        rows = columns = 0
        for cell in _FILLED_CELL.finditer(xml):
            rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
            check_size(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def shows_percent(format_code: str) -> bool:
    return "%" in _LITERAL.sub("", format_code)


def percent_cells(parts: Mapping[str, bytes], sheet: str) -> dict[int, np.ndarray]:
    """By column, the rows of an xlsx sheet that are formatted as percentages. Both count from 0."""
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in _found(parts, "styles.xml", "numFmt")}
    percent = {*BUILT_IN_PERCENT, *(number for number, code in codes.items() if shows_percent(code))}
    formats = (each.get("numFmtId") for each in _found(parts, "styles.xml", "cellXfs/{*}xf"))
    styles = b"|".join(b"%d" % place for place, number in enumerate(formats) if number in percent)
    if not styles:
        return {}
    styled = re.compile(rb"""<(?:\w+:)?c (?=[^>]*\bs=["'](?:%b)["'])[^>]*\br=["']([A-Z]+)(\d+)""" % styles)
    rows = defaultdict(list)
    for letters, row in styled.findall(_sheet_xml(parts, sheet)):
        rows[letters].append(int(row) - 1)
    return {_column_number(letters) - 1: np.array(lines) for letters, lines in rows.items()}


def _sheet_xml(parts: Mapping[str, bytes], sheet: str) -> bytes:
    entries = (each for each in _found(parts, "workbook.xml", "sheet") if each.get("name") == sheet)
    links = {value for each in entries for key, value in each.items() if key.endswith("}id")}
    targets = (each for each in _found(parts, "_rels/workbook.xml.rels", "Relationship") if each.get("Id") in links)
    return b"".join(parts.get(normpath(join("/xl", each.get("Target", "")))[1:], b"") for each in targets)


def _found(parts: Mapping[str, bytes], name: str, path: str) -> list[dict[str, str]]:
    """The attributes of the elements at this path, in whatever namespace."""
    from xml.etree import ElementTree

    if f"xl/{name}" not in parts:
        return []
    try:
        return [element.attrib for element in ElementTree.fromstring(parts[f"xl/{name}"]).iterfind(f".//{{*}}{path}")]
    except ElementTree.ParseError:
        raise UserError("the workbook is damaged") from None
