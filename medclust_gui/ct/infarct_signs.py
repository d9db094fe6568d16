"""The three signs of an infarct on plain CT, each as a map of evidence.

Each has its own scale, because what hides it differs: fluid and bone mimic a dark patch, and only a wide area can show
a loss of two or three HU.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.asymmetry import BROAD_MM, Asymmetry

F_HI, F_CAP, F_LOC, F_BS, F_PRIOR, F_SEED, F_FLOOR, F_MASS, F_SW, F_DEPTH = (
    0.3,
    8.0,
    5.0,
    0.4,
    0.12,
    2.3,
    1.0,
    550.0,
    6.0,
    12.0,
)
D_CAP, D_NEG, D_MM, D_SEED, D_FLOOR, D_MASS, D_SW, D_DEPTH, D_OMM = 2.5, 4.0, 16.0, 1.2, 0.5, 350.0, 7.0, 20.0, 6.0
S_SEED, S_FLOOR, S_MASS, S_DEPTH, S_DARK, S_MM = 2.0, 1.0, 100.0, 12.0, 2.0, 1.6
BR_FROM, BR_SPAN = 5.0, 3.0
DARK_WEIGHT, FULL_HU = 0.3, 9.0


@dataclass(frozen=True, eq=False)
class Sign:
    evidence: np.ndarray  # HU
    trust: np.ndarray
    seed_hu: float  # evidence that begins a candidate
    floor_hu: float  # evidence that healthy heads show too
    finding_hu_mm2: float  # evidence above the floor, summed over a section, that makes a finding
    finding_depth_mm: float  # over how much of a stack that section is asked for
    darkness: np.ndarray  # the two values that are clustered for the outline
    deficit: np.ndarray
    surround_mm: float
    note: str = ""


def swelling(asymmetry: Asymmetry) -> np.ndarray:
    """How much less room sulci take than on the mirror side. Swelling closes them; wide ones only mimic darkness."""
    grid, parts = asymmetry.grid, asymmetry.parts
    share = grid.pooled(parts.spaces * ~asymmetry.cavities, BROAD_MM) / (grid.pooled(parts.brain, BROAD_MM) + 0.1)
    return np.minimum(grid.mirrored(share) - share, 0.15)


def plain_mirror(asymmetry: Asymmetry) -> np.ndarray:
    """From 0 to 1: falls where the mirror side is too bright to be a standard, unless this side is truly dark."""
    grid, parts = asymmetry.grid, asymmetry.parts
    solid = np.maximum(parts.brain - parts.spaces, 0) * (parts.depth_mm > 3)
    around = grid.mean(np.minimum(parts.excess, 15), solid, 5)
    opposite = grid.morphed(grid.mirrored(around), cv2.MORPH_DILATE, BR_MM)
    too_bright = np.clip((opposite - BR_FROM) / BR_SPAN, 0, 1)
    return 1 - too_bright * np.clip((around + BR_DARK) / 2, 0, 1)


BR_MM, BR_DARK = 4.0, 4.0


def dark_patch(asymmetry: Asymmetry, trust: np.ndarray, swollen: np.ndarray) -> Sign:
    """Tissue that is plainly darker than its mirror image: an infarct from several hours on."""
    grid = asymmetry.grid
    darker = asymmetry.darker(F_HI).clip(-F_CAP, F_CAP)
    local, broad = (grid.mean(darker, trust, mm, F_PRIOR) for mm in (F_LOC, BROAD_MM))
    evidence = (1 - F_BS) * local + F_BS * broad + F_SW * swollen
    darkness, deficit = DARK_WEIGHT * asymmetry.darkness.clip(-2, FULL_HU), asymmetry.deficit.clip(-1, FULL_HU)
    return Sign(evidence, trust, F_SEED, F_FLOOR, F_MASS, F_DEPTH, darkness, deficit, F_SUR)


F_SUR = 14.0


def faint_territory(asymmetry: Asymmetry, trust: np.ndarray, swollen: np.ndarray) -> Sign:
    """A wide area that is slightly darker throughout, as grey matter is in the first hours."""
    grid = asymmetry.grid
    darker = asymmetry.darker(1).clip(-D_NEG, D_CAP)
    evidence = grid.mean(darker, trust, D_MM, F_PRIOR) + D_SW * swollen
    deficit = (evidence + grid.mean(asymmetry.darker(1).clip(-5, 5), trust, D_OMM, F_PRIOR)) / 2
    darkness = DARK_WEIGHT * grid.mean(-asymmetry.excess, trust, D_OMM).clip(-2, 2) * D_DW
    note = "Faint and wide: an early infarct looks like this, but so can a tilted head or uneven shading."
    return Sign(evidence, trust, D_SEED, D_FLOOR, D_MASS, D_DEPTH, darkness, deficit.clip(-1, 3), D_SUR, note)


D_DW, D_SUR = 0.5, 20.0


def deep_spot(asymmetry: Asymmetry, usable: np.ndarray) -> Sign:
    """A small dark spot beside the lateral ventricles. No sulcus reaches there, so a narrow dip is not one."""
    grid, parts = asymmetry.grid, asymmetry.parts
    excess = grid.mean(np.minimum(parts.excess, 6), parts.brain, S_MM)
    deficit = grid.morphed(grid.mirrored(excess), cv2.MORPH_ERODE, 2) - excess
    dry = ~grid.morphed(parts.fluid > 0.2, cv2.MORPH_DILATE, 4)
    trust = usable * dry * _deep_zone(asymmetry) * grid.mirror_seen
    evidence = np.minimum(deficit, -excess - S_DARK) * (trust > 0)
    return Sign(
        evidence,
        trust,
        S_SEED,
        S_FLOOR,
        S_MASS,
        S_DEPTH,
        DARK_WEIGHT * -excess.clip(-8, 2) * dry,
        deficit.clip(0, 8) * dry,
        6.0,
    )


def _deep_zone(asymmetry: Asymmetry) -> np.ndarray:
    """Basal ganglia, internal capsule and corona radiata, on the slabs that show both lateral ventricles."""
    grid, parts = asymmetry.grid, asymmetry.parts
    rows = asymmetry.inside.any(axis=2)
    length = np.maximum(rows.sum(axis=1), 1)[:, None, None]
    back = (np.arange(grid.shape[0])[:, None] - rows.argmax(axis=1)[:, None, None]) / length
    out = np.abs(grid.across_mm) / (length * grid.cell_mm)
    middle = (back > 0.25) & (back < 0.62)
    central = (parts.excess < -14) & middle & (out > 0.012) & (out < 0.125)
    ventricles_mm2 = np.minimum(*(half.sum(axis=(1, 2)) for half in np.split(central, 2, axis=2))) * grid.cell_mm**2
    above_skull_base = ~(middle & (out < 0.25) & ~asymmetry.inside).any(axis=(1, 2))
    shown = (ventricles_mm2 >= S_VENT) & above_skull_base
    return shown[:, None, None] & (back > 0.32) & (back < 0.58) & (out > 0.075) & (out < 0.205)


S_VENT = 100
