"""Everything about a case that is worth saving or undoing."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Generic, Self, TypeVar
from uuid import uuid4

import numpy as np

from medclust_gui.review.run import P, Run, S
from medclust_gui.review.teaching.scheme import Scheme

E = TypeVar("E")


def new_request() -> str:
    return uuid4().hex


@dataclass(frozen=True, eq=False)
class Group(Generic[P]):
    """Items that the expert named, merged or split off. `prepared` ties them to the source, whatever is run later."""

    name: str
    confirmed: bool
    prepared: P
    members: np.ndarray  # bool, one per item of `prepared`
    request: str  # of the run on which it was made
    merged: bool = False  # stays one cluster, even where a later run finds several
    carved: bool = False  # part of a cluster, so no later cluster can stand in for it


@dataclass(frozen=True, eq=False)
class Signature:
    reviewer: str
    time: str  # ISO 8601 with the offset from UTC
    comment: str
    settings: dict[str, str]
    software: str
    input_sha256: str
    labels: np.ndarray  # as they were signed

    @property
    def when(self) -> str:
        return f"{datetime.fromisoformat(self.time):%Y-%m-%d %H:%M %Z}"


@dataclass(frozen=True, eq=False)
class State(Generic[S, P, E]):
    settings: S  # as wanted; the run holds the ones it used
    edits: E  # the decisions that are particular to the kind of data
    request: str = field(default_factory=new_request)  # renewed whenever the analysis must be redone
    run: Run[S, P] | None = None
    groups: tuple[Group[P], ...] = ()
    signature: Signature | None = None
    scheme: Scheme | None = None  # the examples that suggest names for each run
    unaided: bool = False  # the reader works without the algorithm's findings and suggestions

    @property
    def stale(self) -> bool:
        return self.run is None or self.run.request != self.request

    def changed(self, **changes: Any) -> Self:
        """Every decision comes through here, so that none can leave a signature standing."""
        return replace(self, signature=None, **changes)
