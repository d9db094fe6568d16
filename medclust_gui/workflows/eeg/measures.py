"""What is measured from a recording's samples on demand, beside the clusters."""

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.montage import BIPOLAR, RECORDED, Trace
from medclust_gui.eeg.names import precedence
from medclust_gui.eeg.posterior import PosteriorRhythm, posterior_rhythms
from medclust_gui.eeg.rhythm import EVOLVING
from medclust_gui.eeg.runs import over_the_background
from medclust_gui.eeg.trends import trend_traces
from medclust_gui.workflows.eeg.prepared import EegStudy, montage_for
from medclust_gui.workflows.eeg.review import review_of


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
