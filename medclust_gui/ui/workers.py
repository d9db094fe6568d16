"""Runs jobs off the UI thread and hands their results back on it."""

import sys
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from time import monotonic
from typing import Any, cast

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from medclust_gui.jobs.errors import Cancelled, UserError
from medclust_gui.jobs.progress import Progress

Job = Callable[[Progress], Any]

REPORT_EVERY_S = 0.05


@dataclass(eq=False)
class _Ticket:
    key: Hashable
    owner: object
    essential: bool
    quiet: bool
    stop: Event = field(default_factory=Event)
    wanted: bool = True
    activity: str = ""
    reported_at: float = 0.0


class Workers(QObject):
    progressed = Signal(float, str)
    busy_changed = Signal(bool)
    refused = Signal(UserError)  # from a job that has no `failed` of its own
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(8, "job")
        self._in_order = ThreadPoolExecutor(1, "essential")
        self._tickets: list[_Ticket] = []
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @classmethod
    def serving(cls, part: QObject) -> "Workers":
        """Those of the main window that this part belongs to."""
        while (workers := part.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly)) is None:
            part = cast(QObject, part.parent())
        return workers

    @property
    def idle(self) -> bool:
        return not self._tickets

    def submit(
        self,
        key: Hashable,
        job: Job,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[UserError], object] | None = None,
        *,
        each: Callable[[Any], object] | None = None,
        owner: object = None,
        essential: bool = False,
        quiet: bool = False,
    ) -> None:
        """Start `job(progress)`, dropping any earlier job with this key. All callbacks come on the UI thread.

        With `each`, the job returns an iterator whose values are passed on as they come. An `essential` job, such as
        a save, is never dropped, and such jobs run in order. A `quiet` one shows no progress. `failed` also learns of
        a cancel by the user and of an unexpected error.
        """
        self.drop(key)
        ticket = _Ticket(key, owner, essential, quiet)
        self._tickets.append(ticket)
        self._announce()
        (self._in_order if essential else self._pool).submit(self._work, ticket, job, done, failed, each)

    def drop(self, key: Hashable) -> None:
        """Stop the job with this key, and never call back."""
        self._abandon([ticket for ticket in self._tickets if ticket.key == key])

    def drop_owned(self, owner: object) -> None:
        self._abandon([ticket for ticket in self._tickets if ticket.owner is owner])

    def cancel(self) -> None:
        """The user's Cancel: stop whatever shows progress."""
        for ticket in self._tickets:
            if not ticket.quiet:
                ticket.stop.set()

    def finish_essential(self) -> None:
        """Wait for the saves and exports under way, and for their callbacks."""
        while any(ticket.essential for ticket in self._tickets):
            self._in_order.submit(int).result()
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

    def shut_down(self) -> None:
        self._abandon(self._tickets)
        self.finish_essential()
        self._pool.shutdown(cancel_futures=True)
        self._in_order.shutdown()

    def _abandon(self, tickets: list[_Ticket]) -> None:
        for ticket in tickets:
            if not ticket.essential:
                ticket.wanted = False
                ticket.stop.set()
        self._announce()

    def _announce(self) -> None:
        self.busy_changed.emit(any(ticket.wanted and not ticket.quiet for ticket in self._tickets))

    def _work(self, ticket: _Ticket, job: Job, done: Any, failed: Any, each: Any) -> None:
        progress = Progress(None if ticket.quiet else partial(self._report, ticket), ticket.stop)
        try:
            progress(0)
            result = job(progress)
            if each is not None:
                for value in result:
                    self._post(ticket, each, value)
                result = None
        except BaseException as error:
            self._posted.emit(partial(self._end, ticket, partial(self._fail, failed), error))
        else:
            self._posted.emit(partial(self._end, ticket, done, result))

    def _report(self, ticket: _Ticket, done: float, activity: str) -> None:
        if activity not in ("", ticket.activity) or monotonic() > ticket.reported_at + REPORT_EVERY_S:
            ticket.activity, ticket.reported_at = activity or ticket.activity, monotonic()
            self._post(ticket, self.progressed.emit, done, activity)

    def _post(self, ticket: _Ticket, callback: Callable[..., object], *values: Any) -> None:
        self._posted.emit(lambda: ticket.wanted and callback(*values))

    def _call(self, callback: Callable[[], object]) -> None:
        callback()

    def _end(self, ticket: _Ticket, callback: Callable[[Any], object] | None, value: Any) -> None:
        self._tickets.remove(ticket)
        self._announce()
        if ticket.wanted and callback is not None:
            callback(value)

    def _fail(self, failed: Callable[[UserError], object] | None, error: BaseException) -> None:
        if isinstance(error, UserError):
            (failed or self.refused.emit)(error)
            return
        if failed is not None:
            failed(Stopped("Cancelled." if isinstance(error, Cancelled) else "An unexpected error stopped this."))
        if not isinstance(error, Cancelled):
            sys.excepthook(type(error), error, error.__traceback__)


class Stopped(UserError):
    """A job ended for a reason that the user already knows."""
