"""EEG is taught twice over: by segment for the names of clusters, and by moment for events that last."""

from dataclasses import replace

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.eeg.event_rules import event_spans
from medclust_gui.eeg.labelling import Span
from medclust_gui.eeg.moments import LOG_FEATURES, Moments, moments_of
from medclust_gui.eeg.names import event_name, is_background, is_normal
from medclust_gui.eeg.segments import Segments
from medclust_gui.eeg.suggestions import MOSTLY
from medclust_gui.review.teacher import Named, Teacher
from medclust_gui.review.teaching.matching import ProposedEvent, Suggestion, Taught
from medclust_gui.review.teaching.prototypes import Described, Prototypes, learn_prototypes
from medclust_gui.review.teaching.scheme import Scheme
from medclust_gui.workflows.eeg.prepared import EegStudy, PreparedEeg
from medclust_gui.workflows.eeg.proposals import (
    CONTEXT_S,
    LASTING_S,
    SLACK,
    described_moments,
    lasts,
    proposed_events,
    rhythmic_shares,
)
from medclust_gui.workflows.eeg.review import LABELLED, SUGGESTED, TRACE_PALETTE, labelled, review_of, trace_colour

NAMED_CHANNELS = 0.15  # the share on which a cluster's name is the moment's; a label counts on one
LEAST_MOMENTS = 4  # that a prototype needs
RHYTHMIC_SHARE = "share that is rhythmic"  # learnt with the moments, but never part of a distance


class EegTeacher(Teacher):
    least_items = 3
    own_settings = ("doubtful_unit", "include", "exclude")

    def describe(self, prepared: PreparedEeg) -> Described:
        """In µV and Hz, never against the recording's own average, which is seizure where seizure is usual."""
        return _described_segments(prepared.segments, moments_of(prepared.segments))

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
        segments, moments = prepared.segments, moments_of(prepared.segments)
        taught = self.matched(scheme, _described_segments(segments, moments), clustering)
        notable = segments.known_rhythm.notable
        examples = [each.moments for each in scheme.examples if each.moments and each.moments.members]
        taught = replace(taught, events=proposed_events(segments, moments, examples, taught, clustering))
        absent = {each.name for example in examples for each in example.members}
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
        plain, rhythmic = described_moments(moments), rhythmic_shares(moments, study.run.prepared.segments)
        features, values = (*plain.features, RHYTHMIC_SHARE), np.column_stack([plain.values, rhythmic])
        described = replace(plain, features=features, values=values)
        return learn_prototypes(described, codes, codes, names, [False] * len(names), LEAST_MOMENTS)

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


def _lasting_names(study: EegStudy) -> set[str]:
    """Those that last by their wording, and any other, such as "Sz", whose events here mostly do."""
    review, segments, lasting = review_of(study), study.run.prepared.segments, set()
    given = [event_name(name) if by != SUGGESTED else "" for name, by in zip(review.names, review.origins, strict=True)]
    for name in {name for name in given if name and not is_background(name)}:
        own = np.array([each == name for each in given])[review.segment_codes]
        seconds = [end - start for start, end in event_spans(name, segments.start[own], segments.end[own])]
        if lasts(name) or (seconds and np.median(seconds) >= LASTING_S):
            lasting.add(name)
    return lasting


def _described_segments(segments: Segments, moments: Moments) -> Described:
    around = moments.smoothed(moments.logs, CONTEXT_S).astype(np.float32).take(moments.nearest(segments.middle), axis=0)
    names = (*LOG_FEATURES, *(f"{name} on all channels" for name in LOG_FEATURES))
    return Described(names, np.hstack([moments.segment_logs, around]), segments.duration, slack=SLACK)


TEACHER = EegTeacher()
