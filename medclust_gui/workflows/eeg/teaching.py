"""EEG is taught twice over: by segment for the names of clusters, and by moment for events that last."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.eeg.event_rules import event_rule, event_spans
from medclust_gui.eeg.labelling import Span
from medclust_gui.eeg.moments import LOG_FEATURES, STEP_S, Moments, moments_of
from medclust_gui.eeg.names import event_name, is_background, is_normal
from medclust_gui.eeg.rhythm import Rhythm
from medclust_gui.eeg.segments import Segments
from medclust_gui.eeg.suggestions import MOSTLY
from medclust_gui.review.teaching.matching import UNNAMED, ProposedEvent, Suggestion, Taught
from medclust_gui.review.teaching.prototypes import MEAN_REACH, Described, Prototypes, learn_prototypes, pooled
from medclust_gui.review.teaching.scheme import Scheme
from medclust_gui.review.teaching.teacher import Named, Teacher
from medclust_gui.workflows.eeg.prepared import EegStudy, PreparedEeg
from medclust_gui.workflows.eeg.review import LABELLED, SUGGESTED, TRACE_PALETTE, labelled, review_of, trace_colour

CONTEXT_S = 2.0
SLACK = 0.1  # of a logarithm: recordings are cut a little differently, which moves any feature by about 10%
SMOOTHING_S = 7.0  # of the votes for a lasting name
NAMED_CHANNELS = 0.15  # the share on which a cluster's name is the moment's; a label counts on one
LEAST_MOMENTS = 4  # that a prototype needs
LASTING_S = 3.0  # from this length an unnamed stretch is listed, and a name's events count as lasting
RHYTHMIC_SHARE = "share that is rhythmic"  # learnt with the moments, but never part of a distance
NO_RHYTHM, SHOWS_RHYTHM_S = 0.1, 16.0  # a share of the time, in an event that is long enough to measure one


class EegTeacher(Teacher):
    least_items = 3
    own_settings = ("doubtful_unit", "include", "exclude")

    def describe(self, prepared: PreparedEeg) -> Described:
        """In µV and Hz, never against the recording's own average, which is seizure where seizure is usual."""
        segments, moments = prepared.segments, moments_of(prepared.segments)
        around = moments.smoothed(moments.logs, CONTEXT_S).astype(np.float32)[moments.nearest(segments.middle)]
        names = (*LOG_FEATURES, *(f"{name} on all channels" for name in LOG_FEATURES))
        return Described(names, np.hstack([moments.segment_logs, around]), segments.duration, slack=SLACK)

    def named(self, study: EegStudy) -> Named:
        review = review_of(study)
        names = ["" if origin == SUGGESTED else name for name, origin in zip(review.names, review.origins, strict=True)]
        carved = [each.carved for each in study.partition.clusters]
        # Something brief that the reader labelled is rare in its cluster, and would never be split off by its share.
        lasting = _lasting_names(study)
        carved += [event_name(name) not in lasting and not is_background(name) for name in names[len(carved) :]]
        return Named(review.segment_codes, names, carved)

    def slots(self, study: EegStudy) -> dict[str, int]:
        """Of the reader's labels too. Background has the first, whichever cluster bears it."""
        review = review_of(study)
        slots = {trace_colour(slot, ""): slot for slot in range(len(TRACE_PALETTE) + 2 * len(review.names))}
        named = zip(review.names, review.origins, review.colours, strict=True)
        return {name: slots.get(colour, 0) for name, origin, colour in named if origin != SUGGESTED}

    def teach(self, scheme: Scheme, prepared: PreparedEeg, clustering: Clustering) -> Taught:
        """Segments alone can mislead: a rhythm is never Background, and a lasting name needs an event of its own."""
        taught, segments = super().teach(scheme, prepared, clustering), prepared.segments
        notable = _notable(segments)
        absent = {each.name for example in scheme.examples if example.moments for each in example.moments.members}
        absent -= {event.name for event in taught.events}

        def misleads(suggestion: Suggestion, members: np.ndarray) -> bool:
            if not is_normal(suggestion.name):
                return bool(suggestion.name) and event_name(suggestion.name) in absent
            seconds = segments.duration[members]
            return bool(seconds[notable[members]].sum() / (seconds.sum() or 1) >= MOSTLY)

        parts = tuple(part for part in taught.parts if not misleads(part.suggestion, part.members))
        stays = ~np.any([np.zeros(len(segments), bool), *(part.members for part in parts)], axis=0)
        clusters = tuple(
            Suggestion("", 0.0) if misleads(each, stays & (clustering.labels == at)) else each
            for at, each in enumerate(taught.clusters)
        )
        return replace(taught, clusters=clusters, parts=parts)

    def learn_moments(self, study: EegStudy, named: Named) -> Prototypes:
        """One prototype for each lasting name, and one for all the rest."""
        moments, origins = moments_of(study.run.prepared.segments), review_of(study).origins
        lasting = _lasting_names(study)
        own = [name if name in lasting else "" for name in map(event_name, named.names)]
        names = list(dict.fromkeys(["", *own]))
        weights = np.array([1 / NAMED_CHANNELS if origin != LABELLED else len(moments.segments) for origin in origins])
        votes = moments.tally(np.array([names.index(name) for name in own])[named.codes], weights[named.codes])
        votes[:, 0] = 1 - 1e-6
        codes = votes.argmax(axis=1)
        plain, rhythmic = _described(moments), _rhythmic_shares(moments, study.run.prepared.segments)
        features, values = (*plain.features, RHYTHMIC_SHARE), np.column_stack([plain.values, rhythmic])
        described = replace(plain, features=features, values=values)
        return learn_prototypes(described, codes, codes, names, [False] * len(names), LEAST_MOMENTS)

    def propose_events(
        self, prepared: PreparedEeg, moments: Sequence[Prototypes], named: np.ndarray, suggestions: Sequence[Suggestion]
    ) -> tuple[ProposedEvent, ...]:
        examples = [each for each in moments if each.members]
        lasting = {member.name for each in examples for member in each.members}
        events = _brief_events(prepared, named, suggestions, lasting)
        if examples:
            unnamed = np.array([each.name == UNNAMED for each in suggestions])[named]
            events += _lasting_events(prepared.segments, pooled(examples), unnamed)
        return tuple(sorted(events, key=lambda event: (event.name != UNNAMED, event.start)))

    def undecided_events(self, study: EegStudy) -> tuple[ProposedEvent, ...]:
        """One is decided when its middle lies in a label on all channels, or in an event of its name."""
        labels = [span for label in study.state.edits.labels if label.name for span in label.spans if not span.places]
        decided = [("", span.start, span.end) for span in labels]
        decided += [(each.name, each.onset, each.onset + each.duration) for each in review_of(study).events]
        names, starts, ends = (np.array([row[at] for row in decided]) for at in range(3))

        def is_decided(event: ProposedEvent) -> bool:
            middle = (event.start + event.end) / 2
            return bool(np.isin(names[(starts <= middle) & (middle <= ends)], ["", event.name]).any())

        proposed = study.run.taught.events if study.run.taught else ()
        return tuple(event for event in proposed if not (decided and is_decided(event)))

    def accepted(self, study: EegStudy, event: ProposedEvent) -> EegStudy:
        return labelled(study, [Span(event.start, event.end)], event.name)


def _lasts(name: str) -> bool:
    return bool(name) and not is_background(name) and event_rule(name).least_s > 0


def _lasting_names(study: EegStudy) -> set[str]:
    """Those that last by their wording, and any other, such as "Sz", whose events here mostly do."""
    review, segments, lasting = review_of(study), study.run.prepared.segments, set()
    given = [event_name(name) if by != SUGGESTED else "" for name, by in zip(review.names, review.origins, strict=True)]
    for name in {name for name in given if name and not is_background(name)}:
        own = np.array([each == name for each in given])[review.segment_codes]
        seconds = [end - start for start, end in event_spans(name, segments.start[own], segments.end[own])]
        if _lasts(name) or (seconds and np.median(seconds) >= LASTING_S):
            lasting.add(name)
    return lasting


def _described(moments: Moments) -> Described:
    return Described(LOG_FEATURES, moments.logs, np.full(len(moments.times), STEP_S), slack=SLACK)


def _notable(segments: Segments) -> np.ndarray:
    return (segments.rhythm or Rhythm.none(len(segments))).notable


def _rhythmic_shares(moments: Moments, segments: Segments) -> np.ndarray:
    """Of the channels, at each moment."""
    shares: np.ndarray = _notable(segments)[moments.segments].mean(axis=0)
    return shares


def _brief_events(
    prepared: PreparedEeg, named: np.ndarray, suggestions: Sequence[Suggestion], lasting: set[str]
) -> list[ProposedEvent]:
    """As the suggested clusters would make them if they were confirmed."""
    segments, events = prepared.segments, []
    for name in dict.fromkeys(event_name(each.name) for each in suggestions):
        if name not in ("", UNNAMED, *lasting) and not is_background(name) and not _lasts(name):
            alike = [at for at, each in enumerate(suggestions) if event_name(each.name) == name]
            chosen = np.isin(named, alike)
            fit = round(float(np.array([each.fit for each in suggestions])[named[chosen]].mean()), 3)
            spans = event_spans(name, segments.start[chosen], segments.end[chosen])
            events += [ProposedEvent(name, start, end, fit) for start, end in spans]
    return events


def _lasting_events(segments: Segments, example: Prototypes, unnamed: np.ndarray) -> list[ProposedEvent]:
    """Each moment votes for its nearest prototypes.

    An event that is far from them stays unnamed, as does any other time at which most channels' segments are `unnamed`.
    """
    moments = moments_of(segments)
    described, rhythmic = _described(moments), _rhythmic_shares(moments, segments)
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
        for start, end in (span for span in spans if _lasts(name) or span[1] - span[0] >= LASTING_S):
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


TEACHER = EegTeacher()
