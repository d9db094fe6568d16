"""One page of stacked traces, negative up, drawn alike in the window and in the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from medclust_gui.eeg.electrodes import EEG, FLAT
from medclust_gui.eeg.filtering import Band
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.pages import DISPLAY_BAND, Strip, read_page, thinned
from medclust_gui.eeg.recording import Recording
from medclust_gui.figures.palette import PAPER, Style
from medclust_gui.figures.strokes import CENTRE, LEFT, RIGHT, Type, ink_on, polygon, tint
from medclust_gui.review.colours import rgb
from medclust_gui.workflows.eeg.review import Colouring

LABELS_WIDTH, HEAD, FOOT = 84, 20, 20  # pixels
SENSITIVITIES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 500)  # µV/mm
TICK_STEPS = (1, 2, 5, 10, 20, 30)  # seconds
SCALE_BARS = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)  # µV
MAX_NOTES = 60  # annotations written on one page
USUAL_SD_MM = 1.7  # how tall the background is drawn at first
Times = TypeVar("Times", float, np.ndarray)


@dataclass(frozen=True)
class Page:
    start: float = 0.0
    seconds: float = 10.0
    sensitivity: float = 10.0
    band: Band = DISPLAY_BAND

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def shows(self, start: float, end: float) -> bool:
        return start < self.end and end >= self.start


@dataclass(frozen=True)
class PageLayout:
    """Where times and rows land."""

    box: QRectF
    page: Page
    rows: range  # the traces shown
    pixels_per_mm: float

    @property
    def area(self) -> QRectF:
        return self.box.adjusted(LABELS_WIDTH, HEAD, -6, -FOOT)

    @property
    def row_height(self) -> float:
        return self.area.height() / (len(self.rows) + 0.6)

    def x_of(self, time: Times) -> Times:
        return self.area.left() + (time - self.page.start) * (self.area.width() / self.page.seconds)

    def y_of(self, row: int) -> float:
        return self.area.top() + (row - self.rows.start + 0.8) * self.row_height

    def time_at(self, x: float) -> float:
        share = (x - self.area.left()) / self.area.width()
        return self.page.start + min(max(share, 0), 1) * self.page.seconds

    def row_at(self, y: float) -> int:
        offset = round((y - self.area.top()) / self.row_height - 0.8)
        return self.rows[min(max(offset, 0), len(self.rows) - 1)]

    def span_box(self, start: float, end: float, row: int | None = None) -> QRectF:
        left, right = (self.x_of(min(max(time, self.page.start), self.page.end)) for time in (start, end))
        if row is None:
            return QRectF(left, self.area.top(), right - left, self.area.height())
        return QRectF(left, self.y_of(row) - self.row_height / 2, right - left, self.row_height)


def fitting_sensitivity(recording: Recording, traces: Sequence[Trace]) -> float:
    """10 µV/mm, or less gain where the background would run the traces into each other."""
    some = [trace for trace in traces if trace.kind == EEG][:24]
    windows = recording.windows(1.0, 5)
    strips = [strip for each in windows for strip in read_page(recording, some, each.start, each.end, DISPLAY_BAND)]
    spread = np.median(np.concatenate([strip.samples.std(axis=1) for strip in strips])) if strips else 0
    return next((each for each in SENSITIVITIES if each >= max(10, spread / USUAL_SD_MM)), SENSITIVITIES[-1])


def trace_pen(colour: str, style: Style) -> QPen:
    """A thin line looks fainter than its swatch. On screen it is a hairline, which Qt draws many times faster."""
    ink = QColor(colour)
    if style is PAPER:
        return QPen(ink.darker(130), 0.8)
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
    page, small = layout.page, Type(11)
    painter.fillRect(layout.box, QColor(style.background))
    _draw_time(painter, layout, style, recording, small)
    _draw_annotations(painter, layout, style, recording, small)
    for row in layout.rows:
        name_box = QRectF(layout.box.left() + 2, layout.y_of(row) - 8, LABELS_WIDTH - 8, 16)
        small.write(painter, name_box, traces[row].name, style.ink if traces[row].analysed else style.muted, RIGHT)

    shown = traces[layout.rows.start : layout.rows.stop]
    strips = read_page(recording, shown, page.start, page.end, page.band)
    scales = _scales(layout, shown, strips)
    pens = [trace_pen(colour or style.muted, style) for colour in (*colours, None)]
    ratio = painter.deviceTransform().m11()
    reach = layout.area.height()
    captions: dict[tuple[int, float], tuple[QRectF, str]] = {}  # one for each label, on its top row
    painter.save()
    painter.setClipRect(layout.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for strip in (thinned(each, page.seconds / layout.area.width() / ratio) for each in strips):
        x = layout.x_of(strip.times)
        for offset, samples in zip(strip.rows, strip.samples, strict=True):
            row, (level, scale) = layout.rows[offset], scales[offset]
            y = layout.y_of(row) + np.clip((samples - level) * scale, -reach, reach)
            codes = colouring.codes_at(row, strip.times) if colouring else np.full(len(x), -1)
            line = polygon(x, y)
            for first, end in pairwise([0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(x)]):
                own_name = colouring.own_names.get(codes[first], "") if colouring else ""
                if own_name or codes[first] in shaded:
                    box = layout.span_box(strip.times[first], strip.times[min(end, len(x) - 1)], row)
                    painter.fillRect(box, tint(colours[codes[first]] or style.muted, 0.17))
                    if own_name and (codes[first], strip.times[first]) not in captions:
                        captions[codes[first], strip.times[first]] = (box, own_name)
                painter.setPen(pens[codes[first]])
                painter.drawPolyline(line.mid(first, end - first + 1))
    for (code, _), (box, text) in captions.items():
        tag = QRectF(box.left(), max(box.top() - 12, layout.area.top()), small.width(text) + 6, 14)
        painter.fillRect(tag, QColor(fill := colours[code] or style.muted))
        small.write(painter, tag, text, ink_on(rgb(fill)), CENTRE)
    painter.restore()
    _draw_scale(painter, layout, style, small)


def _scales(layout: PageLayout, traces: Sequence[Trace], strips: list[Strip]) -> list[tuple[float, float]]:
    """Each trace's baseline and pixels per unit. Other signals fill their row, and only voltages point down."""
    scales = [(0.0, layout.pixels_per_mm / layout.page.sensitivity)] * len(traces)
    for row, trace in enumerate(traces):
        own = [strip.samples[strip.rows.index(row)] for strip in strips if row in strip.rows]
        if own and trace.kind not in (EEG, FLAT, "EOG"):
            low, high = float(min(map(np.min, own))), float(max(map(np.max, own)))
            direction = 1 if trace.kind in ("ECG", "EMG") else -1
            scales[row] = ((low + high) / 2, direction * layout.row_height / max(high - low, 1e-3))
    return scales


def _draw_time(painter: QPainter, layout: PageLayout, style: Style, recording: Recording, small: Type) -> None:
    page, area = layout.page, layout.area
    step = next((step for step in TICK_STEPS if step * area.width() / page.seconds > 62), TICK_STEPS[-1])
    fraction = recording.started.microsecond / 1e6 if recording.started else 0.0
    painter.setPen(QPen(QColor(style.grid), 0))
    seconds = np.arange(np.ceil(page.start + fraction), page.end + fraction + 1e-6).astype(int).tolist()
    places = [layout.x_of(second - fraction) for second in seconds]
    painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in places])
    for second, x in zip(seconds, places, strict=True):
        if second % step == 0 and x < area.right() - 28:
            text = recording.clock(second - fraction + 1e-4)
            small.write(painter, QRectF(x - 40, area.bottom(), 80, FOOT), text, style.muted, CENTRE)
    edges = [edge for stretch in recording.between(page.start, page.end) for edge in (stretch.start, stretch.end)]
    for start, end in zip([page.start, *edges[1::2]], [*edges[::2], page.end], strict=True):
        if end - start > 1e-6:
            box = layout.span_box(start, end)
            painter.fillRect(box, tint(style.muted, 0.14))
            small.write(painter, box, "not recorded" if box.width() > 70 else "", style.muted, CENTRE)


def _draw_annotations(painter: QPainter, layout: PageLayout, style: Style, recording: Recording, small: Type) -> None:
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


def _draw_scale(painter: QPainter, layout: PageLayout, style: Style, small: Type) -> None:
    per_microvolt = layout.pixels_per_mm / layout.page.sensitivity
    microvolts = next((size for size in SCALE_BARS if size * per_microvolt > 18), SCALE_BARS[-1])
    height, text = microvolts * per_microvolt, f"{microvolts} µV"
    box = QRectF(0, 0, small.width(text) + 18, height + 8)
    box.moveBottomRight(layout.area.bottomRight())
    painter.fillRect(box, tint(style.background, 0.85))
    painter.fillRect(QRectF(box.left() + 4, box.top() + 4, 2, height), QColor(style.ink))
    small.write(painter, box.adjusted(10, 0, 0, 0), text, style.ink, LEFT)
    corner = QRectF(layout.box.left() + 2, layout.box.top(), LABELS_WIDTH - 8, HEAD - 3)
    small.write(painter, corner, "negative up", style.muted, RIGHT)
