"""Opens whatever the user picks, drops or recovers, and asks for help when that fails."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

# PySide builds each Qt class on first use, and crashes if a worker does so while the window runs. pyqtgraph uses them
# all, so with it imported here the jobs below can import the views safely.
import pyqtgraph  # noqa: F401
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.shell.arrival import Arrival, stamp_of
from medclust_gui.ui.shell.autosave import Abandoned, abandoned_autosaves
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.workers import Stopped, Workers
from medclust_gui.workflows.kinds import KINDS, PROJECT_SUFFIX, is_project, kind_name_of
from medclust_gui.workflows.registry import kind_named

if TYPE_CHECKING:
    from medclust_gui.workflows.batch.dropped import Several
    from medclust_gui.workflows.study import Study


class Opener(QObject):
    """The analysis libraries are imported inside the jobs, so that the window is up before they are."""

    opened = Signal(Arrival)
    listed = Signal(list)  # a batch's worklist entries
    found_several = Signal(object)  # cases that have yet to be analysed

    def __init__(self, window: QWidget, workers: Workers) -> None:
        super().__init__(window)
        self._window, self._workers = window, workers
        self._ahead: Arrival | None = None
        self._loading_ahead: Path | None = None

    def pick_file(self) -> None:
        filters = [f"{kind.title} ({' '.join('*' + suffix for suffix in kind.suffixes)})" for kind in KINDS.values()]
        if path := dialogs.pick_file(
            self._window, "Open", ";;".join(["All files (*)", *filters, f"Projects (*{PROJECT_SUFFIX})"])
        ):
            self.open(path)

    def pick_folder(self) -> None:
        if path := dialogs.pick_folder(
            self._window, "Open a DICOM folder, a CD, a folder of patients or a batch's results"
        ):
            self.open(path)

    def open(self, path: Path, options: Any = None) -> None:
        path = path.absolute()
        ahead, self._ahead, self._loading_ahead = self._ahead, None, None
        self._workers.drop("ahead")
        if ahead is not None and (ahead.project, ahead.stamp) == (path, stamp_of(path)):
            self._workers.drop("open")
            self.opened.emit(ahead)
        elif is_project(path):
            self._open_project(path, None, self.opened.emit)
        else:
            job = partial(_open_data, path, options)
            self._workers.submit("open", job, partial(self._arrive, path), partial(self._ask_options, path, options))

    def open_all(self, paths: Sequence[Path]) -> None:
        """Several files may yet be one case, as the slices of a series are."""

        def take(found: "Several") -> None:
            if len(found.cases) > 1:
                self.found_several.emit(found)
            else:
                self.open(found.cases[0].path if found.cases else paths[0])

        if len(paths) == 1:
            self.open(paths[0])
        else:
            self._workers.submit("open", partial(_find_cases, paths), take)

    def open_demo(self, kind: str, name: str = "") -> None:
        self._workers.submit("open", partial(_open_demo, kind, name), partial(self._arrive, None))

    def warm_up(self) -> None:
        """Load what opening any kind of data needs, while the user is still choosing a file."""
        self._workers.submit("warm up", _warm_up, quiet=True)

    def load_ahead(self, project: Path | None) -> None:
        """Read a project now, so that opening it later takes no time. Any fault is reported then."""

        def keep(loaded: Arrival) -> None:
            self._ahead = loaded

        if project is not None and project != self._loading_ahead:
            self._loading_ahead, self._ahead = project, None
            self._workers.submit("ahead", partial(_open_project, project, None), keep, lambda _: None, quiet=True)

    def offer_recovery(self) -> bool:
        """Whether the user chose to recover work that an earlier window left unsaved."""
        for left in abandoned_autosaves():
            when = datetime.fromtimestamp(left.written)
            question = f"MedClust ended with unsaved work on “{left.name}”, last changed on {when:%Y-%m-%d at %H:%M}."
            answer = dialogs.ask(self._window, question, ["Recover it", "Discard it", "Ask me next time"])
            if answer == "Recover it":
                self._open_project(left.path, None, partial(self._recover, left))
                return True
            if answer == "Discard it":
                left.discard()
        return False

    def _recover(self, left: Abandoned, read: Arrival) -> None:
        self.opened.emit(Arrival(read.study, None, left.project, left.stamp, unsaved=True, autosave=left.path))

    def _arrive(self, path: Path | None, result: Any) -> None:
        from medclust_gui.workflows.batch.dropped import Several

        if isinstance(result, list):
            self.listed.emit(result)
        elif isinstance(result, Several):
            self.found_several.emit(result)
        else:
            self.opened.emit(Arrival(result, path))

    def _open_project(self, path: Path, source: Path | None, then: Callable[[Arrival], object]) -> None:
        self._workers.submit("open", partial(_open_project, path, source), then, partial(self._relocate, path, then))

    def _relocate(self, path: Path, then: Callable[[Arrival], object], error: UserError) -> None:
        from medclust_gui.workflows.opening import SourceError

        if isinstance(error, SourceError):
            pickers = {"Locate its folder…": dialogs.pick_folder, "Locate its file…": dialogs.pick_file}
            answer = dialogs.ask(self._window, str(error), [*pickers, dialogs.CANCEL])
            if answer in pickers and (source := pickers[answer](self._window, "Where is the reviewed data now?")):
                self._open_project(path, source, then)
        elif not isinstance(error, Stopped):
            dialogs.tell(self._window, str(error))

    def _ask_options(self, path: Path, options: Any, error: UserError) -> None:
        from medclust_gui.ui.registry import workspace_type

        if not isinstance(error, Stopped):
            kind = kind_name_of(path)
            options = workspace_type(kind).ask_options(
                self._window, self._workers, path, options or kind_named(kind).options_type(), error
            )
            if options is not None:
                self.open(path, options)


def _ready(study: "Study") -> "Study":
    """Import the study's views here, where that does not hold up the window."""
    from medclust_gui.ui.registry import workspace_type
    from medclust_gui.ui.shell import case_panels  # noqa: F401
    from medclust_gui.workflows.batch import dropped  # noqa: F401

    workspace_type(study.kind.name)
    return study.warmed()


def _warm_up(progress: Progress) -> None:
    from medclust_gui.ui.registry import workspace_type
    from medclust_gui.ui.shell import case_panels  # noqa: F401
    from medclust_gui.workflows.batch import dropped  # noqa: F401

    for kind in KINDS:
        progress(0)
        with suppress(ImportError):  # that is reported if and when this kind is opened
            workspace_type(kind)
            kind_named(kind).warm_up()


def _open_data(path: Path, options: Any, progress: Progress) -> Any:
    progress(0, "Opening")
    from medclust_gui.workflows.batch.worklist import projects_for, read_entry, refused_entries
    from medclust_gui.workflows.opening import open_study

    if projects := projects_for(path):
        entries = refused_entries(path)
        for done, project in enumerate(projects):
            progress(done / len(projects), "Listing the cases")
            entries.append(read_entry(project))
        return entries
    if options is None and (path.is_dir() or path.suffix.lower() == ".zip"):
        found = _find_cases([path], progress.part(0, 0.1))
        if len(found.cases) > 1:
            return found
        path = found.cases[0].path  # the one recording or table in a folder
    return _ready(open_study(path, options=options, progress=progress.part(0.1, 1)))


def _find_cases(paths: Sequence[Path], progress: Progress) -> "Several":
    from medclust_gui.workflows.batch.dropped import cases_at

    return cases_at(paths, progress)


def _open_demo(kind: str, name: str, progress: Progress) -> "Study":
    progress(0, "Making the demo")
    from medclust_gui.workflows.opening import open_demo

    return _ready(open_demo(kind, name))


def _open_project(path: Path, source: Path | None, progress: Progress) -> Arrival:
    """Where the user has located the data is worth saving, like any other work."""
    progress(0, "Opening")
    from medclust_gui.workflows.opening import open_project

    stamp = stamp_of(path)
    return Arrival(_ready(open_project(path, source, progress)), path, path, stamp, unsaved=source is not None)
