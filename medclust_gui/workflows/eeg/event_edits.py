"""Joining, trimming and deleting events. Each is done with labels, so the traces, the exports and undo all follow."""

from collections.abc import Sequence
from itertools import pairwise

from medclust_gui.eeg.events import Event
from medclust_gui.eeg.labelling import Span
from medclust_gui.eeg.names import BACKGROUND
from medclust_gui.jobs.errors import UserError
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import labelled, review_of

ANCHOR_S = 0.1  # at least this much is labelled at a new edge, which keeps the edge exact and the event whole


def deleted(study: EegStudy, events: Sequence[Event]) -> EegStudy:
    """Their pieces become Background. Whatever else lies in their time keeps its name."""
    pieces = review_of(study).pieces
    return labelled(
        study, [span for each in events for span in pieces.spans(each.name, each.onset, each.end)], BACKGROUND
    )


def joined(study: EegStudy, events: Sequence[Event]) -> EegStudy:
    """The time between them takes their name, on the channel where the first is largest."""
    if len(events) < 2 or len({event.name for event in events}) > 1:
        raise UserError("Select two or more events of one name to join.")
    events = sorted(events, key=lambda event: event.onset)
    gaps = [Span(one.end, other.onset, events[0].places[:1]) for one, other in pairwise(events)]
    is_recorded = any(any(study.source.between(gap.start, gap.end)) for gap in gaps)
    changed = labelled(study, gaps, events[0].name) if is_recorded else study
    whole = (
        each.onset <= events[0].onset and each.end >= events[-1].end - 1e-6 for each in _namesakes(changed, events[0])
    )
    if not any(whole):
        raise UserError("These events cannot be joined, because the recording pauses between them.")
    return changed


def trimmed(study: EegStudy, event: Event, start: float | None = None, end: float | None = None) -> EegStudy:
    """Move either edge, in or out. What is cut off becomes Background."""
    first, last = event.onset if start is None else start, event.end if end is None else end
    if not (first < last and first < event.end and last > event.onset):
        raise UserError("That would leave nothing of the event. Delete it instead.")
    pieces = review_of(study).pieces
    kept = pieces.spans(event.name, max(first, event.onset), min(last, event.end))
    kept = kept or [Span(first, last, event.places[:1])]
    if cut := [*pieces.spans(event.name, event.onset, first), *pieces.spans(event.name, last, event.end)]:
        study = labelled(study, cut, BACKGROUND)
    anchors = []
    if start is not None:
        earliest = min(kept, key=lambda span: span.start)
        anchors.append(Span(first, min(earliest.start + ANCHOR_S, last), earliest.places))
    if end is not None:
        latest = max(kept, key=lambda span: span.end)
        anchors.append(Span(max(latest.end - ANCHOR_S, first), last, latest.places))
    return labelled(study, anchors, event.name) if anchors else study


def _namesakes(study: EegStudy, event: Event) -> list[Event]:
    return [each for each in review_of(study).events if each.name.casefold() == event.name.casefold()]
