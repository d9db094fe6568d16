"""The stacked traces, with the mouse and the keys that move through them and select in them."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.figures.eeg.layout import PageLayout, butterfly_lanes, stacked_lanes
from medclust_gui.figures.eeg.page import draw_page
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import pen, tint, write_message
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import plain_tip
from medclust_gui.ui.widgets.focus import Wheel
from medclust_gui.workflows.eeg.review import review_of

Key, Modifier = Qt.Key, Qt.KeyboardModifier
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
MORE_ROWS = {Key.Key_PageUp: 1, Key.Key_PageDown: -1}
LONGER = {Key.Key_End: 1, Key.Key_Home: -1}
JUST = 1e-3  # seconds: enough to step over a border


class TraceView(QWidget):
    longer_wanted = Signal(int)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="EEG traces")
        self.setMinimumSize(320, 200)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._viewer = viewer
        self._picture: QPixmap | None = None  # so that a moving selection does not redraw the traces
        self._pressed: QPointF | None = None
        self._kept: tuple[Span, ...] = ()  # what a Ctrl+drag adds to
        self._wheel = Wheel()
        viewer.moved.connect(self._invalidate)
        viewer.selected.connect(self.update)

    @property
    def page_layout(self) -> PageLayout:
        viewer = self._viewer
        lanes = (viewer.page.butterfly and butterfly_lanes(viewer.traces)) or stacked_lanes(viewer.traces, viewer.rows)
        return PageLayout(QRectF(self.rect()), viewer.page, lanes, self.logicalDpiY() / 25.4)

    def _invalidate(self) -> None:
        self._picture = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None or self._picture.size() != self.size() * self.devicePixelRatioF():
            self._picture = self._draw()
        layout, page = self.page_layout, self._viewer.page
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(pen(SCREEN.ink))
            painter.setBrush(tint(SCREEN.ink, 0.1))
            shared = [span for span in self._viewer.selection[-20:] if not span.places]
            boxes = [layout.span_box(span.start, span.end) for span in shared if page.shows(span.start, span.end)]
            for row in layout.rows:
                spans = self._viewer.selection_by_row.get(row, np.empty((0, 3)))
                for start, end, _ in spans[(spans[:, 1] > page.start) & (spans[:, 0] < page.end)]:
                    if Span(start, end) not in shared:
                        boxes.append(layout.span_box(start, end, row))
            # The traces of a butterfly share their boxes, whose tints must not pile up.
            for box in {(box.x(), box.y(), box.width()): box for box in boxes}.values():
                painter.drawRect(box)
            if (clicked := self._viewer.clicked) is not None and page.start <= clicked <= page.end:
                painter.setPen(pen(SCREEN.muted))
                x = layout.x_of(clicked)
                painter.drawLine(QPointF(x, layout.area.top()), QPointF(x, layout.area.bottom()))

    def _draw(self) -> QPixmap:
        viewer = self._viewer
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(picture) as painter:
            try:
                shown = (viewer.recording, viewer.traces, viewer.colouring, viewer.colours)
                draw_page(painter, self.page_layout, SCREEN, *shown, shaded=viewer.session.selected)
            except UserError as error:
                write_message(painter, self.rect(), str(error))
        return picture

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), plain_tip(self._describe(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def _describe(self, point: QPointF) -> str:
        viewer, layout = self._viewer, self.page_layout
        (lane,), time = layout.lanes_at(point.y()), layout.time_at(point.x())
        lines = [f"{lane.name} at {viewer.recording.clock(time, 2)}"]
        if viewer.colouring:
            codes = {int(viewer.colouring.codes_at(row, np.array([time]))[0]) for row in lane.rows}
            lines += [review_of(viewer.study).title(code) for code in sorted(codes) if code >= 0]
        if viewer.page.annotations:
            lines += [note.text for note in viewer.recording.annotations_between(time - 0.3, time + 0.3)[:3]]
        return "\n".join([*lines, "Click or drag to select, then right-click to label."])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position()
            self._kept = self._viewer.selection if event.modifiers() & Modifier.ControlModifier else ()
        if event.button() == Qt.MouseButton.LeftButton or not self._viewer.selection:
            layout, point = self.page_layout, event.position()
            rows = layout.lanes_at(point.y())[0].rows if layout.area.contains(point) else ()
            time = layout.time_at(point.x())
            spans = (self._viewer.segment_span(row, time) for row in rows)
            self._viewer.select([*self._kept, *filter(None, spans)], time if rows else None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pressed, point, layout = self._pressed, event.position(), self.page_layout
        if pressed is None or abs(point.x() - pressed.x()) < QApplication.startDragDistance() / 2:
            return
        start, end = sorted(layout.time_at(each.x()) for each in (pressed, point))
        lanes = layout.lanes_at(pressed.y(), point.y())
        places = tuple(Place.of(self._viewer.traces[row]) for lane in lanes for row in lane.rows)
        on_a_ruler = not layout.area.top() <= pressed.y() <= layout.area.bottom()
        everywhere = on_a_ruler or event.modifiers() & Modifier.ShiftModifier
        self._viewer.select([*self._kept, Span(start, end, () if everywhere else places)])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._kept = None, ()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = -self._wheel.notches(event.angleDelta().y() or event.angleDelta().x())
        viewer = self._viewer
        if event.modifiers() & Modifier.ShiftModifier:
            viewer.show_rows(viewer.rows.start + notches, len(viewer.rows))
        elif notches:
            viewer.turn(notches / 10)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        viewer, key, shifted = self._viewer, Key(event.key()), bool(event.modifiers() & Modifier.ShiftModifier)
        across, down = ARROWS.get(key, (0, 0))
        if key in ARROWS and event.modifiers() & Modifier.ControlModifier:
            self._move_selection(across, down, extend=shifted)
        elif across:
            viewer.turn(across * (1 if shifted else 0.25))
        elif down:
            viewer.show_rows(viewer.rows.start + down * (len(viewer.rows) if shifted else 1), len(viewer.rows))
        elif key in MORE_ROWS:
            viewer.show_rows(viewer.rows.start, len(viewer.rows) + MORE_ROWS[key] * (10 if shifted else 1))
        elif key in LONGER:
            self.longer_wanted.emit(LONGER[key])
        else:
            super().keyPressEvent(event)

    def _move_selection(self, across: int, down: int, extend: bool) -> None:
        viewer, page = self._viewer, self._viewer.page
        here = viewer.selection[-1] if viewer.selection else None
        if here is None or not page.shows(here.start, here.end):
            row, time, extend = viewer.rows.start, page.start + min(page.seconds, viewer.recording.duration) / 2, False
        else:
            rows = [row for row, spans in viewer.selection_by_row.items() if spans[-1, 0] == here.start] or [0]
            row = min(max((max(rows) if down > 0 else min(rows)) + down, 0), len(viewer.traces) - 1)
            time = {-1: here.start - JUST, 0: (here.start + here.end) / 2, 1: here.end + JUST}[across]
        found = viewer.segment_span(row, time)
        if found is None and here is not None and down:  # a channel that is not clustered has no segments
            found = replace(here, places=(Place.of(viewer.traces[row]),))
        if found is None:
            return
        if extend and here is not None and across:
            found = replace(here, start=min(here.start, found.start), end=max(here.end, found.end))
        elif extend and here is not None:
            found = replace(here, places=here.places and tuple(dict.fromkeys(here.places + found.places)))
        viewer.jump_to([found])
