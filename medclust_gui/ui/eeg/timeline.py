"""The whole recording at a glance: clusters by channel, and the trends. A click goes there."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from medclust_gui.eeg.trends import Trends, compute_trends, needs_a_glance
from medclust_gui.figures.eeg.timeline import (
    draw_timeline,
    split_timeline,
    timeline_area,
    timeline_codes,
    timeline_image,
)
from medclust_gui.figures.eeg.trends import trend_rows
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import LEFT, Font, pen
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.eeg.zoom import Part, Zoom
from medclust_gui.ui.widgets.controls import plain_tip
from medclust_gui.ui.widgets.focus import Wheel
from medclust_gui.workflows.eeg.measures import trend_sides

COLUMNS = 600  # no more than its pixels on a small screen, so that no column is dropped
LEAST_HEIGHT = 134
TIP = "Click to go there, and turn the wheel to zoom. White ticks mark the selection."


class Timeline(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(accessibleName="Timeline")
        self.setToolTip(plain_tip(TIP))
        self.setMinimumHeight(LEAST_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._viewer = viewer
        self.codes: np.ndarray | None = None
        self._names: list[str] = []
        self._image: QImage | None = None
        self._painted_with: object = None
        self._picture: QPixmap | None = None  # so that turning a page draws only its frame
        self._annotated = viewer.page.annotations
        self.trends: Trends | None = None
        self._shows_trends, self._has_been_drawn = True, False
        self._asked: tuple[object, bool] | None = None  # the traces of the trends, and whether at a glance
        viewer.reviewed.connect(self._compute)
        self._selected = np.empty(0)
        self.zoom, self._wheel = Zoom(viewer, COLUMNS, self), Wheel()
        self.zoom.changed.connect(self._follow_zoom)
        viewer.moved.connect(self.update)
        viewer.selected.connect(self._mark_selection)

    def toggle_trends(self) -> None:
        self._shows_trends, self._picture = not self._shows_trends, None
        self.update()

    @property
    def shown(self) -> Part:
        return self.zoom.part or Part((0, self._viewer.recording.duration), self.codes, self.trends)

    def _follow_zoom(self) -> None:
        self._painted_with = self._picture = None
        self._mark_selection()

    def _x_of(self, times: Any) -> Any:
        area, (start, end) = timeline_area(QRectF(self.rect())), self.shown.span
        return area.left() + np.clip((times - start) / (end - start), 0, 1) * area.width()

    def _time_at(self, x: float) -> float:
        area, (start, end) = timeline_area(QRectF(self.rect())), self.shown.span
        return start + (x - area.left()) / area.width() * (end - start)

    def _compute_trends(self) -> None:
        """A long recording gets a glance while it is analysed, and is read in full after that."""
        session, recording, sides = self._viewer.session, self._viewer.recording, trend_sides(self._viewer.study)
        glance = needs_a_glance(recording, COLUMNS) and session.study.state.stale
        if self._asked not in ((sides, glance), (sides, False)):
            self._asked, job = (sides, glance), partial(compute_trends, recording, sides, COLUMNS, glance)
            # A recording that cannot be read says so in the traces.
            session.submit("trends", job, self._show_trends, lambda _: None, quiet=True)

    def _show_trends(self, trends: Trends | None) -> None:
        self.trends, self._picture = trends, None
        self.update()

    def _compute(self) -> None:
        study, session = self._viewer.study, self._viewer.session
        self.codes = None
        if session.has_run:
            self._names = study.run.prepared.channel_names
            session.submit("timeline", lambda _: timeline_codes(study, COLUMNS), self._show, quiet=True)
        else:
            session.drop("timeline")
            self._image = self._picture = None

    def _show(self, codes: np.ndarray) -> None:
        self.codes, self._painted_with = codes, None
        self.update()

    def _mark_selection(self) -> None:
        starts, (first, last) = np.array([span.start for span in self._viewer.selection]), self.shown.span
        self._selected = starts[(starts >= first) & (starts <= last)]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        viewer, box = self._viewer, QRectF(self.rect())
        if not self._has_been_drawn:  # the first page must not wait for the trends
            self._has_been_drawn = True
            viewer.session.changed.connect(self._compute_trends)
            QTimer.singleShot(0, self, self._compute_trends)
        chosen = viewer.session.selected
        if (codes := self.shown.codes) is not None and self._painted_with != (viewer.colours, chosen):
            self._painted_with, self._picture = (viewer.colours, chosen), None
            self._image = timeline_image(codes, viewer.colours, SCREEN, chosen)
        if self._annotated != viewer.page.annotations:
            self._annotated, self._picture = viewer.page.annotations, None
        if self._picture is None or self._picture.size() != self.size() * self.devicePixelRatioF():
            self._picture = self._draw()
        area, left, right = timeline_area(box), self._x_of(viewer.page.start), self._x_of(viewer.page.end)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(pen("#ffffff", 2))
            marks = np.unique(self._x_of(self._selected).round()).tolist()
            painter.drawLines([QLineF(x, area.bottom() - 2, x, area.bottom() + 3) for x in marks])
            painter.drawRect(QRectF(left - 1, area.top() - 1, right - left + 2, area.height() + 2))

    @property
    def _shown_trends(self) -> Trends | None:
        return self.shown.trends if self._shows_trends else None

    def _draw(self) -> QPixmap:
        viewer, box, picture = self._viewer, QRectF(self.rect()), QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor(SCREEN.background))
        area, run = split_timeline(box, self._shown_trends is not None)[0], viewer.study.state.run
        study = viewer.study.showing_stale()
        with QPainter(picture) as painter:
            draw_timeline(
                painter,
                box,
                SCREEN,
                viewer.recording,
                self._image,
                self._names,
                self._shown_trends,
                self._annotated,
                self.shown.span,
            )
            for each in study.kind.teacher().undecided_events(study) if run and run.taught else ():
                left, right = self._x_of(each.start), self._x_of(each.end)
                if left == right:
                    continue
                proposed = QRectF(left, area.top(), right - left, area.height())
                painter.setPen(pen("#ffffff", 1, dashed=True))
                painter.drawRect(proposed)
                if proposed.width() > 24:
                    Font(10, bold=True).write(painter, proposed.adjusted(3, 0, -2, 0), f"{each.name}?", "#ffffff", LEFT)
        return picture

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            trends, point = self._shown_trends, QPointF(event.pos())
            rows = trend_rows(split_timeline(QRectF(self.rect()), True)[1], trends) if trends else []
            words = next(
                (words for words, box in rows if box.top() <= point.y() <= box.bottom()), "Clusters by channel"
            )
            QToolTip.showText(event.globalPos(), plain_tip(f"{words}. {TIP}"), self)
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom.step(self._wheel.notches(event.angleDelta().y()), self._time_at(event.position().x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        viewer = self._viewer
        viewer.change_page(start=round(self._time_at(event.position().x()) - viewer.page.seconds / 2))
        viewer.jumped.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
