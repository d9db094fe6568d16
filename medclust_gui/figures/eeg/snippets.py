"""Short examples of each cluster, as the gallery shows them."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from medclust_gui.eeg.filtering import ANALYSIS_BAND
from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.eeg.pages import Excerpt, read_page, thinned
from medclust_gui.eeg.profiles import examples
from medclust_gui.figures.eeg.page import trace_pen
from medclust_gui.figures.palette import Style
from medclust_gui.figures.strokes import Font, polygon
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import review_of

TYPICAL, DOUBTFUL = 4, 2
SNIPPET_S = 2.0
HEIGHTS_UV = (20, 50, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000, 5000)
CAPTION_HEIGHT = 11


@dataclass(frozen=True, eq=False)
class Snippet:
    span: Span
    caption: str
    colour: str
    excerpts: list[Excerpt]

    @property
    def limits(self) -> tuple[float, float]:
        samples = np.hstack([excerpt.samples for excerpt in self.excerpts])
        return float(samples.min()), float(samples.max())

    @property
    def swing(self) -> float:
        return self.limits[1] - self.limits[0]


@dataclass(frozen=True, eq=False)
class Examples:
    rows: list[list[Snippet | None]]  # for each cluster: the typical, then the doubtful
    microvolts: list[float]  # of each row's height: one for all, so that sizes compare, but never less than it needs

    @property
    def caption(self) -> str:
        return f"Each cell is {SNIPPET_S:g} s, negative up. Doubtful: nearly in another cluster."


def cluster_examples(study: EegStudy, progress: Progress) -> Examples:
    prepared, rows = study.run.prepared, []
    for cluster in range(len(study.partition.clusters)):
        progress(cluster / len(study.partition.clusters))
        members = np.flatnonzero(study.partition.labels == cluster)
        found = examples(prepared.segments, prepared.space, prepared.weights, study.run.clustering, members, TYPICAL)
        chosen = [*(found[0] + [None] * TYPICAL)[:TYPICAL], *(found[1] + [None] * DOUBTFUL)[:DOUBTFUL]]
        rows.append([None if index is None else _snippet(study, index, cluster) for index in chosen])
    swings = [max((each.swing for each in row if each), default=0) for row in rows]
    needs = np.maximum(swings, np.median(swings)).tolist()
    return Examples(rows, [next((each for each in HEIGHTS_UV if each >= need), ceil(need)) for need in needs])


def draw_snippet(painter: QPainter, box: QRectF, snippet: Snippet, microvolts: float, style: Style) -> None:
    span, area = snippet.span, box.adjusted(0, CAPTION_HEIGHT, 0, -1)
    painter.save()
    painter.setClipRect(box.adjusted(4, 0, -4, 0))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for excerpt in (thinned(each, SNIPPET_S / box.width() / 2) for each in snippet.excerpts):
        x = box.center().x() + (excerpt.times - (span.start + span.end) / 2) / SNIPPET_S * box.width()
        y = area.center().y() + (excerpt.samples[0] - sum(snippet.limits) / 2) / microvolts * area.height()
        first, last = np.searchsorted(excerpt.times, [span.start, span.end])
        for part, colour in (
            (slice(first + 1), style.muted),
            (slice(last, None), style.muted),
            (slice(first, last + 1), snippet.colour),
        ):
            painter.setPen(trace_pen(colour, style))
            painter.setOpacity(1 if colour == snippet.colour else 0.45)
            painter.drawPolyline(polygon(x[part], y[part]))
    Font(10).write(painter, QRectF(box.left() + 4, box.top(), box.width() - 8, 12), snippet.caption, style.muted)
    painter.restore()


def _snippet(study: EegStudy, index: int, cluster: int) -> Snippet:
    segments, trace = study.run.prepared.segments, study.run.prepared.trace_of(index)
    span = Span(float(segments.start[index]), float(segments.end[index]), (Place.of(trace),))
    start = segments.middle[index] - SNIPPET_S / 2
    excerpts = read_page(study.source, [trace], start, start + SNIPPET_S, ANALYSIS_BAND)
    return Snippet(span, f"{trace.name}  {study.source.clock(span.start)}", review_of(study).colours[cluster], excerpts)
