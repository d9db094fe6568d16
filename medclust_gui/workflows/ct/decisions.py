"""What a reader can decide about a scan. Each function returns the study as it becomes."""

from dataclasses import replace
from uuid import uuid4

import numpy as np

from medclust_gui.ct.analysis import UNKNOWN_SIDE, asymmetry_of
from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.infarct import grow_lesion
from medclust_gui.ct.lesion import Lesion, Voxel
from medclust_gui.ct.midline import SHORTEST_DRAWN_MM, DrawnMidline
from medclust_gui.ct.reading.edits import Aspects, Finding, Gauge, Measurement, Paint, Verdict
from medclust_gui.ct.reading.findings import with_finding
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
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
    nothing = Lesion((stroke.index, *stroke.corner), np.zeros((1, 1, 1), np.uint8), UNKNOWN_SIDE, 0.0)
    return _add(study, nothing, blood=blood, strokes=(stroke,))


def grow_finding(study: CtStudy, voxel: Voxel, progress: Progress = SILENT) -> CtStudy:
    _check_calibrated(study)
    run, volume = study.run, study.source.volume
    lesion = grow_lesion(asymmetry_of(volume, run.prepared, run.settings, study.cache, progress), voxel)
    if lesion is None:
        raise UserError("Nothing can be grown from that spot. Click inside the brain, or outline it with the lasso.")
    return _add(study, lesion if volume.sided else replace(lesion, side=UNKNOWN_SIDE))


def paint_tissue(study: CtStudy, name: str, stroke: Stroke) -> CtStudy:
    study.kind.check_name(name)
    return study.edited(paints=(*study.state.edits.paints, Paint(stroke, name)))


def paint_brain(study: CtStudy, stroke: Stroke) -> CtStudy:
    corrections = study.state.edits.corrections
    return study.edited(reanalyse=True, corrections=replace(corrections, strokes=(*corrections.strokes, stroke)))


def draw_midline(study: CtStudy, line: DrawnMidline) -> CtStudy:
    if (
        Measurement(Gauge.RULER, line.index, line.start, line.end).length_mm(study.source.volume.geometry)
        < SHORTEST_DRAWN_MM
    ):
        raise UserError("Drag along the midline, from the front of the head to the back.")
    corrections = study.state.edits.corrections
    others = tuple(each for each in corrections.midlines if each.index != line.index)
    return study.edited(reanalyse=True, corrections=replace(corrections, midlines=(*others, line)))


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
    """Shaping a rejected or weak candidate takes it up, or the work would show nowhere."""
    return describe(study, finding, verdict=finding.verdict if finding.counts else Verdict.ACCEPTED, **changes)


def _add(study: CtStudy, lesion: Lesion, **more: object) -> CtStudy:
    return describe(study, Finding(uuid4().hex, lesion, by_reader=True, verdict=Verdict.ACCEPTED), **more)


def _check_calibrated(study: CtStudy) -> None:
    if not study.source.volume.calibrated:
        raise UserError("A picture has no size or HU, so findings cannot be measured on it.")
