"""Clusters by channel over the whole recording, drawn alike in the window and in the report."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.trends import Trends
from medclust_gui.figures.eeg.layout import LABELS_WIDTH
from medclust_gui.figures.eeg.trends import draw_trends
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT, Font, as_image, pen
from medclust_gui.review.colours import rgb
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import review_of

CLUSTERS_SHARE = 0.2  # of the height, above the trends
STEP_S = 0.5  # the codes are looked up at least this often
DIMMED = 0.25  # what is left of the other colours while some clusters are picked out


def timeline_codes(study: EegStudy, columns: int, span: tuple[float, float] | None = None) -> np.ndarray:
    """(clustered traces, columns), -1 in a pause. A rare code needs less of a column, or a day would hide it."""
    review, prepared = review_of(study), study.run.prepared
    start, end = span or (0, study.source.duration)
    per_column = ceil((end - start) / columns / STEP_S)
    times = start + (np.arange(columns * per_column) + 0.5) * ((end - start) / columns / per_column)
    colouring, width = review.on(prepared.montage.traces), len(review.names) + 1
    cells = np.arange(len(times)) // per_column * width + 1
    codes = (colouring.codes_at(row, times) for row in prepared.segments.rows)
    counts = np.array([np.bincount(cells + each, minlength=columns * width) for each in codes])
    counts = counts.reshape(-1, columns, width)
    claims = counts / np.sqrt(counts.sum(axis=(0, 1)).clip(1))
    claims[..., 0] = 1e-9
    return claims.argmax(axis=2) - 1


def timeline_image(
    codes: np.ndarray, colours: Sequence[str | None], style: Style, picked: Sequence[int] = ()
) -> QImage:
    table = np.array([rgb(colour or style.grid) for colour in (*colours, style.background)], float)
    if picked:
        others = np.setdiff1d(range(len(colours)), picked)
        table[others] = table[-1] + DIMMED * (table[others] - table[-1])
    return as_image(table.astype(np.uint8)[codes])


def split_timeline(box: QRectF, has_trends: bool) -> tuple[QRectF, QRectF]:
    """Where the clusters go, and the trends below them."""
    area = timeline_area(box)
    height = round(CLUSTERS_SHARE * area.height()) if has_trends else area.height()
    return area.adjusted(0, 0, 0, height - area.height()), area.adjusted(0, height + 2, 0, 0)


def timeline_area(box: QRectF) -> QRectF:
    return box.adjusted(LABELS_WIDTH, 6, -6, -16)


def draw_timeline(
    painter: QPainter,
    box: QRectF,
    style: Style,
    recording: Recording,
    image: QImage | None,
    names: Sequence[str],
    trends: Trends | None = None,
    annotations: bool = True,
    span: tuple[float, float] | None = None,
) -> None:
    start, end = span or (0, recording.duration)
    (area, below), small = split_timeline(box, trends is not None), Font(10)
    if image is None:
        painter.fillRect(area, QColor(style.grid))
        small.write(painter, area, "The clusters appear here when the analysis has run.", style.muted, CENTRE)
    elif trends:
        painter.drawImage(area, image)
        small.write(
            painter, QRectF(box.left(), area.top(), LABELS_WIDTH - 6, area.height()), "Clusters", style.muted, RIGHT
        )
    else:
        painter.drawImage(area, image)
        row_height = area.height() / len(names)
        for row in range(0, len(names), ceil(11 / row_height)):
            place = QRectF(box.left(), area.top() + row * row_height, LABELS_WIDTH - 6, row_height)
            small.write(painter, place, names[row], style.muted, RIGHT)
    if trends:
        draw_trends(painter, below, style, trends)
    area = timeline_area(box)
    if annotations:
        painter.setPen(pen(style.warning))
        shares = (recording.annotated[:, 0].clip(0, recording.duration) - start) / (end - start)
        marks = np.unique((shares[(shares >= 0) & (shares <= 1)] * area.width()).round())
        painter.drawLines([QLineF(x, box.top(), x, area.top() - 2) for x in (marks + area.left()).tolist()])
    for share, align in ((0, LEFT), (0.25, CENTRE), (0.5, CENTRE), (0.75, CENTRE), (1, RIGHT)):
        left = area.left() + share * area.width() - (35 if align == CENTRE else 70 * share)
        small.write(
            painter,
            QRectF(left, area.bottom() + 2, 70, 14),
            recording.clock(start + share * (end - start)),
            style.muted,
            align,
        )
