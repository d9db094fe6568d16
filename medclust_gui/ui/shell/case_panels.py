"""Everything in the window that belongs to one case, and ends with it."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from medclust_gui.ui.docks.algorithm import AlgorithmPanel
from medclust_gui.ui.docks.clusters import ClustersPanel
from medclust_gui.ui.docks.data import DataPanel
from medclust_gui.ui.docks.validity import ValidityPanel
from medclust_gui.ui.registry import workspace_type
from medclust_gui.ui.session import Session
from medclust_gui.ui.shell.arrival import Arrival
from medclust_gui.ui.shell.autosave import Autosave
from medclust_gui.ui.shell.case_files import CaseFiles
from medclust_gui.ui.shell.changeover import let_input_in
from medclust_gui.ui.shell.signing import sign
from medclust_gui.ui.widgets.controls import action, button, column, label, row, scrolling, show_text
from medclust_gui.ui.workers import Workers
from medclust_gui.ui.workspace import MenuEntries


class Case(QObject):
    def __init__(self, window: QWidget, workers: Workers, arrival: Arrival) -> None:
        super().__init__()
        self._window, study = window, arrival.study
        session = self.session = Session(study, workers, arrival.project, arrival.stamp)
        if arrival.unsaved:
            session.saved_serial = None
        self.workspace = workspace_type(study.kind.name)(session)
        self.files = CaseFiles(window, session, self.workspace)
        self.autosave = Autosave(session, workers, arrival.autosave)
        self.review = self.workspace.review_panel()
        self.panels: dict[str, QWidget | None] = {"Review": self.review}

        self.problem = label(tone="notice")
        self._banner, self.centre = QWidget(), QWidget()
        banner = row(self.problem, button("Run again", "Analyse with these settings.", session.retry))
        banner.setStretch(0, 1)
        self._banner.setLayout(banner)
        self.warning = label(tone="urgent")
        self.warning.hide()
        session.warned.connect(self._warn)
        stacked = column(self.warning, self._banner, self.workspace)
        stacked.setStretch(2, 1)
        self.centre.setLayout(stacked)

        self.undo = action(self, "&Undo", "Take back the last decision", session.undo, "Ctrl+Z")
        self.redo = action(self, "&Redo", "Make it again", session.redo, ["Ctrl+Shift+Z", "Ctrl+Y"])
        self.sign = action(self, "&Sign…", "Put your name to this result", self._sign, ["Ctrl+Return", "Ctrl+Enter"])
        self.export = action(self, "&Export…", "Write the results, tables and report", self.files.export, "Ctrl+E")
        self._signature = study.state.signature
        session.changed.connect(self._refresh)
        self.files.saved.connect(self.autosave.write)
        self._refresh()

    def next_turn(self, step: Callable[[], object]) -> None:
        """Call it once the window has answered whatever is waiting, unless the case is closed by then."""
        self.session.submit("opening", let_input_in, lambda _: step(), quiet=True)

    def make_panels(self, put: Callable[[str, QWidget], object], then: Callable[[], object]) -> None:
        """One at a time, since together they would hold the window for as long as the view itself."""
        makers = self._made_panels()

        def step() -> None:
            if made := next(makers, None):
                self.panels[made[0]] = made[1]
                put(*made)
                self.next_turn(step)
            else:
                then()

        self.next_turn(step)

    def _made_panels(self) -> Iterator[tuple[str, QWidget]]:
        self.data = DataPanel(self.session, self.workspace.data_panel())
        yield "Data", scrolling(self.data)
        self.clusters = ClustersPanel(self.session)
        yield "Clusters", self.clusters
        self.algorithm = AlgorithmPanel(self.session)
        yield "Algorithm", scrolling(self.algorithm)
        self.validity = ValidityPanel(self.session, self.workspace)
        yield "Validity", self.validity

    def menus(self) -> dict[str, MenuEntries]:
        files, own = self.files, self.workspace.menus()
        return {
            "File": [
                action(self, "&Save", "Save the review as a project", files.save, "Ctrl+S"),
                action(self, "Save &as…", "Save the review under another name", files.save_as, "Ctrl+Shift+S"),
                self.export,
                action(self, "Save &view as PNG…", "Save what the centre shows", files.save_picture, "Ctrl+Shift+E"),
                *own.get("File", []),
            ],
            "Edit": [self.undo, self.redo, None, *self.clusters.menu_entries()],
            "Review": [*own.get("Review", []), None, self.sign],
            "Analysis": [
                *self.validity.menu_entries(),
                action(self, "&Denoising preview…", "See what the denoiser removes", self._preview_denoising, "Ctrl+D"),
            ],
            "View": own.get("View", []),
        }

    def close(self) -> None:
        self.session.close()
        self.autosave.discard(self._delete)

    def _delete(self) -> None:
        for owned in (self.centre, *self.panels.values(), self.session, self):
            if owned is not None:
                owned.deleteLater()

    def _warn(self, text: str) -> None:
        show_text(self.warning, text)

    def _sign(self) -> None:
        sign(self._window, self.session)

    def _preview_denoising(self) -> None:
        from medclust_gui.ui.previews.denoise_preview import show_preview

        show_preview(self.session, self.workspace)

    def _refresh(self) -> None:
        session, history = self.session, self.session.history
        for step, verb, name in ((self.undo, "&Undo", history.undo_label), (self.redo, "&Redo", history.redo_label)):
            step.setEnabled(bool(name))
            step.setText(f"{verb} {name[:1].lower()}{name[1:]}".strip())
        state = session.study.state
        self.sign.setEnabled(not state.stale and state.signature is None)
        self.export.setEnabled(not state.stale)
        earlier = " What you see is the result of the earlier settings." if session.has_run else ""
        self.problem.setText(session.problem + earlier)
        self._banner.setVisible(bool(session.problem))
        if state.signature not in (None, self._signature):
            self._signature = state.signature
            if session.project is not None:
                self.files.save()
