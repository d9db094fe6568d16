"""The centre view that a kind of data brings: `ui.<kind>.workspace.WORKSPACE`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QPixmap
from PySide6.QtWidgets import QMenu, QWidget

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.settings import declared
from medclust_gui.review.opinions import Opinions
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import label
from medclust_gui.ui.widgets.settings_form import SettingsForm
from medclust_gui.ui.workers import Workers

MenuEntries = list[QAction | QMenu | None]


class Workspace(QWidget):
    """Made anew for each case, before its first run. It draws `session.study` and sends decisions to the session."""

    position_changed = Signal()

    review_title: ClassVar[str] = ""  # of the dock that holds `review_panel`
    gestures: ClassVar[Mapping[str, str]] = {}  # for F1: the mouse, and keys that belong to no menu

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        session.place_wanted.connect(self.go_to)

    @property
    def position(self) -> Any:
        """Where the view is, as the kind's `denoising_sample` takes it."""
        return None

    def data_panel(self) -> QWidget | None:
        """Goes under the facts in the Data panel."""
        return None

    def review_panel(self) -> QWidget | None:
        return None

    def menus(self) -> dict[str, MenuEntries]:
        """Entries for the menus "File", "Review" and "View"."""
        return {}

    def go_to(self, place: Any) -> None:
        """Bring a place into view: the (start, end) seconds of a recording, or the index of a table's row."""

    def hide_other_readers(self) -> None:
        """For a blinded reading: put away the opinions that the data itself carries."""

    def show_second_reader(self, path: Path, whose: tuple[str, str]) -> None:
        """Lay another reader's project or mask over the view, where the kind can. `whose` names both readers."""

    def show_opinions(self, readers: Sequence[str], opinions: Opinions) -> None:
        """Lay every reader's names over a recording or a table."""

    def picture(self) -> QPixmap:
        return self.grab()

    @classmethod
    def ask_options(cls, parent: QWidget, workers: Workers, path: Path, options: Any, error: UserError) -> Any:
        """Say why reading failed. Return other options to try again with, or None."""
        settable = any(entry.spec.in_form for entry in declared(type(options)))
        if not settable or not path.exists():
            dialogs.tell(parent, str(error))
            return None
        form = SettingsForm(options)
        if dialogs.confirmed(parent, "Could not open", "Try again", label(str(error), "notice"), form):
            try:
                return replace(options, **form.values())
            except UserError as refusal:
                return cls.ask_options(parent, workers, path, options, FileError(path, str(refusal)))
        return None
