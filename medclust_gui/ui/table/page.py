"""A tab of the table's workspace."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from medclust_gui.ui.session import Session
from medclust_gui.workflows.table.derived import Subgroups, subgroups_of

WAITING = "This appears when the clustering has run."


class Page(QWidget):
    """Keeps up with the session only while it is on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._asked: object = None
        session.changed.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def work_out(self, work: Callable[[Subgroups], Any], show: Callable[[Any], object], *also: object) -> None:
        """Show `work` of the subgroups, done in a worker whenever they or `also` change."""
        subgroups = subgroups_of(self.session.study)
        if self._asked != (subgroups, also):
            self._asked = (subgroups, also)
            self.session.submit(id(self), lambda _: work(subgroups), show, quiet=True)

    def forget(self) -> None:
        """Drop what `work_out` has under way, and let it start afresh."""
        self._asked = None
        self.session.drop(id(self))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()
