"""Grows a lesion from the reader's click, where the evidence was too faint for a candidate."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.age import suggest_age
from medclust_gui.ct.finder.evidence import Evidence, Sign
from medclust_gui.ct.finder.outline import grade_cells, on_voxels
from medclust_gui.ct.grids.regions import flood
from medclust_gui.ct.lesion import OUTLINE, Lesion, Voxel

CLICK_MM = 2.5  # what the reader means by a click
BLOOD_FROM_HU = 12.0  # above the tissue level, and so above grey matter
BALL_MM = 4.5  # what is marked when nothing stands out, for the slider to grow
ASYMMETRY_MM = 3.0


class Grown(NamedTuple):
    lesion: Lesion
    blood: bool


def grow_lesion(evidence: Evidence, voxel: Voxel) -> Grown | None:
    """What lies at the voxel that the reader points at; None outside the brain."""
    grid = evidence.grid
    cell = grid.cell_of(voxel)
    if cell is None or not evidence.brain[voxel]:
        return None
    click = np.zeros(evidence.inside.shape, bool)
    click[cell] = True
    away = grid.distance_mm(click, tuning.CLICK_FADE_MM)
    blood = bool(evidence.excess[cell] >= BLOOD_FROM_HU or evidence.blood.evidence[cell] > 0.5)
    sign = evidence.blood if blood else evidence.infarct
    # An artery's territory ends at the midline.
    allowed = evidence.inside & (blood | (grid.half("left") == grid.half("left")[cell[2]])) | click
    likely = _as_at_click(evidence, sign, allowed & (away <= CLICK_MM), blood) - away / tuning.CLICK_FADE_MM
    likely = np.where(allowed, np.maximum(likely, 1 - 0.5 * away / BALL_MM), 0).clip(0, 1)
    seed = flood((likely > 0.5).view(np.uint8), click).view(bool)
    grades = grade_cells(evidence, likely, sign.contrast, sign.tuning.density_weight, seed)
    reach_mm = 2 * BALL_MM if blood else tuning.CLICK_REACH_MM
    ball = np.interp(away, (0, BALL_MM, reach_mm), (255, OUTLINE, 0)).astype(np.uint8)
    grades = np.maximum(grades, ball) * allowed
    lesion = on_voxels(evidence, grades, 1.0)
    if lesion is None:
        return None
    return Grown(lesion if blood else replace(lesion, age=suggest_age(evidence, grades >= OUTLINE)), blood)


def _as_at_click(evidence: Evidence, sign: Sign, clicked: np.ndarray, blood: bool) -> np.ndarray:
    """About 1 where evidence and density are like those under the click, and 0 where they are those of sound brain."""
    grid, inside = evidence.grid, evidence.inside
    if blood:
        contrast = sign.contrast
    else:
        own = grid.mean(sign.contrast.clip(-6, 12), inside, ASYMMETRY_MM)
        contrast = own - tuning.CLICK_MIRROR_SHARE * grid.mirrored(own)
    by_density = (contrast / max(contrast[clicked].mean(), tuning.CLICK_LEAST_HU)).clip(-0.5, 1.1)
    floor = np.median(sign.logits[inside])
    peak = np.clip(
        sign.logits[clicked].mean(),
        floor + tuning.CLICK_LEAST_LOGITS,
        sign.tuning.even_logit + tuning.CLICK_MOST_LOGITS,
    )
    by_network = ((sign.logits - floor) / max(peak - floor, 1)).clip(-0.5, 1.1)
    return tuning.CLICK_DENSITY_SHARE * by_density + (1 - tuning.CLICK_DENSITY_SHARE) * by_network
