"""The trends, drawn alike in the window and in the report, on the timeline's axis."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from medclust_gui.eeg.trends import TREND_HZ, Trends
from medclust_gui.figures.eeg.layout import LABELS_WIDTH
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import LEFT, RIGHT, Font, as_image, colour_table, tint
from medclust_gui.review.colours import rgb

SIDE_COLOURS = {"Left": "#3d8fe0", "Right": "#e8743b", "All": "#3d8fe0"}
SPECTROGRAM_DB = 32.0  # from the darkest colour to the brightest
AEEG_TICKS, AEEG_TOP_UV = (10, 100), 1000.0  # linear up to the first, and logarithmic from there, as is usual
FULL_ASYMMETRY = 0.5
HEIGHTS = {"spectrogram": 1.0, "aeeg": 1.6, "asymmetry": 0.8}
GAP = 2  # pixels


def trend_rows(area: QRectF, trends: Trends) -> list[tuple[str, QRectF]]:
    """What each row shows, in words, and its place."""
    rows = [
        (f"{side}: spectrogram from 0.5 Hz at the bottom to {TREND_HZ[-1]:g} Hz", HEIGHTS["spectrogram"])
        for side in trends.sides
    ]
    rows.append((f"Amplitude-integrated EEG of {' and '.join(trends.aeeg_traces)}, in µV", HEIGHTS["aeeg"]))
    if trends.asymmetry is not None:
        rows.append((f"Asymmetry: up where the left is larger, to ±{FULL_ASYMMETRY:.0%}", HEIGHTS["asymmetry"]))
    edges = np.cumsum([0, *(share for _, share in rows)])
    edges = (area.top() + edges / edges[-1] * (area.height() + GAP)).round().tolist()
    return [
        (words, QRectF(area.left(), top, area.width(), bottom - top - GAP))
        for (words, _), top, bottom in zip(rows, edges, edges[1:], strict=False)
    ]


def draw_trends(painter: QPainter, area: QRectF, style: Style, trends: Trends) -> None:
    boxes, small = [box for _, box in trend_rows(area, trends)], Font(10)

    def name(box: QRectF, text: str, colour: str) -> None:
        small.write(
            painter, QRectF(area.left() - LABELS_WIDTH, box.top(), LABELS_WIDTH - 6, box.height()), text, colour, RIGHT
        )

    decibels = 10 * np.log10(trends.power * TREND_HZ + 1e-6)  # times the frequency, or delta would outshine all else
    top = np.nanquantile(decibels, 0.998)
    for side, box, values in zip(trends.sides, boxes, decibels, strict=False):
        shades = np.nan_to_num(255 * (1 + (values - top) / SPECTROGRAM_DB)).clip(0, 255).astype(int)
        pixels = np.where(np.isnan(values)[..., None], rgb(style.background), colour_table("sequential")[shades, :3])
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(box, as_image(pixels.swapaxes(0, 1)[::-1]))
        name(box, f"{side} 0–{TREND_HZ[-1]:g} Hz", SIDE_COLOURS[side])
    box = boxes[len(trends.sides)]
    _draw_aeeg(painter, box, style, trends, small)
    small.write(
        painter, QRectF(box.left() - LABELS_WIDTH + 6, box.top(), 50, box.height()), "aEEG, µV", style.muted, LEFT
    )
    if (index := trends.asymmetry) is not None:
        box = boxes[-1]
        heights = box.center().y() - (index / FULL_ASYMMETRY).clip(-1, 1) * box.height() / 2
        painter.fillRect(box, tint(style.grid, 0.5))
        for side, shown in (("Left", index > 0), ("Right", index < 0)):
            _draw_columns(painter, box, np.where(shown, heights, np.nan), box.center().y(), QColor(SIDE_COLOURS[side]))
        name(box, "▲L ▼R larger", style.muted)


def _draw_aeeg(painter: QPainter, box: QRectF, style: Style, trends: Trends, small: Font) -> None:
    top = AEEG_TOP_UV if np.nanquantile(trends.aeeg[..., 1], 0.95) > AEEG_TICKS[-1] else 2.0 * AEEG_TICKS[-1]

    def y_of(microvolts: np.ndarray) -> np.ndarray:
        tens = np.minimum(microvolts, top) / AEEG_TICKS[0]
        height: np.ndarray = np.where(tens < 1, tens, 1 + np.log10(np.maximum(tens, 1)))
        return box.bottom() - box.height() * height / (1 + np.log10(top / AEEG_TICKS[0]))

    painter.fillRect(box, tint(style.grid, 0.5))
    for side, (low, high) in zip(trends.sides, y_of(trends.aeeg).swapaxes(1, 2), strict=True):
        _draw_columns(painter, box, high - 0.5, low + 0.5, tint(SIDE_COLOURS[side], 0.7))
    for tick, y in zip(AEEG_TICKS, y_of(np.array(AEEG_TICKS)).tolist(), strict=True):
        painter.setPen(QPen(tint(style.muted, 0.5), 0))
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
        small.write(painter, QRectF(box.left() - 30, y - 5, 24, 10), str(tick), style.muted, RIGHT)


def _draw_columns(
    painter: QPainter, box: QRectF, tops: np.ndarray, bottoms: np.ndarray | float, colour: QColor
) -> None:
    edges = np.linspace(box.left(), box.right(), len(tops) + 1).round()
    rows = np.column_stack([edges[:-1], np.minimum(tops, bottoms), np.diff(edges), np.abs(bottoms - tops)])
    for rectangle in rows[np.isfinite(tops)].tolist():
        painter.fillRect(QRectF(*rectangle), colour)
