"""What the expert's names and labels make of an EEG study: the name at every place and time, and the events."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.events import ONSET_S, SLIP_S, Burden, Event, NamedPieces, burdens
from medclust_gui.eeg.labelling import NO_LABEL, Counterparts, Label, Place, Span, label_codes, overlaid, spans_by_trace
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.names import BACKGROUND, DETAIL, event_name, is_background
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import some_of
from medclust_gui.review.colours import cluster_colour
from medclust_gui.review.naming import clean_name
from medclust_gui.review.partition import Cluster
from medclust_gui.workflows.eeg.open_runs import open_runs
from medclust_gui.workflows.eeg.prepared import EegStudy

BACKGROUND_COLOUR = "#77818e"  # once named so, it recedes and lets the events show
# The shared palette, reordered for hairlines: its second blue comes last, and the expert's labels get bright colours.
TRACE_PALETTE = (0, 1, 2, 3, 8, 5, 6, 7, 11, 12, 15, 14, 10, 9, 13, 4)
OCCURRENCE_S = 6
MAX_SPANS = 30_000  # in one label, and so also in the scatter that selects them
SUGGESTED, CONFIRMED, LABELLED = "suggested", "confirmed", "labelled"


def trace_colour(slot: int, confirmed_name: str) -> str:
    if is_background(confirmed_name):
        return BACKGROUND_COLOUR
    return cluster_colour(TRACE_PALETTE[slot] if slot < len(TRACE_PALETTE) else slot)


def cluster_colours(clusters: Sequence[Cluster]) -> list[str]:
    """Clusters of one name share the colour of the first of them. Only a confirmed Background is grey."""
    slots = {_colour_name(cluster): cluster.slot for cluster in reversed(clusters)}
    if calm := slots.get(BACKGROUND.casefold()):  # most of the page, so it trades for the palette's quiet first colour
        slots = {name: {0: calm, calm: 0}.get(slot, slot) for name, slot in slots.items()}
    return [trace_colour(slots[_colour_name(each)], each.name if each.confirmed else "") for each in clusters]


def _colour_name(cluster: Cluster) -> str:
    """Being like no example does not make two clusters alike, so the algorithm's descriptions tell those apart."""
    detail = f"{DETAIL}{event_name(cluster.suggested)}" if cluster.unlike_examples else ""
    return f"{event_name(cluster.name)}{detail}".casefold()


def labelled(study: EegStudy, spans: Sequence[Span], name: str) -> EegStudy:
    """Give these spans a name of their own. An empty name hands them back to their clusters."""
    name = name and clean_name(name)
    spans = [span for span in spans if span.start < span.end and any(study.source.between(span.start, span.end))]
    if not spans:
        raise UserError("Select a segment, or drag across some recorded time, first.")
    if len(spans) > MAX_SPANS:
        raise UserError(f"A label can cover up to {MAX_SPANS:,} separate pieces. Name or split their cluster instead.")
    return study.edited(labels=(*study.state.edits.labels, Label(name, tuple(spans))))


def next_occurrence(study: EegStudy, clusters: Sequence[int], time: float, direction: int) -> np.ndarray:
    """The segments of these clusters' next appearance after the time (direction 1) or before it (-1), on any channel.

    An appearance lasts until the clusters are absent everywhere, or for a few seconds at most.
    """
    segments, nearby = study.run.prepared.segments, []
    for rows in segments.rows.values():
        edge = rows.start + int(np.searchsorted(segments.middle[rows], time))
        side = range(edge, rows.stop) if direction > 0 else range(rows.start, edge)
        found = side.start + np.flatnonzero(
            np.isin(study.partition.labels[side.start : side.stop], clusters, kind="sort")
        )
        nearby.append(found[::direction][: 4 * OCCURRENCE_S])
    members = np.concatenate(nearby)
    distance = direction * segments.middle[members]
    members = members[distance <= distance.min(initial=np.inf) + OCCURRENCE_S]
    starts, _, appearance = merge_spans(segments.start[members], segments.end[members], within=0)
    return members[appearance == (0 if direction > 0 else len(starts) - 1)]


class Review:
    """Codes number the clusters first, then the names of the expert's own labels, and last those of buried runs."""

    def __init__(self, study: EegStudy) -> None:
        self._study, self.state = study, study.state
        self._prepared = study.run.prepared
        clusters = study.partition.clusters
        self._codes = label_codes(study.state.edits.labels, len(clusters))
        own = [name for name in self._codes if name]
        self._labelled = self._spans(Counterparts.among(self._prepared.montage.traces, analysed_only=True))
        found = open_runs(study, self._labelled)
        self.open_runs, self._buried = found.runs, found.buried
        added = [*own, *self._buried]
        self.names = [*(cluster.name for cluster in clusters), *added]
        self.origins = [CONFIRMED if each.confirmed else SUGGESTED for each in clusters]
        self.origins += [LABELLED] * len(own) + [SUGGESTED] * len(self._buried)
        self.colours = study.kind.colours(study)
        named = zip(clusters, self.colours, strict=True)
        taken = {event_name(each.name).casefold(): colour for each, colour in named if not is_background(each.name)}
        taught = study.run.taught.slots if study.run.taught else {}
        used = (*taught.values(), *(cluster.slot for cluster in clusters))
        spare = max(study.run.clustering.n_clusters, max(used) + 1)
        self.colours += [
            taken.get(name.casefold(), trace_colour(taught.get(name, spare + offset), name))
            for offset, name in enumerate(added)
        ]

    def title(self, code: int) -> str:
        """A suggested name ends in a question mark."""
        if self.origins[code] == LABELLED:
            return self.names[code]
        number = f"{code + 1} " if code < len(self._study.partition.clusters) else ""
        return f"{number}{self.names[code]}{'?' if self.origins[code] == SUGGESTED else ''}"

    @cached_property
    def beneath_labels(self) -> np.ndarray:
        """Each segment's code before the expert's labels lie over it."""
        codes = self._study.partition.labels.copy()
        for code, members in enumerate(self._buried.values(), len(self.names) - len(self._buried)):
            codes[members] = code
        return codes

    @cached_property
    def segment_codes(self) -> np.ndarray:
        """A segment takes a label that covers its middle."""
        segments, codes = self._prepared.segments, self.beneath_labels.copy()
        for trace, rows in segments.rows.items():
            codes[rows] = overlaid(segments.middle[rows], codes[rows], self._labelled.get(trace))
        return codes

    @cached_property
    def pieces(self) -> NamedPieces:
        """Of confirmed names and the expert's labels. A suggestion makes no event."""
        study, prepared = self._study, self._prepared
        names = [event_name(cluster.name) if cluster.confirmed else "" for cluster in study.partition.clusters]
        names += [""] * (len(self.names) - len(names))
        labels, stretches = study.state.edits.labels, study.source.stretches
        return NamedPieces(prepared.segments, prepared.montage.traces, self.beneath_labels, names, labels, stretches)

    @cached_property
    def events(self) -> tuple[Event, ...]:
        return self.pieces.events(self.state.edits.events_by_name)

    @cached_property
    def burdens(self) -> list[Burden]:
        return burdens(self.events, self._study.source.recorded_seconds)

    def begins_on(self, event: Event, limit: int) -> str:
        """Its first channels, unless they would pass for an onset that nobody saw."""
        labels = (label for label in self.state.edits.labels if label.name.casefold() == event.name.casefold())
        on_all = (span for label in labels for span in label.spans if not span.places)
        if any(span.start < min(event.onset + ONSET_S, event.end) and event.onset < span.end for span in on_all):
            return "Marked on all channels"
        channels = some_of(event.first_channels, limit)
        is_recorded_before = any(self._study.source.between(event.onset - ONSET_S, event.onset - SLIP_S))
        return channels if is_recorded_before else f"Onset not recorded; first seen on {channels}"

    def on(self, traces: Sequence[Trace]) -> "Colouring":
        return Colouring(self._study, self, traces, self._spans(Counterparts.among(traces)))

    def _spans(self, counterparts: Counterparts) -> dict[int, np.ndarray]:
        return spans_by_trace(self._study.state.edits.labels, self._codes, counterparts)


class Colouring:
    """The codes along the traces of any montage, whichever was clustered."""

    def __init__(self, study: EegStudy, review: Review, traces: Sequence[Trace], spans: dict[int, np.ndarray]) -> None:
        self.own_names = {code: review.names[code] for code, origin in enumerate(review.origins) if origin == LABELLED}
        self.open_runs = review.open_runs
        prepared = study.run.prepared
        clustered = Counterparts.among(prepared.montage.traces, analysed_only=True)
        self._segments, self._clusters, self._spans = prepared.segments, review.beneath_labels, spans
        self._sizes = np.zeros(len(review.names))
        self._sizes[: len(study.partition.clusters)] = [cluster.size for cluster in study.partition.clusters]
        shown = [trace.analysed or trace.name in prepared.channel_names for trace in traces]
        self._sources = [clustered.of(Place.of(trace)) if has else () for trace, has in zip(traces, shown, strict=True)]

    def segments_at(self, row: int, times: np.ndarray) -> np.ndarray:
        """The segment that speaks for each time, or -1. Where a trace has two, it is that of the rarer cluster."""
        found, size = np.full(len(times), -1), np.full(len(times), np.inf)
        for source in self._sources[row]:
            segment = self._segments.at(source, times)
            own_size = np.where(segment >= 0, self._sizes[self._clusters[segment]], np.inf)
            found, size = np.where(own_size < size, segment, found), np.minimum(size, own_size)
        return found

    def codes_at(self, row: int, times: np.ndarray) -> np.ndarray:
        segment = self.segments_at(row, times)
        codes = np.where(segment >= 0, self._clusters[segment], NO_LABEL)
        return overlaid(times, codes, self._spans.get(row))


def review_of(study: EegStudy) -> Review:
    """Worked out once for each moment of a study."""
    return study.views.get("review", study.state, lambda: Review(study))
