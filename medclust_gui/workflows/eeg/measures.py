"""What is measured from a recording on demand: each cluster's figures, the trends and the posterior rhythm."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.montage import BIPOLAR, RECORDED, Trace
from medclust_gui.eeg.names import precedence
from medclust_gui.eeg.posterior import PosteriorRhythm, posterior_rhythms
from medclust_gui.eeg.profiles import profile
from medclust_gui.eeg.rhythm import EVOLVING
from medclust_gui.eeg.runs import over_the_background
from medclust_gui.eeg.suggestions import rhythm_hertz
from medclust_gui.eeg.trends import trend_traces
from medclust_gui.workflows.eeg.prepared import EegStudy, montage_for
from medclust_gui.workflows.eeg.review import review_of


@dataclass(frozen=True)
class ClusterMeasures:
    percent: float  # of the time
    peak_to_peak_uv: float
    mean_frequency_hz: float
    rhythm_hz: float | None


def cluster_measures(study: EegStudy) -> list[ClusterMeasures]:
    segments, partition = study.run.prepared.segments, study.partition
    step = 1 + len(segments) // 200_000  # a sample, to stay quick on a day's recording
    some, total = partition.labels[::step], sum(cluster.size for cluster in partition.clusters)
    found = []
    for at, cluster in enumerate(partition.clusters):
        members = np.flatnonzero(some == at) * step
        members = members if len(members) > 50 else np.flatnonzero(partition.labels == at)
        usual, hertz = profile(segments, members), rhythm_hertz(segments, members)
        found.append(ClusterMeasures(100 * cluster.size / total, usual.amplitude, usual.frequency, hertz))
    return found


def trend_sides(study: EegStudy) -> dict[str, list[Trace]]:
    bipolar, recorded = (montage_for(study.source, study.state.settings, name).traces for name in (BIPOLAR, RECORDED))
    return trend_traces(bipolar, recorded)


def posterior_of(study: EegStudy) -> list[PosteriorRhythm]:
    """Measured outside named seizures and spikes, and outside any rhythm that evolves or could pass for it."""

    def measure() -> list[PosteriorRhythm]:
        segments = study.run.prepared.segments
        avoided = [(event.onset, event.end) for event in review_of(study).events if precedence(event.name) < 0]
        avoided += over_the_background(study.run.prepared.runs)
        if segments.rhythm:
            evolving = segments.rhythm.evolution >= EVOLVING
            avoided += zip(*merge_spans(segments.start[evolving], segments.end[evolving])[:2], strict=True)
        recorded = montage_for(study.source, study.run.settings, RECORDED).traces
        return posterior_rhythms(study.source, recorded, avoided)

    return study.views.get("posterior rhythm", (study.partition, study.state.edits), measure)
