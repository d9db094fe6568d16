"""A tab of the table's workspace."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.ui.session import Session
from medclust_gui.ui.workers import Job
from medclust_gui.workflows.table.derived import Subgroups, subgroups_of

WAITING = "This appears when the clustering has run."


class Page(QWidget):
    """Keeps up with the session only while it is on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._asked: object = None
        self._awaited: dict[str, int] = {}  # by its job's key, the step of the history at which an analysis began
        session.changed.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def work_out(self, work: Callable[[Subgroups], Any], show: Callable[[Any], object], *also: object) -> None:
        """Show `work` of the subgroups, done in a worker whenever they or `also` change."""
        subgroups = subgroups_of(self.session.study)
        if self._asked != (subgroups, also):
            self._asked = (subgroups, also)
            self.session.submit(id(self), lambda _: work(subgroups), show, quiet=True)

    def submit_step(self, key: str, job: Job, done: Callable[[Any], object]) -> None:
        """Start an analysis whose result becomes a step. An undo past its start ends it, or it would land after."""
        self._awaited[key] = self.session.history.serial
        self.session.submit(key, job, done)

    def forget(self) -> None:
        """Drop what `work_out` has under way, and let it start afresh."""
        self._asked = None
        self.session.drop(id(self))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        for key in [key for key, serial in self._awaited.items() if self.session.history.serial < serial]:
            del self._awaited[key]
            self.session.drop(key)
        if self.isVisible():
            self.refresh()
