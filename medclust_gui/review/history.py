"""Undo and redo over immutable states, which share whatever a step left alone."""

from dataclasses import dataclass, replace
from itertools import count

from medclust_gui.review.run import Run
from medclust_gui.review.state import State

# Prepared data can be as large as the scan. Older steps let go of theirs, and recompute it if undo gets that far.
PREPARED_KEPT = 3


@dataclass
class _Step:
    label: str
    state: State
    serial: int
    gesture: object = None


class History:
    def __init__(self, state: State) -> None:
        self._serials = count()
        self._steps = [_Step("", state, next(self._serials))]
        self._at = 0
        self._opened = state.run and state.run.prepared  # perhaps an older algorithm's, and so beyond recomputing

    @property
    def state(self) -> State:
        return self._steps[self._at].state

    @property
    def serial(self) -> int:
        """Tells one decision from another; a run that arrives does not change it."""
        return self._steps[self._at].serial

    @property
    def undo_label(self) -> str:
        """Empty at the start."""
        return self._steps[self._at].label

    @property
    def redo_label(self) -> str:
        return self._steps[self._at + 1].label if self._at + 1 < len(self._steps) else ""

    def push(self, label: str, state: State, gesture: object = None) -> None:
        """Steps in a row with the same `gesture`, such as one drag of a slider, undo as one."""
        continues = gesture is not None and not self.redo_label and self._steps[self._at].gesture == gesture
        self._at += not continues
        self._steps[self._at :] = [_Step(label, state, next(self._serials), gesture)]

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)

    def deliver(self, run: Run) -> None:
        """Give a finished run to every step that asked for it."""
        held = [run.prepared]
        for step in reversed(self._steps):
            state = step.state
            if state.signature is not None:
                continue
            if state.run is not None and state.request != run.request:
                if any(state.run.prepared is prepared for prepared in (*held, self._opened)):
                    continue
                if len(held) < PREPARED_KEPT or step is self._steps[0]:
                    held.append(state.run.prepared)
                    continue
            step.state = replace(state, run=run)
