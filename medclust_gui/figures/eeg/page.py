"""One page of stacked traces, negative up, drawn alike in the window and in the report."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from medclust_gui.eeg.derivations import ON_EEG_SCALE
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.names import is_background
from medclust_gui.eeg.pages import Excerpt, read_page, thinned
from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.runs import RhythmicRun
from medclust_gui.figures.eeg.layout import FOOT, HEAD, LABELS_WIDTH, PageLayout
from medclust_gui.figures.palette import PAPER, Style
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT, Font, ink_on, pen, polygon, tint
from medclust_gui.review.colours import rgb
from medclust_gui.workflows.eeg.review import Colouring

TICK_STEPS = (1, 2, 5, 10, 20, 30)  # seconds
SCALE_BARS = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20_000)  # µV
MAX_SWING = 6  # rows: one loose electrode must not paint over the whole page
MAX_NOTES = 60  # annotations written on one page


def trace_pen(colour: str, style: Style) -> QPen:
    """A hairline, because Qt takes minutes over wide zigzags. Black on paper, and brightened on screen."""
    if style is PAPER:
        return QPen(QColor("#000000"), 0)
    ink = QColor(colour)
    return QPen(ink.lighter(130) if ink.lightness() < 128 else ink, 0)


def draw_page(
    painter: QPainter,
    layout: PageLayout,
    style: Style,
    recording: Recording,
    traces: Sequence[Trace],
    colouring: Colouring | None,
    colours: Sequence[str | None],
    shaded: Sequence[int] = (),
) -> None:
    """`colours` has one for each code. None draws that code as if it had no cluster. `shaded` ones stand out."""
    page, small = layout.page, Font(11)
    painter.fillRect(layout.box, QColor(style.background))
    _draw_time(painter, layout, style, recording, small)
    if page.annotations:
        _draw_annotations(painter, layout, style, recording, small)
    names = QRectF(layout.box.left() + 2, layout.box.top(), LABELS_WIDTH - 8, HEAD - 3)
    small.write(painter, names, "negative up", style.muted, RIGHT)
    for lane in layout.lanes:
        names.moveTop(layout.y_of(lane.rows[0]) - names.height() / 2)
        analysed = any(traces[row].analysed for row in lane.rows)
        small.write(painter, names, lane.name, style.ink if analysed else style.muted, RIGHT)

    rows = list(layout.rows)
    shown = [traces[row] for row in rows]
    excerpts = read_page(recording, shown, page.start, page.end, page.band)
    scales = _scales(layout, shown, excerpts)
    reach = min(layout.area.height(), MAX_SWING * layout.row_height)
    seconds_per_pixel = page.seconds / layout.area.width() / painter.deviceTransform().m11()
    ink = _Ink(painter, layout, style, [each or style.muted for each in (*colours, None)], colouring, shaded)
    painter.save()
    painter.setClipRect(layout.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for excerpt in (thinned(each, seconds_per_pixel) for each in excerpts):
        for offset, samples in zip(excerpt.rows, excerpt.samples, strict=True):
            level, scale = scales[offset]
            ink.draw(rows[offset], excerpt.times, np.clip((samples - level) * scale, -reach, reach))
    ink.name_labels(small)
    if colouring:
        _draw_open_runs(painter, layout, style, colouring.open_runs, small)
    painter.restore()
    if page.scale_bar:
        _draw_scale(painter, layout, style, small)


class _Ink:
    """Draws traces in the colours of their codes. The last colour is for code -1."""

    def __init__(
        self,
        painter: QPainter,
        layout: PageLayout,
        style: Style,
        colours: list[str],
        colouring: Colouring | None,
        shaded: Sequence[int],
    ) -> None:
        self._painter, self._layout, self._colours, self._colouring = painter, layout, colours, colouring
        self._pens = [trace_pen(colour, style) for colour in colours]
        own = colouring.own_names if colouring else {}
        self._own_names = {code: name for code, name in own.items() if not is_background(name)}  # that only turns grey
        self._passes = (0.0, 0.3) if style is PAPER else (0.0,)  # one smoothed hairline prints grey
        self._shaded = {*shaded, *self._own_names}
        self._corners: dict[tuple[int, float], QRectF] = {}  # of each label, on its top row

    def draw(self, row: int, times: np.ndarray, pixels: np.ndarray) -> None:
        codes = self._colouring.codes_at(row, times) if self._colouring else np.full(len(times), -1)
        x, y = self._layout.x_of(times), self._layout.y_of(row) + pixels
        for first, end in pairwise([0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(times)]):
            code = int(codes[first])
            if code in self._shaded:
                box = self._layout.span_box(times[first], times[min(end, len(times) - 1)], row)
                if not self._layout.page.butterfly:  # there the tints would pile up and hide the traces
                    self._painter.fillRect(box, tint(self._colours[code], 0.17))
                self._corners.setdefault((code, times[first]), box)
            self._painter.setPen(self._pens[code])
            for shift in self._passes:
                self._painter.drawPolyline(polygon(x[first : end + 1] + shift, y[first : end + 1] + shift))

    def name_labels(self, small: Font) -> None:
        """Once for each label that is seen as one, where it begins."""
        reached: dict[int, float] = {}
        for (code, _), box in sorted(self._corners.items(), key=lambda entry: entry[1].left()):
            goes_on, reached[code] = box.left() < reached.get(code, -1), max(box.right(), reached.get(code, -1))
            if not goes_on and (name := self._own_names.get(code)):
                width = small.width(name) + 6  # before the label, so that it never hides the spike that it names
                tag = QRectF(max(box.left() - width, self._layout.area.left()), box.top(), width, 14)
                self._painter.fillRect(tag, QColor(self._colours[code]))
                small.write(self._painter, tag, name, ink_on(rgb(self._colours[code])), CENTRE)


def _scales(layout: PageLayout, traces: Sequence[Trace], excerpts: list[Excerpt]) -> list[tuple[float, float]]:
    """Each trace's baseline and pixels per unit. Other signals fill their row, and only voltages point down."""
    scales = [(0.0, layout.pixels_per_mm / layout.page.sensitivity)] * len(traces)
    for row, trace in enumerate(traces):
        own = [excerpt.samples[excerpt.rows.index(row)] for excerpt in excerpts if row in excerpt.rows]
        if own and trace.kind not in (*ON_EEG_SCALE, "EOG"):
            low, high = float(min(map(np.min, own))), float(max(map(np.max, own)))
            direction = 1 if trace.kind in ("ECG", "EMG") else -1
            scales[row] = ((low + high) / 2, direction * layout.row_height / max(high - low, 1e-3))
    return scales


def _draw_time(painter: QPainter, layout: PageLayout, style: Style, recording: Recording, small: Font) -> None:
    page, area = layout.page, layout.area
    step = next((step for step in TICK_STEPS if step * area.width() / page.seconds > 62), TICK_STEPS[-1])
    fraction = recording.started.microsecond / 1e6 if recording.started and page.time_of_day else 0.0
    painter.setPen(QPen(QColor(style.grid), 0))
    seconds = np.arange(np.ceil(page.start + fraction), page.end + fraction + 1e-6).astype(int).tolist()
    places = [layout.x_of(second - fraction) for second in seconds]
    painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in places])
    for second, x in zip(seconds, places, strict=True):
        if second % step == 0 and x < area.right() - 28:
            text = recording.clock(second - fraction + 1e-4) if page.time_of_day else f"{second} s"
            small.write(painter, QRectF(x - 40, area.bottom(), 80, FOOT), text, style.muted, CENTRE)
    edges = [edge for stretch in recording.between(page.start, page.end) for edge in (stretch.start, stretch.end)]
    for start, end in zip([page.start, *edges[1::2]], [*edges[::2], page.end], strict=True):
        if end - start > 1e-6:
            box = layout.span_box(start, end)
            painter.fillRect(box, tint(style.muted, 0.14))
            words = next(text for text in ("not recorded", "gap", "") if small.width(text) <= box.width())
            small.write(painter, box, words, style.muted, CENTRE)


def _draw_annotations(painter: QPainter, layout: PageLayout, style: Style, recording: Recording, small: Font) -> None:
    page, area = layout.page, layout.area
    notes = recording.annotations_between(page.start, page.end)[-MAX_NOTES:]
    boxes = [layout.span_box(note.onset, note.onset + note.duration) for note in notes]
    for at, (note, box) in enumerate(zip(notes, boxes, strict=True)):
        painter.fillRect(QRectF(box.left(), area.top() - 3, box.width(), 2), QColor(style.warning))
        if note.onset >= page.start:
            painter.setPen(QPen(tint(style.warning, 0.55), 0))
            painter.drawLine(QLineF(box.left(), layout.box.top() + 3, box.left(), area.bottom()))
        room = (boxes[at + 1].left() if at + 1 < len(boxes) else area.right()) - box.left() - 6
        if room > 12:
            small.write(painter, QRectF(box.left() + 4, layout.box.top(), room, HEAD - 3), note.text, style.warning)


def _draw_open_runs(
    painter: QPainter, layout: PageLayout, style: Style, runs: Sequence[RhythmicRun], small: Font
) -> None:
    for run in runs:
        if layout.page.shows(run.start, run.end):
            box, text = layout.span_box(run.start, run.end), f"{run.name}?"
            painter.setPen(pen(style.ink, 2, dashed=True))
            painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()).translated(0, -1))
            tag = QRectF(box.left(), box.bottom() - 16, small.width(text) + 8, 14)
            painter.fillRect(tag, tint(style.background, 0.85))
            small.write(painter, tag, text, style.ink, CENTRE)


def _draw_scale(painter: QPainter, layout: PageLayout, style: Style, small: Font) -> None:
    per_microvolt = layout.pixels_per_mm / layout.page.sensitivity
    microvolts = next((size for size in SCALE_BARS if size * per_microvolt > 18), SCALE_BARS[-1])
    height, text = microvolts * per_microvolt, f"{microvolts} µV"
    box = QRectF(0, 0, small.width(text) + 18, height + 8)
    box.moveBottomRight(layout.area.bottomRight())
    painter.fillRect(box, tint(style.background, 0.85))
    painter.fillRect(QRectF(box.left() + 4, box.top() + 4, 2, height), QColor(style.ink))
    small.write(painter, box.adjusted(10, 0, 0, 0), text, style.ink, LEFT)
