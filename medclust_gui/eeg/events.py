"""Named segments and labelled spans, merged across the channels into events."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.labelling import NO_LABEL, Counterparts, Label, Place, overlaid, spans_by_trace
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.names import is_background, precedence
from medclust_gui.eeg.recording import Stretch
from medclust_gui.eeg.segments import Segments

JOIN_S = 1.0  # a seizure that one segment misses is still one seizure
TAKES_PART = 0.1  # of the time of the channel that shows an event longest: a blink during a seizure is no spread


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    onset: float
    duration: float
    places: tuple[Place, ...]  # all that it touches
    channels: tuple[str, ...]  # those that take part for more than a moment, where it is largest first


@dataclass(frozen=True)
class Burden:
    name: str
    count: int
    seconds: float
    share: float  # of the recorded time
    per_hour: float


def merge_spans(starts: np.ndarray, ends: np.ndarray, within: float = JOIN_S) -> tuple[np.ndarray, ...]:
    """Join spans that lie no further apart than this: the joined starts and ends, and which each span fell into."""
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order])
    opens = starts[order] > np.concatenate([[-np.inf], reach[:-1]]) + within
    joined = np.empty(len(starts), int)
    joined[order] = np.cumsum(opens) - 1
    return starts[order][opens], reach[np.roll(opens, -1)], joined


def find_events(
    segments: Segments,
    traces: Sequence[Trace],
    clusters: np.ndarray,
    cluster_names: Sequence[str],
    labels: Sequence[Label],
    stretches: Sequence[Stretch],
) -> tuple[Event, ...]:
    """In order of onset. An empty cluster name makes no events. A label keeps its exact times, within the recorded."""
    spellings = {name.casefold(): name for name in reversed([*cluster_names, *(label.name for label in labels)])}
    codes = {name: code for code, name in enumerate(spellings)} | {"": NO_LABEL}
    named = np.array([codes[name.casefold()] for name in cluster_names])[clusters]
    places = _places(traces, labels)
    label_codes = {label.name: codes[label.name.casefold()] for label in labels}
    spans = spans_by_trace(labels, label_codes, Counterparts(places))
    recorded = np.array([(stretch.start, stretch.end) for stretch in stretches]).T
    pieces = []
    for at in places:
        if rows := segments.rows.get(at):
            power = segments.energy[rows] / segments.duration[rows]
            start, end, code, power = _pieces(
                segments.start[rows], segments.end[rows], named[rows], power, spans.get(at)
            )
        else:
            unnamed, unknown = np.full(len(stretches), NO_LABEL), np.zeros(len(stretches))
            start, end, code, power = _pieces(recorded[0], recorded[1], unnamed, unknown, spans.get(at))
        pieces.append((code, start, end, np.full(len(code), at), power * (end - start)))
    code, *columns = map(np.concatenate, zip(*pieces, strict=True))

    events = []
    for key, name in spellings.items():
        if key and not is_background(name):
            chosen = code == codes[key]
            events += _merged(name, [column[chosen] for column in columns], places, recorded[0])
    return tuple(sorted(events, key=lambda event: event.onset))


def burdens(events: Sequence[Event], recorded_seconds: float) -> list[Burden]:
    """What matters most comes first, and then the rarest."""
    durations: dict[str, list[float]] = {}
    for event in events:
        durations.setdefault(event.name, []).append(event.duration)
    return [
        Burden(name, len(each), sum(each), sum(each) / recorded_seconds, len(each) * 3600 / recorded_seconds)
        for name, each in sorted(durations.items(), key=lambda entry: (precedence(entry[0]), len(entry[1]), entry[0]))
    ]


def _places(traces: Sequence[Trace], labels: Sequence[Label]) -> dict[int, Place]:
    """The analysed traces, and whatever else was labelled: a label outlives the clustering of its channel."""
    analysed = Counterparts.among(traces, analysed_only=True)
    labelled = dict.fromkeys(place for label in labels for span in label.spans for place in span.places)
    places = {at: Place.of(trace) for at, trace in enumerate(traces) if trace.analysed}
    return places | dict(enumerate((place for place in labelled if not analysed.of(place)), len(traces)))


def _pieces(
    start: np.ndarray, end: np.ndarray, code: np.ndarray, power: np.ndarray, spans: np.ndarray | None
) -> tuple[np.ndarray, ...]:
    """The named parts of one trace: its segments, cut wherever a label begins or ends."""
    if spans is not None:
        edges = np.unique(np.concatenate([start, end, spans[:, :2].ravel()]))
        middles = (edges[:-1] + edges[1:]) / 2
        segment = np.searchsorted(start, middles) - 1
        recorded = (segment >= 0) & (middles < end[segment])
        start, end, power = edges[:-1][recorded], edges[1:][recorded], power[segment[recorded]]
        code = overlaid(middles[recorded], code[segment[recorded]], spans)
    named = code != NO_LABEL
    return start[named], end[named], code[named], power[named]


def _merged(name: str, pieces: list[np.ndarray], places: dict[int, Place], resumed: np.ndarray) -> list[Event]:
    start, end, place, energy = pieces
    apart = 2 * JOIN_S * np.searchsorted(resumed, (start + end) / 2)  # so that no event spans a pause, however short
    _, ends, event = merge_spans(start + apart, end + apart)
    onsets, offsets = np.full(len(ends), np.inf), np.zeros(len(ends))
    np.minimum.at(onsets, event, start)
    np.maximum.at(offsets, event, end)
    size, seconds = np.zeros((2, len(ends), max(places) + 1))
    np.add.at(size, (event, place), energy + 1e-9)
    np.add.at(seconds, (event, place), end - start)
    takes_part = seconds >= TAKES_PART * seconds.max(axis=1, keepdims=True)
    rankings, counts = np.argsort(-size), np.count_nonzero(size, axis=1)
    events = []
    for number, (onset, offset) in enumerate(zip(onsets.tolist(), offsets.tolist(), strict=True)):
        touched = rankings[number, : counts[number]].tolist()
        channels = tuple(places[at].name for at in touched if takes_part[number, at])
        events.append(Event(name, onset, offset - onset, tuple(places[at] for at in touched), channels))
    return events
