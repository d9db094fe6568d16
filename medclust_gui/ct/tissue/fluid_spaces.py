"""Finds the CSF of a slice: pools by their density, and sulci, which never reach that density, by their shape."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.finder.blood import HYPERDENSE_HU
from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import PixelMm, blur, disc, thinned, widened
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.tissue.shading import HALF_CONTRAST_HU

# Against the tissue level:
DIM_FLUID_HU = -11.5  # enough beside a sulcus or the skull, where no white matter lies
FLUID_HU = -15.0
SURE_FLUID_HU = -20.0  # darker than diseased white matter

# Against a cleft's banks: deeper than the white matter of a gyrus can be, and how far such a sulcus is followed.
SULCUS_HU, FURROW_HU = 9.0, 6.0
USUAL_NOISE_HU = 4.0  # on blocks; in a noisier scan both depths grow with the noise
CLEFT_MM, FINE_MM = 2.5, 0.6
CORTEX_MM = 3.0

# Beside the midline and deep in the brain, the only white matter is the corpus callosum, which disease seldom darkens.
CENTRAL_MM, DEEP_MM = 15.0, 22.0
BLOODY_FLUID_HU, SMALLEST_HORN_MM = -8.5, 2.0
LEVEL_MM, LOPSIDED = 4.0, 4  # at one level, a side lacks its horn if the other has this many times the clear fluid


@dataclass(frozen=True, eq=False)
class FluidSpaces:
    sulci: np.ndarray
    pools: np.ndarray
    cortex: np.ndarray  # what lines the sulci and the surface, but not the ventricles


def sure_fluid_level(excess: np.ndarray, brain: np.ndarray) -> float:
    """Set by the darkest of this head, since a newborn's brain lies closer to CSF than an adult's."""
    values = thinned(excess)[thinned(brain)]
    return float(np.clip(np.percentile(values, 1) + 4, SURE_FLUID_HU, FLUID_HU)) if values.size else FLUID_HU


def find_fluid(
    smooth: np.ndarray, grainy: np.ndarray, brain: np.ndarray, sure_hu: float, noise_hu: float, pixel_mm: PixelMm
) -> FluidSpaces:
    """`smooth` and `grainy` are one slice's HU above the tissue level, with and without denoising."""
    reach = disc(CORTEX_MM, pixel_mm)
    sulci = _sulci(np.where(brain, grainy, np.float32(HALF_CONTRAST_HU)), noise_hu, pixel_mm)
    surface, sure = widened(~brain, reach), smooth < sure_hu
    pools = widened(sure, reach) & (smooth < FLUID_HU) | (surface | widened(sulci, reach)) & (smooth < DIM_FLUID_HU)
    return FluidSpaces(sulci, pools, surface | widened(sulci & ~widened(sure & ~surface, reach), reach))


def bloody_horn(head: HeadGrid, midline: Midline, index: int, smooth: np.ndarray, pools: np.ndarray) -> np.ndarray:
    """Blood can lift a ventricle's fluid almost to the density of white matter. It lies level with a clear twin."""
    pixel_mm, element = head.blocks.pixel_mm, disc(SMALLEST_HORN_MM, head.blocks.pixel_mm)
    back, left = _from_midline_mm(head, midline, index)
    depth = cv2.distanceTransform(head.brain[index].view(np.uint8), cv2.DIST_L2, 3) * min(pixel_mm)
    central = (np.abs(left) < CENTRAL_MM) & (depth > DEEP_MM)
    twin = cv2.erode((pools & central).view(np.uint8), element).view(bool)
    if not twin.any():
        return twin
    levels = np.rint(back / LEVEL_MM).astype(int)
    levels -= levels.min()
    on_right, on_left = (np.bincount(levels[twin & side], minlength=levels.max() + 1) for side in (left < 0, left > 0))
    lacking = np.where(left < 0, (on_left > LOPSIDED * on_right)[levels], (on_right > LOPSIDED * on_left)[levels])
    sought = widened(lacking & central, disc(2 * SMALLEST_HORN_MM, pixel_mm))
    return cv2.morphologyEx((sought & (smooth < BLOODY_FLUID_HU)).view(np.uint8), cv2.MORPH_OPEN, element).view(bool)


def _from_midline_mm(head: HeadGrid, midline: Midline, index: int) -> tuple[np.ndarray, np.ndarray]:
    """How far each block of a slice lies along the midline, and to its left."""
    down, across = (
        (np.arange(count) - (count - 1) / 2) * block_mm + ((span.start + span.stop - 1) / 2 - centre) * pixel_mm
        for count, block_mm, span, centre, pixel_mm in zip(
            head.brain.shape[1:], head.blocks.pixel_mm, head.box, midline.centres[index], midline.pixel_mm, strict=True
        )
    )
    along = midline.backwards[index]
    return down[:, None] * along[0] + across * along[1], across * along[0] - down[:, None] * along[1]


def _sulci(grainy: np.ndarray, noise_hu: float, pixel_mm: PixelMm) -> np.ndarray:
    """Narrow clefts that are somewhere too deep for white matter or noise."""
    fine = np.minimum(blur(np.minimum(grainy, HYPERDENSE_HU), FINE_MM, pixel_mm), 2 * HALF_CONTRAST_HU)
    depth = cv2.morphologyEx(fine, cv2.MORPH_BLACKHAT, disc(CLEFT_MM, pixel_mm)) / max(1.0, noise_hu / USUAL_NOISE_HU)
    _, furrows = cv2.connectedComponents((depth > FURROW_HU).view(np.uint8))
    return np.isin(furrows, np.unique(np.extract(depth > SULCUS_HU, furrows)), kind="table")
