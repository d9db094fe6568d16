"""Finds the CSF of a slice: pools by their density, and sulci, which never reach that density, by their shape."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.finder.blood import HYPERDENSE_HU
from medclust_gui.ct.grids.planes import PixelMm, blur, disc, thinned, widened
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


def _sulci(grainy: np.ndarray, noise_hu: float, pixel_mm: PixelMm) -> np.ndarray:
    """Narrow clefts that are somewhere too deep for white matter or noise."""
    fine = np.minimum(blur(np.minimum(grainy, HYPERDENSE_HU), FINE_MM, pixel_mm), 2 * HALF_CONTRAST_HU)
    depth = cv2.morphologyEx(fine, cv2.MORPH_BLACKHAT, disc(CLEFT_MM, pixel_mm)) / max(1.0, noise_hu / USUAL_NOISE_HU)
    _, furrows = cv2.connectedComponents((depth > FURROW_HU).view(np.uint8))
    return np.isin(furrows, np.unique(np.extract(depth > SULCUS_HU, furrows)), kind="table")
