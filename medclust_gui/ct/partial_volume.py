"""Gives a voxel that straddles two tissues the density of one of them.

Left alone, cortex mixed with CSF has the density of white matter and lines every sulcus with it, and anything mixed
with bone passes for grey matter or blood.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.head_grid import HeadGrid
from medclust_gui.ct.planes import blur, disc
from medclust_gui.ct.shading import HALF_CONTRAST_HU

# Against the tissue level:
FLUID_HU = -15.0
SULCUS_HU = -8.0  # a cleft too narrow to reach the density of CSF
FURROW_HU = 5.5  # a sulcus that only dims its voxels, yet more than white matter would
BRIGHTEST_CORTEX_HU = 10.0

CLEFT_MM = 2.5
MIXING_MM = 2.0
CORTEX_MM = 3.5


@dataclass(frozen=True, eq=False)
class Unmixed:
    """One slice's blocks, in HU above the tissue level. Both densities run on past their own region."""

    is_fluid: np.ndarray
    fluid: np.ndarray
    tissue: np.ndarray


def unmix(head: HeadGrid, index: int, excess: np.ndarray, hyperdense: np.ndarray) -> Unmixed:
    pixel_mm = head.blocks.pixel_mm
    mixing = disc(MIXING_MM, pixel_mm)
    excess = _without_bone(head, index, excess)
    if hyperdense.any():
        halo = cv2.dilate(hyperdense.view(np.uint8), mixing).view(bool)
        excess = np.where(halo, cv2.erode(excess, mixing), excess)
    capped = np.minimum(excess, HALF_CONTRAST_HU)
    banks = cv2.morphologyEx(capped, cv2.MORPH_CLOSE, disc(CLEFT_MM, pixel_mm))
    depth = banks - excess
    is_fluid = (excess < FLUID_HU) | (depth > -SULCUS_HU) & (excess < SULCUS_HU)

    shore = cv2.dilate(is_fluid.view(np.uint8), mixing).view(bool)
    tissue = np.where(shore, np.maximum(excess, cv2.dilate(capped, mixing)), excess)
    # What lines a sulcus or the surface is cortex, unless it is plainly darker than cortex could be.
    is_furrow = (depth > FURROW_HU) & (excess < -FURROW_HU) & (banks > -FURROW_HU)
    lining = cv2.dilate((is_furrow | ~head.brain[index]).view(np.uint8), disc(CORTEX_MM, pixel_mm))
    tissue = np.where(lining.view(bool), np.maximum(tissue, (tissue + 2 * HALF_CONTRAST_HU) / 2), tissue)
    darkest = cv2.erode(excess, mixing)
    fluid = np.minimum(darkest, (darkest + 1.5 * FLUID_HU) / 2)
    return Unmixed(is_fluid, fluid, np.maximum(tissue, FLUID_HU + 1))


def _without_bone(head: HeadGrid, index: int, excess: np.ndarray) -> np.ndarray:
    """Blocks that bone may have brightened take the density of the tissue beside them."""
    pixel_mm = head.blocks.pixel_mm
    pure = head.interior[index] & ~(head.by_bone[index] & (excess > BRIGHTEST_CORTEX_HU))
    weight = (pure & (excess < BRIGHTEST_CORTEX_HU)).astype(np.float32)
    faint = 1e-3  # where no pure tissue is near, cortex is the likeliest
    nearby = (blur(excess * weight, 1.5, pixel_mm) + faint * HALF_CONTRAST_HU) / (blur(weight, 1.5, pixel_mm) + faint)
    # Bone only ever brightens, so a dark rim is truly dark.
    return np.where(pure | head.brain[index] & (excess < HALF_CONTRAST_HU), excess, nearby)
