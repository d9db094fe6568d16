"""What the workbook reader does not tell of an ods or an xls: merged cells, and cells that show as percent."""

import io
from collections import defaultdict

import numpy as np

from medclust_gui.formats.table.grid import Merge
from medclust_gui.formats.table.options import check_size
from medclust_gui.formats.table.workbook_parts import shows_percent
from medclust_gui.jobs.errors import UserError

_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))


def ods_formats(content: bytes, sheet: str) -> tuple[list[Merge], dict[int, np.ndarray]]:
    """The merged cells, and by column the rows that are percentages. All count from 0 (ODF 1.3 part 3, 9.1)."""
    from xml.etree import ElementTree

    if b"number-rows-spanned" not in content and b"percentage" not in content:
        return [], {}
    merges, percent = [], defaultdict[int, list[int]](list)
    row, inside = 0, False
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
            if element.tag == f"{_TABLE}table":
                inside = event == "start" and element.get(f"{_TABLE}name") == sheet
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                n_rows, place = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
                for cell in element if inside else ():
                    n_columns = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                    if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                        merges.append(Merge(place, row, row + span - 1))
                    if cell.get(f"{_OFFICE}value-type") == "percentage":
                        check_size(row + n_rows, place + n_columns)
                        for column in range(place, place + n_columns):
                            percent[column] += range(row, row + n_rows)
                    place += n_columns
                row += n_rows if inside else 0
                element.clear()
    except (ElementTree.ParseError, ValueError):
        raise UserError("the workbook is damaged") from None
    return merges, {column: np.array(rows) for column, rows in percent.items()}


def xls_percent_cells(data: bytes, sheet: str) -> dict[int, np.ndarray]:
    """By column, the rows that are formatted as percentages. Both count from 0."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
        codes = {key: each.format_str or "" for key, each in book.format_map.items()}
        styles = {each.xf_index for each in book.xf_list if shows_percent(codes.get(each.format_key, ""))}
        if not styles:
            return {}
        cells = book.sheet_by_name(sheet)
        found = {
            column: [row for row in range(cells.nrows) if cells.cell_xf_index(row, column) in styles]
            for column in range(cells.ncols)
        }
    except Exception:  # xlrd has no one error for a record it dislikes, and the values are read already
        return {}
    return {column: np.array(rows) for column, rows in found.items() if rows}
