"""Readers' events in one recording, by time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from medclust_gui.eeg.names import precedence
from medclust_gui.review.opinions import NOTHING, Opinions
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import review_of
from medclust_gui.workflows.exported import exported_rows, exported_summary, reading_export

DECIMALS = 3  # of a second: an export rounds its times, and that is no difference of opinion


def opinions_of(reviews: Sequence[EegStudy | Path]) -> Opinions:
    """A path is an export's events.csv. Where a reader's events overlap, the gravest counts.

    Time is cut wherever anyone's event begins or ends. The last piece is all that nobody marks, and has no place.
    """
    recorded, events = zip(*map(_events, reviews), strict=True)
    edges = np.unique(np.round([edge for own in events for event in own for edge in event[1:]], DECIMALS))
    middles = (edges[:-1] + edges[1:]) / 2
    names = [NOTHING, *dict.fromkeys(name for own in events for name, _, _ in own)]
    codes = np.zeros((len(reviews), len(middles)), np.intp)
    for row, own in zip(codes, events, strict=True):
        for name, start, end in sorted(own, key=lambda each: (precedence(each[0]), each[0].casefold()), reverse=True):
            row[slice(*np.searchsorted(middles, [start, end]))] = names.index(name)
    marked = codes.any(axis=0)
    places = np.column_stack([edges[:-1], edges[1:]])[marked]
    seconds = places[:, 1] - places[:, 0]
    sizes = np.r_[seconds, max(recorded[0] - seconds.sum(), 0)]
    return Opinions(np.pad(codes[:, marked], ((0, 0), (0, 1))), names, sizes, np.r_[places, [[np.nan, np.nan]]])


def _events(review: EegStudy | Path) -> tuple[float, list[tuple[str, float, float]]]:
    """The seconds recorded, and each event's name, start and end."""
    if not isinstance(review, Path):
        events = review_of(review).events
        return review.source.recorded_seconds, [(each.name, each.onset, each.onset + each.duration) for each in events]
    with reading_export(review):
        rows = exported_rows(review, "name", "onset_s", "duration_s")
        spans = [(name, float(onset), float(onset) + float(duration)) for name, onset, duration in rows]
        return float(exported_summary(review.parent)["recorded_s"]), spans
