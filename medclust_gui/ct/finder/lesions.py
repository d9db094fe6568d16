"""From evidence to lesions: findings by falling strength, then a few weak candidates."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.age import suggest_age
from medclust_gui.ct.finder.candidates import Candidate, find_candidates
from medclust_gui.ct.finder.evidence import Evidence, Sign
from medclust_gui.ct.finder.outline import grade_cells, on_voxels
from medclust_gui.ct.lesion import OUTLINE, Lesion, shared_box
from medclust_gui.ct.symmetry.hemispheres import Hemispheres

WEAK_CANDIDATES = 3
DEEP_SLABS = 3
UPRIGHT_DEGREES = 45.0  # a line nearer upright than level has the sides right, even if it is not exact


def find_blood(evidence: Evidence) -> tuple[Lesion, ...]:
    return tuple(
        lesion for lesion, _ in _outlined(evidence, evidence.blood, find_candidates(evidence.grid, evidence.blood))
    )


def find_infarcts(evidence: Evidence) -> tuple[Lesion, ...]:
    """While the midline is in doubt, only a clear infarct in a nearly upright head is a finding."""
    candidates, midline = find_candidates(evidence.grid, evidence.infarct), evidence.midline
    if not midline.trusted:
        clear = evidence.infarct.tuning.high_from if np.abs(midline.turns).max() <= UPRIGHT_DEGREES else np.inf
        candidates = [each if each.strength >= clear else each.doubted() for each in candidates]
    infarcts = _outlined(evidence, evidence.infarct, candidates)
    return tuple(replace(lesion, age=suggest_age(evidence, cells)) for lesion, cells in infarcts)


def confidence_of(strength: float, tuned: tuning.Tuning) -> str:
    return "high" if strength >= tuned.high_from else "moderate" if strength >= tuned.moderate_from else "low"


def _outlined(evidence: Evidence, sign: Sign, candidates: list[Candidate]) -> Iterator[tuple[Lesion, np.ndarray]]:
    """Each lesion with the cells of its outline. None takes what a stronger finding holds."""
    taken = np.zeros(evidence.inside.shape, bool)
    findings: list[Lesion] = []
    weak = 0
    for candidate in candidates:
        if weak == WEAK_CANDIDATES:
            return
        if taken[candidate.cells].mean() > 0.5:
            continue
        likely, seed = sign.evidence, candidate.cells
        if sign is evidence.infarct:
            likely, seed = _without_ledges(evidence.grid, likely, seed)
        grades = grade_cells(evidence, likely, sign.contrast, sign.tuning.density_weight, seed)
        grades[taken] = 0
        lesion = on_voxels(evidence, grades, candidate.strength)
        if lesion is None or not _yields_to(lesion, findings):
            continue
        cells = grades >= OUTLINE
        if candidate.strength >= 1:
            findings.append(lesion)
            taken |= cells
        else:
            weak += 1
        confidence = confidence_of(lesion.strength, sign.tuning) if evidence.calibrated else ""
        yield replace(lesion, confidence=confidence), cells


def _without_ledges(grid: Hemispheres, likely: np.ndarray, seed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What juts far out on one slab of a deep infarct is a streak, so its evidence is halved."""
    if np.count_nonzero(seed.any(axis=(1, 2))) < DEEP_SLABS:
        return likely, seed
    reach_mm = tuning.LEDGE_SLOPE * float(np.median(grid.extents_mm))
    borne_out = grid.across_slabs(grid.morphed(seed, cv2.MORPH_DILATE, reach_mm))
    return np.where(borne_out, likely, likely / 2), seed & borne_out


def _yields_to(lesion: Lesion, findings: list[Lesion]) -> bool:
    """Clears from a lesion the voxels that stronger findings hold, and says whether any of its outline is left."""
    for finding in findings:
        ours, theirs = shared_box(lesion.corner, lesion.grades.shape, finding.corner, finding.grades.shape)
        lesion.grades[ours][finding.grades[theirs] >= OUTLINE] = 0
    return bool(lesion.grades.max() >= OUTLINE)
