"""Cuts a report's blocks into boxes, between which a page may end. Lengths are in pixels of 1/96 inch."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from medclust_gui.figures.charts.chart import Chart, Chart3D
from medclust_gui.figures.charts.chart_file import PNG_SCALE, natural_height
from medclust_gui.figures.charts.drawing import ChartDrawing
from medclust_gui.figures.charts.perspective import Angle, render_3d
from medclust_gui.figures.palette import PAPER
from medclust_gui.figures.pdf.document import (
    Block,
    Charts,
    Facts,
    Heading,
    Notice,
    PageBreak,
    Paragraph,
    Picture,
    Pictures,
    Table,
)
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT, Font, as_image, pen, tint, write_sides

PIXELS_PER_MM = 96 / 25.4
URGENT = "#b3261e"
GAP, CELL_PADDING, SWATCH = 10, 6, 15
MOST_LINES = 12  # in a box
NARROWEST_WRAPPED_COLUMN = 110
WIDEST_WORD = 170  # that is kept whole in a cell
_NUMBER = re.compile(r"[<>≤≥~±+−-]? ?\.?\d([^a-zA-Z]|to )*(e[+-]?\d+| ?[a-zA-Zµ]{1,3})?|n/a|[–—-]?")

Paint = Callable[[QPainter], None]


@dataclass(frozen=True)
class Box:
    """A piece as wide as the page that is never cut, such as a row of a table."""

    height: float
    paints: Sequence[Paint] = ()  # with the origin at the box's top left
    space_before: float = 0
    keep_with_next: bool = False
    header: Sequence["Box"] = ()  # repeated above it, should it start a page
    ends_page: bool = False


@dataclass(frozen=True)
class _Cell:
    text: str
    left: float
    width: float
    font: Font
    colour: str = PAPER.ink
    align: Qt.AlignmentFlag = LEFT


class Typesetter:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.body, self.strong = Font(12), Font(12, bold=True)
        self.small, self.small_strong = Font(11), Font(11, bold=True)

    def title(self, text: str) -> list[Box]:
        return self._row([_Cell(text, 0, self.width, Font(22, bold=True))])

    def boxes(self, block: Block) -> list[Box]:
        match block:
            case PageBreak():
                return [Box(0, ends_page=True)]
            case Heading():
                return self._heading(block)
            case Paragraph():
                font, colour = (self.small, PAPER.muted) if block.small else (self.body, PAPER.ink)
                boxes = self._row([_Cell(block.text, 0, self.width, font, colour)], lines=3)
            case Notice():
                boxes = self._notice(block)
            case Facts():
                boxes = list(self._facts(block))
            case Table():
                boxes = [box for columns in self._column_groups(block) for box in self._table(block, columns)]
            case Pictures():
                boxes = list(self._pictures(block))
            case Charts():
                boxes = list(self._charts(block))
        return _spaced(boxes, 7)

    def _row(self, cells: Sequence[_Cell], padding: float = 0, lines: int = MOST_LINES) -> list[Box]:
        """Cells side by side, each wrapped to its width."""
        wrapped = [cell.font.wrap(cell.text, cell.width) for cell in cells]
        count, leading = max(map(len, wrapped)), max(cell.font.height for cell in cells)

        def paint(first: int, top: float, painter: QPainter) -> None:
            for cell, texts in zip(cells, wrapped, strict=True):
                for index, text in enumerate(texts[first : first + lines]):
                    box = QRectF(cell.left, top + index * leading, cell.width, leading)
                    cell.font.write(painter, box, text, cell.colour, cell.align)

        boxes = []
        for first in range(0, count, lines):
            above, below = padding * (first == 0), padding * (first + lines >= count)
            boxes.append(Box(above + min(count - first, lines) * leading + below, [partial(paint, first, above)]))
        return boxes

    def _heading(self, heading: Heading) -> list[Box]:
        if heading.level == 1:
            boxes = self._row([_Cell(heading.text, 0, self.width, Font(15, bold=True), PAPER.accent)], padding=1)
            boxes = self._underlined(boxes, PAPER.accent)
        else:
            boxes = self._row([_Cell(heading.text, 0, self.width, Font(13, bold=True))])
        return _spaced(_kept(boxes), 16 if heading.level == 1 else 11)

    def _notice(self, notice: Notice) -> list[Box]:
        colour = URGENT if notice.urgent else PAPER.warning
        cell = _Cell(notice.text, 12, self.width - 22, self.strong if notice.urgent else self.body)
        boxes = [self._shaded(box, tint(colour, 0.1), self.width) for box in self._row([cell], padding=6)]
        return [self._shaded(box, QColor(colour), 3.5) for box in boxes]

    def _facts(self, facts: Facts) -> Iterator[Box]:
        each = self.width / facts.columns
        name_width = min(max((self.body.width(name) for name, _ in facts.pairs), default=0) + 1, 0.5 * each)
        for pairs in _batches(facts.pairs, facts.columns):
            cells = []
            for column, (name, value) in enumerate(pairs):
                cells.append(_Cell(name, column * each, name_width, self.body, PAPER.muted))
                cells.append(_Cell(value, column * each + name_width + GAP, each - name_width - 2 * GAP, self.body))
            yield from self._row(cells, padding=1)

    def _column_widths(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """The least width of each column, and the width at which none of its cells wraps."""
        least, full = [], []
        for index, name in enumerate(table.header):
            extra = 2 * CELL_PADDING + 1 + (SWATCH if index == 0 and table.swatches else 0)
            texts = {row[index] for row in table.rows}
            widest = max(map(self.small.width, texts), default=0)
            word = max(map(self.small_strong.width, name.split()), default=0)
            if widest > NARROWEST_WRAPPED_COLUMN:
                word = max([word, *(self.small.width(part) for text in texts for part in text.split())])
            least.append(max(min(widest, NARROWEST_WRAPPED_COLUMN), min(word, WIDEST_WORD)) + extra)
            full.append(min(max(widest, self.small_strong.width(name)), self.width) + extra)
        return np.array(least), np.array(full)

    def _column_groups(self, table: Table) -> Iterator[dict[int, float]]:
        """Columns that fit the page together, with their widths. Each group starts with the first column."""
        if not table.header:
            return
        least, full = self._column_widths(table)
        groups = [[0]]
        for index in range(1, len(least)):
            if least[[*groups[-1], index]].sum() > self.width:
                groups.append([0])
            groups[-1].append(index)
        for group in groups:
            # Short columns get all they need first; long texts share the rest.
            widths, spare = least[group], self.width - least[group].sum()
            for done, column in enumerate(np.argsort(full[group] - widths)):
                given = min(full[group][column] - widths[column], spare / (len(group) - done))
                widths[column] += given
                spare -= given
            yield dict(zip(group, (widths + spare / len(group)).tolist(), strict=True))

    def _table(self, table: Table, widths: dict[int, float]) -> list[Box]:
        numeric = {index: index > 0 and all(_NUMBER.fullmatch(row[index]) for row in table.rows) for index in widths}

        def cells(texts: Sequence[str], font: Font) -> list[_Cell]:
            found, left = [], 0.0
            for index, width in widths.items():
                indent = CELL_PADDING + (SWATCH if index == 0 and table.swatches else 0)
                align = RIGHT if numeric[index] else LEFT
                found.append(_Cell(texts[index], left + indent, width - indent - CELL_PADDING, font, align=align))
                left += width
            return found

        header = self._row(cells(table.header, self.small_strong), padding=3)
        header = _kept([self._shaded(box, tint(PAPER.muted, 0.12), self.width) for box in header])
        boxes = _spaced(header, GAP)
        for index, row in enumerate(table.rows):
            parts = self._underlined(self._row(cells(row, self.small), padding=2.5), PAPER.grid)
            if table.swatches and (colour := table.swatches[index]):
                parts[0] = replace(
                    parts[0], paints=[*parts[0].paints, partial(_fill, QRectF(6, 5.5, 9, 9), QColor(colour))]
                )
            if index and row[0][:1].isspace():  # a level stays on the page of its factor
                boxes[-1] = replace(boxes[-1], keep_with_next=True)
            boxes += [replace(part, header=header[:1]) for part in parts]
        return boxes

    def _pictures(self, block: Pictures) -> Iterator[Box]:
        each = (self.width + GAP) / block.per_row
        for pictures in _batches(block.pictures, block.per_row):
            shapes = [picture.pixels.shape[0] / picture.pixels.shape[1] for picture in pictures]
            height = min((each - GAP) * max(shapes), 0.6 * self.height)
            paints, captions = [], []
            for column, (picture, shape) in enumerate(zip(pictures, shapes, strict=True)):
                width = min(each - GAP, height / shape)
                box = QRectF(column * each + (each - GAP - width) / 2, height - width * shape, width, width * shape)
                paints.append(partial(_paint_picture, picture, box))
                captions.append(_Cell(picture.caption, column * each, each - GAP, self.small, PAPER.muted, CENTRE))
            yield Box(height, paints, space_before=4, keep_with_next=True)
            yield from self._row(captions, padding=2)

    def _charts(self, block: Charts) -> Iterator[Box]:
        each = self.width / max(min(block.per_row, len(block.charts)), 1)
        rows = list(_batches(block.charts, block.per_row))
        for charts in rows:
            needed = max(natural_height(chart, 215 if isinstance(chart, Chart) else 280) for chart in charts)
            height = min(block.height_mm * PIXELS_PER_MM if block.height_mm else needed, 0.85 * self.height)
            paints = [
                partial(_paint_chart, chart, QRectF(at * each, 0, each, height)) for at, chart in enumerate(charts)
            ]
            yield Box(height, paints, keep_with_next=bool(block.caption) and charts is rows[-1])
        if block.caption:
            yield from self._row([_Cell(block.caption, 0, self.width, self.small, PAPER.muted)])

    def _shaded(self, box: Box, colour: QColor, width: float) -> Box:
        return replace(box, paints=[partial(_fill, QRectF(0, 0, width, box.height), colour), *box.paints])

    def _underlined(self, boxes: list[Box], colour: str) -> list[Box]:
        last = boxes[-1]
        line = partial(draw_rule, QLineF(0, last.height, self.width, last.height), colour)
        return [*boxes[:-1], replace(last, paints=[*last.paints, line])]


def draw_rule(line: QLineF, colour: str, painter: QPainter) -> None:
    painter.setPen(pen(colour, 0.7))
    painter.drawLine(line)


def _fill(box: QRectF, colour: QColor, painter: QPainter) -> None:
    painter.fillRect(box, colour)


def _paint_picture(picture: Picture, box: QRectF, painter: QPainter) -> None:
    painter.drawImage(box, as_image(picture.pixels))
    write_sides(painter, box, picture.sides)


def _paint_chart(chart: Chart | Chart3D, box: QRectF, painter: QPainter) -> None:
    if isinstance(chart, Chart):
        ChartDrawing(chart, PAPER, box).paint(painter)
    else:
        painter.drawImage(
            box, QImage.fromData(render_3d(chart, PAPER, (box.width(), box.height()), Angle(), PNG_SCALE))
        )


def _batches(items: Sequence, size: int) -> Iterator[Sequence]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _spaced(boxes: list[Box], space: float) -> list[Box]:
    return [replace(box, space_before=space) for box in boxes[:1]] + boxes[1:]


def _kept(boxes: list[Box]) -> list[Box]:
    return [replace(box, keep_with_next=True) for box in boxes]
