"""Keeps a private copy of unsaved work, so that a crash or a power cut loses a second or two at most."""

from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import private_folder
from medclust_gui.ui.workers import Workers
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

if TYPE_CHECKING:
    from medclust_gui.ui.session import Session

DELAY_MS = 1000


def abandoned_autosaves() -> list[Path]:
    """Those of windows that no longer run, newest first."""
    found = []
    for path in private_folder("autosave").glob(f"*{PROJECT_SUFFIX}"):
        lock = _lock_of(path)
        if lock.tryLock(0):
            lock.unlock()
            found.append(path)
    return sorted(found, key=lambda path: -path.stat().st_mtime)


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old it is
    return lock


class Autosave(QObject):
    def __init__(self, session: "Session", workers: Workers, recovered: Path | None = None) -> None:
        super().__init__(session)
        self.path = recovered or private_folder("autosave") / f"{uuid4().hex}{PROJECT_SUFFIX}"
        self._session, self._workers = session, workers
        self._lock = _lock_of(self.path)
        self._lock.tryLock(0)
        self._writing = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.write)
        session.changed.connect(self._schedule)

    def write(self) -> None:
        from medclust_gui.workflows.opening import save_study

        study, path = self._session.study, self.path
        if not self._session.unsaved:
            self._workers.submit("autosave", lambda _: path.unlink(missing_ok=True), essential=True, quiet=True)
        elif self._writing:
            self._timer.start()
        else:
            self._writing = True
            self._workers.submit(
                "autosave", lambda _: save_study(study, path, True), self._end, self._end, essential=True, quiet=True
            )

    def discard(self) -> None:
        """The case is closing, and its work is saved or not wanted."""
        self._timer.stop()
        self._workers.finish_essential()
        self.path.unlink(missing_ok=True)
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():  # never put off, or steady work would never be saved
            self._timer.start()

    def _end(self, error: UserError | None) -> None:
        self._writing = False
        if error is not None:
            self._session.said.emit(f"Autosave failed, so please save your work elsewhere. {error}")
