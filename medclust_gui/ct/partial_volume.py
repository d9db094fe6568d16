"""Gives a voxel that straddles two tissues the density of one of them.

Left alone, cortex mixed with CSF has the density of white matter and lines every sulcus with it, and anything mixed
with bone passes for grey matter or blood.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.blood import HYPERDENSE_HU
from medclust_gui.ct.head_grid import HeadGrid
from medclust_gui.ct.noise import noise_level
from medclust_gui.ct.planes import CROSS, PixelMm, blur, disc, mean_across_slices, thinned
from medclust_gui.ct.shading import HALF_CONTRAST_HU
from medclust_gui.jobs.parallel import thread_map

# Against the tissue level:
FLUID_HU = -15.0
SURE_FLUID_HU = -20.0  # darker than diseased white matter
DARKEST_WHITE_HU = -8.0  # when it is sound
BRIGHTEST_CORTEX_HU = 10.0

# Against a cleft's banks: deeper than the white matter of a gyrus can be, and how far such a sulcus is followed.
SULCUS_HU, FURROW_HU = 9.0, 6.0
USUAL_NOISE_HU = 4.0  # on blocks; in a noisier scan both depths grow with the noise
CLEFT_MM = 2.5
MIXING_MM = 2.0
CORTEX_MM = 3.0
FINE_MM = 0.6
POOLING_MM_PER_HU, POOLING_ACROSS_MM = 0.45, 2.0  # the noisier the scan, the more tissue decides between grey and white


@dataclass(frozen=True, eq=False)
class Unmixed:
    """Blocks of the head, in HU above the tissue level. Both densities run on past their own region."""

    is_fluid: np.ndarray
    fluid: np.ndarray
    tissue: np.ndarray


def unmix(head: HeadGrid, excess: np.ndarray, hyperdense: np.ndarray) -> Unmixed:
    pixel_mm = head.blocks.pixel_mm
    noise_hu = noise_level(head.grainy, head.interior, pixel_mm)
    # A newborn's brain lies closer to CSF than an adult's.
    darkest = np.percentile(thinned(excess)[thinned(head.brain)], 1) if thinned(head.brain).any() else FLUID_HU
    sure_fluid_hu = float(np.clip(darkest + 4, SURE_FLUID_HU, FLUID_HU))
    mixing, cortex = disc(MIXING_MM, pixel_mm), disc(CORTEX_MM, pixel_mm)
    is_fluid, is_cortex = np.empty((2, *excess.shape), bool)
    fluid, total, weight = np.empty((3, *excess.shape), np.float32)

    def sort(index: int) -> None:
        smooth = _without_bone(head, index, excess[index])
        grainy = excess[index] + (head.grainy[index] - head.hu[index])
        sulci = _sulci(np.where(head.brain[index], grainy, np.float32(HALF_CONTRAST_HU)), noise_hu, pixel_mm)
        surface = _widened(~head.brain[index], cortex)
        pools = _widened(smooth < sure_fluid_hu, cortex) & (smooth < FLUID_HU)
        pools |= (surface | _widened(sulci, cortex)) & (smooth < (FLUID_HU + DARKEST_WHITE_HU) / 2)
        is_fluid[index] = sulci | pools
        is_cortex[index] = surface | _widened(sulci & ~_widened((smooth < sure_fluid_hu) & ~surface, cortex), cortex)
        fluid[index] = np.minimum(cv2.erode(smooth, mixing), FLUID_HU - 2)
        mixed = _widened(sulci, CROSS) | _widened(pools, mixing) | _widened(hyperdense[index], mixing)
        pure = (head.brain[index] & ~mixed).astype(np.float32) + 1e-3
        sigma_mm = POOLING_MM_PER_HU * noise_hu + 0.3
        total[index] = blur(smooth.clip(FLUID_HU) * pure, sigma_mm, pixel_mm)
        weight[index] = blur(pure, sigma_mm, pixel_mm)

    thread_map(sort, range(len(excess)))
    for stack in (total, weight):
        stack[:] = mean_across_slices(stack, head.geometry.depths_mm, POOLING_ACROSS_MM)
    tissue = np.divide(total, weight, out=total)
    # What lines a sulcus or the surface is cortex, unless it is plainly darker than cortex could be.
    np.maximum(tissue, tissue / 2 + HALF_CONTRAST_HU, out=tissue, where=is_cortex)
    np.maximum(tissue, (tissue + 2 * DARKEST_WHITE_HU) / 3, out=tissue)  # so that it is not clustered with CSF
    return Unmixed(is_fluid, fluid, tissue)


def _widened(mask: np.ndarray, element: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), element).view(bool)


def _sulci(grainy: np.ndarray, noise_hu: float, pixel_mm: PixelMm) -> np.ndarray:
    """Narrow clefts that are somewhere too deep for white matter or noise."""
    fine = np.minimum(blur(np.minimum(grainy, HYPERDENSE_HU), FINE_MM, pixel_mm), 2 * HALF_CONTRAST_HU)
    depth = cv2.morphologyEx(fine, cv2.MORPH_BLACKHAT, disc(CLEFT_MM, pixel_mm))
    scale = max(1.0, noise_hu / USUAL_NOISE_HU)
    count, furrows = cv2.connectedComponents((depth > scale * FURROW_HU).view(np.uint8))
    is_sulcus = np.bincount(furrows[depth > scale * SULCUS_HU], minlength=count) > 0
    return is_sulcus[furrows]


def _without_bone(head: HeadGrid, index: int, excess: np.ndarray) -> np.ndarray:
    """Blocks that bone may have brightened take the density of the tissue beside them."""
    pixel_mm = head.blocks.pixel_mm
    pure = head.interior[index] & ~(head.by_bone[index] & (excess > BRIGHTEST_CORTEX_HU))
    weight = (pure & (excess < BRIGHTEST_CORTEX_HU)).astype(np.float32)
    faint = 1e-3  # where no pure tissue is near, cortex is the likeliest
    nearby = (blur(excess * weight, 1.5, pixel_mm) + faint * HALF_CONTRAST_HU) / (blur(weight, 1.5, pixel_mm) + faint)
    # Bone only ever brightens, so a dark rim is truly dark.
    return np.where(pure | head.brain[index] & (excess < HALF_CONTRAST_HU), excess, nearby)
