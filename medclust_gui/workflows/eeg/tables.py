"""The result tables of an EEG study."""

import numpy as np

from medclust_gui.eeg.asymmetry import BANDS
from medclust_gui.eeg.features import FEATURES
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.eeg.prepared import EegStudy
from medclust_gui.workflows.eeg.review import review_of

DECIMALS = 4  # of a second


def sheets(study: EegStudy) -> list[Sheet]:
    review, clock = review_of(study), study.source.clock
    events = [
        (
            each.name,
            round(each.onset, DECIMALS),
            round(each.duration, DECIMALS),
            clock(each.onset, 1),
            ", ".join(each.channels),
        )
        for each in review.events
    ]
    burdens = [
        (each.name, each.count, round(each.seconds, DECIMALS), round(each.share, 6), round(each.per_hour, 2))
        for each in review.burdens
    ]
    return [
        _segments(study),
        Sheet.from_rows("events", ["name", "onset_s", "duration_s", "clock", "channels"], events),
        Sheet.from_rows("burden", ["name", "count", "seconds", "share", "per_hour"], burdens),
        Sheet.from_rows("unusual", ["rank", "reason", "channel", "start_s", "end_s", "score"], unusual_rows(study)),
        _left_right(study),
    ]


def unusual_rows(study: EegStudy) -> list[tuple[int, str, str, float, float, float]]:
    prepared = study.run.prepared
    return [
        (
            rank,
            event.reason,
            prepared.trace_of(event.segment).name,
            round(event.start, DECIMALS),
            round(event.end, DECIMALS),
            round(event.score, 1),
        )
        for rank, event in enumerate(prepared.unusual, 1)
    ]


def _segments(study: EegStudy) -> Sheet:
    prepared, review, codes = study.run.prepared, review_of(study), study.labels
    segments = prepared.segments
    columns = {
        "channel": np.array([trace.name for trace in prepared.montage.traces], object)[segments.trace],
        "start_s": segments.start.round(DECIMALS),
        "end_s": segments.end.round(DECIMALS),
        "cluster": study.partition.labels + 1,
        "name": np.array(review.names, object)[codes],
        "name_is": np.array(review.origins, object)[codes],
        "doubtful": study.run.clustering.boundary,
        **dict(zip(FEATURES, segments.features.T, strict=True)),
        "sharpness": segments.sharpness,
        "prominence": prepared.prominence,
    }
    if rhythm := segments.rhythm:
        columns |= {"rhythmicity": rhythm.strength, "rhythm_hz": rhythm.hertz, "evolution": rhythm.evolution}
    return Sheet("segments", list(columns), list(columns.values()))


def _left_right(study: EegStudy) -> Sheet:
    sides = study.run.prepared.asymmetry
    rows = [
        (left, right, band, *sides.power[:, pair, column].round(3), round(sides.decibels[pair, column], 2))
        for pair, (left, right) in enumerate(zip(sides.left, sides.right, strict=True))
        for column, band in enumerate(BANDS)
    ]
    return Sheet.from_rows("left-right", ["left", "right", "band", "left_uv2", "right_uv2", "left_over_right_db"], rows)
