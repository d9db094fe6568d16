"""The window's part in a reader study: reading blinded, and comparing the readers afterwards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow

from medclust_gui.ui.shell.arrival import Arrival
from medclust_gui.ui.shell.opener import Opener
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action
from medclust_gui.ui.widgets.focus import show_in_front
from medclust_gui.ui.workers import Workers
from medclust_gui.workflows.kinds import is_project

if TYPE_CHECKING:
    from medclust_gui.ui.readers.agreement_page import AgreementPage
    from medclust_gui.ui.readers.reading_list import ReadingList
    from medclust_gui.ui.shell.case_panels import Case
    from medclust_gui.workflows.agreement.blinding import Assigned, BlindedReader
    from medclust_gui.workflows.agreement.cases import ComparedCase
    from medclust_gui.workflows.agreement.results import Agreement


class ReaderStudy(QObject):
    def __init__(
        self,
        window: QMainWindow,
        workers: Workers,
        opener: Opener,
        worklist: QDockWidget,
        close_case: Callable[[Callable[[], object]], object],
    ) -> None:
        """`close_case` calls its argument once the open case is closed, and never if the user keeps it open."""
        super().__init__(window)
        self._window, self._workers, self._opener = window, workers, opener
        self._worklist, self._close_case = worklist, close_case
        self.reader: BlindedReader | None = None
        self.list: ReadingList | None = None
        self.page: AgreementPage | None = None
        self._case: Case | None = None
        self._contested: tuple[Path, Agreement, ComparedCase] | None = None  # the case that is on its way
        self.blinded = action(self, "Read &blinded…", "Read a study's cases apart from the other readers", self._begin)
        self.compare = action(self, "Compare rea&ders…", "Measure how far readers agree", self._show_page)
        # A batch's list tells what the algorithm and other readers found.
        worklist.visibilityChanged.connect(lambda shown: shown and self.reader and QTimer.singleShot(0, worklist.hide))

    def entries(self) -> list[QAction]:
        return [self.blinded, self.compare]

    def admit(self, arrival: Arrival) -> Arrival | None:
        """What a blinded reader gets in place of a case: their own review of it, or else the bare data.

        None means that their review is being opened.
        """
        reader = self.reader
        if reader is None or reader.owns(arrival.project):
            return arrival
        project = reader.project_for(arrival.study)
        if project.exists():
            self._opener.open(project)
            return None
        return Arrival(reader.afresh(arrival.study), None, project)

    def follow(self, case: "Case | None") -> None:
        self._case = case
        if case is None:
            return
        case.session.blinded = self.reader is not None
        if case.session.blinded:
            case.workspace.hide_other_readers()
        case.files.saved.connect(self._refresh_list)
        contested, self._contested = self._contested, None
        if contested is not None and case.session.project == contested[0]:
            case.session.contested = True
            _show_both(case, *contested)

    def _begin(self) -> None:
        from medclust_gui.ui.readers.reading_list import ask_reader

        if reader := ask_reader(self._window):
            self._workers.submit(
                self, reader.assignments, lambda cases: self._close_case(partial(self._read, reader, cases))
            )

    def _read(self, reader: "BlindedReader", cases: "list[Assigned]") -> None:
        from medclust_gui.ui.readers.reading_list import ReadingList

        self._set_reader(reader)
        self._worklist.hide()
        if self.page is not None:
            self.page.close()
        end = partial(self._close_case, partial(self._set_reader, None))
        self.list = ReadingList(reader, lambda each: self._opener.open(each.case.path, each.case.options), end)
        self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.list)
        self.list.show_cases(cases)
        self.list.open_next()

    def _set_reader(self, reader: "BlindedReader | None") -> None:
        self.reader = reader
        self.blinded.setEnabled(reader is None)
        self.compare.setEnabled(reader is None)
        if self.list is not None:
            self._workers.drop(self)
            self._window.removeDockWidget(self.list)
            self.list.deleteLater()
            self.list = None

    def _refresh_list(self) -> None:
        if (reader := self.reader) is not None and self.list is not None:
            cases = [each.case for each in self.list.assigned]
            self._workers.submit(self, lambda _: reader.with_status(cases), self.list.show_cases, quiet=True)

    def _show_page(self) -> None:
        from medclust_gui.ui.readers.agreement_page import AgreementPage

        if self.page is None:
            self.page = AgreementPage(self._window, self._workers)
            self.page.open_wanted.connect(self._open_contested)
            self.page.said.connect(self._window.statusBar().showMessage)
        self.page.compare()
        show_in_front(self.page)

    def _open_contested(self, agreement: "Agreement", compared: "ComparedCase") -> None:
        project = next(
            (each.path.absolute() for each in compared.case.readings.values() if is_project(each.path)), None
        )
        if project is None:
            dialogs.tell(self._window, "No reader has a project of this case, so there is no data to show.")
            return
        self._contested = project, agreement, compared
        self._opener.open(project)
        show_in_front(self._window)


def _show_both(case: "Case", project: Path, agreement: "Agreement", compared: "ComparedCase") -> None:
    """A scan shows the reader who differs most from its own. A recording or a table shows them all."""
    readings = compared.case.readings
    if compared.opinions is None:
        own = next(reader for reader, reading in readings.items() if reading.path.absolute() == project)
        other = compared.farthest_from(own)
        case.workspace.show_second_reader(readings[other].path, (agreement.readers[own], agreement.readers[other]))
    else:
        case.workspace.show_opinions([agreement.readers[at] for at in readings], compared.opinions)
