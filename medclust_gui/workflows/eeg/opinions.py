"""Readers' events in one recording, by time."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.eeg.names import precedence
from medclust_gui.eeg.recording import hours_minutes_seconds
from medclust_gui.review.opinions import NOTHING, Difference, Opinions, differing
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import review_of


def opinions_of(reviews: Sequence[EegStudy]) -> Opinions:
    """Time is cut wherever anyone's event begins or ends. Where a reader's events overlap, the gravest counts."""
    events = [review_of(study).events for study in reviews]
    recorded = np.array([(stretch.start, stretch.end) for stretch in reviews[0].source.stretches])
    ends = [edge for own in events for event in own for edge in (event.onset, event.onset + event.duration)]
    edges = np.unique(np.concatenate([recorded.ravel(), ends]))
    middles = (edges[:-1] + edges[1:]) / 2
    names = [NOTHING, *dict.fromkeys(event.name for own in events for event in own)]
    codes = np.zeros((len(reviews), len(middles)), np.intp)
    for row, own in zip(codes, events, strict=True):
        for event in sorted(own, key=lambda event: (precedence(event.name), event.name.casefold()), reverse=True):
            row[slice(*np.searchsorted(middles, [event.onset, event.onset + event.duration]))] = names.index(event.name)
    inside = np.searchsorted(recorded.ravel(), middles) % 2 == 1
    codes, starts, stops = codes[:, inside], edges[:-1][inside], edges[1:][inside]
    differences = tuple(
        Difference(
            (float(starts[at]), float(stops[at])),
            f"{hours_minutes_seconds(starts[at], 1)} for {stops[at] - starts[at]:.1f} s",
            tuple(names[code] for code in codes[:, at]),
        )
        for at in differing(codes, names)
    )
    return Opinions(codes, names, stops - starts, differences=differences)
