"""The average of similar waves, and the voltage map at its peak."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from medclust_gui.eeg.filtering import Band
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.similar import SHOWN_S, Matches, average_wave
from medclust_gui.eeg.voltage_map import HEAD_RADIUS, VoltageMap, voltage_map
from medclust_gui.figures.eeg.page import SCALE_BARS
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT, Font, as_image, colour_table, pen, polygon

NAMES_WIDTH = 58


@dataclass(frozen=True, eq=False)
class Average:
    names: tuple[str, ...]
    waves: np.ndarray  # (traces, samples) in µV
    peak: VoltageMap | None


def average_of(recording: Recording, matches: Matches, count: int, recorded: Sequence[Trace], band: Band) -> Average:
    """Of the best matches. The map comes from the channels as recorded, whichever montage they were matched in."""
    rate, shown = matches.traces[0].rate, len(matches.traces)
    everywhere = [trace for trace in recorded if trace.analysed and trace.rate == rate]
    waves = average_wave(recording, [*matches.traces, *everywhere], matches.times[:count], band)
    peak = round(SHOWN_S[0] * rate)
    waves -= np.median(waves[:, : peak * 3 // 4], axis=1, keepdims=True)
    return Average(
        tuple(each.name for each in matches.traces), waves[:shown], voltage_map(everywhere, waves[shown:, peak])
    )


def draw_waves(painter: QPainter, box: QRectF, average: Average, style: Style) -> None:
    """Stacked on one scale, negative up, with room for every peak."""
    small, area = Font(10), box.adjusted(NAMES_WIDTH, 4, -4, -16)
    heights = np.ptp(average.waves, axis=1) + 0.1 * np.ptp(average.waves) + 1e-6
    scale = area.height() / heights.sum()
    baselines = area.top() + (np.cumsum(heights) - heights - average.waves.min(axis=1)) * scale
    peak = area.left() + area.width() * SHOWN_S[0] / sum(SHOWN_S)
    painter.setPen(pen(style.grid))
    painter.drawLine(QLineF(peak, area.top(), peak, area.bottom()))
    for name, wave, y in zip(average.names, average.waves, baselines.tolist(), strict=True):
        small.write(painter, QRectF(box.left(), y - 7, NAMES_WIDTH - 4, 14), name, style.ink, RIGHT)
        painter.setPen(pen(style.ink))
        painter.drawPolyline(polygon(np.linspace(area.left(), area.right(), len(wave)), y + wave * scale))
    microvolts = next((size for size in SCALE_BARS if size * scale > 10), SCALE_BARS[-1])
    painter.fillRect(QRectF(box.left() + 3, box.bottom() - 3, 2, -microvolts * scale), QColor(style.muted))
    foot = QRectF(box.left() + 9, area.bottom() + 2, box.width() - 13, 14)
    small.write(painter, foot, f"{microvolts} µV", style.muted, LEFT)
    small.write(painter, foot, f"{sum(SHOWN_S):g} s, negative up", style.muted, RIGHT)


def draw_map(painter: QPainter, box: QRectF, found: VoltageMap | None, style: Style) -> None:
    """From above, nose up, so the patient's left is on the left."""
    small = Font(10)
    if found is None:
        small.write(painter, box, "Too few scalp positions for a map.", style.muted, CENTRE)
        return
    radius = min(box.width() - 40, box.height() - 26) / 2
    head = QRectF(0, 0, 2 * radius, 2 * radius)
    head.moveCenter(box.center() - QPointF(0, 3))
    largest = np.abs(found.at_electrodes).max() + 1e-6
    shades = (127.5 * (1 + found.field / largest)).clip(0, 255).astype(int)
    outline = QPainterPath()
    outline.addEllipse(head)
    painter.save()
    painter.setClipPath(outline)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(head, as_image(colour_table("diverging")[shades]))
    painter.restore()
    painter.setPen(pen(style.muted, 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(outline)
    painter.drawPolyline(polygon(head.center().x() + np.array([-7, 0, 7]), head.top() - np.array([0, 8, 0])))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor("#202020"))
    for x, y in found.places.values():
        painter.drawEllipse(head.center() + QPointF(x, -y) * (0.97 * radius / HEAD_RADIUS), 1.3, 1.3)
    for letter, left in (("L", head.left() - 16), ("R", head.right() + 2)):
        Font(12, bold=True).write(painter, QRectF(left, head.center().y() - 8, 14, 16), letter, style.ink, CENTRE)
    peak = int(np.abs(found.at_electrodes).argmax())  # a positive wave's most negative place is on the other side
    words = f"{found.at_electrodes[peak]:+.0f} µV at {found.names[peak]}; blue is negative"
    small.write(painter, QRectF(box.left(), box.bottom() - 14, box.width(), 14), words, style.muted, CENTRE)
