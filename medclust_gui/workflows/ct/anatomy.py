"""A study's anatomy, and what it proposes. Only `fit` takes time; until it has run, nothing is proposed."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.ct.anatomy.aspects import ProposedAspects, propose_aspects
from medclust_gui.ct.anatomy.compartments import Compartment, sort_blood, without_slivers
from medclust_gui.ct.anatomy.fitted import Anatomy, cells_of
from medclust_gui.ct.anatomy.places import Place, blood_place, infarct_place
from medclust_gui.ct.anatomy.proposal import Proposal
from medclust_gui.ct.lesion import OLD
from medclust_gui.ct.reading.edits import CtEdits, Gauge, Measurement, Verdict
from medclust_gui.ct.reading.extent import OUTLINED, UPPER, Extent
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.ct.results import findings_of
from medclust_gui.workflows.ct.source import CtStudy

SIGNED_WITHOUT = Proposal(why_not="This case was signed before MedClust proposed anatomy.")
UNAIDED = Proposal(why_not="This case is read without the algorithm's suggestions.")
ON_LINE_MM = 1.0
NOT_COVERED = "The scan does not cover all ten regions."


@dataclass
class _Fitted:
    """Filled in by a worker, so that the window can look without waiting."""

    result: Proposal | None = None


def fit(study: CtStudy, progress: Progress = SILENT) -> CtStudy:
    """Lay the anatomy on the scan, once for each analysis. Gives back the same study."""
    if study.state.run is not None and not is_ready(study):
        _fitted(study).result = study.cache.get("anatomy", study.run.prepared, lambda: _fit(study, progress))
        proposal_of(study)
    return study


def is_ready(study: CtStudy) -> bool:
    return study.state.run is not None and bool(study.state.signature or study.state.unaided or _fitted(study).result)


def proposal_of(study: CtStudy) -> Proposal:
    """Empty until the study `is_ready`."""
    if study.state.unaided:
        return UNAIDED
    if study.state.signature:
        return study.state.edits.anatomy or SIGNED_WITHOUT
    fitted = _fitted(study).result if study.state.run else None
    if fitted is None or fitted.anatomy is None:
        return fitted or Proposal()
    anatomy, findings = fitted.anatomy, findings_of(study)
    return study.views.get("proposal", (anatomy, findings), lambda: _propose(study, anatomy, findings))


def edits_to_sign(study: CtStudy) -> CtEdits:
    return replace(study.state.edits, anatomy=proposal_of(fit(study)))


def place_of(study: CtStudy, listed: Listed) -> Place | None:
    return proposal_of(study).places.get(listed.finding.key)


def true_midline(study: CtStudy) -> Midline | None:
    anatomy = proposal_of(study).anatomy
    return anatomy.midline if anatomy else None


def proposed_shift(study: CtStudy) -> Measurement | None:
    """From the true midline to the septum."""
    anatomy = proposal_of(study).anatomy
    shift = anatomy.shift if anatomy else None
    return Measurement(Gauge.SHIFT, shift.index, shift.start, shift.end) if shift else None


def measured_shift(study: CtStudy) -> Measurement | None:
    return next((each for each in study.state.edits.measurements if each.gauge == Gauge.SHIFT), None)


def standing_shift(study: CtStudy) -> Measurement | None:
    return measured_shift(study) or proposed_shift(study)


def shift_doubts(study: CtStudy) -> list[str]:
    """The reader's shift follows a midline drawn on its own slice, but one drawn on another may leave it behind."""
    shift, midline = measured_shift(study), true_midline(study)
    if shift is None or midline is None or not study.state.edits.corrections.midlines:
        return []
    away = min(abs(midline.left_of_mm(shift.index, end)) for end in (shift.start, shift.end))
    return [f"The shift is measured from {away:.1f} mm beside the midline that you drew."] if away > ON_LINE_MM else []


def compartment_parts(study: CtStudy, listed: Listed) -> dict[str, np.ndarray]:
    """A blood finding's box cut into a bool part for each compartment, the largest first."""
    anatomy, place, extent = proposal_of(study).anatomy, place_of(study, listed), listed.extent
    if anatomy is None or place is None or not place.compartments:
        return {}
    from scipy.ndimage import distance_transform_edt

    sorted_cells = without_slivers(anatomy, sort_blood(anatomy, _cells(anatomy, extent) & (anatomy.lobes > 0)))
    slices, shape = range(extent.box[0].start, extent.box[0].stop), extent.levels.shape[1:]
    voxels = np.stack([anatomy.on_slice(sorted_cells, index, shape, extent.corner[1:]) for index in slices])
    reached = np.flatnonzero(voxels.any(axis=(1, 2)))
    if not len(reached):
        return {}
    for at in reached:  # the rim, which is finer than the cells, goes with its nearest neighbour
        voxels[at] = voxels[at][*distance_transform_edt(voxels[at] == 0, return_distances=False, return_indices=True)]
    voxels = voxels[reached[np.abs(np.subtract.outer(range(len(voxels)), reached)).argmin(axis=1)]]
    values = {each.word: each for each in Compartment}
    return {name: (voxels == values[name]) & (extent.levels > 0) for name in place.compartments}


def _fitted(study: CtStudy) -> _Fitted:
    return study.views.get("fitted anatomy", study.run.prepared, _Fitted)


def _fit(study: CtStudy, progress: Progress) -> Proposal:
    from medclust_gui.ct.anatomy.fitting import NoAnatomyError, fit_anatomy

    analysis = study.run.prepared
    if analysis.midline is None:
        return Proposal(why_not=analysis.not_assessable_because)
    infarcts, blood = ([each for each in found if each.strength >= 1] for found in (analysis.infarcts, analysis.blood))
    drawn = bool(study.state.edits.corrections.midlines)
    try:
        volume, brain = study.source.volume, analysis.brain_mask()
        return Proposal(fit_anatomy(volume, brain, analysis.midline, infarcts, blood, drawn, progress))
    except NoAnatomyError as error:
        return Proposal(why_not=str(error))


def _propose(study: CtStudy, anatomy: Anatomy, findings: tuple[Listed, ...]) -> Proposal:
    known = study.views.get("placed findings", anatomy, StageCache)

    def placed(listed: Listed) -> tuple[np.ndarray, Place | None]:
        cells = _cells(anatomy, listed.extent)
        return np.packbits(cells), (blood_place if listed.finding.blood else infarct_place)(anatomy, cells)

    recent, possible, other = np.zeros((3, *anatomy.regions.shape), bool)
    places = {}
    for listed in findings:
        finding = listed.finding
        bits, place = known.get(finding.key, (listed.extent, finding.blood), lambda: placed(listed))  # noqa: B023
        cells = np.unpackbits(bits, count=recent.size).view(bool).reshape(recent.shape)
        if place:
            places[finding.key] = place
        could_be_recent = not finding.blood and listed.age != OLD
        if could_be_recent and finding.counts:
            recent |= cells
            possible |= _cells(anatomy, listed.extent, UPPER)
        elif not finding.weak or finding.verdict != Verdict.OPEN:
            other |= cells
            if finding.counts and listed.age == OLD and not finding.age:  # only suggested to be old
                possible |= cells
        elif could_be_recent:
            possible |= cells
    why_not = study.run.prepared.not_assessable_because if anatomy.covers_regions else NOT_COVERED
    aspects: tuple[ProposedAspects, ...] = () if why_not else propose_aspects(anatomy, recent, possible, other)
    return Proposal(anatomy, aspects, places, why_not)


def _cells(anatomy: Anatomy, extent: Extent, level: int = OUTLINED) -> np.ndarray:
    return cells_of(anatomy.grid, extent.levels >= level, extent.corner)
