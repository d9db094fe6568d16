"""The rhythmic runs that the expert has not named, and the parts of them that a cluster's name would hide."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.labelling import NO_LABEL, overlaid
from medclust_gui.eeg.names import reassures
from medclust_gui.eeg.runs import RhythmicRun
from medclust_gui.workflows.eeg.prepared import EegStudy


@dataclass(frozen=True, eq=False)
class OpenRun:
    run: RhythmicRun
    buried: np.ndarray  # its segments in clusters whose names reassure


def open_runs(study: EegStudy, labels: dict[int, np.ndarray]) -> list[OpenRun]:
    """`labels` has the labelled spans of each clustered trace. A run is named once half of it on one trace is.

    A name that reassures does not cover a run, even when confirmed, unless runs are most of its cluster: it was given
    to the rest.
    """
    segments, runs = study.run.prepared.segments, study.run.prepared.runs
    clusters, cluster = study.partition.clusters, study.partition.labels
    members, in_runs = [run.members(segments) for run in runs], np.zeros(len(clusters))
    for each in members:
        in_runs += np.bincount(cluster[each], segments.duration[each], len(clusters))
    confirmed = np.array([each.confirmed for each in clusters])
    buries = np.array([reassures(each.name) for each in clusters])
    buries &= ~confirmed | (in_runs < np.array([each.size for each in clusters]) / 2)

    def is_named(run: RhythmicRun, trace: int) -> bool:
        own = segments.between(run.start, run.end, [trace])
        is_labelled = overlaid(segments.middle[own], np.full(len(own), NO_LABEL), labels.get(trace)) != NO_LABEL
        named = is_labelled | (confirmed & ~buries)[cluster[own]]
        return bool(segments.duration[own][named].sum() > (run.end - run.start) / 2)

    return [
        OpenRun(run, each[buries[cluster[each]]])
        for run, each in zip(runs, members, strict=True)
        if not any(is_named(run, trace) for trace in run.traces)
    ]
