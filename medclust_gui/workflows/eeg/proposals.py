"""The events that examples propose in a recording: brief ones from its segments, lasting ones from its moments."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.eeg.event_rules import event_rule, event_spans
from medclust_gui.eeg.moments import LOG_FEATURES, STEP_S, Moments
from medclust_gui.eeg.names import event_name, is_background
from medclust_gui.eeg.segments import Segments
from medclust_gui.eeg.suggestions import MOSTLY
from medclust_gui.review.teaching.matching import UNNAMED, ProposedEvent, Suggestion, Taught
from medclust_gui.review.teaching.prototypes import MEAN_REACH, Described, Prototypes, pooled

CONTEXT_S = 2.0
SLACK = 0.1  # of a logarithm: recordings are cut a little differently, which moves any feature by about 10%
SMOOTHING_S = 7.0  # of the votes for a lasting name
LASTING_S = 3.0  # from this length an unnamed stretch is listed, and a name's events count as lasting
NO_RHYTHM, SHOWS_RHYTHM_S = 0.1, 16.0  # a share of the time, in an event that is long enough to measure one


def lasts(name: str) -> bool:
    return bool(name) and not is_background(name) and event_rule(name).least_s > 0


def described_moments(moments: Moments) -> Described:
    return Described(LOG_FEATURES, moments.logs, np.full(len(moments.times), STEP_S), slack=SLACK)


def rhythmic_shares(moments: Moments, segments: Segments) -> np.ndarray:
    """Of the channels, at each moment."""
    shares: np.ndarray = segments.known_rhythm.notable[moments.segments].mean(axis=0)
    return shares


def proposed_events(
    segments: Segments, moments: Moments, examples: Sequence[Prototypes], taught: Taught, clustering: Clustering
) -> tuple[ProposedEvent, ...]:
    """What is unnamed comes first."""
    named = clustering.labels.astype(np.intp)
    for at, part in enumerate(taught.parts, len(taught.clusters)):
        named[part.members] = at
    suggestions = [*taught.clusters, *(part.suggestion for part in taught.parts)]
    events = _brief_events(segments, named, suggestions, {member.name for each in examples for member in each.members})
    if examples and suggestions:
        unnamed = np.array([each.name == UNNAMED for each in suggestions])[named]
        events += _lasting_events(segments, moments, pooled(examples), unnamed)
    return tuple(sorted(events, key=lambda event: (event.name != UNNAMED, event.start)))


def _brief_events(
    segments: Segments, named: np.ndarray, suggestions: Sequence[Suggestion], lasting: set[str]
) -> list[ProposedEvent]:
    """As the suggested clusters would make them if they were confirmed."""
    events = []
    for name in dict.fromkeys(event_name(each.name) for each in suggestions):
        if name not in ("", UNNAMED, *lasting) and not is_background(name) and not lasts(name):
            alike = [at for at, each in enumerate(suggestions) if event_name(each.name) == name]
            chosen = np.isin(named, alike)
            fit = round(float(np.array([each.fit for each in suggestions])[named[chosen]].mean()), 3)
            spans = event_spans(name, segments.start[chosen], segments.end[chosen])
            events += [ProposedEvent(name, start, end, fit) for start, end in spans]
    return events


def _lasting_events(
    segments: Segments, moments: Moments, example: Prototypes, unnamed: np.ndarray
) -> list[ProposedEvent]:
    """Each moment votes for its nearest prototypes.

    An event that is far from them stays unnamed, as does any other time at which most channels' segments are `unnamed`.
    """
    described, rhythmic = described_moments(moments), rhythmic_shares(moments, segments)
    remoteness = example.remoteness(described)
    distances = remoteness * [each.reach for each in example.members]
    names = list(dict.fromkeys(each.name for each in example.members))
    of_name = [[at for at, each in enumerate(example.members) if each.name == name] for name in names]
    squares = np.column_stack([np.square(distances[:, own].min(axis=1)) for own in of_name])
    likelihoods = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
    winners = moments.smoothed(likelihoods / likelihoods.sum(axis=1, keepdims=True), SMOOTHING_S).argmax(axis=1)
    unlike = moments.smoothed(unnamed[moments.segments].mean(axis=0)[:, None], CONTEXT_S)[:, 0] > 0.5
    events = []
    for code, name in enumerate(names):
        is_rhythm = all(example.members[at].mean[-1] >= MOSTLY for at in of_name[code])
        spans = event_spans(name, *moments.spans(winners == code)) if name else []
        for start, end in (span for span in spans if lasts(name) or span[1] - span[0] >= LASTING_S):
            within = moments.between(start, end)
            own = remoteness[within][:, of_name[code]].min(axis=1)
            is_near = example.remoteness(described.take(within).mean())[0, of_name[code]].min() <= MEAN_REACH
            has_no_rhythm = end - start >= SHOWS_RHYTHM_S and rhythmic[within].mean() < NO_RHYTHM
            if is_near and not (is_rhythm and has_no_rhythm):
                events.append(ProposedEvent(name, start, end, round(float(np.mean(own <= 1)), 3)))
                unlike[within] = False
            else:
                unlike[within] = True
    spans = event_spans(UNNAMED, *moments.spans(unlike))
    return events + [ProposedEvent(UNNAMED, start, end, 0.0) for start, end in spans if end - start >= LASTING_S]
