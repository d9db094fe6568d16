"""Named segments and labelled spans, merged across the channels into events."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.event_rules import PLAIN_RULE, EventRule, event_rule, extents, group_spans, merge_spans
from medclust_gui.eeg.labelling import NO_LABEL, Counterparts, Label, Place, Span, overlaid, spans_by_trace
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.names import is_background, precedence
from medclust_gui.eeg.recording import Stretch
from medclust_gui.eeg.segments import Segments

ONSET_S = 1.0  # a channel that joins an event this early is among its first
SLIVER_S = 1e-6  # what rounding leaves between two labels that were meant to meet
SLIP_S = 0.1  # a known pause shorter than this is a slip of the clock, and parts no event
TAKES_PART = 0.1  # of the time of the channel that shows an event longest: a blink during a seizure is no spread


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    onset: float
    duration: float
    places: tuple[Place, ...]  # all that it touches
    channels: tuple[str, ...]  # those that take part for more than a moment, where it is largest first
    first_channels: tuple[str, ...]  # those of them on which it begins, the earliest first

    @property
    def end(self) -> float:
        return self.onset + self.duration


@dataclass(frozen=True)
class Burden:
    name: str
    count: int
    seconds: float
    share: float  # of the recorded time
    per_hour: float


class NamedPieces:
    """Every piece of a trace that bears a name. A label keeps its exact times, within the recorded."""

    def __init__(
        self,
        segments: Segments,
        traces: Sequence[Trace],
        clusters: np.ndarray,
        cluster_names: Sequence[str],
        labels: Sequence[Label],
        stretches: Sequence[Stretch],
    ) -> None:
        """An empty cluster name is none."""
        names = [*cluster_names, *(label.name for label in labels)]
        self._spellings, self._labels = {name.casefold(): name for name in reversed(names)}, labels
        self._codes = codes = {name: code for code, name in enumerate(self._spellings)} | {"": NO_LABEL}
        self._places = _places(traces, labels)
        self._recorded = recorded = np.array([(stretch.start, stretch.end) for stretch in stretches]).T
        named = np.array([codes[name.casefold()] for name in cluster_names])[clusters]
        label_codes = {label.name: codes[label.name.casefold()] for label in labels}
        spans = spans_by_trace(labels, label_codes, Counterparts(self._places))
        pieces = []
        for at in self._places:
            if rows := segments.rows.get(at):
                beneath = (
                    segments.start[rows],
                    segments.end[rows],
                    named[rows],
                    segments.energy[rows] / segments.duration[rows],
                )
            else:
                beneath = recorded[0], recorded[1], np.full(len(stretches), NO_LABEL), np.zeros(len(stretches))
            start, end, code, power, sure = _pieces(*beneath, spans.get(at))
            pieces.append((code, start, end, np.full(len(code), at), power * (end - start), sure))
        self._code, *self._columns = map(np.concatenate, zip(*pieces, strict=True))

    def events(self, by_name: bool) -> tuple[Event, ...]:
        """In order of onset. Without `by_name`, every name follows the plain rule."""
        barriers = _barriers(self._recorded, self._labels) if by_name else self._recorded[0]
        lasts = self._columns[1] - self._columns[0] > (SLIVER_S if by_name else 0)
        events = []
        for key, name in self._spellings.items():
            if key and not is_background(name):
                rule, chosen = event_rule(name) if by_name else PLAIN_RULE, (self._code == self._codes[key]) & lasts
                events += _merged(name, rule, [column[chosen] for column in self._columns], self._places, barriers)
        return tuple(sorted(events, key=lambda event: event.onset))

    def spans(self, name: str, start: float, end: float) -> list[Span]:
        """What bears this name between these times, trace by trace."""
        starts, ends, places = self._columns[:3]
        starts, ends = np.maximum(starts, start), np.minimum(ends, end)
        chosen = np.flatnonzero((self._code == self._codes[name.casefold()]) & (ends - starts > SLIVER_S))
        found = []
        for at in np.unique(places[chosen]).tolist():
            own = chosen[places[chosen] == at]
            firsts, lasts, _ = merge_spans(starts[own], ends[own], 0)
            found += [Span(*times, (self._places[at],)) for times in zip(firsts.tolist(), lasts.tolist(), strict=True)]
        return found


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


def _barriers(recorded: np.ndarray, labels: Sequence[Label]) -> np.ndarray:
    """The times that no event spans: pauses, and where the expert last called all channels background."""
    pauses = recorded[0, 1:] - recorded[1, :-1]
    resumed = recorded[0, 1:][(pauses < 1e-6) | (pauses >= SLIP_S)]
    cuts = np.empty(0)
    for label in labels:
        if is_background(label.name):
            cuts = np.append(cuts, [(span.start + span.end) / 2 for span in label.spans if not span.places])
        elif len(cuts):
            starts, ends = np.array([(span.start, span.end) for span in label.spans]).T
            cuts = cuts[~((cuts[:, None] >= starts) & (cuts[:, None] <= ends)).any(axis=1)]
    return np.sort(np.concatenate([resumed, cuts]))


def _pieces(
    start: np.ndarray, end: np.ndarray, code: np.ndarray, power: np.ndarray, spans: np.ndarray | None
) -> tuple[np.ndarray, ...]:
    """The named parts of one trace: its segments, cut wherever a label begins or ends. Last, which are labelled."""
    sure = np.zeros(len(code), bool)
    if spans is not None:
        edges = np.unique(np.concatenate([start, end, spans[:, :2].ravel()]))
        middles = (edges[:-1] + edges[1:]) / 2
        segment = np.searchsorted(start, middles) - 1
        recorded = (segment >= 0) & (middles < end[segment])
        start, end, power = edges[:-1][recorded], edges[1:][recorded], power[segment[recorded]]
        code = overlaid(middles[recorded], code[segment[recorded]], spans)
        sure = overlaid(middles[recorded], np.full(len(code), NO_LABEL), spans) != NO_LABEL
    named = code != NO_LABEL
    return start[named], end[named], code[named], power[named], sure[named]


def _merged(
    name: str, rule: EventRule, pieces: list[np.ndarray], places: dict[int, Place], barriers: np.ndarray
) -> list[Event]:
    start, end, *_, sure = pieces
    apart = 2 * rule.gap_s * np.searchsorted(barriers, (start + end) / 2)
    event = group_spans(start + apart, end + apart, rule, sure)
    event, start, end, place, energy, _ = (column[event >= 0] for column in (event, *pieces))
    onsets, offsets = extents(event, start, end)
    size, seconds = np.zeros((2, len(onsets), max(places) + 1))
    np.add.at(size, (event, place), energy + 1e-9)
    np.add.at(seconds, (event, place), end - start)
    takes_part = seconds >= TAKES_PART * seconds.max(axis=1, keepdims=True)
    joins = np.full(size.shape, np.inf)
    np.minimum.at(joins, (event, place), np.where(takes_part[event, place], start, np.inf))
    is_first = joins <= joins.min(axis=1, keepdims=True) + ONSET_S
    rankings, counts = np.argsort(-size), np.count_nonzero(size, axis=1)
    events = []
    for number, (onset, offset) in enumerate(zip(onsets.tolist(), offsets.tolist(), strict=True)):
        touched = rankings[number, : counts[number]].tolist()
        channels = tuple(places[at].name for at in touched if takes_part[number, at])
        earliest = sorted((at for at in touched if is_first[number, at]), key=joins[number].__getitem__)
        first = tuple(places[at].name for at in earliest)
        events.append(Event(name, onset, offset - onset, tuple(places[at] for at in touched), channels, first))
    return events
