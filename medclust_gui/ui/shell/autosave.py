"""Keeps a private copy of unsaved work, so that a crash or a power cut loses a second or two at most."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QSettings, QTimer

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.files import private_folder
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.workers import Workers
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

if TYPE_CHECKING:
    from medclust_gui.ui.session import Session
    from medclust_gui.workflows.study import Study

DELAY_MS = 1000
COPY, NOTE = f"unsaved{PROJECT_SUFFIX}", "note.ini"  # in a folder of their own for each open case


@dataclass(frozen=True)
class Abandoned:
    """The autosave of a window that no longer runs."""

    path: Path
    written: float
    name: str
    project: Path | None  # where that window saved the case
    stamp: str

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


def abandoned_autosaves() -> list[Abandoned]:
    """Newest first. What a kill left without a finished copy is cleared away."""
    found = []
    with suppress(OSError):
        for folder in [each for each in private_folder("autosave").iterdir() if each.is_dir()]:
            lock, path = _lock_of(folder), folder / COPY
            if not lock.tryLock(0):
                continue
            if path.is_file():
                name, project, stamp = (str(_note_in(folder).value(key, "")) for key in ("name", "project", "stamp"))
                found.append(Abandoned(path, path.stat().st_mtime, name, Path(project) if project else None, stamp))
            else:
                shutil.rmtree(folder, ignore_errors=True)
            lock.unlock()
    return sorted(found, key=lambda each: -each.written)


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old it is
    return lock


def _note_in(folder: Path) -> QSettings:
    return QSettings(str(folder / NOTE), QSettings.Format.IniFormat)


class Autosave(QObject):
    def __init__(self, session: "Session", workers: Workers, recovered: Path | None = None) -> None:
        super().__init__(session)
        self._session, self._workers = session, workers
        self.path: Path | None = None
        self._lock: QLockFile | None = None
        with suppress(OSError):  # the first write tries again, and reports it
            self._claim(recovered)
        self._writing = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.write)
        session.changed.connect(self._schedule)

    def write(self) -> None:
        session = self._session
        if not session.unsaved:
            self._workers.submit("autosave", lambda _: self._remove(), essential=True, quiet=True)
        elif self._writing:
            self._timer.start()
        else:
            self._writing = True
            job = partial(self._copy, session.study, session.project, session.stamp)
            self._workers.submit("autosave", job, self._end, self._end, essential=True, quiet=True)

    def discard(self, then: Callable[[], object]) -> None:
        """The case is closing, and its work is saved or not wanted. `then` is called once all its writing has ended."""

        def finish(_: object) -> None:
            if self._lock is not None:
                self._lock.unlock()
            then()

        self._timer.stop()
        self._session.changed.disconnect(self._schedule)
        self._workers.submit("autosave", lambda _: self._remove(), finish, essential=True, quiet=True)

    def _claim(self, recovered: Path | None) -> Path:
        """Another window may have recovered the same autosave, and then this one keeps a copy of its own."""
        path = recovered or private_folder("autosave") / uuid4().hex / COPY
        lock = _lock_of(path.parent)
        if not lock.tryLock(0) and recovered is not None:
            return self._claim(None)
        self.path, self._lock = path, lock
        return path

    def _copy(self, study: "Study", project: Path | None, stamp: str, _: Progress) -> None:
        from medclust_gui.workflows.opening import save_study, study_name

        try:
            path = self.path or self._claim(None)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            (path.parent / NOTE).touch(0o600)
        except OSError as error:
            raise FileError.from_os(error.filename, error, "written") from error
        note = _note_in(path.parent)
        for key, value in (("name", study_name(study)), ("project", str(project or "")), ("stamp", stamp)):
            note.setValue(key, value)
        note.sync()
        save_study(study, path, private=True)

    def _remove(self) -> None:
        if self.path is not None:
            shutil.rmtree(self.path.parent, ignore_errors=True)

    def _schedule(self) -> None:
        if not self._timer.isActive():  # never put off, or steady work would never be saved
            self._timer.start()

    def _end(self, error: UserError | None) -> None:
        self._writing = False
        self._session.warned.emit(f"Autosave is not working, so save often. {error}" if error else "")
