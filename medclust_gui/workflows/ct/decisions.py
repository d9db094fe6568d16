"""What a reader can decide about a scan. Each function returns the study as it becomes."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

import numpy as np

from medclust_gui.ct.analysis import UNKNOWN_SIDE, evidence_of
from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.finder.growth import Grown, grow_lesion
from medclust_gui.ct.lesion import UNDETERMINED, Lesion, Voxel
from medclust_gui.ct.reading.edits import BLOOD, OTHER_DIAGNOSES, Finding, Gauge, Measurement, Paint, Verdict
from medclust_gui.ct.reading.extent import OUTLINED
from medclust_gui.ct.reading.findings import Listed, with_finding
from medclust_gui.ct.reading.interpolation import strokes_between
from medclust_gui.ct.reading.regrouping import part_of, union_of
from medclust_gui.ct.symmetry.midline import SHORTEST_DRAWN_MM, DrawnMidline
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.ct import anatomy
from medclust_gui.workflows.ct.results import findings_of, whole_extent
from medclust_gui.workflows.ct.source import CtStudy


def judge(study: CtStudy, finding: Finding | Listed, verdict: Verdict | str) -> CtStudy:
    if verdict not in tuple(Verdict):
        raise UserError(f"There is no verdict {verdict!r}. Choose from {', '.join(Verdict)}.")
    finding = finding.finding if isinstance(finding, Listed) else finding
    return study if finding.verdict == verdict else describe(study, finding, verdict=Verdict(verdict))


def describe(study: CtStudy, finding: Finding, **changes: object) -> CtStudy:
    """Set a finding's `territory`, `age` or any other field."""
    return study.edited(findings=with_finding(study.state.edits.findings, finding, **changes))


def resize(study: CtStudy, finding: Finding, cut: int) -> CtStudy:
    cut = min(max(cut, 1), 255)
    return study if cut == finding.cut else _reshape(study, finding, cut=cut)


def paint_finding(study: CtStudy, finding: Finding, *strokes: Stroke) -> CtStudy:
    return _reshape(study, finding, strokes=(*finding.strokes, *strokes))


def draw_finding(study: CtStudy, *strokes: Stroke, blood: bool = False) -> CtStudy:
    _check_calibrated(study)
    return add_finding(study, _drawn(study, strokes[0]), blood=blood, strokes=strokes)


def continues(study: CtStudy, listed: Listed, stroke: Stroke) -> bool:
    """Whether a stroke can be meant for this finding. A rejected one stays so, and an infarct keeps to its side."""
    finding = listed.finding
    if finding.verdict == Verdict.REJECTED:
        return False
    sides = {listed.side, _drawn(study, stroke).side}
    return listed.extent.meets(stroke) or (finding.reported and (finding.blood or sides != {"left", "right"}))


def erase_findings(study: CtStudy, *strokes: Stroke, also: Finding | None = None) -> CtStudy:
    """Take the strokes from every reported finding, and from a weak candidate given as `also`."""
    for finding in [each.finding for each in findings_of(study) if each.finding.reported or each.finding is also]:
        met = [replace(each, inside=False) for each in strokes if whole_extent(study, finding).meets(each)]
        if met and finding.verdict != Verdict.REJECTED:
            study = paint_finding(study, finding, *met)
    return study


def grown_lesion(study: CtStudy, voxel: Voxel, progress: Progress = SILENT) -> Grown:
    """Blood or infarct, whichever lies at the voxel."""
    _check_calibrated(study)
    run, volume = study.run, study.source.volume
    grown = grow_lesion(evidence_of(volume, run.prepared, run.settings, study.cache, progress), voxel)
    if grown is None:
        raise UserError("Nothing can be grown from that spot. Click inside the brain, or outline it with the lasso.")
    return grown if volume.sided else grown._replace(lesion=replace(grown.lesion, side=UNKNOWN_SIDE))


def add_finding(study: CtStudy, lesion: Lesion, blood: bool = False, **more: object) -> CtStudy:
    lesion = lesion if blood or lesion.age else replace(lesion, age=UNDETERMINED)
    return describe(study, Finding(uuid4().hex, lesion, blood, by_reader=True, verdict=Verdict.ACCEPTED), **more)


def diagnose(study: CtStudy, finding: Finding, what: str) -> CtStudy:
    """Call it an infarct, blood or one of OTHER_DIAGNOSES. Saying what it is accepts it."""
    if what in OTHER_DIAGNOSES:
        return describe(study, finding, diagnosis=what, verdict=Verdict.ACCEPTED)
    if (what == BLOOD) == finding.blood:
        return describe(study, finding, diagnosis="", verdict=Verdict.ACCEPTED)
    # What the finder said of it was said of the other kind of lesion.
    lesion = replace(finding.lesion, age="" if what == BLOOD else UNDETERMINED, confidence="", note="")
    changed = Finding("", lesion, what == BLOOD, True, Verdict.ACCEPTED, finding.cut, finding.strokes)
    return _replace_findings(study, [finding], [changed])


def split(study: CtStudy, listed: Listed, part: np.ndarray) -> CtStudy:
    """Make two findings of one. `part` is a bool array over the box of its extent."""
    outlined = listed.extent.levels >= OUTLINED
    sides = sorted((part, ~part), key=lambda side: -np.count_nonzero(outlined & side))
    if not (outlined & sides[1]).any():
        raise UserError("That would not divide the finding. Drag a line across it, or click a piece that lies apart.")
    return _replace_findings(study, [listed.finding], [replace(part_of(listed, side), place="") for side in sides])


def split_by_compartment(study: CtStudy, listed: Listed) -> CtStudy:
    outlined = listed.extent.levels >= OUTLINED
    parts = [part for part in anatomy.compartment_parts(anatomy.fit(study), listed).values() if (part & outlined).any()]
    if len(parts) < 2:
        raise UserError("This is no blood that spans several compartments. Split it by hand with Shift+J.")
    parts[0] = ~np.any(parts[1:], axis=0)  # so that no voxel is lost
    pieces = [replace(part_of(listed, part), place="", compartment="") for part in parts]
    return _replace_findings(study, [listed.finding], pieces)


def join(study: CtStudy, group: Sequence[Listed]) -> CtStudy:
    """Make one finding of several, described as the largest was. It is open if any of them was."""
    findings = [each.finding for each in group]
    if len(findings) < 2:
        raise UserError("Select two findings or more to join: Ctrl+click them in the list.")
    if len({each.type for each in findings}) > 1:
        raise UserError("Only findings of one type can be joined. Change the type of one of them first.")
    if any(each.verdict == Verdict.REJECTED for each in findings):
        raise UserError("A rejected finding cannot be joined to another. Accept it first.")
    joined = union_of(sorted(group, key=lambda each: -each.volume_ml))
    lesion = replace(joined.lesion, strength=max(each.lesion.strength for each in findings))
    verdict = Verdict.OPEN if any(each.undecided for each in findings) else Verdict.ACCEPTED
    return _replace_findings(study, findings, [replace(joined, lesion=lesion, verdict=verdict, place="")])


def interpolate(study: CtStudy, listed: Listed) -> CtStudy:
    strokes = strokes_between(listed.extent)
    if not strokes:
        raise UserError("This finding skips no slice. Outline it on every few slices, then fill those between.")
    return _reshape(study, listed.finding, strokes=(*listed.finding.strokes, *strokes))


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
    measurements = tuple(
        _from_line(study, each, line) if each.gauge == Gauge.SHIFT and each.index == line.index else each
        for each in study.state.edits.measurements
    )
    corrections = replace(corrections, midlines=(*others, line))
    return study.edited(reanalyse=True, corrections=corrections, measurements=measurements)


def _from_line(study: CtStudy, shift: Measurement, line: DrawnMidline) -> Measurement:
    """The same septum, measured from this line. Its end is the one further from the midline that stood before."""
    pixel_mm, before = study.source.volume.geometry.pixel_mm, anatomy.true_midline(study)
    septum = shift.end
    if before is not None:
        septum = max((shift.end, shift.start), key=lambda end: abs(before.left_of_mm(shift.index, end)))
    along, away = (np.subtract(end, line.start) * pixel_mm for end in (line.end, septum))
    foot = line.start + along * (away @ along) / (along @ along) / pixel_mm
    return replace(shift, start=tuple(foot.tolist()), end=septum)


def forget_corrections(study: CtStudy, **emptied: tuple[()]) -> CtStudy:
    """Give `midlines=()` or `strokes=()` to go back to the algorithm's own midline or brain mask."""
    before = study.state.edits.corrections
    after = replace(before, **emptied)
    return study if after == before else study.edited(reanalyse=True, corrections=after)


def measure(study: CtStudy, measurement: Measurement) -> CtStudy:
    """A scan has one midline shift, so a new one replaces the last."""
    kept = [each for each in study.state.edits.measurements if not each.gauge == measurement.gauge == Gauge.SHIFT]
    return study.edited(measurements=(*kept, measurement))


def move_measurement(study: CtStudy, old: Measurement, new: Measurement) -> CtStudy:
    """Moving a proposed one makes it the reader's."""
    measurements = study.state.edits.measurements
    if old not in measurements:
        return measure(study, new)
    return study.edited(measurements=tuple(new if each == old else each for each in measurements))


def write(study: CtStudy, **texts: str) -> CtStudy:
    """Set the `impression` or the `onset`."""
    changed = {name: text.strip() for name, text in texts.items() if text.strip() != getattr(study.state.edits, name)}
    return study.edited(False, **changed) if changed else study


def toggle_key_slice(study: CtStudy, index: int) -> CtStudy:
    return study.edited(key_slices=tuple(sorted(set(study.state.edits.key_slices) ^ {index})))


def clear_measurements(study: CtStudy, *indices: int) -> CtStudy:
    kept = tuple(each for each in study.state.edits.measurements if each.index not in indices)
    return study if kept == study.state.edits.measurements else study.edited(measurements=kept)


def _replace_findings(study: CtStudy, old: Sequence[Finding], new: Sequence[Finding]) -> CtStudy:
    touched = study.state.edits.findings
    for finding in old:
        touched = with_finding(touched, finding, verdict=Verdict.REPLACED)
    for finding in new:
        taken_up = finding.weak and finding.verdict == Verdict.OPEN
        touched = with_finding(
            touched, replace(finding, key=uuid4().hex), verdict=Verdict.ACCEPTED if taken_up else finding.verdict
        )
    return study.edited(findings=touched)


def _reshape(study: CtStudy, finding: Finding, **changes: object) -> CtStudy:
    """Shaping a weak candidate takes it up, or the work would show nowhere. A rejected one stays rejected.

    The structures that were confirmed go back to being a suggestion if the new shape involves others.
    """
    if finding.weak and finding.verdict == Verdict.OPEN:
        changes["verdict"] = Verdict.ACCEPTED
    shaped = describe(study, finding, **changes)
    if finding.place:
        before, after = (anatomy.proposal_of(each).places.get(finding.key) for each in (study, shaped))
        if after is None or after != before:
            return describe(study, finding, place="", **changes)
    return shaped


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
