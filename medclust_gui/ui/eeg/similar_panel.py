"""More like this: the waves that match a selected spike, their average and its voltage map."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSpinBox, QWidget

from medclust_gui.eeg.channels import MIN_EEG_RATE
from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.eeg.montage import RECORDED
from medclust_gui.eeg.similar import (
    LEAST_MATCH,
    MOST_AVERAGED,
    MOST_MATCHES,
    PEAK_S,
    Matches,
    find_similar,
)
from medclust_gui.figures.eeg.average import Average, average_of, draw_map, draw_waves
from medclust_gui.figures.palette import SCREEN
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.eeg.moments import MomentList
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import button, column, described, label, row
from medclust_gui.ui.workers import Stopped
from medclust_gui.workflows.eeg.prepared import montage_for

WIDTH, PICTURE_HEIGHT, MAP_SHARE = 224, 330, 0.48


class AverageView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        described(self, "Average wave", "The average of the matches, and its field at the peak against the mean.")
        self.setMinimumHeight(PICTURE_HEIGHT // 2)
        self.average: Average | None = None

    def show_average(self, average: Average | None) -> None:
        self.average = average
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(box, QColor(SCREEN.background))
            if self.average:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_waves(painter, box.adjusted(0, 0, 0, -MAP_SHARE * box.height()), self.average, SCREEN)
                draw_map(painter, box.adjusted(0, (1 - MAP_SHARE) * box.height(), 0, 0), self.average.peak, SCREEN)


class SimilarPanel(QWidget):
    label_wanted = Signal(str)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._session = viewer, viewer.session
        self._matches: Matches | None = None
        self.view = AverageView()
        self.least = QSpinBox(minimum=round(100 * LEAST_MATCH), maximum=99, suffix="%")
        described(self.least, "Least match", "How alike in shape and field a wave must be.")
        self.list = MomentList(
            viewer, "Similar waves", "The best match first. Keys 1 to 8 label it.", {"Time": 92, "Match": 50}
        )
        self.label_all = button("Label all as Spike", "Check the poorest matches first.", self._label_all)
        stack = column(
            row(label("Least match", "muted", wrap=False), self.least, button("Close", "Hide this panel.", self.hide)),
            self.view,
            self.list,
            self.label_all,
            margin=2,
        )
        stack.setStretch(1, 2)
        stack.setStretch(2, 1)
        self.setLayout(stack)
        self.setFixedWidth(WIDTH)
        self.least.valueChanged.connect(self._list_matches)
        self.hide()

    def search(self) -> None:
        viewer = self._viewer
        rows = [row for row in viewer.selection_by_row if viewer.traces[row].rate >= MIN_EEG_RATE]
        rows = [row for row in rows if viewer.traces[row].analysed] or rows
        start = min((span.start for span in viewer.selection), default=0)
        end = max((span.end for span in viewer.selection), default=0)
        job = partial(find_similar, viewer.recording, viewer.traces, rows, start, end)
        self._session.submit("similar", job, self._show_matches, self._explain)

    def _explain(self, error: UserError) -> None:
        if not isinstance(error, Stopped):
            self._session.said.emit(str(error))

    def _show_matches(self, matches: Matches) -> None:
        self._matches = matches
        with QSignalBlocker(self.least):
            self.least.setValue(round(100 * matches.beyond_chance))
        self.show()
        self._list_matches()

    def _span(self, at: int) -> Span:
        assert self._matches
        time = float(self._matches.times[at])
        return Span(max(time - PEAK_S, 0), time + PEAK_S, (Place.of(self._matches.lead),))

    def _list_matches(self) -> None:
        viewer, matches = self._viewer, self._matches
        if matches is None:
            return
        count = int(np.count_nonzero(np.round(100 * matches.scores) >= self.least.value()))
        caption = f"{count:,}{' or more' if count == MOST_MATCHES else ''} with the chosen one"
        if count > MOST_AVERAGED:
            caption += f"; the best {MOST_AVERAGED} are averaged"

        def cells(at: int) -> tuple[str, str]:
            return viewer.recording.clock(float(matches.times[at]), 1), f"{matches.scores[at]:.0%}"

        self.list.show_entries(range(count), cells, lambda at: [self._span(at)], f"{caption}.")
        self.label_all.setEnabled(bool(count))
        self.view.show_average(None)
        if count:
            recorded, band = (
                montage_for(viewer.recording, viewer.study.state.settings, RECORDED).traces,
                viewer.page.band,
            )
            job = partial(average_of, viewer.recording, matches, count, recorded, band)
            self._session.submit("average", lambda _: job(), self.view.show_average, quiet=True)

    def _label_all(self) -> None:
        self._viewer.select([self._span(at) for at in self.list.rows.entries])
        self.label_wanted.emit("Spike")
