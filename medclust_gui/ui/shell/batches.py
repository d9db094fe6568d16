"""Starts a batch from the window, fills the worklist as it runs, and exports its signed cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import counted, some_of
from medclust_gui.ui.docks.worklist import WorklistPanel
from medclust_gui.ui.shell.opener import Opener
from medclust_gui.ui.shell.teaching import standing_examples
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import label
from medclust_gui.ui.widgets.settings_form import SettingsForm
from medclust_gui.ui.workers import Stopped, Workers
from medclust_gui.workflows.registry import command_named, kind_named

if TYPE_CHECKING:
    from medclust_gui.figures.batch_run import Update
    from medclust_gui.workflows.batch.dropped import Several
    from medclust_gui.workflows.batch.inputs import Input
    from medclust_gui.workflows.batch.worklist import Entry

START, ELSEWHERE, ONE_ONLY = "Analyse all", "Put the results elsewhere…", "Open only one"
NOUNS = {"ct": "scan", "eeg": "recording", "table": "table"}


class Batches(QObject):
    listed = Signal(str)  # the worklist holds another batch, of this kind of data
    said = Signal(str)

    def __init__(self, window: QWidget, workers: Workers, opener: Opener, worklist: WorklistPanel) -> None:
        super().__init__(window)
        self._window, self._workers, self._opener, self._worklist = window, workers, opener, worklist
        self.exporting = False
        self.opens_first = False  # until the reader has chosen a case, or been given one
        opener.found_several.connect(self._offer)
        opener.listed.connect(self._list)
        worklist.stop.triggered.connect(self._stop)
        worklist.export.triggered.connect(self._export_signed)

    def _list(self, entries: Sequence["Entry"]) -> None:
        self._stop()
        self._begin_list(entries)
        readable = (entry.project for entry in self._worklist.model.rows if entry.status != "refused")
        self._opener.open(self._worklist.upcoming or next(readable))

    def _begin_list(self, entries: Sequence["Entry"]) -> None:
        self._worklist.show_entries(entries)
        self.listed.emit(next((entry.kind for entry in entries if entry.kind), "ct"))

    def _offer(self, found: "Several") -> None:
        output: Path | None = found.usual_output
        where = found.paths[0].name if len(found.paths) == 1 else "What you dropped"
        text = (
            f"{where} holds {counted(len(found.cases), NOUNS[found.kind])}. "
            f"You can read the first while the rest are analysed.\n\nThe results go to {output}"
        )
        if scheme := standing_examples(found.kind):
            text += f"\n\nThey take the settings of your examples, which suggest {some_of(scheme.names)}."
        as_one = [ONE_ONLY] if len(found.paths) == 1 and found.kind == "ct" else []
        answer = dialogs.ask(self._window, text, [START, ELSEWHERE, *as_one, dialogs.CANCEL])
        if answer == ONE_ONLY:
            self._opener.open(found.paths[0], kind_named(found.kind).options_type())
        elif answer == ELSEWHERE:
            parent = dialogs.pick_folder(self._window, "Make the results' folder in")
            output = parent and parent / found.usual_output.name
        if answer in (START, ELSEWHERE) and output is not None:
            self.opens_first = True
            self._worklist.show_running(True)
            job = partial(_run, found.kind, None, found.cases, output)
            self._workers.submit("batch", job, self._end, self._end, each=self._show, quiet=True)

    def _show(self, update: "Update") -> None:
        entries, replacing = update
        if replacing is None:
            self._begin_list(entries)
        else:
            self._worklist.update_entries(entries, replacing)
        if self.opens_first and (first := self._worklist.upcoming):
            self.opens_first = False
            self._opener.open(first)

    def _stop(self) -> None:
        self._workers.drop("batch")
        self._end(None)

    def _end(self, error: UserError | None) -> None:
        self.opens_first = False
        self._worklist.show_running(False)
        if error is not None and not isinstance(error, Stopped):
            dialogs.tell(self._window, str(error))

    def _export_signed(self) -> None:
        from medclust_gui.workflows.batch.inputs import Input

        signed = self._worklist.signed
        kind = kind_named(signed[0].kind)
        if others := [entry.name for entry in signed if entry.kind != kind.name]:
            dialogs.tell(
                self._window, f"These are of another kind of data, so export each by itself: {some_of(others)}"
            )
        cases = [Input(entry.project, kind.options_type()) for entry in signed if entry.kind == kind.name]
        form = SettingsForm(kind.export_type(report=True))
        intro = label(f"{counted(len(cases), 'signed case')} will get a folder each, and a spreadsheet of them all.")
        if not dialogs.confirmed(self._window, "Export all signed cases", "Choose where…", intro, form):
            return
        export = replace(kind.export_type(), **form.values())
        if parent := dialogs.pick_folder(self._window, "Make the export's folder in"):
            batch = signed[0].project.parent.parent.name.removesuffix("-results")
            job = partial(
                _export, kind.name, export, cases, parent / ("cases" if export.anonymous else f"{batch}-signed")
            )
            self.exporting = True
            self._workers.submit("export signed", job, self._exported, self._exported)

    def _exported(self, result: "tuple[Path, int, list[Entry]] | UserError") -> None:
        self.exporting = False
        if isinstance(result, UserError):
            if not isinstance(result, Stopped):
                dialogs.tell(self._window, str(result))
            return
        folder, count, refused = result
        done = f"Exported {counted(count, 'signed case')} to {folder}"
        self.said.emit(done)
        if refused:
            causes = "\n".join(entry.headline.text for entry in refused)
            dialogs.ask(self._window, f"{done}\n\nNot exported: {some_of(e.name for e in refused)}", ["OK"], causes)


def _run(kind: str, export: Any, cases: Sequence["Input"], output: Path, progress: Progress) -> Iterator["Update"]:
    from medclust_gui.figures.batch_run import run_batch
    from medclust_gui.figures.case_job import Request

    command, standing = command_named(kind), None if export else standing_examples(kind)
    request = Request(kind, {}, command.extra_type(), export or command.kind.export_type(), standing=standing)
    return run_batch(request, cases, output, progress)


def _export(
    kind: str, export: Any, cases: Sequence["Input"], output: Path, progress: Progress
) -> "tuple[Path, int, list[Entry]]":
    """Into a new folder, so that no case stays there whose signature has since been withdrawn."""
    from medclust_gui.jobs.files import free_path

    progress(0, "Exporting the signed cases")
    output = free_path(output)
    ended = [entry for entries, planned in _run(kind, export, cases, output, progress) if planned for entry in entries]
    refused = [entry for entry in ended if entry.status == "refused"]
    return output, len(cases) - len(refused), refused
