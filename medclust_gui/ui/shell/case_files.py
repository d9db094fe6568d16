"""Saving and exporting the open case."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QObject, QRect, Qt, Signal
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QWidget

from medclust_gui.figures.case_export import export_study
from medclust_gui.figures.palette import SCREEN
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.session import Session
from medclust_gui.ui.shell.arrival import stamp_of
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import label
from medclust_gui.ui.widgets.exporting import export_as_file
from medclust_gui.ui.widgets.settings_form import SettingsForm
from medclust_gui.ui.workspace import Workspace
from medclust_gui.workflows.kinds import PROJECT_SUFFIX
from medclust_gui.workflows.opening import save_study, study_name
from medclust_gui.workflows.study import Study

CAPTION_HEIGHT = 22
WRITTEN_ELSEWHERE = "has been saved by another window or program since you opened it. Replacing it loses that work."


class CaseFiles(QObject):
    saved = Signal(Path)

    def __init__(self, window: QWidget, session: Session, workspace: Workspace) -> None:
        super().__init__(session)
        self._window, self._session, self._workspace = window, session, workspace
        self._export = session.study.kind.export_type(report=True)
        self._saving = False

    def settle_unsaved(self, then: Callable[[], object]) -> None:
        """Call `then` once no work would be lost by it."""
        if self._waits_for_save(partial(self.settle_unsaved, then)):
            return
        if not self._session.unsaved:
            then()
            return
        answer = dialogs.ask(self._window, "This case has unsaved work.", ["Save", "Discard", dialogs.CANCEL])
        if answer == "Save":
            self.save(partial(self.settle_unsaved, then))
        elif answer == "Discard":
            then()

    def save(self, then: Callable[[], object] | None = None) -> None:
        session, project = self._session, self._session.project
        if self._waits_for_save(partial(self.save, then)):
            return
        if project is None:
            self.save_as(then)
        elif stamp_of(project) in (session.stamp, ""):
            self._write(project, then)
        else:
            answers = ["Save under another name…", "Replace it", dialogs.CANCEL]
            answer = dialogs.ask(self._window, f"{project.name} {WRITTEN_ELSEWHERE}", answers)
            if answer == answers[0]:
                self.save_as(then)
            elif answer == answers[1]:
                self._write(project, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        suggestion = self._session.project or study_name(self._session.study) + PROJECT_SUFFIX
        if path := dialogs.pick_new_file(self._window, "Save project", suggestion):
            self._write(path, then)

    def catch_up(self) -> None:
        """A project that was signed by a script, or by version 0.1.0, still has the draft's files beside it."""
        session = self._session
        if session.project is not None and session.study.state.signature and not session.unsaved:
            job = partial(_follow_review, session.study, session.project)
            session.submit("follow review", job, failed=lambda error: self._say(str(error)), essential=True, quiet=True)

    def export(self) -> None:
        study = self._session.study
        form = SettingsForm(self._export)
        intro = label("The results, their tables and a summary go into a new folder.")
        status = label(study.status, "good" if study.state.signature else "notice")
        if not dialogs.confirmed(self._window, "Export", "Choose where…", status, intro, form):
            return
        self._export = replace(self._export, **form.values())
        if parent := dialogs.pick_folder(self._window, "Make the export's folder in"):
            study, project = self._session.study, self._session.project  # an analysis may have ended meanwhile
            named = project.stem if project else study_name(study)
            name = f"case-{study.origin.sha256[:8]}" if self._export.anonymous else named
            job = partial(export_study, study, parent / name, self._export)
            self._session.submit("export", job, lambda folder: self._say(f"Exported to {folder}"), essential=True)

    def save_picture(self) -> None:
        picture = _captioned(self._workspace.picture().toImage(), self._session.study.status)
        export_as_file(self._window, self._session, "view.png", partial(_write_picture, picture))

    def _waits_for_save(self, again: Callable[[], object]) -> bool:
        """While a save is under way, neither the file nor what is unsaved is known. `again` is called after it."""
        if self._saving:
            self._session.submit("after save", lambda _: None, lambda _: again(), essential=True, quiet=True)
        return self._saving

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        session = self._session
        study, serial = session.study, session.history.serial

        def job(_: Progress) -> str:
            save_study(study, path)
            return stamp_of(path)

        def finish(stamp: str) -> None:
            self._saving = False
            session.project, session.stamp, session.saved_serial = path, stamp, serial
            self._say(f"Saved {path}")
            self.saved.emit(path)
            session.submit("follow review", partial(_follow_review, study, path), essential=True, quiet=True)
            if then is not None:
                then()

        def offer_elsewhere(error: UserError) -> None:
            self._saving = False
            text = f"{error}\n\nYour work is still open, and any earlier copy is unchanged."
            if dialogs.ask(self._window, text, ["Save elsewhere…", dialogs.CANCEL]) != dialogs.CANCEL:
                self.save_as(then)

        self._saving = True
        session.submit("save", job, finish, offer_elsewhere, essential=True, quiet=True)

    def _say(self, text: str) -> None:
        self._session.said.emit(text)


def _follow_review(study: Study, project: Path, progress: Progress) -> None:
    from medclust_gui.figures.reviewed_export import follow_review

    try:
        follow_review(study, project, progress)
    except UserError as error:
        raise UserError(f"The review is saved, but the files beside it are still the earlier ones. {error}") from error


def _captioned(view: QImage, status: str) -> QImage:
    """A picture travels without its window, so it says for itself whether the case is signed."""
    size = view.deviceIndependentSize().toSize()
    picture = view.copy(0, 0, view.width(), view.height() + round(CAPTION_HEIGHT * view.devicePixelRatio()))
    strip = QRect(0, size.height(), size.width(), CAPTION_HEIGHT)
    with QPainter(picture) as painter:
        painter.fillRect(strip, QColor(SCREEN.background))
        painter.setPen(QColor(SCREEN.ink))
        painter.drawText(strip.adjusted(8, 0, -8, 0), Qt.AlignmentFlag.AlignVCenter, f"MedClust · {status}")
    return picture


def _write_picture(picture: QImage, path: Path) -> None:
    encoded = QBuffer()
    QImageWriter(encoded, b"png").write(picture)
    path.write_bytes(encoded.data().data())
