"""Remembers the stages of an analysis, so that a changed setting redoes only what depends on it."""

from collections.abc import Callable
from threading import RLock
from typing import Any, TypeVar

T = TypeVar("T")


class StageCache:
    """Holds the latest result of each stage of one study, and ends with that study."""

    def __init__(self, shared: "StageCache | None" = None) -> None:
        """What this cache lacks it takes from `shared`, and keeps even when another user of that displaces it."""
        self._shared = shared
        self._latest: dict[str, tuple[object, Any]] = {}
        # A job that replaces another waits for the stage in hand, then reuses it.
        self._lock = RLock()

    def get(self, stage: str, inputs: object, compute: Callable[[], T]) -> T:
        """The stage's result, computed anew unless `inputs` equals that of the last call."""
        with self._lock:
            if stage not in self._latest or self._latest[stage][0] != inputs:
                self._latest.pop(stage, None)
                self._latest[stage] = (inputs, self._shared.get(stage, inputs, compute) if self._shared else compute())
            return self._latest[stage][1]
