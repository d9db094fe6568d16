"""The whole recording at a glance: clusters by channel. A click goes there."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.figures.eeg.timeline import draw_timeline, timeline_area, timeline_codes, timeline_image
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import pen
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import plain_tip

COLUMNS = 600  # no more than its pixels on a small screen, so that no column is dropped
HEIGHT = 98


class Timeline(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(accessibleName="Timeline")
        self.setToolTip(
            plain_tip("The whole recording: clusters by channel. Click to go there. White ticks mark the selection.")
        )
        self.setFixedHeight(HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._viewer = viewer
        self.codes: np.ndarray | None = None
        self._names: list[str] = []
        self._image: QImage | None = None
        self._painted_with: object = None
        viewer.reviewed.connect(self._compute)
        self._selected = np.empty(0)
        viewer.moved.connect(self.update)
        viewer.selected.connect(self._mark_selection)

    def _compute(self) -> None:
        study, session = self._viewer.study, self._viewer.session
        self.codes = None
        if session.has_run:
            self._names = study.run.prepared.channel_names
            session.submit("timeline", lambda _: timeline_codes(study, COLUMNS), self._show, quiet=True)
        else:
            session.drop("timeline")
            self._image = None

    def _show(self, codes: np.ndarray) -> None:
        self.codes, self._painted_with = codes, None
        self.update()

    def _mark_selection(self) -> None:
        starts = np.array([span.start for span in self._viewer.selection]) / self._viewer.recording.duration
        self._selected = np.unique((starts.clip(0, 1) * COLUMNS).round()) / COLUMNS
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        viewer, box = self._viewer, QRectF(self.rect())
        chosen = viewer.session.selected
        if self.codes is not None and self._painted_with != (viewer.colours, chosen):
            self._painted_with = (viewer.colours, chosen)
            self._image = timeline_image(self.codes, viewer.colours, SCREEN, chosen)
        area, duration = timeline_area(box), viewer.recording.duration
        left, width = (
            area.width() * min(seconds / duration, 1) for seconds in (viewer.page.start, viewer.page.seconds)
        )
        with QPainter(self) as painter:
            painter.fillRect(box, QColor(SCREEN.background))
            draw_timeline(painter, box, SCREEN, viewer.recording, self._image, self._names)
            painter.setPen(pen("#ffffff", 2))
            marks = (area.left() + self._selected * area.width()).tolist()
            painter.drawLines([QLineF(x, area.bottom() - 2, x, area.bottom() + 3) for x in marks])
            painter.drawRect(QRectF(area.left() + left - 1, area.top() - 1, width + 2, area.height() + 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        area, viewer = timeline_area(QRectF(self.rect())), self._viewer
        time = (event.position().x() - area.left()) / area.width() * viewer.recording.duration
        viewer.change_page(start=round(time - viewer.page.seconds / 2))
        viewer.jumped.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
