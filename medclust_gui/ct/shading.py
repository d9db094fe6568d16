"""Estimates the false brightness that the skull casts on the brain (beam hardening, scatter and cupping).

It reaches 15 HU under the vault and differs from slice to slice, while grey and white matter lie 7 HU apart.
"""

import cv2
import numpy as np

from medclust_gui.ct.head_grid import HeadGrid
from medclust_gui.ct.planes import CoarseGrid, blur, mean_across_slices

HALF_CONTRAST_HU = 3.5  # grey matter lies this far above the tissue level, and white matter this far below
GLOW_MM = 6.0
DRIFT_MM = 16.0
TISSUE_BELOW_HU, TISSUE_ABOVE_HU = 9.0, 14.0  # around the tissue level
GLOW_STEPS = 12


def estimate_shading(head: HeadGrid) -> np.ndarray:
    """HU to subtract from each block of the head."""
    grid = CoarseGrid.near(2.5, head.hu.shape[1:], head.blocks.pixel_mm)

    def shrink(stack: np.ndarray) -> np.ndarray:
        return np.stack([grid.shrink(plane.astype(np.float32)) for plane in stack])

    excess = head.hu - np.float32(head.tissue_hu)
    usable = head.interior & (excess > -TISSUE_BELOW_HU)
    share = shrink(usable)
    excess = shrink(excess * usable) / np.maximum(share, 1e-3)
    usable = share > 0.6

    def smooth(stack: np.ndarray, sigma_mm: float) -> np.ndarray:
        across = mean_across_slices(stack, head.geometry.depths_mm, GLOW_MM)
        return np.stack([blur(plane, sigma_mm, grid.pixel_mm) for plane in across])

    shading = _glow(excess, usable, smooth(shrink(head.bone), GLOW_MM))
    for _ in range(3):
        # What is left once each block is explained as white or grey matter, as in Wells et al. (1996).
        left = excess - shading
        weight = (usable & (left > -TISSUE_BELOW_HU) & (left < TISSUE_ABOVE_HU)).astype(np.float32)
        left -= HALF_CONTRAST_HU * np.tanh(left / 2.5)
        shading += smooth(left * weight, DRIFT_MM) / (smooth(weight, DRIFT_MM) + 0.02)
    return np.stack([grid.enlarge(plane, cv2.INTER_LINEAR) for plane in shading])


def _glow(excess: np.ndarray, usable: np.ndarray, bone_nearby: np.ndarray) -> np.ndarray:
    """Brightness as a rising function of how much bone is near.

    The median over the whole head sets it, so a bleed under one part of the skull is not explained away.
    """
    nearness = np.sqrt(bone_nearby)
    steps, values = (nearness[usable] * GLOW_STEPS).astype(int), excess[usable]
    known = [step for step in range(GLOW_STEPS) if np.count_nonzero(steps == step) >= 20]
    if not known:
        return np.zeros_like(excess)
    # Tissue by the skull is cortex, which is rightly brighter than the tissue level.
    glow = np.maximum.accumulate([max(0.0, np.median(values[steps == step]) - HALF_CONTRAST_HU) for step in known])
    return np.interp(nearness, (np.array(known) + 0.5) / GLOW_STEPS, glow).astype(np.float32)
