"""The list of events, where the reader joins, trims and deletes them."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QTableView

from medclust_gui.eeg.events import Event
from medclust_gui.eeg.labelling import Span
from medclust_gui.jobs.wording import counted
from medclust_gui.ui.eeg.moments import MomentList
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import action, action_button, described, row
from medclust_gui.workflows.eeg.event_edits import deleted, joined, trimmed
from medclust_gui.workflows.eeg.review import Review

TIP = "What you have named, merged across the channels."
NO_EVENTS = "No events yet. Confirm a cluster's name, or select a segment or a span and label it."
LISTED_BURDENS = 3


class EventsPage(MomentList):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer, "Events", TIP, {"Time": 68, "Name": 96, "s": 46, "Begins on": 60})
        self._session = viewer.session
        self._state: object = None  # that the list shows
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        edge = "Select an event, then click or drag in the traces where it should"
        self.join = action(self, "&Join events", "Make the selected events one", self._join, "J")
        self.trim_start = action(self, "Trim event's start", f"{edge} start", lambda: self._trim(start=True), "[")
        self.trim_end = action(self, "Trim event's end", f"{edge} end", lambda: self._trim(start=False), "]")
        self.delete = action(self, "&Delete events", "Their pieces become Background", self._delete, "Del")
        self.edits = (self.join, self.trim_start, self.trim_end, self.delete)
        buttons = map(action_button, self.edits, ("Join", "Trim start", "Trim end", "Delete"))
        self.by_name = described(
            QCheckBox("Join and drop fragments by name"),
            "Join and drop fragments by name",
            "A seizure bridges 10 s and lasts 3 s or more; each spike counts. Unticked, all names bridge 1 s.",
        )
        self.by_name.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stack.addLayout(row(*buttons))
        self.stack.addWidget(self.by_name)
        self.by_name.clicked.connect(self._choose_rules)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        viewer.selected.connect(self._enable)
        self._session.changed.connect(self._enable)
        self._enable()

    def show_review(self, review: Review) -> None:
        clock, before = self._viewer.recording.clock, self.chosen[:1]
        lines = [f"{each.name}: {each.count:,} ×, {each.seconds:,.1f} s, {each.share:.1%}" for each in review.burdens]
        more = [f"and {len(lines) - LISTED_BURDENS} more names"] if len(lines) > LISTED_BURDENS else []

        def cells(event: Event) -> tuple[str, ...]:
            return clock(event.onset), event.name, f"{event.duration:.1f}", review.begins_on(event, 8)

        def spans(event: Event) -> list[Span]:
            return [Span(event.onset, event.end, event.places)]

        lines = lines[:LISTED_BURDENS] + more or [NO_EVENTS]
        if review.open_runs:
            lines.append(f"{counted(len(review.open_runs), 'rhythmic run')} still to name, under Unusual.")
        self.show_entries(review.events, cells, spans, "\n".join(lines))
        self._state = review.state
        for old in before:  # what is left of it stays selected, so that its other edge can be trimmed next
            alike = (each.name == old.name and each.onset < old.end and each.end > old.onset for each in review.events)
            if (at := next((at for at, is_it in enumerate(alike) if is_it), None)) is not None:
                self.select_quietly(at)
        self._enable()

    def _enable(self) -> None:
        state = self._session.study.state
        shown = (
            getattr(self._state, "edits", None) is state.edits and getattr(self._state, "groups", None) is state.groups
        )
        count = len(self.chosen) if shown else 0
        self.join.setEnabled(count > 1)
        self.delete.setEnabled(count > 0)
        for edge in (self.trim_start, self.trim_end):
            edge.setEnabled(count == 1 and (bool(self._viewer.selection) or self._viewer.clicked is not None))
        with QSignalBlocker(self.by_name):
            self.by_name.setChecked(state.edits.events_by_name)

    def _choose_rules(self, by_name: bool) -> None:
        self._session.decide("Change how events are made", lambda study: study.edited(events_by_name=by_name))

    def _join(self) -> None:
        self._session.decide("Join events", lambda study: joined(study, self.chosen))

    def _delete(self) -> None:
        self._session.decide("Delete events", lambda study: deleted(study, self.chosen))

    def _trim(self, start: bool) -> None:
        """A click selects a whole segment, which can last seconds, but the edge goes where it fell."""
        viewer, (event,) = self._viewer, self.chosen
        times = [time for span in viewer.selection for time in (span.start, span.end)]
        times = times if viewer.clicked is None else [viewer.clicked]
        edges = (min(times), None) if start else (None, max(times))
        self._session.decide("Trim event", lambda study: trimmed(study, event, *edges))
