"""Gives a voxel that straddles two tissues the density of one of them.

Left alone, cortex mixed with CSF has the density of white matter and lines every sulcus with it, and anything mixed
with bone passes for grey matter or blood.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import CROSS, blur, disc, mean_across_slices, widened
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.tissue.fluid_spaces import FLUID_HU, find_fluid, sure_fluid_level
from medclust_gui.ct.tissue.horns import bloody_horn, deep_blocks, holds_clot, horn_ends
from medclust_gui.ct.tissue.noise import noise_level
from medclust_gui.ct.tissue.shading import HALF_CONTRAST_HU
from medclust_gui.jobs.parallel import thread_map

# Against the tissue level:
DARKEST_WHITE_HU = -8.0  # when it is sound
BRIGHTEST_CORTEX_HU = 10.0

MIXING_MM = 2.0
POOLING_MM, POOLING_MM_PER_HU = 0.3, 0.45  # the noisier the scan, the more tissue decides between grey and white
POOLING_ACROSS_MM = 2.0


@dataclass(frozen=True, eq=False)
class Unmixed:
    """Blocks of the head, in HU above the tissue level. Both densities run on past their own region."""

    is_fluid: np.ndarray
    fluid: np.ndarray
    tissue: np.ndarray


def unmix(head: HeadGrid, excess: np.ndarray, hyperdense: np.ndarray, midline: Midline | None) -> Unmixed:
    pixel_mm = head.blocks.pixel_mm
    noise_hu = noise_level(head.grainy, head.interior, pixel_mm)
    sure_hu, pooling_mm = sure_fluid_level(excess, head.brain), POOLING_MM + POOLING_MM_PER_HU * noise_hu
    mixing = disc(MIXING_MM, pixel_mm)
    is_fluid, is_cortex, pools, ventricles = np.empty((4, *excess.shape), bool)
    fluid, total, weight = np.empty(excess.shape, np.float16), np.empty_like(excess), np.empty_like(excess)
    deep = np.stack(thread_map(lambda brain: deep_blocks(brain, pixel_mm), list(head.brain)))
    has_bled = holds_clot(head, hyperdense & deep)

    def find(index: int) -> None:
        smooth = total[index] = _without_bone(head, index, excess[index])
        grainy = excess[index] + (head.grainy[index] - head.hu[index])
        spaces = find_fluid(smooth, grainy, head.brain[index], sure_hu, noise_hu, pixel_mm)
        is_fluid[index], is_cortex[index], pools[index] = spaces.sulci, spaces.cortex, spaces.pools
        if midline is not None and midline.trusted and has_bled:
            pools[index] |= bloody_horn(head, midline, index, smooth, spaces.pools, deep[index])
        ventricles[index] = cv2.morphologyEx((pools[index] & deep[index]).view(np.uint8), cv2.MORPH_OPEN, CROSS)

    def sort(index: int) -> None:
        smooth, sulci = total[index], is_fluid[index]
        pooled = pools[index] | horn_ends(head, index, smooth, ventricles)
        fluid[index] = np.minimum(cv2.erode(smooth, mixing), FLUID_HU - 2)
        mixed = widened(sulci, CROSS) | widened(pooled | hyperdense[index], mixing)
        is_fluid[index] |= pooled
        pure = (head.brain[index] & ~mixed).astype(np.float32) + 1e-3
        total[index] = blur(smooth.clip(FLUID_HU) * pure, pooling_mm, pixel_mm)
        weight[index] = blur(pure, pooling_mm, pixel_mm)

    for step in (find, sort):  # a horn is followed from the slices above and below
        thread_map(step, range(len(excess)))
    for stack in (total, weight):
        stack[:] = mean_across_slices(stack, head.geometry.depths_mm, POOLING_ACROSS_MM)
    tissue = np.divide(total, weight, out=total)
    # What lines a sulcus or the surface is cortex, unless it is plainly darker than cortex could be.
    np.maximum(tissue, tissue / 2 + HALF_CONTRAST_HU, out=tissue, where=is_cortex)
    np.maximum(tissue, (tissue + 2 * DARKEST_WHITE_HU) / 3, out=tissue)  # so that it is not clustered with CSF
    return Unmixed(is_fluid, fluid, tissue)


def _without_bone(head: HeadGrid, index: int, excess: np.ndarray) -> np.ndarray:
    """Blocks that bone may have brightened take the density of the tissue beside them."""
    pixel_mm = head.blocks.pixel_mm
    pure = head.interior[index] & ~(head.by_bone[index] & (excess > BRIGHTEST_CORTEX_HU))
    weight = (pure & (excess < BRIGHTEST_CORTEX_HU)).astype(np.float32)
    faint = 1e-3  # where no pure tissue is near, cortex is the likeliest
    nearby = (blur(excess * weight, 1.5, pixel_mm) + faint * HALF_CONTRAST_HU) / (blur(weight, 1.5, pixel_mm) + faint)
    # Bone only ever brightens, so a dark rim is truly dark.
    return np.where(pure | head.brain[index] & (excess < HALF_CONTRAST_HU), excess, nearby)
