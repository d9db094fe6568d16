"""Several readers' events over the open recording: a lane for each, and the time in dispute shaded on the traces."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.figures.eeg.layout import LABELS_WIDTH
from medclust_gui.figures.eeg.timeline import timeline_area
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import RIGHT, Font, ink_on, tint
from medclust_gui.review.colours import rgb
from medclust_gui.review.opinions import Opinions
from medclust_gui.ui.eeg.traces import TraceView
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import column
from medclust_gui.workflows.eeg.review import review_of, trace_colour

PAGE_LANE, WHOLE_LANE, GAP = 18, 12, 6  # pixels
TIP = "Each reader's saved events: on this page, and below in the whole recording. A click goes there."


class ReaderLanes(QWidget):
    """Goes between the traces and the timeline, and lines up with both."""

    def __init__(self, viewer: Viewer, traces: TraceView, readers: Sequence[str], opinions: Opinions) -> None:
        super().__init__(accessibleName="Readers' events", toolTip=TIP)
        self.setFixedHeight(len(readers) * (PAGE_LANE + WHOLE_LANE) + GAP)
        self._viewer, self._traces, self._readers, self._names = viewer, traces, readers, opinions.names
        self._events = [_events(codes, opinions.places) for codes in opinions.codes]
        self._colours = _colours(viewer, opinions.names)
        traces.setLayout(column(_Shading(viewer, traces, opinions.places[opinions.disputed])))
        viewer.moved.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        page, duration = self._viewer.page, self._viewer.recording.duration
        below = len(self._readers) * PAGE_LANE + GAP
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(SCREEN.background))
            for at in range(len(self._readers)):
                lane = _lane(self._traces.page_layout.area, at * PAGE_LANE, PAGE_LANE)
                self._draw(painter, at, lane, page.start, page.end)
                lane = _lane(timeline_area(QRectF(self.rect())), below + at * WHOLE_LANE, WHOLE_LANE)
                self._draw(painter, at, lane, 0, duration)

    def _draw(self, painter: QPainter, reader: int, lane: QRectF, start: float, end: float) -> None:
        font, events = Font(round(min(lane.height() - 1, 11))), self._events[reader]
        heading = QRectF(0, lane.top(), LABELS_WIDTH - 6, lane.height())
        font.write(painter, heading, self._readers[reader], SCREEN.ink, RIGHT)
        painter.fillRect(lane, QColor(SCREEN.grid))
        events = events[(events[:, 1] > start) & (events[:, 0] < end)]
        pixels = lane.left() + (events[:, :2].clip(start, end) - start) / (end - start) * lane.width()
        for left, right, code in np.unique(np.column_stack([pixels.round(), events[:, 2]]), axis=0).tolist():
            box, colour = QRectF(left, lane.top(), max(right - left, 2), lane.height()), self._colours[int(code)]
            painter.fillRect(box, QColor(colour))
            if box.width() > 24:
                font.write(painter, box.adjusted(3, 0, -2, 0), self._names[int(code)], ink_on(rgb(colour)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        viewer, area = self._viewer, timeline_area(QRectF(self.rect()))
        if event.position().y() > len(self._readers) * PAGE_LANE:
            time = (event.position().x() - area.left()) / area.width() * viewer.recording.duration
            viewer.change_page(start=round(time - viewer.page.seconds / 2))


class _Shading(QWidget):
    def __init__(self, viewer: Viewer, traces: TraceView, spans: np.ndarray) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._viewer, self._traces, self._spans = viewer, traces, spans

    def paintEvent(self, event: QPaintEvent) -> None:
        page, layout, spans = self._viewer.page, self._traces.page_layout, self._spans
        with QPainter(self) as painter:
            for start, end in spans[(spans[:, 1] > page.start) & (spans[:, 0] < page.end)].tolist():
                painter.fillRect(layout.span_box(start, end), tint(SCREEN.warning, 0.12))


def _lane(area: QRectF, top: float, height: float) -> QRectF:
    return QRectF(area.left(), top + 1, area.width(), height - 2)


def _events(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(events, 3): start, end and code. Pieces that only another reader's event has cut apart are joined again."""
    opens = np.r_[True, (codes[1:] != codes[:-1]) | (places[1:, 0] != places[:-1, 1])]
    events = np.column_stack([places[opens, 0], places[np.roll(opens, -1), 1], codes[opens]])
    return events[events[:, 2] > 0]


def _colours(viewer: Viewer, names: Sequence[str]) -> list[str]:
    """A name has its colour in the open review, or else one that is not used there."""
    review = review_of(viewer.study)
    known = {name.casefold(): colour for name, colour in zip(review.names, review.colours, strict=True)}
    spare = (colour for slot in count() if (colour := trace_colour(slot, "")) not in known.values())
    return [known.get(name.casefold()) or known.setdefault(name.casefold(), next(spare)) for name in names]
