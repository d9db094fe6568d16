"""How a job says how far it is, and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Event

from medclust_gui.jobs.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    """Call it with the share done so far. It raises `Cancelled` once `stop` is set."""

    report: Callable[[float, str], None] | None = None
    stop: Event | None = None
    start: float = 0.0
    end: float = 1.0

    def __call__(self, done: float, activity: str = "") -> None:
        if self.stop is not None and self.stop.is_set():
            raise Cancelled
        if self.report is not None:
            self.report(self._overall(done), activity)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of one stage, whose 0 to 1 fills this share of the whole."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def nth(self, place: int, count: int) -> "Progress":
        """The progress of one among `count` equal stages."""
        return self.part(place / count, (place + 1) / count)

    @property
    def quiet(self) -> "Progress":
        """Still raises on cancel, but reports nothing: for inner work that would make the bar jump about."""
        return replace(self, report=None)

    def _overall(self, done: float) -> float:
        return self.start + done * (self.end - self.start)


SILENT = Progress()
