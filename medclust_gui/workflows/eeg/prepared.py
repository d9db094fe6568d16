"""A recording turned into items, and the expert's own edits to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from medclust_gui.cluster.pca import principal_components
from medclust_gui.eeg.asymmetry import Asymmetry, compare_sides
from medclust_gui.eeg.filtering import ANALYSIS_BAND, Band
from medclust_gui.eeg.labelling import Label
from medclust_gui.eeg.montage import RECORDED, Montage, Trace, build_montage
from medclust_gui.eeg.pages import DISPLAY_BAND
from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.run_finding import rhythmic_runs
from medclust_gui.eeg.runs import RhythmicRun, over_the_background
from medclust_gui.eeg.scaling import PAPER, emphasis, min_max, with_context
from medclust_gui.eeg.segments import Segments, cut_segments
from medclust_gui.eeg.settings import FOUND, OFF, EegSettings
from medclust_gui.eeg.unusual import Unusual, unusual_events
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class EegEdits:
    labels: tuple[Label, ...] = ()
    events_by_name: bool = True  # each name has its own merging gap and least duration


@dataclass(frozen=True, eq=False)
class PreparedEeg:
    montage: Montage
    segments: Segments
    prominence: np.ndarray
    unusual: tuple[Unusual, ...]
    asymmetry: Asymmetry
    scaling: str
    in_plane: bool
    runs: tuple[RhythmicRun, ...]

    @cached_property
    def scaled(self) -> np.ndarray:
        """Twice the size of the features and quick to make again, so a project does not store it."""
        return min_max(self.segments.features) if self.scaling == PAPER else with_context(self.segments).space

    @cached_property
    def plane(self) -> np.ndarray:
        """The segments on the first two principal components."""
        return principal_components(self.scaled, 2).project(self.scaled)

    @property
    def space(self) -> np.ndarray:
        return self.plane if self.in_plane else self.scaled

    @cached_property
    def weights(self) -> np.ndarray | None:
        return None if self.scaling == PAPER else emphasis(self.prominence)

    @property
    def sizes(self) -> np.ndarray:
        return self.segments.duration

    @cached_property
    def channel_names(self) -> list[str]:
        """Of the clustered traces."""
        return [self.montage.traces[trace].name for trace in self.segments.rows]

    def trace_of(self, segment: int) -> Trace:
        return self.montage.traces[self.segments.trace[segment]]


EegStudy: TypeAlias = Study[Recording, EegSettings, PreparedEeg, EegEdits]


def montage_for(recording: Recording, settings: EegSettings, name: str | None = None) -> Montage:
    return build_montage(
        recording, name or settings.montage, settings.include, settings.exclude, settings.doubtful_unit
    )


def notch_for(recording: Recording, settings: EegSettings) -> int | None:
    return recording.mains_hz if settings.mains == FOUND else None if settings.mains == OFF else int(settings.mains)


def display_band(study: EegStudy) -> Band:
    """What the traces are first shown with, and printed with."""
    return replace(DISPLAY_BAND, notch=notch_for(study.source, study.state.settings))


def analysis_band(recording: Recording, settings: EegSettings) -> Band:
    return replace(ANALYSIS_BAND, notch=notch_for(recording, settings))


def prepare(recording: Recording, settings: EegSettings, cache: StageCache, progress: Progress) -> PreparedEeg:
    montage = montage_for(recording, settings)
    band = analysis_band(recording, settings)
    cutting = (montage, settings.window, settings.denoising_key, band)

    def make() -> PreparedEeg:
        segments = cache.get(
            "segments",
            cutting,
            lambda: cut_segments(recording, montage.traces, settings.window, settings, progress.part(0, 0.85), band),
        )
        progress(0.85, "Comparing the segments")
        scaled = with_context(segments)
        runs = rhythmic_runs(segments, montage.traces, scaled.prominence)
        progress(0.95, "Comparing left and right")
        asymmetry = compare_sides(
            recording, montage_for(recording, settings, RECORDED).traces, over_the_background(runs)
        )
        unusual = unusual_events(segments, scaled.prominence, runs)
        made = PreparedEeg(
            montage, segments, scaled.prominence, unusual, asymmetry, settings.scaling, settings.in_plane, runs
        )
        if settings.scaling != PAPER:
            vars(made)["scaled"] = scaled.space
        return made

    return cache.get("prepared", (cutting, settings.scaling, settings.in_plane), make)
