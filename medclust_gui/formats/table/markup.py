"""Reads the tables that hospital systems export as a web page or as Excel 2003 XML, often under the name .xls."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from medclust_gui.formats.table.grid import Grid, Merge, grid_from_rows
from medclust_gui.formats.table.options import check_size
from medclust_gui.formats.table.workbook import spell_cell
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress

EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_TABLE = re.compile(r"<(\w+:)?table[\s>]", re.IGNORECASE)
_TABLE_END = re.compile(r"</(\w+:)?table\s*>", re.IGNORECASE)


@dataclass(frozen=True)
class _Cell:
    value: str | float
    down: int = 1  # the rows that it spans
    across: int = 1
    place: int = 0  # the column before which it cannot start


def is_markup(text: bytes) -> bool:
    start, end = text[:1000].lstrip()[:1], text[-1000:].rstrip()[-1:]
    return start in (b"<", b"{") and (end in (b">", b"}") or _TABLE.search(text.decode()) is not None)


def read_markup(text: str, progress: Progress) -> Grid:
    """The table with most rows."""
    from lxml import etree

    if not _TABLE.search(text):
        raise UserError("it holds a web page, XML or JSON with no table; save it as xlsx or CSV")
    if len(_TABLE_END.findall(text)) < len(_TABLE.findall(text)):
        raise UserError("its table has no end, so the file may be cut off")
    try:
        if EXCEL.strip("{}") in text[:5000] and re.search(r"<(\w+:)?Workbook", text[:5000]):
            root = etree.fromstring(text.encode(), etree.XMLParser(encoding="utf-8", resolve_entities=False))
            tables = [[*_excel_rows(table)] for table in root.iter(f"{EXCEL}Table")]
        else:
            root = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8"))
            for line_break in root.iter("br"):
                line_break.text = " "
            tables = [[*map(_html_row, table.xpath("tr|*/tr"))] for table in root.iter("table")]
        merges: list[Merge] = []
        grid = grid_from_rows(_laid_out(max(tables, key=len, default=[]), merges), spell_cell, progress)
    except UserError:
        raise
    except (etree.LxmlError, ValueError):
        raise UserError("its table is damaged; save it as xlsx or CSV") from None
    return replace(grid, merges=tuple(merges), widths=grid.widths * 0 + len(grid.columns))


def _html_row(row: Any) -> list[_Cell]:
    def span(cell: Any, name: str) -> int:
        given = cell.get(name, "").strip()
        return max(int(given), 1) if given.isdecimal() else 1

    cells = row.iterchildren("td", "th")
    return [_Cell(" ".join("".join(c.itertext()).split()), span(c, "rowspan"), span(c, "colspan")) for c in cells]


def _excel_rows(table: Any) -> Iterator[list[_Cell]]:
    line = 0
    for row in table.iterchildren(f"{EXCEL}Row"):
        wanted = int(row.get(f"{EXCEL}Index", line + 1))
        check_size(wanted, 1)
        yield from ([] for _ in range(wanted - line - 1))
        line, cells = wanted, []
        for cell in row.iterchildren(f"{EXCEL}Cell"):
            data = cell.find(f"{EXCEL}Data")
            text, kind = ("", "") if data is None else ("".join(data.itertext()), data.get(f"{EXCEL}Type"))
            value = float(text) if kind == "Number" and text else text.removesuffix("T00:00:00.000")
            down, across, index = (int(cell.get(EXCEL + name, 0)) for name in ("MergeDown", "MergeAcross", "Index"))
            cells.append(_Cell(value, down + 1, across + 1, index - 1))
        yield cells


def _laid_out(rows: list[list[_Cell]], merges: list[Merge]) -> Iterator[list[str | float]]:
    """Each cell in its column, as in a spreadsheet: what spans several has its value in the first."""
    free_from: dict[int, int] = {}  # by column, the first line that no cell above reaches
    for line, cells in enumerate(rows):
        values: list[str | float] = []
        for cell in cells:
            check_size(line, max(len(values), cell.place) + cell.across)
            while len(values) < cell.place or free_from.get(len(values), 0) > line:
                values.append("")
            if cell.down > 1:
                merges.append(Merge(len(values), line, line + cell.down - 1))
                free_from |= dict.fromkeys(range(len(values), len(values) + cell.across), line + cell.down)
            values += [cell.value, *[""] * (cell.across - 1)]
        yield values
