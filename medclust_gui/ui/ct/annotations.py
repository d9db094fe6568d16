"""The text, side marks, scale bar and crosshair that lie over a pane's image."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from medclust_gui.figures.ct.labels import write
from medclust_gui.figures.ct.slices import Scene
from medclust_gui.figures.ct.traces import MEASURE_COLOUR
from medclust_gui.figures.palette import SCREEN

Align = Qt.AlignmentFlag
_EDGES = (
    Align.AlignLeft | Align.AlignVCenter,
    Align.AlignRight | Align.AlignVCenter,
    Align.AlignTop | Align.AlignHCenter,
    Align.AlignBottom | Align.AlignHCenter,
)
_CORNERS = (
    Align.AlignTop | Align.AlignLeft,
    Align.AlignTop | Align.AlignRight,
    Align.AlignBottom | Align.AlignLeft,
    Align.AlignBottom | Align.AlignRight,
)
MARK_ROOM = 16  # kept clear on either side of A and P


def written_areas(painter: QPainter, area: QRectF, scene: Scene) -> list[QRectF]:
    """Where `annotate` writes, for labels to keep out of."""
    box = area.adjusted(8, 6, -8, -6)
    corners = [
        f"{scene.corners[0]}\n{scene.warning}".strip(),
        scene.corners[1],
        f" \n{scene.corners[2]}",
        scene.corners[3],
    ]
    texts = zip((*_CORNERS, *_EDGES), (*corners, *scene.edges), strict=True)
    return [painter.boundingRect(box, alignment, text).adjusted(-4, -4, 4, 4) for alignment, text in texts if text]


def annotate(painter: QPainter, area: QRectF, scene: Scene, probed: str, pixels_per_mm: float) -> None:
    box = area.adjusted(8, 6, -8, -6)
    corners = [*scene.corners[:2], f"{probed}\n{scene.corners[2]}", scene.corners[3]]
    metrics, room = painter.fontMetrics(), int(box.width() / 2 - MARK_ROOM)
    for alignment, text in zip(_CORNERS, corners, strict=True):
        lines = [metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in text.splitlines()]
        write(painter, box, alignment, "\n".join(lines), SCREEN.ink)
    below_patient = "\n" * len(scene.corners[0].splitlines())
    if metrics.horizontalAdvance(scene.warning.partition("\n")[0]) > room:  # it would run into the A
        below_patient = below_patient.ljust(2, "\n")
    write(painter, box, _CORNERS[0], below_patient + scene.warning, SCREEN.warning)
    if scene.scaled:
        _draw_scale(painter, box, pixels_per_mm)
    font = painter.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * 1.4)
    painter.setFont(font)
    for alignment, text in zip(_EDGES, scene.edges, strict=True):
        write(painter, box, alignment, text, "#ffffff")


def draw_crosshair(painter: QPainter, at: QPointF) -> None:
    arms = [QLineF(at + way * 3, at + way * 12) for way in map(QPointF, (1, -1, 0, 0), (0, 0, 1, -1))]
    for colour, width in (("#000000", 3.5), (MEASURE_COLOUR, 1.5)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawLines(arms)


def _draw_scale(painter: QPainter, box: QRectF, pixels_per_mm: float) -> None:
    length_mm = next((mm for mm in (100, 50, 20, 10, 5, 2) if mm * pixels_per_mm < box.width() / 4), 1)
    right, y = box.right(), box.bottom() - 24
    left = right - length_mm * pixels_per_mm
    for colour, width in (("#000000", 3.2), (SCREEN.ink, 1.2)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawLines([QLineF(left, y, right, y), QLineF(left, y - 5, left, y), QLineF(right, y - 5, right, y)])
    write(painter, QRectF(right - 100, y - 22, 100, 16), Align.AlignRight, f"{length_mm} mm", SCREEN.ink)
