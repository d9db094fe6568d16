"""The open case: its history, what is selected in it, and the analysis that keeps up with its settings."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.history import History
from medclust_gui.review.run import Run
from medclust_gui.ui.workers import Job, Stopped, Workers
from medclust_gui.workflows.study import Study

RUNS_KEPT = 6  # for comparing


class Session(QObject):
    changed = Signal()  # `study` or `problem` is new
    selection_changed = Signal()  # `selected` or `hidden` is new
    said = Signal(str)  # for the status bar
    warned = Signal(str)  # stays in sight until it is replaced, or emptied
    refused = Signal(UserError)  # for a message box
    place_wanted = Signal(object)  # for the workspace's `go_to`
    reopen_wanted = Signal(object)  # read the same file again with these options

    def __init__(self, study: Study, workers: Workers, project: Path | None = None, stamp: str = "") -> None:
        super().__init__()
        self.study, self.project = study.showing_stale(), project
        self.stamp = stamp  # of the project file, as this window last read or wrote it
        self.history = History(study.state)
        self.saved_serial: int | None = self.history.serial
        self.runs: deque[Run] = deque([self.study.run] if self.has_run else [], RUNS_KEPT)
        self.blinded = False  # the views must offer no other reader's opinion
        self.contested = False  # it is shown beside other readers' reviews, so as it was saved
        self.problem = ""  # why the analysis of the present settings failed
        self.selected: tuple[int, ...] = ()  # indices into study.partition.clusters
        self.hidden: frozenset[int] = frozenset()
        self.workers = workers
        self._asked = ""
        self._deciding = False
        self._delivered = 0
        self._listed = self._cluster_slots()

    @property
    def has_run(self) -> bool:
        return self.study.state.run is not None

    @property
    def unsaved(self) -> bool:
        return self.history.serial != self.saved_serial

    def submit(self, key: Hashable, job: Job, done: Any = None, failed: Any = None, **how: Any) -> None:
        """As `Workers.submit`; the job ends with this case."""
        self.workers.submit((id(self), key), job, done, failed, owner=self, **how)

    def drop(self, key: Hashable) -> None:
        self.workers.drop((id(self), key))

    def close(self) -> None:
        self.workers.drop_owned(self)

    def decide(self, label: str, decision: Callable[[Study], Study], gesture: object = None) -> None:
        """Make one undoable step. A UserError from `decision` is shown, and changes nothing."""
        try:
            study = decision(self.study)
        except UserError as error:
            self.refused.emit(error)
            return
        if study.state is self.study.state:
            return
        if self.study.state.signature is not None and study.state.signature is None:
            self.said.emit("The case is a draft again. Undo brings the signature back.")
            gesture = None
        self.history.push(label, study.state, gesture)
        self._follow_history()

    def decide_slowly(self, label: str, decision: Callable[[Study, Progress], Study]) -> None:
        """As `decide`, in a worker. If the case changes meanwhile, the decision is dropped rather than misapplied."""
        before = self.study

        def finish(after: Study) -> None:
            self._deciding = False
            if self.study.state is before.state:
                self.decide(label, lambda _: after)
            else:
                self.refused.emit(UserError(f"“{label}” was not carried out, because the case changed meanwhile."))

        def fail(error: UserError) -> None:
            self._deciding = False
            if not isinstance(error, Stopped):
                self.refused.emit(error)

        self._deciding = True
        self.submit("decision", lambda progress: decision(before, progress).warmed(), finish, fail)

    def change_settings(self, **changes: Any) -> None:
        """Steps of one setting undo as one, unless a result was shown in between."""
        self.decide("Change settings", lambda study: study.with_settings(**changes), (*changes, self._delivered))

    def undo(self) -> None:
        """A decision that is still being worked out is the last one, so it is the one taken back."""
        if self._deciding:
            self._deciding = False
            self.drop("decision")
        else:
            self.history.undo()
            self._follow_history()

    def redo(self) -> None:
        self.history.redo()
        self._follow_history()

    def select(self, clusters: Iterable[int]) -> None:
        if (selected := tuple(sorted(clusters))) != self.selected:
            self.selected = selected
            self.selection_changed.emit()

    def hide(self, clusters: Iterable[int]) -> None:
        if (hidden := frozenset(clusters)) != self.hidden:
            self.hidden = hidden
            self.selection_changed.emit()

    def analyse(self) -> None:
        """Bring the run up to date, unless it is, or that is under way."""
        state = self.study.state
        if not state.stale:
            self._asked = self.problem = ""
            self.drop("analysis")
        elif state.request != self._asked:
            self._asked, self.problem = state.request, ""
            study = self.study
            self.submit("analysis", lambda progress: study.analysed(progress).warmed(), self._deliver, self._fail)

    def retry(self) -> None:
        self._asked = ""
        self._follow_history()

    def _deliver(self, study: Study) -> None:
        self._delivered += 1
        self.history.deliver(study.run)
        self._follow_history()

    def _fail(self, error: UserError) -> None:
        self.problem = str(error)
        self.changed.emit()

    def _follow_history(self) -> None:
        self.study = self.study.at(self.history.state)
        if self.has_run and self.study.run not in self.runs:
            self.runs.append(self.study.run)
        if (listed := self._cluster_slots()) != self._listed:
            self._listed, self.selected, self.hidden = listed, (), frozenset()
        self.analyse()
        self.changed.emit()

    def _cluster_slots(self) -> list[int]:
        return [cluster.slot for cluster in self.study.partition.clusters] if self.has_run else []
