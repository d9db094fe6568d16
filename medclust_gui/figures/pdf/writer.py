"""Writes a report as an A4 PDF.

No widget is involved, charts included, so the whole of `write_pdf` may run in a worker thread or with no display.
"""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QRectF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter

from medclust_gui import SOFTWARE
from medclust_gui.figures.offscreen import ensure_application
from medclust_gui.figures.palette import PAPER
from medclust_gui.figures.pdf.document import Document
from medclust_gui.figures.pdf.typesetting import PIXELS_PER_MM, URGENT, Box, Typesetter, draw_rule
from medclust_gui.figures.strokes import CENTRE, RIGHT, Font, tint
from medclust_gui.jobs.progress import SILENT, Progress

PAGE = QRectF(0, 0, 210 * PIXELS_PER_MM, 297 * PIXELS_PER_MM)
BODY = PAGE.marginsRemoved(QMarginsF(20, 22, 16, 22) * PIXELS_PER_MM)
DRAFT = "DRAFT – not signed"
SHARPNESS = 3  # device pixels to each of ours, which is the detail of a dense scatter

Page = list[tuple[float, Box]]  # its boxes, and how far down each starts


def write_pdf(document: Document, path: Path, progress: Progress = SILENT) -> None:
    """Raises OSError if the file cannot be written. QPdfWriter would not say, so it only fills a buffer."""
    pages = _laid_out(document, progress)
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96 * SHARPNESS)
    writer.setTitle(document.title)
    writer.setCreator(SOFTWARE)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(SHARPNESS, SHARPNESS)
        for index in range(len(pages)):
            progress(index / len(pages), "Writing the report")
            if index:
                writer.newPage()
            _paint_page(painter, document, pages, index)
    path.write_bytes(file.data().data())


def first_page(document: Document, scale: float, progress: Progress = SILENT) -> QImage:
    """The page as `write_pdf` would draw it, with `scale` pixels to each of ours."""
    pages = _laid_out(document, progress)
    image = QImage((PAGE.size() * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(QColor(PAPER.background))
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(scale, scale)
        _paint_page(painter, document, pages, 0)
    return image


def _laid_out(document: Document, progress: Progress) -> list[Page]:
    ensure_application()
    typesetter = Typesetter(BODY.width(), BODY.height())
    boxes = typesetter.title(document.title)
    for block in document.blocks:
        progress(0, "Laying out the report")
        boxes += typesetter.boxes(block)
    return _paginate(boxes)


def _paint_page(painter: QPainter, document: Document, pages: list[Page], index: int) -> None:
    _paint_margins(painter, document, f"Page {index + 1} of {len(pages)}")
    for top, box in pages[index]:
        painter.save()
        painter.translate(BODY.left(), BODY.top() + top)
        for paint in box.paints:
            paint(painter)
        painter.restore()


def _paginate(boxes: Sequence[Box]) -> list[Page]:
    needs = [box.space_before + box.height for box in boxes]
    for index in reversed(range(len(boxes) - 1)):
        if boxes[index].keep_with_next and needs[index] + needs[index + 1] <= BODY.height():
            needs[index] += needs[index + 1]
    pages: list[Page] = [[]]
    used, ended = 0.0, False
    for box, needed in zip(boxes, needs, strict=True):
        if box.ends_page:
            ended = True
            continue
        placed = [box]
        if used and (ended or used + needed > BODY.height()):
            pages.append([])
            used, placed = 0.0, [*box.header, box]
        ended = False
        for each in placed:
            top = used + each.space_before if used else 0
            pages[-1].append((top, each))
            used = top + each.height
    return pages


def _paint_margins(painter: QPainter, document: Document, number: str) -> None:
    small, strong = Font(10), Font(11, bold=True)
    head = QRectF(BODY.left(), BODY.top() - 34, BODY.width(), 18)
    foot = QRectF(BODY.left(), BODY.bottom() + 16, BODY.width(), small.height)
    if document.draft:
        badge = QRectF(head)
        badge.setLeft(head.right() - strong.width(DRAFT) - 14)
        painter.fillRect(badge, tint(URGENT, 0.12))
        strong.write(painter, badge, DRAFT, URGENT, CENTRE)
        head.setRight(badge.left() - 8)
    lines = small.wrap(document.header, head.width())[:3]
    for index, line in enumerate(lines):
        small.write(painter, head.translated(0, (index + 1 - len(lines)) * small.height), line, PAPER.muted)
    small.write(painter, foot, number, PAPER.muted, RIGHT)
    for index, line in enumerate(small.wrap(document.footer, foot.width() - small.width(number) - 16)[:3]):
        small.write(painter, foot.translated(0, index * small.height), line, PAPER.muted)
    for y in (head.bottom() + 3, foot.top() - 3):
        draw_rule(QLineF(BODY.left(), y, BODY.right(), y), PAPER.grid, painter)
