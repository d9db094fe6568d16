"""EEG as a kind of data."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.eeg.electrodes import EEG
from medclust_gui.eeg.labelling import carried
from medclust_gui.eeg.montage import MONTAGES, RECORDED, is_bipolar, read_traces
from medclust_gui.eeg.names import STANDARD_NAMES
from medclust_gui.eeg.recording import Annotation, Recording, hours_minutes_seconds
from medclust_gui.eeg.segments import BLOCK_S, read_denoised
from medclust_gui.eeg.settings import EegSettings
from medclust_gui.eeg.suggestions import suggest_names
from medclust_gui.formats.eeg.recordings import EDITION, header_of, read_recording
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import counted, some_of
from medclust_gui.review.project import Headline
from medclust_gui.review.teacher import Teacher
from medclust_gui.workflows.eeg import tables
from medclust_gui.workflows.eeg.measures import cluster_measures, posterior_of
from medclust_gui.workflows.eeg.prepared import EegEdits, EegStudy, PreparedEeg, montage_for, notch_for, prepare
from medclust_gui.workflows.eeg.review import cluster_colours, review_of
from medclust_gui.workflows.kind import DenoisingSample, Kind

EVENTS_FILE = "events.edf"
SYNTHETIC = "Synthetic recording: it was generated, and comes from no person."
PREVIEW_S = 10.0


class EegKind(Kind[Recording, EegSettings, PreparedEeg, EegEdits, EegStudy]):
    name = "eeg"
    settings_type = EegSettings
    prepared_type = PreparedEeg
    edits_type = EegEdits
    standard_names = STANDARD_NAMES
    edition = EDITION

    def read(self, path: Path, options: Any, progress: Progress) -> Recording:
        return self.read_as_of(EDITION, path, options, progress)

    def read_as_of(self, edition: int, path: Path, options: Any, progress: Progress) -> Recording:
        progress(0, "Reading the recording")
        return read_recording(path, edition)

    def layout(self, source: Recording) -> str:
        return f"{len(source.channels)} channels, {source.recorded_seconds:.3f} s recorded in {source.duration:.3f} s"

    def reads_alike(self, before: Recording, today: Recording) -> bool:
        return before.same_as(today)

    def files_read(self, source: Recording) -> Sequence[Path]:
        return source.files

    def demo(self, name: str) -> Recording:
        from medclust_gui.eeg.demo import demo_recording

        return demo_recording()

    def digest(self, source: Recording) -> str:
        """Never of computed samples, whose last bits differ from one NumPy or MNE to the next."""
        return sha256(SYNTHETIC.encode()).hexdigest() if source.synthetic else source.digest()

    def cases_in(self, folder: Path, options: Any) -> list[tuple[Path, Any]]:
        """A file that is only a part of a recording is no case of its own."""
        return [case for case in super().cases_in(folder, options) if not header_of(case[0])]

    def prepare(
        self, source: Recording, settings: EegSettings, edits: EegEdits, cache: StageCache, progress: Progress
    ) -> PreparedEeg:
        return prepare(source, settings, cache, progress)

    def suggest(self, prepared: PreparedEeg, clustering: Clustering) -> tuple[str, ...]:
        traces = prepared.montage.traces
        return suggest_names(
            prepared.segments, traces, prepared.prominence, prepared.runs, clustering.labels, clustering.n_clusters
        )

    def carry(self, old: PreparedEeg, members: np.ndarray, new: PreparedEeg) -> np.ndarray:
        if old.segments is new.segments:
            return members
        return carried(old.segments, old.montage.traces, members, new.segments, new.montage.traces)

    def teacher(self) -> Teacher:
        from medclust_gui.workflows.eeg.teaching import TEACHER

        return TEACHER

    def without_proposals(self, prepared: PreparedEeg) -> PreparedEeg:
        return replace(prepared, unusual=(), runs=(), asymmetry=replace(prepared.asymmetry, flags=None))

    def colours(self, study: EegStudy) -> list[str]:
        return cluster_colours(study.partition.clusters)

    def cluster_facts(self, study: EegStudy) -> dict[str, Sequence[float]]:
        found = cluster_measures(study)
        return {
            "Time %": [each.percent for each in found],
            "µV": [each.peak_to_peak_uv for each in found],
            "Hz": [each.rhythm_hz or each.mean_frequency_hz for each in found],
        }

    def undecided(self, study: EegStudy) -> str:
        try:
            study.source.digest()
        except FileError as error:
            return str(error)
        return ""

    def labels(self, study: EegStudy) -> np.ndarray:
        return review_of(study).segment_codes

    def identity(self, source: Recording) -> dict[str, str]:
        facts = {"Patient": source.patient or "Name not stated"}
        if source.files:
            facts["Recording"] = source.files[0].name
        if source.started and source.date_known:
            facts["Recorded"] = f"{source.started:%Y-%m-%d %H:%M}"
        return facts

    def description(self, study: EegStudy) -> dict[str, str]:
        recording = study.source
        rates = sorted({channel.rate for channel in recording.channels if channel.label.kind == EEG})
        facts = {
            "Length": hours_minutes_seconds(recording.recorded_seconds),
            "Channels": str(len(recording.channels)),
            "EEG sampling": ", ".join(f"{rate:g}" for rate in rates) + " Hz" if rates else "No EEG channel",
        }
        if study.state.run:
            prepared = study.run.prepared
            name = prepared.montage.name
            facts["Clustered in"] = MONTAGES[name] + (
                " (bipolar)" if name == RECORDED and is_bipolar(recording) else ""
            )
            facts["Segments"] = f"{len(prepared.segments):,} on {len(prepared.segments.rows)} channels"
        return facts

    def notes(self, study: EegStudy) -> tuple[str, ...]:
        recording, notes = study.source, [SYNTHETIC] if study.source.synthetic else []
        notes += recording.notes
        if recording.mains_hz:
            is_filtered = notch_for(recording, study.state.settings) == recording.mains_hz
            notes.append(
                f"It carries {recording.mains_hz} Hz mains noise, which is {'' if is_filtered else 'not '}filtered out."
            )
        if study.state.run:
            montage, today = study.run.prepared.montage, montage_for(recording, study.run.settings)
            notes += montage.notes
            now, then = ([(each.name, each.sites) for each in one.traces if each.analysed] for one in (today, montage))
            if now != then:
                notes.append("A new analysis would take some of the channels differently than this one did.")
        return tuple(notes)

    def headline(self, study: EegStudy) -> Headline:
        length = f"{hours_minutes_seconds(study.source.recorded_seconds)} of EEG"
        if study.state.run is None:
            return Headline(length)
        flags = [
            f"{flag.side} {flag.pattern}{' (one channel)' if len(flag.channels) == 1 else ''}"
            for flag in study.run.prepared.asymmetry.flags or ()
        ]
        if runs := review_of(study).open_runs:
            evolving = sum(each.evolves for each in runs)
            flags.insert(
                0, f"{counted(len(runs), 'rhythmic run')} to name" + (f" ({evolving} evolving)" if evolving else "")
            )
        if study.run.taught and (proposed := self.teacher().undecided_events(study)):
            flags.insert(
                0, f"proposed by the examples: {some_of(list(dict.fromkeys(each.name for each in proposed)), 3)}"
            )
        return Headline("; ".join([f"{len(study.partition.clusters)} clusters in {length}", *flags]))

    def details(self, study: EegStudy) -> list[str]:
        facts, review = self.cluster_facts(study), review_of(study)
        lines = [
            f"{at + 1:>2} {review.names[at]} ({review.origins[at]}): {share:.1f}% of the time, {uv:.0f} µV, {hz:.1f} Hz"
            for at, (share, uv, hz) in enumerate(zip(*facts.values(), strict=True))
        ]
        lines += [
            f"Unusual: {reason.lower()} on {channel}, {hours_minutes_seconds(start)} from the start"
            for _, reason, channel, start, _, _ in tables.unusual_rows(study)[:3]
        ]
        return [*lines, *study.run.prepared.asymmetry.statements]

    def summary(self, study: EegStudy) -> dict[str, Any]:
        prepared, review = study.run.prepared, review_of(study)
        return {
            "n_clusters": len(study.partition.clusters),
            "n_channels": len(prepared.segments.rows),
            "n_segments": len(prepared.segments),
            "recorded_s": study.source.recorded_seconds,
            "montage": prepared.montage.name,
            "mains_hz": study.source.mains_hz,
            "synthetic": study.source.synthetic,
            "clusters": [
                {"cluster": at + 1, "name": review.names[at], "name_is": review.origins[at]} | asdict(measures)
                for at, measures in enumerate(cluster_measures(study))
            ],
            "posterior_rhythm": [asdict(each) for each in posterior_of(study)],
            "events": [asdict(burden) for burden in review.burdens],
            "unnamed_runs": [
                {"description": run.name, "start_s": run.start, "end_s": run.end, "hertz": run.hertz}
                | {"channels": [prepared.montage.traces[at].name for at in run.traces]}
                for run in review.open_runs
            ],
            "asymmetry": [asdict(flag) for flag in prepared.asymmetry.flags or ()],
        }

    def sheets(self, study: EegStudy, export: Any) -> list[Sheet]:
        return tables.sheets(study)

    def write_files(self, study: EegStudy, folder: Path, export: Any, progress: Progress) -> list[str]:
        from medclust_gui.formats.eeg.annotations import write_annotations

        events = [Annotation(event.onset, event.duration, event.name) for event in review_of(study).events]
        draft = [] if study.state.signature else [Annotation(0.0, 0.0, study.status)]
        write_annotations(folder / EVENTS_FILE, [*draft, *events], study.source, dated=not export.anonymous)
        return []

    def denoising_sample(self, study: EegStudy, position: Any, settings: EegSettings) -> DenoisingSample | None:
        """`position` is a trace's name and a time. A block as long as the analysis takes is denoised around it."""
        recording = study.source
        name, time = position or ("", 0.0)
        traces = [trace for trace in montage_for(recording, settings).traces if trace.analysed]
        if not traces:
            return None
        trace = next((trace for trace in traces if trace.name == name), traces[0])
        stretch = next(recording.between(time, np.inf), recording.stretches[-1])
        stored, shown, half = (
            stretch.samples(trace.rate),
            round(PREVIEW_S * trace.rate),
            round(BLOCK_S * trace.rate / 2),
        )
        first = max(min(round((time - stretch.start) * trace.rate), len(stored) - shown), 0)
        block = stored[max(first - half, 0) : first + half]
        part = slice(min(first, half), min(first, half) + shown)
        before = read_traces(recording, [trace], block.start, block.stop)[0, part]
        after = read_denoised(recording, [trace], settings, block.start, block.stop)[0, part]
        caption = f"{trace.name} from {recording.clock(stretch.start + first / trace.rate)}, positive up"
        return DenoisingSample(before - before.mean(), after - before.mean(), caption, "µV", step=1 / trace.rate)


KIND = EegKind()
