"""The rhythmic runs that the expert has not named, and the parts of them that a cluster's name would hide."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.labelling import NO_LABEL, overlaid
from medclust_gui.eeg.names import precedence, reassures
from medclust_gui.eeg.runs import RhythmicRun
from medclust_gui.workflows.eeg.prepared import EegStudy, PreparedEeg


@dataclass(frozen=True, eq=False)
class OpenRuns:
    runs: list[RhythmicRun]
    buried: dict[str, np.ndarray]  # by the runs' names, their segments in clusters whose names reassure


def open_runs(study: EegStudy, labels: dict[int, np.ndarray]) -> OpenRuns:
    """`labels` has the labelled spans of each clustered trace. A run is named once half of it on one trace is.

    A confirmed name covers a run if it says seizure or spike, or if runs are most of its cluster. Any other was given
    to the rest, whatever its wording or language.
    """
    prepared, clusters = study.run.prepared, study.partition.clusters
    segments, runs = prepared.segments, prepared.runs
    if not runs:
        return OpenRuns([], {})
    members, run = study.views.get("members of runs", prepared, lambda: _members(prepared))
    cluster, trace, seconds = study.partition.labels[members], segments.trace[members], segments.duration[members]
    covers = np.bincount(cluster, seconds, len(clusters)) >= [each.size / 2 for each in clusters]
    covers |= [precedence(each.name) < 0 for each in clusters]
    covers &= [each.confirmed for each in clusters]
    named, buries = covers[cluster], ~covers & [reassures(each.name) for each in clusters]
    for at, spans in labels.items():
        own = slice(*np.searchsorted(trace, [at, at + 1]))
        times = segments.middle[members[own]]
        named[own] |= overlaid(times, np.full(len(times), NO_LABEL), spans) != NO_LABEL
    width = len(prepared.montage.traces)
    covered = np.bincount(run * width + trace, seconds * named, len(runs) * width).reshape(-1, width)
    is_open = covered.max(axis=1) <= [(each.end - each.start) / 2 for each in runs]
    names, code = np.unique([each.name for each in runs], return_inverse=True)
    codes = np.where(is_open[run] & buries[cluster], code[run], -1)
    buried = {name: found for at, name in enumerate(names.tolist()) if len(found := members[codes == at])}
    return OpenRuns([runs[at] for at in np.flatnonzero(is_open)], buried)


def _members(prepared: PreparedEeg) -> tuple[np.ndarray, np.ndarray]:
    """The segments of all runs, in order, and the run of each."""
    run = np.full(len(prepared.segments), -1, np.int32)
    for at, each in enumerate(prepared.runs):
        run[each.members(prepared.segments)] = at
    return np.flatnonzero(run >= 0), run[run >= 0]
