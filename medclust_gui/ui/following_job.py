"""A job that keeps up with a moving slider."""

from collections.abc import Callable
from typing import Any

from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.workers import Job


class FollowingJob:
    """Finishes the job in hand, then runs the newest. Cancelling at each move would show nothing during a drag."""

    def __init__(
        self, submit: Callable[..., None], done: Callable[[Any], object], failed: Callable[[UserError], object]
    ) -> None:
        self._submit, self._done, self._failed = submit, done, failed
        self._waiting: Job | None = None
        self._busy = False

    def run(self, job: Job) -> None:
        self._waiting = job
        if not self._busy:
            self._next()

    def _next(self) -> None:
        job, self._waiting = self._waiting, None
        self._busy = job is not None
        if job is not None:
            self._submit(self, job, self._finish, self._fail, quiet=True)

    def _finish(self, result: Any) -> None:
        self._next()
        self._done(result)

    def _fail(self, error: UserError) -> None:
        self._next()
        self._failed(error)
