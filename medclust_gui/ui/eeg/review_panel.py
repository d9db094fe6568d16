"""What is worth a look: unusual moments, named events, the scatter, left against right, and the file's annotations."""

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.eeg.unusual import SHARP, Unusual, involved
from medclust_gui.figures.eeg.charts import asymmetry_chart, scatter_chart
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.eeg.events_page import TIP as EVENTS_TIP
from medclust_gui.ui.eeg.events_page import EventsPage
from medclust_gui.ui.eeg.moments import WAITING, MomentList
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import column, label, plain_tip, set_tone
from medclust_gui.workflows.eeg.review import Review, review_of


class ReviewPanel(QTabWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.tabBar().setExpanding(True)
        self.tabBar().setStyleSheet("QTabBar::tab { padding: 5px 4px; }")  # all five must fit a narrow dock
        self._viewer, self._session = viewer, viewer.session
        self._scatter_stale = True
        tips = {
            "Unusual": "Sharp transients, rhythms and prominent runs, the most unusual first.",
            "Events": EVENTS_TIP,
            "Scatter": "Every segment on two principal components. Draw round some to select them in the traces.",
            "Sides": "Band power of each left channel against its mirror on the right.",
            "Notes": "The annotations in the file.",
        }
        self.unusual = MomentList(viewer, "Unusual", tips["Unusual"], {"Time": 68, "Channel": 72, "What": 60})
        self.events = EventsPage(viewer)
        self.notes = MomentList(viewer, "Annotations", tips["Notes"], {"Time": 68, "Text": 60})
        self.scatter = ChartWidget(WAITING, lasso=True)
        self.sides, self.flags = ChartWidget(WAITING), label()
        self._sides_page = QWidget()
        self._sides_page.setLayout(column(self.flags, self.sides, margin=4))
        pages: tuple[QWidget, ...] = (self.unusual, self.events, self.scatter, self._sides_page, self.notes)
        for page, (title, tip) in zip(pages, tips.items(), strict=True):
            self.setTabToolTip(self.addTab(page, title), plain_tip(tip))

        self._show_notes()
        viewer.moved.connect(self._show_notes)
        self.scatter.lassoed.connect(self._select_segments)
        self.scatter.point_clicked.connect(lambda _, segment: self._select_segments(np.array([segment])))
        self.currentChanged.connect(self._draw_scatter)
        viewer.reviewed.connect(self._refresh)

    def _show_notes(self) -> None:
        recording = self._viewer.recording
        annotations, caption = recording.annotations, "" if recording.annotations else "This file has no annotations."
        if self._session.blinded and not self._viewer.page.annotations:
            annotations, caption = (), "They may hold another reader's opinion. Shift+A shows them."
        self.notes.show_entries(
            annotations,
            lambda note: (recording.clock(note.onset), note.text),
            lambda note: [Span(note.onset, note.onset + note.duration)],
            caption,
        )

    def _refresh(self) -> None:
        study, self._scatter_stale = self._viewer.study, True
        self._session.drop("scatter")
        self.scatter.show_message(WAITING)
        if not self._session.has_run:
            self._session.drop("events")
            for moments in (self.unusual, self.events):
                moments.clear()
            return

        def find_events(_: object) -> Review:
            review = review_of(study)
            _ = review.burdens
            return review

        self._session.submit("events", find_events, self.events.show_review, quiet=True)
        self._show_unusual()
        self._show_sides()
        self._draw_scatter()

    def _show_unusual(self) -> None:
        viewer, prepared = self._viewer, self._viewer.study.run.prepared
        colouring = review_of(viewer.study).on(prepared.montage.traces)
        rhythmic = {(run.start, run.end): run for run in prepared.runs}

        def cells(event: Unusual) -> tuple[str, ...]:
            segments = prepared.segments
            code = colouring.codes_at(segments.trace[event.segment], segments.middle[[event.segment]])[0]
            run = rhythmic.get((event.start, event.end))
            what = f"{run.name}, {run.hertz:.1f} Hz" if run else event.reason
            what += f", {event.end - event.start:.0f} s" if event.reason != SHARP else ""
            return (
                viewer.recording.clock(event.start),
                prepared.trace_of(event.segment).name,
                f"{colouring.own_names[code]} ✓" if code in colouring.own_names else what,
            )

        def spans(event: Unusual) -> list[Span]:
            joins = involved(event, prepared.segments, prepared.prominence).items()
            return [Span(start, event.end, (Place.of(prepared.montage.traces[row]),)) for row, start in joins]

        caption = "U goes to the next; keys 1 to 8 label it." if prepared.unusual else "Too short to rank anything."
        if viewer.study.state.unaided:
            caption = "The software's ranking is withheld in this reading."
        self.unusual.show_entries(prepared.unusual, cells, spans, caption)

    def _show_sides(self) -> None:
        sides = self._viewer.study.run.prepared.asymmetry
        self.flags.setText(" ".join(sides.statements))
        set_tone(self.flags, "notice" if sides.flags else "muted")
        self.setTabText(self.indexOf(self._sides_page), "Sides !" if sides.flags else "Sides")
        if sides.left:
            self.sides.show_chart(asymmetry_chart(sides))
        else:
            self.sides.show_message("")

    def _draw_scatter(self) -> None:
        if self._scatter_stale and self._session.has_run and self.currentWidget() is self.scatter:
            study, self._scatter_stale = self._viewer.study, False
            self.scatter.show_message("Drawing…")
            self.scatter.select([])
            self._session.submit("scatter", lambda _: scatter_chart(study), self.scatter.show_chart, quiet=True)

    def _select_segments(self, segments: np.ndarray) -> None:
        self._viewer.jump_to(self._viewer.spans_of(segments))
