"""Suggests an infarct's age. An old one is a cavity in a shrunken lobe, and a recent one is swollen tissue."""

import numpy as np

from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.evidence import Evidence
from medclust_gui.ct.lesion import OLD, RECENT, UNDETERMINED
from medclust_gui.jobs.boxes import box_around

FLUID_HU = (-22.0, -10.0)  # against the tissue level: a cell that is all fluid, and one that holds none
CAVITY_HU = -17.0
SURROUND_MM = 15.0
LEAST_FLUID = 0.02  # with less on the mirror side, there are no sulci whose closing could show


def suggest_age(evidence: Evidence, lesion: np.ndarray) -> str:
    """For the bool cells of an outline. Undetermined unless network, density and volume all agree."""
    cavity, old = np.mean(evidence.excess[lesion] < CAVITY_HU), evidence.looks_old[lesion].mean()
    here, opposite = _fluid_around(evidence, lesion)
    if cavity >= tuning.OLD_CAVITY_SHARE and old >= tuning.OLD_EVIDENCE_SHARE and here > opposite:
        return OLD
    swollen = opposite >= LEAST_FLUID and here <= tuning.SWOLLEN_FLUID_RATIO * opposite
    if cavity <= tuning.RECENT_CAVITY_SHARE and old <= tuning.RECENT_EVIDENCE_SHARE and swollen:
        return RECENT
    return UNDETERMINED


def _fluid_around(evidence: Evidence, lesion: np.ndarray) -> tuple[float, float]:
    """The share of fluid in the brain around a lesion, and around its mirror image."""
    slabs, rows, _ = box_around(lesion, (0, round(SURROUND_MM / evidence.grid.cell_mm), 0))
    away = evidence.grid.distance_mm(lesion[:, rows], SURROUND_MM)[slabs]
    inside = evidence.inside[slabs, rows]
    around = (away < SURROUND_MM) & (away > 0) & inside
    around &= ~around[..., ::-1] & ~lesion[slabs, rows, ::-1] & inside[..., ::-1]
    if not around.any():
        return 0.0, 0.0
    excess = evidence.excess[slabs, rows]
    here, opposite = (float(np.interp(side[around], FLUID_HU, (1, 0)).mean()) for side in (excess, excess[..., ::-1]))
    return here, opposite
