"""The expert's own labels, which lie on electrodes and times, and how any label passes from one montage to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.segments import Segments

NO_LABEL = -1
RARE = 0.1  # of the time


@dataclass(frozen=True)
class Place:
    """A trace, as far as it means anything in another montage."""

    name: str
    sites: tuple[str, ...]

    @classmethod
    def of(cls, trace: Trace) -> "Place":
        return cls(trace.name, trace.sites)


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    places: tuple[Place, ...] = ()  # none stands for every channel


@dataclass(frozen=True)
class Label:
    """Later labels lie over earlier ones. One with no name hands its spans back to the clusters."""

    name: str
    spans: tuple[Span, ...]


class Counterparts:
    """Finds a place among some traces: the trace of that name, else of the same electrodes, else all that share one."""

    def __init__(self, places: dict[int, Place]) -> None:
        self._places = places
        self._found: dict[Place, tuple[int, ...]] = {}

    @classmethod
    def among(cls, traces: Sequence[Trace], analysed_only: bool = False) -> "Counterparts":
        return cls({at: Place.of(trace) for at, trace in enumerate(traces) if trace.analysed or not analysed_only})

    def of(self, place: Place) -> tuple[int, ...]:
        if place not in self._found:
            sites = set(place.sites)
            sharing = {at: other for at, other in self._places.items() if sites.intersection(other.sites)}
            named = tuple(at for at, other in self._places.items() if other.name == place.name)
            alike = tuple(at for at, other in sharing.items() if sites == set(other.sites))
            self._found[place] = named or alike or tuple(sharing)
        return self._found[place]

    def of_span(self, span: Span) -> set[int]:
        return {at for place in span.places for at in self.of(place)} if span.places else set(self._places)


def label_codes(labels: Sequence[Label], first_code: int) -> dict[str, int]:
    """A number for each name, in order of first use."""
    names = dict.fromkeys(label.name for label in labels if label.name)
    return {"": NO_LABEL} | {name: first_code + offset for offset, name in enumerate(names)}


def spans_by_trace(labels: Sequence[Label], codes: dict[str, int], counterparts: Counterparts) -> dict[int, np.ndarray]:
    """For each trace that has labels: rows of start, end and code, oldest first."""
    found: dict[int, list[tuple[float, float, int]]] = {}
    for label in labels:
        for span in label.spans:
            for trace in counterparts.of_span(span):
                found.setdefault(trace, []).append((span.start, span.end, codes[label.name]))
    return {trace: np.array(rows) for trace, rows in found.items()}


def overlaid(times: np.ndarray, beneath: np.ndarray, spans: np.ndarray | None) -> np.ndarray:
    """The codes at these ascending times, once the spans lie over those beneath."""
    if spans is None:
        return beneath
    codes = beneath.copy()
    firsts, ends = np.searchsorted(times, spans[:, :2].T)
    for index in np.flatnonzero(ends > firsts):
        inside, code = slice(firsts[index], ends[index]), spans[index, 2]
        codes[inside] = beneath[inside] if code == NO_LABEL else code
    return codes


def carried(
    old: Segments, old_traces: Sequence[Trace], members: np.ndarray, new: Segments, new_traces: Sequence[Trace]
) -> np.ndarray:
    """Which new segments lie mostly on the members.

    A bipolar trace has two counterparts. Something rare, like a spike, shows in it if it shows at either electrode.
    """
    counterparts = Counterparts.among(old_traces, analysed_only=True)
    combine = np.max if old.duration[members].sum() < RARE * old.duration.sum() else np.mean
    found = np.zeros(len(new), bool)
    for trace, rows in new.rows.items():
        covered = []
        for source in counterparts.of(Place.of(new_traces[trace])):
            own = old.rows[source]
            seconds = np.concatenate([[0], np.cumsum(old.duration[own] * members[own])])
            knots = np.column_stack([old.start[own], old.end[own]]).ravel(), np.repeat(seconds, 2)[1:-1]
            covered.append(np.interp(new.end[rows], *knots) - np.interp(new.start[rows], *knots))
        if covered:
            found[rows] = combine(covered, axis=0) > new.duration[rows] / 2
    return found


def spans_of(segments: Segments, traces: Sequence[Trace], chosen: np.ndarray) -> tuple[Span, ...]:
    """The chosen segments as spans, with neighbours on one trace joined."""
    chosen = np.unique(chosen)
    trace, start, end = segments.trace[chosen], segments.start[chosen], segments.end[chosen]
    opens = np.ones(len(chosen), bool)
    opens[1:] = (trace[1:] != trace[:-1]) | (start[1:] > end[:-1])
    places = [(Place.of(each),) for each in traces]
    rows = zip(start[opens].tolist(), end[np.roll(opens, -1)].tolist(), trace[opens].tolist(), strict=True)
    return tuple(Span(first, last, places[at]) for first, last, at in rows)
