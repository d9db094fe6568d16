"""Small pieces of QPainter work that charts and reports share. They need no widget, so any thread may use them."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTextLayout,
    QTextOption,
)
from shiboken6 import VoidPtr

from medclust_gui.figures.charts.chart import Symbol
from medclust_gui.figures.palette import SCALES, SCREEN
from medclust_gui.review.colours import rgb

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

FAMILIES = ["Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "DejaVu Sans"]
_STROKES: dict[str, list[tuple[float, float]]] = {
    "plus": [(1, 0), (0, 1)],
    "cross": [(0.8, 0.8), (0.8, -0.8)],
    "tick": [(0, 1)],
}
_IMAGE_FORMATS = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}


class Font:
    """A font with its measures. Sized in pixels and unhinted, so that it measures alike on screen and on paper."""

    def __init__(self, size: int, bold: bool = False) -> None:
        self.font = QFont(FAMILIES)
        self.font.setPixelSize(size)
        self.font.setBold(bold)
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # Without ligatures, so that text copied from a PDF has its own letters.
        self.font.setFeature(QFont.Tag("liga"), 0)
        self._metrics = QFontMetricsF(self.font)
        self.height = size * 1.4

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def wrap(self, text: str, width: float) -> list[str]:
        """At least one line. Lines break between words, or inside a word that is too long."""
        lines = []
        for paragraph in text.expandtabs(4).splitlines() or [""]:
            if self.width(paragraph) <= width:
                lines.append(paragraph)
                continue
            layout, option = QTextLayout(paragraph, self.font), QTextOption()
            option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            layout.setTextOption(option)
            layout.beginLayout()
            units = paragraph.encode("utf-16-le", "replace")  # Qt counts in these
            while (line := layout.createLine()).isValid():
                line.setLineWidth(width)
                start = 2 * line.textStart()
                lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
            layout.endLayout()
        return lines

    def write(self, painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> None:
        """One line, shortened with an ellipsis if it is wider than the box."""
        text = " ".join(text.splitlines())
        if self.width(text) > box.width() + 0.5:
            text = elided(self._metrics, text, box.width())
        painter.setFont(self.font)
        painter.setPen(QColor(colour))
        painter.drawText(box, int(align) | int(Qt.TextFlag.TextDontClip), text)


def elided(metrics: QFontMetricsF, text: str, width: float) -> str:
    """A suggested name keeps its question mark."""
    mark = " ?" if text.endswith(" ?") else ""
    room = width - metrics.horizontalAdvance(mark)
    return metrics.elidedText(text.removesuffix(mark), Qt.TextElideMode.ElideRight, room) + mark


def tint(colour: str, opacity: float) -> QColor:
    return QColor(*rgb(colour), round(255 * opacity))


def ink_on(background: tuple[int, ...]) -> str:
    """Black or white, whichever reads on this RGB colour."""
    return "#000000" if np.dot(background[:3], (0.299, 0.587, 0.114)) > 125 else "#ffffff"


def pen(colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
    line = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, line, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


def polygon(x: np.ndarray, y: np.ndarray) -> QPolygonF:
    """Filled in place, as pairs of doubles: making a QPointF for each takes longer than drawing them."""
    made = QPolygonF()
    made.resize(len(x))
    if len(x):
        points = np.frombuffer(VoidPtr(made.data(), 16 * len(x), True))  # type: ignore  # its stubs lack this form
        points[::2], points[1::2] = x, y
    return made


def as_image(pixels: np.ndarray) -> QImage:
    """A copy of grey, RGB or RGBA bytes."""
    pixels = np.ascontiguousarray(np.atleast_3d(pixels), np.uint8)
    height, width, channels = pixels.shape
    return QImage(pixels.data, width, height, width * channels, _IMAGE_FORMATS[channels]).copy()


@cache
def colour_table(scale: str) -> np.ndarray:
    """256 RGBA colours, from low to high."""
    stops = np.array([(*rgb(colour), 255) for colour in SCALES[scale]])
    places = np.linspace(0, len(stops) - 1, 256)
    return np.stack([np.interp(places, range(len(stops)), channel) for channel in stops.T], 1).round().astype(np.uint8)


def draw_symbols(
    painter: QPainter, x: np.ndarray, y: np.ndarray, symbol: Symbol, size: float, colour: str, opacity: float = 1.0
) -> None:
    path, radius = QPainterPath(), size / 2
    if symbol in ("dot", "ring"):
        path.addEllipse(QPointF(), radius, radius)
    elif symbol == "square":
        path.addRect(-radius, -radius, size, size)
    elif symbol == "diamond":
        path.addPolygon(polygon(1.25 * radius * np.array([1, 0, -1, 0]), 1.25 * radius * np.array([0, 1, 0, -1])))
    else:
        for across, down in _STROKES[symbol]:
            path.moveTo(-across * radius, -down * radius)
            path.lineTo(across * radius, down * radius)
    stroked = symbol == "ring" or symbol in _STROKES
    painter.setPen(
        pen(colour, 2 if symbol in ("cross", "plus") else 1.3 if symbol == "ring" else 0.9)
        if stroked
        else Qt.PenStyle.NoPen
    )
    painter.setBrush(Qt.BrushStyle.NoBrush if stroked else tint(colour, opacity))
    for place in zip(x.tolist(), y.tolist(), strict=True):
        painter.drawPath(path.translated(*place))


def write_message(painter: QPainter, box: QRect, message: str) -> None:
    """What an empty chart says in place of its data."""
    painter.setPen(QColor(SCREEN.muted))
    painter.drawText(box.adjusted(16, 8, -16, -8), int(CENTRE) | int(Qt.TextFlag.TextWordWrap), message)


def draw_focus(painter: QPainter, box: QRect) -> None:
    """Shows which chart has the keyboard."""
    painter.setPen(tint(SCREEN.accent, 0.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5))


def write_sides(painter: QPainter, box: QRectF, sides: tuple[str, str]) -> None:
    """Which side of the patient lies at a picture's left and right edge."""
    for text, on_left in zip(sides, (True, False), strict=True):
        if text:
            strong = Font(12, bold=True)
            width = strong.width(text) + 6
            label = QRectF(box.left() if on_left else box.right() - width, box.center().y() - 8, width, 16)
            painter.fillRect(label, QColor("#000000"))
            strong.write(painter, label, text, "#ffffff", CENTRE)
