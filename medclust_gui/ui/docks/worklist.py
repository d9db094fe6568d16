"""The Worklist panel: a batch's cases, with the next one loading while the present one is read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.docks.worklist_model import SHOWN_STATUSES, WorklistModel
from medclust_gui.ui.docks.worklist_table import WorklistTable
from medclust_gui.ui.widgets.controls import action, action_button, build, column, described, label, row
from medclust_gui.ui.workers import Workers

if TYPE_CHECKING:
    from collections.abc import Iterator

    from medclust_gui.workflows.batch.worklist import Entry

EMPTY = "Drop a folder of patients on the window, or open one, to read its cases one after another."
GATHER_MS = 100  # names arrive by the hundred, and are shown together


class WorklistPanel(QWidget):
    chosen = Signal(Path)
    upcoming_changed = Signal()

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self._seen: set[Path] = set()
        self._upcoming: Path | None = None
        self._name_jobs = 0
        self.model = WorklistModel(self)
        self.table = WorklistTable(self.model)
        self.count = label(EMPTY, "muted")
        self.filter = described(build(QLineEdit, placeholderText="Filter"), "Filter", "Show rows with all these words.")
        self.shown = described(QComboBox(), "Status", "Show only the cases of this status.")
        self.shown.addItems(list(SHOWN_STATUSES))
        self.next = action(
            self, "&Next case", "Open the next unsigned case of the worklist", self._open_next, "Ctrl+N", repeats=False
        )
        self.export = action(self, "Export all si&gned…", "Export every signed case of the list", None, "Ctrl+Alt+E")
        self.stop = action(self, "Stop", "Stop the batch. Opening its folder again resumes it")
        self._stop_button = action_button(self.stop)
        self._stop_button.hide()
        buttons = row(action_button(self.next), None, self._stop_button, action_button(self.export))
        self.setLayout(column(row(self.filter, self.shown), self.table, self.count, buttons, margin=6))

        self._gather = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._gather.timeout.connect(self.model.arrange)
        self.model.modelReset.connect(self._refresh)
        self.filter.textChanged.connect(self._narrow)
        self.shown.currentIndexChanged.connect(self._narrow)
        self.table.wanted.connect(self._open)
        self.setFocusProxy(self.table)
        self._refresh()

    def show_entries(self, entries: Sequence["Entry"]) -> None:
        """Begin another list."""
        self._workers.drop_owned(self)
        self._seen.clear()
        self.model.entries.clear()
        self.filter.clear()
        self.shown.setCurrentIndex(0)
        self.update_entries(entries)

    def update_entries(self, entries: Sequence["Entry"], replacing: Path | None = None) -> None:
        if replacing is not None and replacing not in {entry.project for entry in entries}:
            self.model.entries.pop(replacing, None)
        self.model.put(entries)
        self.model.arrange()
        if nameless := [entry for entry in entries if not self.model.entries[entry.project].patient]:
            self._name_jobs += 1
            job = partial(_patients, sorted(nameless, key=lambda entry: entry.urgency))
            self._workers.submit(("patients", self._name_jobs), job, each=self._name, owner=self, quiet=True)

    def show_running(self, running: bool) -> None:
        self._stop_button.setVisible(running)

    def follow(self, project: Path | None) -> None:
        """Mark the open case, and read its row again, as it may just have been saved."""
        self.model.current = project
        self.model.arrange()
        self.table.show_current()
        if project is not None and project in self.model.entries:
            self._seen.add(project)
            self._refresh()
            job = partial(_read, project)
            self._workers.submit(("worklist", project), job, self.update_entries, owner=self, quiet=True)

    @property
    def signed(self) -> list["Entry"]:
        return [entry for entry in self.model.entries.values() if entry.status == "signed"]

    @property
    def upcoming(self) -> Path | None:
        """The topmost unsigned case not yet seen. When all have been, the one after the open case, going round."""
        model = self.model
        at = model.row_of(model.current)
        in_turn = model.rows if at is None else model.rows[at + 1 :] + model.rows[:at]
        unseen = (entry for entry in model.rows if entry.project not in self._seen and entry.project != model.current)
        return next((entry.project for entry in (*unseen, *in_turn) if entry.status == "draft"), None)

    def _name(self, found: tuple[Path, str, str]) -> None:
        project, patient, date = found
        if entry := self.model.entries.get(project):
            self.model.put([replace(entry, patient=patient, date=date)])
            if not self._gather.isActive():
                self._gather.start()

    def _narrow(self) -> None:
        self.model.narrow(self.filter.text(), SHOWN_STATUSES[self.shown.currentText()])

    def _refresh(self) -> None:
        entries = self.model.entries.values()
        statuses = Counter(entry.status for entry in entries)
        signed, drafts = statuses.pop("signed", 0), statuses.pop("draft", 0)
        statuses["hidden by the filter"] = len(entries) - len(self.model.rows)
        counts = [f"{signed} of {signed + drafts} signed", *(f"{n} {what}" for what, n in statuses.items() if n)]
        self.count.setText(", ".join(counts) if entries else EMPTY)
        self.export.setEnabled(signed > 0)
        upcoming = self.upcoming
        self.next.setEnabled(upcoming is not None)
        if upcoming != self._upcoming:
            self._upcoming = upcoming
            self.upcoming_changed.emit()

    def _open(self, entry: "Entry") -> None:
        if entry.status == "refused":
            self._workers.refused.emit(UserError(f"{entry.name} was not analysed. {entry.headline.text}"))
        elif entry.status == "waiting":
            self._workers.refused.emit(UserError(f"{entry.name} has not been analysed yet."))
        else:
            self.chosen.emit(entry.project)

    def _open_next(self) -> None:
        self.chosen.emit(self.upcoming)


def _read(project: Path, _: Progress) -> list["Entry"]:
    from medclust_gui.workflows.batch.worklist import read_entry

    return [read_entry(project)]


def _patients(entries: Sequence["Entry"], progress: Progress) -> "Iterator[tuple[Path, str, str]]":
    from medclust_gui.workflows.batch.patients import patients_of

    return patients_of(entries, progress)
