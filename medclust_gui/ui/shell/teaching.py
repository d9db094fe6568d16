"""The examples that the window has been given, one scheme for each kind of data, kept from one launch to the next."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import private_folder
from medclust_gui.jobs.wording import counted, some_of
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, fill
from medclust_gui.ui.workers import Workers
from medclust_gui.workflows.kinds import PROJECT_SUFFIX, SCHEME_SUFFIX

if TYPE_CHECKING:
    from medclust_gui.review.teaching.scheme import Scheme
    from medclust_gui.ui.session import Session
    from medclust_gui.ui.shell.case_panels import Case
    from medclust_gui.workflows.examples import Like
    from medclust_gui.workflows.study import Study

SUGGEST = "Suggest names from examples"


def standing_examples(kind: str) -> "Scheme | None":
    from medclust_gui.review.teaching.scheme import read_scheme

    with suppress(OSError, UserError):  # none, or one that the next example replaces
        return read_scheme(_path_of(kind))
    return None


def _path_of(kind: str) -> Path:
    return private_folder("examples") / f"{kind}{SCHEME_SUFFIX}"


class Teaching(QObject):
    said = Signal(str)

    def __init__(self, window: QWidget, workers: Workers) -> None:
        super().__init__(window)
        self._window, self._workers = window, workers
        self._session: Session | None = None
        self._blinded = False
        self._learnt: object = None  # the state of the open case that has joined the examples
        self.use = action(self, "&Use this case as an example", "Suggest its names in later cases", self._use, "Ctrl+U")
        self.add = action(
            self, "Take examples from a &file…", "A reviewed project, or a colleague's scheme", self._file
        )
        self.add_folder = action(self, "Take examples from a f&older…", "Every reviewed project in it", self._folder)
        self.save = action(self, "&Save as a scheme…", "The examples and this case, naming no patient", self._save)
        self.forget = action(self, "Stop using the e&xamples", "For this kind of data. The cases stay.", self._forget)
        self.menu = QMenu("&Teach", window, toolTipsVisible=True)
        fill(self.menu, [self.use, self.add, self.add_folder, None, self.save, self.forget])
        self.follow(None)

    def follow(self, case: "Case | None") -> None:
        """Call it before the case is first analysed."""
        self._blinded = case is not None and case.session.blinded
        session = self._session = case.session if case is not None and not case.session.blinded else None
        self._refresh()
        if case is None or session is None:
            return
        self._learnt = session.study.state
        case.files.saved.connect(self._learn_corrections)
        session.changed.connect(self._learn_if_signed)
        if not session.contested and (scheme := self._kept()):
            self._suggest(session, scheme)

    def _suggest(self, session: "Session", scheme: "Scheme") -> None:
        """A case that has a run is taught in a worker, since a long recording takes a while."""
        from medclust_gui.workflows.examples import with_standing

        before = session.study

        def take(taught: "Study") -> None:
            if session.study.state is not before.state:
                self._suggest(session, scheme)
                return
            was_saved = not session.unsaved
            session.decide(SUGGEST, lambda _: taught)
            if was_saved:  # suggestions are no work of the reader's
                session.saved_serial = session.history.serial
                session.changed.emit()
            self._learnt = session.study.state

        if session.has_run:
            session.submit("examples", lambda _: with_standing(before, scheme).warmed(), take, quiet=True)
        else:
            take(with_standing(before, scheme))

    def _kept(self) -> "Scheme | None":
        return standing_examples(self._session.study.kind.name) if self._session else None

    def _refresh(self) -> None:
        self.menu.setEnabled(not self._blinded)
        self.use.setEnabled(self._session is not None)
        self.add_folder.setEnabled(self._session is not None)  # a folder may hold several kinds of data
        self.save.setEnabled(self._session is not None)
        self.forget.setEnabled(self._kept() is not None)

    def _use(self) -> None:
        if self._session is not None:
            self._learnt = self._session.study.state
            self._join(self._session.study)

    def _file(self) -> None:
        if path := dialogs.pick_file(
            self._window, "Example", f"Projects and schemes (*{PROJECT_SUFFIX} *{SCHEME_SUFFIX})"
        ):
            self._join(path, apply=True)

    def _folder(self) -> None:
        if path := dialogs.pick_folder(self._window, "A folder of reviewed projects"):
            self._join(path, apply=True)

    def _learn_if_signed(self) -> None:
        if self._session is not None and self._session.study.state.signature is not None:
            self._learn_corrections()

    def _learn_corrections(self) -> None:
        """A taught case, or an example, is learnt when it is saved or signed. Discarded work teaches nothing."""
        from medclust_gui.workflows.examples import example_key

        if self._session is None or (study := self._session.study).state is self._learnt:
            return
        self._learnt, kept = study.state, self._kept()
        if kept and (study.state.scheme or any(each.key == example_key(study) for each in kept.examples)):
            self._join(study, quiet=True)

    def _join(self, example: "Like", apply: bool = False, quiet: bool = False) -> None:
        session = self._session

        def done(scheme: "Scheme") -> None:
            self._refresh()
            if session is self._session and not quiet:
                self.said.emit(f"Later cases get suggestions from {_in_words(scheme)}.")
                if apply and session is not None and not session.study.state.signature:
                    session.decide_slowly(SUGGEST, lambda study, _: _taught(study, scheme, not study.state.groups))

        job = partial(_joined, session.study.kind.name if session else "", example)
        self._workers.submit("examples", job, done, (lambda _: None) if quiet else None, essential=True, quiet=quiet)

    def _save(self) -> None:
        session = self._session
        if session and (path := dialogs.pick_new_file(self._window, "Save scheme", f"names{SCHEME_SUFFIX}")):
            job = partial(_shared, session.study, self._kept(), path)  # read now, as they may be forgotten next
            session.submit("scheme", job, session.said.emit, essential=True)

    def _forget(self) -> None:
        session = self._session
        question = "The examples will be forgotten, unless you have saved them as a scheme. Their cases stay."
        if session is not None and dialogs.ask(self._window, question, ["Stop", dialogs.CANCEL]) == "Stop":
            _path_of(session.study.kind.name).unlink(missing_ok=True)
            self._refresh()
            if session.study.state.scheme and not session.study.state.signature:
                session.decide("Drop the suggestions", lambda study: study.taught(None))


def _taught(study: "Study", scheme: "Scheme", with_settings: bool) -> "Study":
    from medclust_gui.workflows.examples import like

    wanting = like(study, scheme)  # which also refuses examples that do not suit the data
    return wanting if with_settings else study.taught(scheme)


def _in_words(scheme: "Scheme") -> str:
    return f"{counted(len(scheme.examples), 'example')}: {some_of(scheme.names)}"


def _shared(study: "Study", kept: "Scheme | None", path: Path, _: object) -> str:
    """Write the examples, and with them the names on the screen."""
    from medclust_gui.review.teaching.scheme import joined, write_scheme
    from medclust_gui.workflows.examples import NothingTaughtError, learn

    schemes = [kept] if kept else []
    with suppress(NothingTaughtError):
        schemes.append(learn(study))
    if not schemes:
        raise UserError("There is no example to save. Name or confirm a cluster first.")
    write_scheme(path, scheme := joined(schemes))
    return f"Saved {path}, with {_in_words(scheme)}."


def _joined(kind: str, example: "Like", _: object) -> "Scheme":
    from medclust_gui.review.teaching.scheme import joined, write_scheme
    from medclust_gui.workflows.examples import kind_of, scheme_of

    scheme = scheme_of(kind or kind_of(example), [example])
    if kept := standing_examples(scheme.kind):
        scheme = joined([kept, scheme])
    write_scheme(_path_of(scheme.kind), scheme, private=True)
    return scheme
