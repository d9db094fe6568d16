"""The window, which holds one case at a time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from medclust_gui.jobs.crash_log import log_crash
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.docks.worklist import WorklistPanel
from medclust_gui.ui.examples.menu import example_entries
from medclust_gui.ui.shell.arrival import Arrival, stamp_of
from medclust_gui.ui.shell.batches import Batches
from medclust_gui.ui.shell.changeover import Changeover, close_windows_of, let_input_in
from medclust_gui.ui.shell.dock_layout import DockLayout
from medclust_gui.ui.shell.help import show_about, show_crash, show_shortcuts
from medclust_gui.ui.shell.memory import free_closed_cases, spare_imports_from_collection
from medclust_gui.ui.shell.menu_bar import MenuBar, opening_entries
from medclust_gui.ui.shell.opener import Opener
from medclust_gui.ui.shell.reader_study import ReaderStudy
from medclust_gui.ui.shell.recent import RecentMenu
from medclust_gui.ui.shell.status_bar import StatusBar
from medclust_gui.ui.shell.teaching import Teaching
from medclust_gui.ui.shell.welcome import welcome_page
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action
from medclust_gui.ui.widgets.focus import bring_forward, tab_stops
from medclust_gui.ui.workers import Workers

if TYPE_CHECKING:
    from medclust_gui.ui.shell.case_panels import Case

STILL_EXPORTING = "The signed cases are still being exported."


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1600, 1000)
        self.case: Case | None = None
        self.workers = Workers(self)
        self.opener = Opener(self, self.workers)
        self._changeover = Changeover(self, self._when_settled)
        self.worklist = WorklistPanel(self.workers)
        self.batches = Batches(self, self.workers, self.opener, self.worklist)
        self.recent = RecentMenu(self, self.opener.open)
        self.status_bar = StatusBar(self.workers)
        self.setStatusBar(self.status_bar)
        self._centre = QStackedWidget()
        self._welcome, self._blank = welcome_page(self.opener), QWidget()
        self._centre.addWidget(self._welcome)
        self._centre.addWidget(self._blank)
        self.setCentralWidget(self._centre)
        self.docks = DockLayout(self)
        self.docks.put("Worklist", self.worklist)
        self.docks.restore()
        self.teaching = Teaching(self, self.workers)
        self.readers = ReaderStudy(self, self.workers, self.opener, self.docks.docks["Worklist"], self._close_then)
        self._menu_bar = self._standing_menus()
        self.menus = self._menu_bar.menus
        self._may_close = self._reporting = False

        self.workers.refused.connect(self._tell)
        self.worklist.chosen.connect(self._open_listed)
        self.worklist.upcoming_changed.connect(self._load_ahead)
        self.opener.opened.connect(self._arrive)
        self.batches.listed.connect(self.docks.show_worklist)
        self.batches.said.connect(self.status_bar.showMessage)  # it stays, for a reader who has stepped away
        self.teaching.said.connect(self.status_bar.say)
        self._close_case()

    def report_crash(self, error: BaseException) -> None:
        report = log_crash(error)
        if not self._reporting:  # an error while painting would otherwise stack up messages
            self._reporting = True
            if self.case is not None:
                self.case.autosave.write()
            show_crash(self, report)
            self._reporting = False

    def leave_at_once(self) -> None:
        """The process is about to end, with nobody there to ask."""
        self.workers.cancel()
        self.workers.finish_essential()
        if self.case is not None:
            self.case.autosave.write()
        self.workers.shut_down()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab goes through the window part by part. Qt's own order is that of creation, hidden tabs included."""
        focused = QApplication.focusWidget()
        parts = [self._centre, *self.docks.in_tab_order(), self.status_bar]
        stops = [stop for part in parts if part.window() is self for stop in tab_stops(part)]
        if focused not in stops:
            return super().focusNextPrevChild(forward)
        step, reason = (1, Qt.FocusReason.TabFocusReason) if forward else (-1, Qt.FocusReason.BacktabFocusReason)
        stops[(stops.index(focused) + step) % len(stops)].setFocus(reason)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open_all([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.batches.exporting and dialogs.ask(self, STILL_EXPORTING, ["Wait", "Stop it and quit"]) == "Wait":
            event.ignore()
            return
        self.workers.finish_essential()
        unsaved = self.case is not None and self.case.session.unsaved
        if (unsaved or dialogs.awaiting_answer()) and not self._may_close:
            event.ignore()
            self._changeover.request(self._close_for_good)
            return

        self.docks.remember()
        self._close_case()
        self.workers.shut_down()

    def _close_for_good(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)

    def _standing_menus(self) -> MenuBar:
        close = partial(self._changeover.request, self._close_case)
        before: dict[str, list] = {
            "File": [*opening_entries(self, self.opener, self.recent), self.worklist.next, self.worklist.export],
            "Examples": example_entries(self, self.workers),
            "Help": [
                action(self, "&Keys and mouse", "List the shortcuts", self._show_shortcuts, "F1"),
                action(self, "&About MedClust", "Version and intended use", partial(show_about, self)),
            ],
        }
        centre = action(self, "Centre view", "Give the keyboard to the centre view", self._focus_centre, "Ctrl+0")
        after: dict[str, list] = {
            "File": [
                action(self, "&Close case", "Close the case", close, "Ctrl+W"),
                action(self, "&Quit", "Close MedClust", self.close, "Ctrl+Q"),
            ],
            "Review": [self.teaching.menu, *self.readers.entries()],
            "Analysis": [self.status_bar.cancel],
            "View": [centre, *self.docks.menu_entries()],
        }
        return MenuBar(self, before, after)

    def _fill_menus(self) -> None:
        self._menu_bar.fill(self.case.menus() if self.case else {})

    def _when_settled(self, then: Callable[[], object]) -> None:
        if self.case is None:
            then()
        else:
            self.case.files.settle_unsaved(then)

    def _arrive(self, arrival: Arrival) -> None:
        if self.case is None:
            spare_imports_from_collection()

        def show() -> None:
            if arrival.path and arrival.project and stamp_of(arrival.project) not in (arrival.stamp, ""):
                self._close_case()
                self.opener.open(arrival.path)  # it was saved over a moment ago, so what was read is out of date
            elif (admitted := self.readers.admit(arrival)) is not None:
                self._open_case(admitted)

        self._changeover.request(show)

    def _open_listed(self, project: Path) -> None:
        if self.case is None or self.case.session.project != project:
            self.opener.open(project)
        else:
            self._focus_centre()

    def _load_ahead(self) -> None:
        if self.case is not None:
            self.opener.load_ahead(self.worklist.upcoming)

    def _open_case(self, arrival: Arrival) -> None:
        """In steps, between which the window answers: close the last, make the view, show it, fill the panels."""
        self.batches.opens_first = False
        self._close_case(for_another=True)
        self.workers.submit("make case", let_input_in, lambda _: self._make_case(arrival), quiet=True)

    def _make_case(self, arrival: Arrival) -> None:
        from medclust_gui.ui.shell.case_panels import Case

        case = Case(self, self.workers, arrival)
        case.session.changed.connect(self._show_status)
        case.session.said.connect(self.status_bar.say)
        case.session.refused.connect(self._tell)
        case.session.reopen_wanted.connect(self._reopen)
        case.files.saved.connect(self._follow_save)
        self.case = case
        case.next_turn(partial(self._show, case, arrival.path))

    def _show(self, case: "Case", path: Path | None) -> None:
        self.docks.suit(case.session.study.kind.name)
        self._centre.setCurrentIndex(self._centre.addWidget(case.centre))
        self.docks.put("Review", case.review, case.workspace.review_title)
        case.workspace.setFocus()
        self.status_bar.offer(case.sign, case.export)
        self.worklist.follow(case.session.project)
        self._show_status()
        self.readers.follow(case)
        self.teaching.follow(case)
        case.session.analyse()
        case.make_panels(self.docks.put, partial(self._finish_opening, case, path))

    def _finish_opening(self, case: "Case", path: Path | None) -> None:
        self._fill_menus()
        case.files.catch_up()
        if path is not None:
            self.recent.add(path)
        self._load_ahead()

    def _close_then(self, then: Callable[[], object]) -> None:
        def close() -> None:
            self._close_case()
            then()

        self._changeover.request(close)

    def _close_case(self, for_another: bool = False) -> None:
        self.workers.drop("make case")
        old, self.case = self.case, None
        if old is not None:
            close_windows_of(old.centre, *old.panels.values())
            if focused := self.focusWidget():
                focused.clearFocus()  # or it would be passed from one departing control to the next
            self._centre.removeWidget(old.centre)
            old.close()
            QTimer.singleShot(200, self, self._free_memory)
        self.readers.follow(None)
        self.teaching.follow(None)
        self._centre.setCurrentWidget(self._blank if for_another else self._welcome)
        self.docks.empty(explained=not for_another)
        self._fill_menus()
        self.status_bar.clearMessage()
        self.status_bar.offer()
        self.worklist.follow(None)
        self._show_status()

    def _free_memory(self) -> None:
        if self.isVisible():
            free_closed_cases(self.workers)

    def _show_status(self) -> None:
        if self.case is None:
            self.setWindowTitle("MedClust")
            self.status_bar.show_status("", False)
            return
        session = self.case.session
        path = session.project or session.study.origin.path
        self.setWindowTitle(f"{path.name if path else 'Synthetic demo'}{' •' if session.unsaved else ''} – MedClust")
        self.status_bar.show_status(session.study.status, session.study.state.signature is not None)

    def _follow_save(self, project: Path) -> None:
        self.recent.add(project)
        self.worklist.follow(project)
        self._show_status()

    def _reopen(self, options: Any) -> None:
        if self.case is not None and (path := self.case.session.study.origin.path) is not None:
            self.opener.open(path, options)

    def _focus_centre(self) -> None:
        if self.case is not None:
            bring_forward(self.case.workspace)

    def _show_shortcuts(self) -> None:
        case = self.case
        show_shortcuts(case.centre if case else self, self.menus, case.workspace.gestures if case else {})

    def _tell(self, error: UserError) -> None:
        dialogs.tell(self, str(error))
