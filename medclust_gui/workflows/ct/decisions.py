"""What a reader can decide about a scan. Each function returns the study as it becomes."""

from dataclasses import replace
from uuid import uuid4

import numpy as np

from medclust_gui.ct.analysis import UNKNOWN_SIDE, asymmetry_of
from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.finder.infarct import grow_lesion
from medclust_gui.ct.lesion import Lesion, Voxel
from medclust_gui.ct.reading.edits import Aspects, Finding, Gauge, Measurement, Paint, Verdict
from medclust_gui.ct.reading.findings import Listed, with_finding
from medclust_gui.ct.symmetry.midline import SHORTEST_DRAWN_MM, DrawnMidline
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.ct.results import findings_of, whole_extent
from medclust_gui.workflows.ct.source import CtStudy


def judge(study: CtStudy, finding: Finding, verdict: Verdict) -> CtStudy:
    return study if finding.verdict == verdict else describe(study, finding, verdict=verdict)


def describe(study: CtStudy, finding: Finding, **changes: object) -> CtStudy:
    """Set a finding's `territory`, `age` or any other field."""
    return study.edited(findings=with_finding(study.state.edits.findings, finding, **changes))


def resize(study: CtStudy, finding: Finding, cut: int) -> CtStudy:
    cut = min(max(cut, 1), 255)
    return study if cut == finding.cut else _reshape(study, finding, cut=cut)


def paint_finding(study: CtStudy, finding: Finding, stroke: Stroke) -> CtStudy:
    return _reshape(study, finding, strokes=(*finding.strokes, stroke))


def draw_finding(study: CtStudy, stroke: Stroke, blood: bool = False) -> CtStudy:
    _check_calibrated(study)
    return add_finding(study, _drawn(study, stroke), blood=blood, strokes=(stroke,))


def continues(study: CtStudy, listed: Listed, stroke: Stroke) -> bool:
    """Whether a stroke can be meant for this finding. A rejected one stays so, and an infarct keeps to its side."""
    finding = listed.finding
    if finding.verdict == Verdict.REJECTED:
        return False
    sides = {listed.side, _drawn(study, stroke).side}
    return listed.extent.meets(stroke) or (finding.counts and (finding.blood or sides != {"left", "right"}))


def erase_findings(study: CtStudy, stroke: Stroke, also: Finding | None = None) -> CtStudy:
    """Take the stroke from every finding in the label map, and from a weak candidate given as `also`."""
    stroke = replace(stroke, inside=False)
    for finding in [each.finding for each in findings_of(study) if each.finding.counts or each.finding is also]:
        if finding.verdict != Verdict.REJECTED and whole_extent(study, finding).meets(stroke):
            study = paint_finding(study, finding, stroke)
    return study


def grown_lesion(study: CtStudy, voxel: Voxel, progress: Progress = SILENT) -> Lesion:
    _check_calibrated(study)
    run, volume = study.run, study.source.volume
    lesion = grow_lesion(asymmetry_of(volume, run.prepared, run.settings, study.cache, progress), voxel)
    if lesion is None:
        raise UserError("Nothing can be grown from that spot. Click inside the brain, or outline it with the lasso.")
    return lesion if volume.sided else replace(lesion, side=UNKNOWN_SIDE)


def add_finding(study: CtStudy, lesion: Lesion, **more: object) -> CtStudy:
    return describe(study, Finding(uuid4().hex, lesion, by_reader=True, verdict=Verdict.ACCEPTED), **more)


def paint_tissue(study: CtStudy, name: str, stroke: Stroke) -> CtStudy:
    """What is painted as a tissue is no longer part of a finding."""
    study.kind.check_name(name)
    study = erase_findings(study, stroke) if stroke.inside else study
    return study.edited(paints=(*study.state.edits.paints, Paint(stroke, name)))


def paint_brain(study: CtStudy, stroke: Stroke) -> CtStudy:
    corrections = study.state.edits.corrections
    return study.edited(reanalyse=True, corrections=replace(corrections, strokes=(*corrections.strokes, stroke)))


def draw_midline(study: CtStudy, line: DrawnMidline) -> CtStudy:
    ruler = Measurement(Gauge.RULER, line.index, line.start, line.end)
    if ruler.length_mm(study.source.volume.geometry) < SHORTEST_DRAWN_MM:
        raise UserError("Drag along the midline, from the front of the head to the back.")
    corrections = study.state.edits.corrections
    others = tuple(each for each in corrections.midlines if each.index != line.index)
    return study.edited(reanalyse=True, corrections=replace(corrections, midlines=(*others, line)))


def forget_corrections(study: CtStudy, **emptied: tuple[()]) -> CtStudy:
    """Give `midlines=()` or `strokes=()` to go back to the algorithm's own midline or brain mask."""
    before = study.state.edits.corrections
    after = replace(before, **emptied)
    return study if after == before else study.edited(reanalyse=True, corrections=after)


def measure(study: CtStudy, measurement: Measurement) -> CtStudy:
    """A scan has one midline shift, so a new one replaces the last."""
    kept = [each for each in study.state.edits.measurements if not each.gauge == measurement.gauge == Gauge.SHIFT]
    return study.edited(measurements=(*kept, measurement))


def clear_measurements(study: CtStudy, index: int) -> CtStudy:
    kept = tuple(each for each in study.state.edits.measurements if each.index != index)
    return study if kept == study.state.edits.measurements else study.edited(measurements=kept)


def score_aspects(study: CtStudy, scores: tuple[Aspects, ...]) -> CtStudy:
    return study if scores == study.state.edits.aspects else study.edited(aspects=scores)


def _reshape(study: CtStudy, finding: Finding, **changes: object) -> CtStudy:
    """Shaping a weak candidate takes it up, or the work would show nowhere. A rejected one stays rejected."""
    taken_up = finding.weak and finding.verdict == Verdict.OPEN
    return describe(study, finding, verdict=Verdict.ACCEPTED if taken_up else finding.verdict, **changes)


def _drawn(study: CtStudy, stroke: Stroke) -> Lesion:
    """An empty lesion on the stroke's side, for a finding that is all strokes."""
    midline, side = study.run.prepared.midline, UNKNOWN_SIDE
    if midline is not None and midline.trusted and study.source.volume.sided:
        row, column = np.argwhere(stroke.mask).mean(axis=0) + stroke.corner
        side = midline.side((stroke.index, row, column))
    return Lesion((stroke.index, *stroke.corner), np.zeros((1, 1, 1), np.uint8), side, 0.0)


def _check_calibrated(study: CtStudy) -> None:
    if not study.source.volume.calibrated:
        raise UserError("A picture has no size or HU, so findings cannot be measured on it.")
