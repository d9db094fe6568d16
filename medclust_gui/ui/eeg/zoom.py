"""A part of a long recording, for the timeline to show in place of the whole."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.eeg.trends import Trends, compute_trends
from medclust_gui.figures.eeg.timeline import timeline_codes
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.workflows.eeg.measures import trend_sides

LENGTHS_S = (4 * 3600, 3600, 900, 240)
JOB = "zoomed timeline"


@dataclass(frozen=True, eq=False)
class Part:
    span: tuple[float, float]
    codes: np.ndarray | None
    trends: Trends | None


class Zoom(QObject):
    """It follows the page. The last part stays on show until the next is ready."""

    changed = Signal()

    def __init__(self, viewer: Viewer, columns: int, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer, self._columns, duration = viewer, columns, viewer.recording.duration
        self._lengths = [duration, *(each for each in LENGTHS_S if each < 0.75 * duration)]
        self._level, self._wanted, self._page_start = 0, (0.0, duration), viewer.page.start
        self.part: Part | None = None
        viewer.moved.connect(self._follow_page)
        viewer.reviewed.connect(self._compute)

    def step(self, by: int, about: float | None = None) -> None:
        """In if positive, about this time or else the page."""
        level = min(max(self._level + by, 0), len(self._lengths) - 1)
        if level != self._level:
            self._level = level
            self._centre(self._viewer.page.start if about is None else about)

    def _follow_page(self) -> None:
        page, before = self._viewer.page, self._page_start
        self._page_start = page.start
        if page.start != before and not page.shows(*self._wanted):
            self._centre(page.start)

    def _centre(self, time: float) -> None:
        length = self._lengths[self._level]
        start = max(min(round(time - length / 2), self._lengths[0] - length), 0.0)
        self._wanted = start, start + length
        self._compute()

    def _compute(self) -> None:
        session, study, span = self._viewer.session, self._viewer.study, self._wanted
        if not self._level:
            session.drop(JOB)
            self._show(None)
            return
        has_run = session.has_run

        def compute(progress: Progress) -> Part:
            trends = compute_trends(study.source, trend_sides(study), self._columns, False, progress, span)
            return Part(span, timeline_codes(study, self._columns, span) if has_run else None, trends)

        session.submit(JOB, compute, self._show, lambda _: None, quiet=True)

    def _show(self, part: Part | None) -> None:
        if part is not self.part:
            self.part = part
            self.changed.emit()
