"""Suggests an infarct's age. An old one is a cavity in a shrunken lobe, and a recent one is swollen tissue."""

import cv2
import numpy as np

from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.evidence import Evidence
from medclust_gui.ct.lesion import OLD, RECENT, UNDETERMINED
from medclust_gui.jobs.boxes import box_around

FLUID_HU = (-23.0, -14.0)  # against the tissue level: a cell that is all fluid, and one that holds none
CAVITY_HU, GREY_MATTER_HU = -17.0, 4.0
SULCUS_MM, SULCUS_HU = 3.0, (6.0, 14.0)  # a sulcus is narrow, and told by how much darker it is than its banks
SURROUND_MM = 15.0
LEAST_FLUID = 0.02  # with less on the mirror side, there are no sulci whose closing could show


def suggest_age(evidence: Evidence, lesion: np.ndarray) -> str:
    """For the bool cells of an outline. Undetermined unless network, density and volume all agree."""
    cavity, old = np.mean(evidence.excess[lesion] < CAVITY_HU), evidence.looks_old[lesion].mean()
    if cavity >= tuning.OLD_CAVITY_SHARE and old >= tuning.OLD_EVIDENCE_SHARE:
        here, opposite = _fluid_around(evidence, lesion, within=False)
        return OLD if here > opposite else UNDETERMINED
    here, opposite = _fluid_around(evidence, lesion, within=True)
    swollen = opposite >= LEAST_FLUID and here <= tuning.SWOLLEN_FLUID_RATIO * opposite
    darker = np.median(evidence.excess[..., ::-1][lesion] - evidence.excess[lesion]) >= tuning.RECENT_DARKER_HU
    if cavity <= tuning.RECENT_CAVITY_SHARE and old <= tuning.RECENT_EVIDENCE_SHARE and swollen and darker:
        return RECENT
    return UNDETERMINED


def _fluid_around(evidence: Evidence, lesion: np.ndarray, within: bool) -> tuple[float, float]:
    """The share of fluid in the brain around a lesion, or `within` it too, and around its mirror image."""
    slabs, rows, _ = box_around(lesion, (0, round(SURROUND_MM / evidence.grid.cell_mm), 0))
    away = evidence.grid.distance_mm(lesion[:, rows], SURROUND_MM)[slabs]
    inside = evidence.inside[slabs, rows]
    around = (away < SURROUND_MM) & (within | (away > 0)) & inside
    around &= ~around[..., ::-1] & ~lesion[slabs, rows, ::-1] & inside[..., ::-1]
    if not around.any():
        return 0.0, 0.0
    excess = np.minimum(evidence.excess[slabs, rows], GREY_MATTER_HU)
    clefts = evidence.grid.morphed(excess, cv2.MORPH_BLACKHAT, SULCUS_MM)
    here, opposite = (
        float(np.maximum(np.interp(excess[side], FLUID_HU, (1, 0)), np.interp(clefts[side], SULCUS_HU, (0, 1))).mean())
        for side in (around, around[..., ::-1])
    )
    return here, opposite
