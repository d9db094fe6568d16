"""Writes the labels of the lines over a slice, each clear of the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

GAP = 4  # between a label and its anchor
_RINGS = 8  # how many label heights it may move away
_WAYS = ((1, -1), (-1, -1), (1, 1), (-1, 1))


@dataclass(frozen=True)
class Tag:
    text: str
    colour: str
    anchor: QPointF
    solid: bool = False  # black on its colour, which reads on white clot as on air
    centred: bool = False  # on its anchor, without a box


def placed(sizes: Sequence[QRectF], anchors: Sequence[QPointF], area: QRectF, taken: Sequence[QRectF]) -> list[QRectF]:
    """Each box at the nearest free corner of its anchor, within the area and clear of every anchor."""
    occupied = [*taken, *(QRectF(each.x() - 2, each.y() - 2, 4, 4) for each in anchors)]
    boxes = []
    for size, anchor in zip(sizes, anchors, strict=True):
        options = (_beside(size, anchor, way, ring, area) for ring in range(_RINGS) for way in _WAYS)
        free = (each for each in options if not any(map(each.intersects, occupied)))
        box = next(free, _beside(size, anchor, _WAYS[0], 0, area))
        occupied.append(box.adjusted(-1, -1, 1, 1))
        boxes.append(box)
    return boxes


def draw_tags(painter: QPainter, tags: Sequence[Tag], area: QRectF, taken: Sequence[QRectF] = ()) -> None:
    """`taken` is where other text lies. A label whose anchor is out of view is left out."""
    tags, metrics = [tag for tag in tags if area.contains(tag.anchor)], painter.fontMetrics()
    centred, tags = [tag for tag in tags if tag.centred], [tag for tag in tags if not tag.centred]
    taken = list(taken)
    for tag in centred:
        taken.append(box := QRectF(metrics.boundingRect(tag.text)).adjusted(-2, 0, 2, 0))
        box.moveCenter(tag.anchor)
        write(painter, box, Qt.AlignmentFlag.AlignCenter, tag.text, tag.colour)
    sizes = [QRectF(0, 0, metrics.horizontalAdvance(tag.text) + 8, metrics.height()) for tag in tags]
    boxes = placed(sizes, [tag.anchor for tag in tags], area, taken)
    for tag, box in zip(tags, boxes, strict=True):
        x, y = min(max(tag.anchor.x(), box.left()), box.right()), min(max(tag.anchor.y(), box.top()), box.bottom())
        painter.setPen(QPen(QColor(tag.colour), 1))
        painter.drawLine(tag.anchor, QPointF(x, y))
    for tag, box in zip(tags, boxes, strict=True):
        painter.fillRect(box, QColor(tag.colour) if tag.solid else QColor(0, 0, 0, 200))
        painter.setPen(QColor("#000000" if tag.solid else tag.colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, tag.text)


def write(painter: QPainter, box: QRectF, alignment: Qt.AlignmentFlag, text: str, colour: str) -> None:
    """With a dark rim, so that it reads on bone as on air."""
    if text.strip():
        painter.setPen(QColor("#000000"))
        for across, down in ((1, 1), (-1, -1), (1, -1), (-1, 1)):
            painter.drawText(box.translated(across, down), alignment, text)
        painter.setPen(QColor(colour))
        painter.drawText(box, alignment, text)


def _beside(size: QRectF, anchor: QPointF, way: tuple[int, int], ring: int, area: QRectF) -> QRectF:
    across, down = way
    box = QRectF(size)
    reach = QPointF(across * (GAP + size.width() / 2), down * (GAP + size.height() * (0.5 + ring) + 2 * ring))
    box.moveCenter(anchor + reach)
    box.moveLeft(max(min(box.left(), area.right() - box.width()), area.left()))
    box.moveTop(max(min(box.top(), area.bottom() - box.height()), area.top()))
    return box
