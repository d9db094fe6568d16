"""Head CT in the shared loop: the items are the distinct densities of the brain."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.cluster.advice import Meaningful
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.sweep import Sweep
from medclust_gui.ct.analysis import HeadAnalysis, analyse_head
from medclust_gui.ct.labels import FIRST_FREE_LABEL, LABEL_NAMES, Label
from medclust_gui.ct.reading.edits import CtEdits
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.tissue.denoise import denoise
from medclust_gui.ct.tissue.names import suggest_names
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import choose_series, list_series, scan_digest
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.project import Headline
from medclust_gui.review.teacher import Teacher
from medclust_gui.workflows.ct import anatomy, exports, narrative, results, wording
from medclust_gui.workflows.ct.count_advice import meaningful_count
from medclust_gui.workflows.ct.source import ChoiceOfSeriesError, CtExport, CtOptions, CtSource, CtStudy
from medclust_gui.workflows.kind import DenoisingSample, Kind

_NAMEABLE = (
    Label.CSF,
    Label.WHITE_MATTER,
    Label.GREY_MATTER,
    Label.HYPERDENSE,
    Label.SKULL,
    Label.OTHER,
    Label.BACKGROUND,
)


class CtKind(Kind[CtSource, CtSettings, HeadAnalysis, CtEdits, CtStudy]):
    name = "ct"
    options_type, settings_type, prepared_type = CtOptions, CtSettings, HeadAnalysis
    edits_type, export_type = CtEdits, CtExport
    digest_is_of_files = False
    names_are_proposals = False  # the tissues' names make the label map
    groups_by_place = True
    standard_names = tuple(LABEL_NAMES[label] for label in _NAMEABLE)

    def read(self, path: Path, options: CtOptions, progress: Progress) -> CtSource:
        return self.read_as_of(self.edition, path, options, progress)

    def read_as_of(self, edition: int, path: Path, options: CtOptions, progress: Progress) -> CtSource:
        listed = list_series(path, progress.part(0, 0.3), edition)
        try:
            chosen = choose_series(path, listed, options.series)
            own = tuple(each for each in listed if each.patient_key == chosen.patient_key)
            return CtSource(chosen.read(progress.part(0.3, 1)), own)
        except FileError as error:
            if len(listed) == 1 or all(series.problem for series in listed):
                raise
            choice = ChoiceOfSeriesError(error.path, error.cause)
            choice.listed = listed
            raise choice from error

    def demo(self, name: str) -> CtSource:
        from medclust_gui.ct.phantom.head import make_phantom

        return CtSource(Scan(make_phantom(name).volume))

    def demo_as_of(self, edition: int, name: str) -> CtSource:
        from medclust_gui.ct.phantom.first_brain import FIRST_BRAIN
        from medclust_gui.ct.phantom.head import make_phantom

        return CtSource(Scan(make_phantom(name, brain=FIRST_BRAIN).volume)) if edition == 1 else self.demo(name)

    def digest(self, source: CtSource) -> str:
        return scan_digest(source.scan)

    def layout(self, source: CtSource) -> str:
        order = source.scan.order
        axes, flipped = (" ".join(map(str, each)) for each in (order.axes, order.flipped))
        return f"{' × '.join(map(str, source.volume.voxels.shape))} voxels, axes {axes}, reversed {flipped or 'none'}"

    def files_read(self, source: CtSource) -> Sequence[Path]:
        return source.scan.files

    def settled_options(self, source: CtSource, options: CtOptions) -> CtOptions:
        """A lone series needs no key, so its project also accepts the same voxels in another format."""
        return CtOptions(source.scan.series if options.series or len(source.listed) > 1 else None)

    def prepare(
        self, source: CtSource, settings: CtSettings, edits: CtEdits, cache: StageCache, progress: Progress
    ) -> HeadAnalysis:
        return analyse_head(source.volume, settings, edits.corrections, cache, progress)

    def suggest(self, prepared: HeadAnalysis, clustering: Clustering) -> tuple[str, ...]:
        return suggest_names(prepared, clustering.centres)

    def carry(self, old: HeadAnalysis, members: np.ndarray, new: HeadAnalysis) -> np.ndarray:
        """A density belongs if most of its voxels did."""
        was_member = np.r_[np.zeros(FIRST_FREE_LABEL, bool), members]
        size = FIRST_FREE_LABEL + len(new.sizes)
        votes = np.zeros(size)
        for before, after in zip(old.codes, new.codes, strict=True):
            compared = (before >= FIRST_FREE_LABEL) & (after >= FIRST_FREE_LABEL)
            votes += np.bincount(after[compared], was_member[before[compared]] - 0.5, size)
        return votes[FIRST_FREE_LABEL:] > 0

    def settle(self, before: CtSettings, wanted: CtSettings, given: Sequence[str]) -> CtSettings:
        if wanted.whole_image != before.whole_image and "clusters" not in given:
            return replace(wanted, clusters=wanted.usual_clusters)
        return wanted

    def meaningful_count(self, study: CtStudy, sweep: Sweep) -> Meaningful | None:
        return meaningful_count(study, sweep)

    def teacher(self) -> Teacher:
        from medclust_gui.workflows.ct.teaching import TEACHER

        return TEACHER

    def without_proposals(self, prepared: HeadAnalysis) -> HeadAnalysis:
        return replace(prepared, infarcts=(), blood=())

    def check_name(self, name: str) -> None:
        if name.casefold() == LABEL_NAMES[Label.INFARCT].casefold():
            raise UserError("“Infarct” is kept for the findings. Add one with the grow tool, the brush or the lasso.")

    def colours(self, study: CtStudy) -> list[str]:
        return results.part_colours(study)[FIRST_FREE_LABEL:][: len(study.partition.clusters)]

    def cluster_facts(self, study: CtStudy) -> dict[str, Sequence[float]]:
        analysis, clusters = study.run.prepared, study.partition.labels
        means = np.bincount(clusters, analysis.space[:, 0] * analysis.sizes) / np.bincount(clusters, analysis.sizes)
        sizes = results.label_map_of(study).cluster_sizes[: len(means)]
        return dict(
            zip(
                ("HU", "mL") if analysis.calibrated else ("Grey", "Pixels"),
                (means.tolist(), sizes.tolist()),
                strict=True,
            )
        )

    def undecided(self, study: CtStudy) -> str:
        waiting = [str(each.number) for each in results.findings_of(study) if each.finding.undecided]
        return f"Accept or reject every finding before signing. Still open: {', '.join(waiting)}." if waiting else ""

    def contradictions(self, study: CtStudy) -> list[str]:
        return narrative.contradictions(study)

    def suggestions(self, study: CtStudy) -> list[str]:
        """The standard tissues are left out: a head CT is signed for its findings."""
        taught = [f"{name}: suggested by the examples, and not confirmed." for name in results.suggested_classes(study)]
        return [*narrative.open_suggestions(study), *taught]

    def edits_to_sign(self, study: CtStudy) -> CtEdits:
        return anatomy.edits_to_sign(study)

    def labels(self, study: CtStudy) -> np.ndarray:
        return results.label_map_of(study).labels()

    def identity(self, source: CtSource) -> dict[str, str]:
        who = source.volume.identity
        facts = {"Patient": who.name, "ID": who.patient_id, "Born": who.birth_date, "Sex": who.sex}
        facts |= {"Study date": who.study_date, "Accession": who.accession, "Series": who.series}
        return {name: value for name, value in facts.items() if value}

    def description(self, study: CtStudy) -> dict[str, str]:
        volume = study.source.volume
        geometry, (slices, rows, columns) = volume.geometry, volume.voxels.shape
        facts = {"Image": f"{columns} × {rows} × {slices}"}
        if volume.calibrated:
            depths = dict.fromkeys(f"{depth:.2g}" for depth in (geometry.extents_mm.min(), geometry.extents_mm.max()))
            facts |= {"Pixel": f"{geometry.pixel_mm[1]:.2f} mm", "Slices": f"{'–'.join(depths)} mm"}
            facts |= {"Tilt": f"{geometry.tilt_degrees:.1f}°"} if abs(geometry.tilt_degrees) >= 0.05 else {}
        marks = wording.marks_of(study)
        return facts | ({"Marked": ", ".join(marks).upper()} if marks else {})

    def notes(self, study: CtStudy) -> tuple[str, ...]:
        return study.source.volume.notes + (study.run.prepared.notes if study.state.run else ())

    def headline(self, study: CtStudy) -> Headline:
        return narrative.headline(study)

    def details(self, study: CtStudy) -> list[str]:
        unit = "mL" if study.source.volume.calibrated else "pixels"
        found = {results.label_title(study, name): size for name, size in results.sizes_by_name(study).items() if size}
        sizes = ", ".join(f"{title} {size:.0f} {unit}" for title, size in found.items())
        headline = self.headline(study).text
        return [*(line for line in narrative.finding_lines(study) if line not in headline), f"{sizes}."]

    def summary(self, study: CtStudy) -> dict[str, Any]:
        return exports.summary(study)

    def sheets(self, study: CtStudy, export: CtExport) -> list[Sheet]:
        return exports.sheets(study)

    def write_files(self, study: CtStudy, folder: Path, export: CtExport, progress: Progress) -> list[str]:
        return exports.write_files(study, folder, export, progress)

    def denoising_sample(self, study: CtStudy, position: int | None, settings: CtSettings) -> DenoisingSample:
        volume = study.source.volume
        index = len(volume.voxels) // 2 if position is None else position
        one = slice(index, index + 1)
        geometry = replace(
            volume.geometry, origins=volume.geometry.origins[one], extents_mm=volume.geometry.extents_mm[one]
        )
        brain = study.run.prepared.brain_mask(one)
        after = denoise(replace(volume, voxels=volume.voxels[one], geometry=geometry), brain, settings)[0]
        box = box_around(brain[0]) if brain.any() else np.s_[:, :]
        outside = ~brain[0] & brain.any()  # the skull would swamp the measures of regularity
        return DenoisingSample(
            np.where(outside, np.nan, volume.voxels[index])[box],
            np.where(outside, np.nan, after)[box],
            f"Slice {index + 1}",
            "HU" if volume.calibrated else "grey levels",
            volume.shown_range,
            sides=volume.side_marks,
        )


KIND = CtKind()
