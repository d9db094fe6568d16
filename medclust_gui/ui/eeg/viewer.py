"""What the EEG views share: the page, the montage shown, and the selection. None of it is saved or undone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.eeg.labelling import Counterparts, Label, Place, Span, spans_by_trace, spans_of
from medclust_gui.eeg.montage import MONTAGES, RECORDED, Montage, Trace, own_montage
from medclust_gui.eeg.recording import Recording
from medclust_gui.figures.eeg.layout import Page, fitting_sensitivity
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.eeg.own_montages import saved_montages
from medclust_gui.ui.session import Session
from medclust_gui.workflows.eeg.prepared import EegStudy, display_band, montage_for
from medclust_gui.workflows.eeg.review import Colouring, review_of

USUAL_ROWS = 26
LEAD_IN = 0.3  # of a page, shown before what was jumped to


class Viewer(QObject):
    moved = Signal()  # the page, the rows or their colours
    selected = Signal()
    jumped = Signal()  # something asked to be seen in the traces
    reviewed = Signal()  # the clusters, their names or the labels

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.recording: Recording = session.study.source
        self._clustered_montage = self.study.state.settings.montage
        self.montage: Montage = montage_for(self.recording, self.study.state.settings)
        self._usual_band = band = display_band(self.study)
        self.page = Page(sensitivity=fitting_sensitivity(self.recording, self.traces, band), band=band)
        self.rows = range(min(len(self.traces), USUAL_ROWS))
        self.coloured = True
        self.selection: tuple[Span, ...] = ()
        self.selection_by_row: dict[int, np.ndarray] = {}
        self.clicked: float | None = None  # the time under the click that made the selection
        self.colouring: Colouring | None = None
        self._reviewed: object = None
        session.changed.connect(self.follow_study)
        session.selection_changed.connect(self.moved)

    @property
    def study(self) -> EegStudy:
        return self.session.study

    @property
    def traces(self) -> tuple[Trace, ...]:
        return self.montage.traces

    @property
    def colours(self) -> list[str | None]:
        """For each code. None for what is hidden."""
        if not self.session.has_run:
            return []
        colours = enumerate(review_of(self.study).colours)
        return [colour if self.coloured and code not in self.session.hidden else None for code, colour in colours]

    def follow_study(self) -> None:
        state = self.study.state
        if (band := display_band(self.study)) != self._usual_band:
            self._usual_band = band
            self.change_page(band=replace(self.page.band, notch=band.notch))
        changed = state.settings.montage != self._clustered_montage
        self._clustered_montage = state.settings.montage
        reviewed = (self.study.partition, state.edits) if self.session.has_run else None
        if reviewed != self._reviewed or self._wanted_montage(changed) != self.montage:
            self.show_montage(self._wanted_montage(changed).name)
        if reviewed != self._reviewed:
            self._reviewed = reviewed
            self.reviewed.emit()

    def _wanted_montage(self, clustered: bool) -> Montage:
        return self._montage(self._clustered_montage if clustered else self.montage.name)

    def _montage(self, name: str) -> Montage:
        """One of the reader's own that this recording cannot give falls back, as a standard one does."""
        settings = self.study.state.settings
        if name in MONTAGES:
            return montage_for(self.recording, settings, name)
        try:
            return own_montage(self.recording, name, saved_montages().get(name, ""), settings.doubtful_unit)
        except UserError:
            note = f"This recording has none of the channels of “{name}”. It is shown as recorded."
            return replace(montage_for(self.recording, settings, RECORDED), notes=(note,))

    def show_montage(self, name: str) -> None:
        all_shown = len(self.rows) == len(self.traces)
        self.montage = self._montage(name)
        if self.montage.notes and (self.montage.name != name or name not in MONTAGES):
            self.session.said.emit(self.montage.notes[0])
        self.colouring = review_of(self.study).on(self.traces) if self.session.has_run else None
        self.show_rows(self.rows.start, max(len(self.rows), USUAL_ROWS) if all_shown else len(self.rows))
        self.select(self.selection, self.clicked)

    def show_rows(self, first: int, count: int) -> None:
        count = min(max(count, 1), len(self.traces))
        first = min(max(first, 0), len(self.traces) - count)
        self.rows = range(first, first + count)
        self.moved.emit()

    def change_page(self, **changes: Any) -> None:
        page = replace(self.page, **changes)
        self.page = replace(page, start=max(min(page.start, self.recording.duration - page.seconds), 0.0))
        self.moved.emit()

    def turn(self, pages: float) -> None:
        """Pages that would show only a pause are skipped."""
        page = self.page
        start = page.start + pages * page.seconds
        if not any(self.recording.between(start, start + page.seconds)):
            if pages > 0:
                start = next((each.start for each in self.recording.between(start, np.inf)), start)
            else:
                start = max((each.end for each in self.recording.between(0, start)), default=0) - page.seconds
        self.change_page(start=start)

    def select(self, spans: Sequence[Span], clicked: float | None = None) -> None:
        self.selection, self.clicked = tuple(spans), clicked
        self.selection_by_row = spans_by_trace([Label("", self.selection)], {"": 0}, Counterparts.among(self.traces))
        self.selected.emit()

    def spans_of(self, segments: Sequence[int] | np.ndarray) -> tuple[Span, ...]:
        prepared = self.study.run.prepared
        return spans_of(prepared.segments, prepared.montage.traces, np.asarray(segments, int))

    def segment_span(self, row: int, time: float) -> Span | None:
        """The segment under this point, as a span of the trace shown."""
        index = self.colouring.segments_at(row, np.array([time]))[0] if self.colouring else -1
        if index < 0:
            return None
        return replace(self.spans_of([index])[0], places=(Place.of(self.traces[row]),))

    def jump_to(self, spans: Sequence[Span]) -> None:
        """Select these, and bring the earliest into view."""
        self.select(spans)
        if not spans:
            return
        first = min(spans, key=lambda span: span.start)
        if not self.page.start <= first.start <= first.end <= self.page.end:
            self.change_page(start=round(first.start - LEAD_IN * self.page.seconds))
        rows = Counterparts.among(self.traces).of_span(first)
        if rows and rows.isdisjoint(self.rows):
            self.show_rows(min(rows) - len(self.rows) // 2, len(self.rows))
        self.jumped.emit()
