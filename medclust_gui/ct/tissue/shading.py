"""Estimates the false brightness that the skull casts on the brain (beam hardening, scatter and cupping).

It reaches 15 HU under the vault and differs from slice to slice, while grey and white matter lie 7 HU apart.
"""

from collections.abc import Callable

import cv2
import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import CoarseGrid, blur, mean_across_slices

HALF_CONTRAST_HU = 3.5  # grey matter lies this far above the tissue level, and white matter this far below
TISSUE_BELOW_HU, TISSUE_ABOVE_HU = 9.0, 13.0  # around the tissue level
GLOW_MM, GLOW_STEPS = 6.0, 12
DRIFT_MM, DRIFT_ACROSS_MM = 17.0, 8.0  # within a slice, and from slice to slice
DARKER_WEIGHT = 0.1  # of the blocks that lie under the grey matter's envelope

LocalMean = Callable[[np.ndarray, np.ndarray], np.ndarray]  # values, weights


@one_blas_thread()
def estimate_shading(head: HeadGrid) -> np.ndarray:
    """HU to subtract from each block of the head."""
    grid = CoarseGrid.near(2.5, head.hu.shape[1:], head.blocks.pixel_mm)

    def shrink(stack: np.ndarray) -> np.ndarray:
        return np.stack([grid.shrink(plane.astype(np.float32)) for plane in stack])

    drifting = _smoother(head, grid, DRIFT_MM, DRIFT_ACROSS_MM)

    def local_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return drifting(values * weights) / (drifting(weights) + 0.005)  # fades to 0 far from any tissue

    excess = head.hu - np.float32(head.tissue_hu)
    usable = head.interior & (excess > -TISSUE_BELOW_HU)
    share = shrink(usable)
    excess = shrink(excess * usable) / np.maximum(share, 1e-3)
    usable = share > 0.6

    shading = _glow(excess, usable, _smoother(head, grid, GLOW_MM, GLOW_MM)(shrink(head.bone)))
    shading += _cupping(excess - shading, usable, local_mean)
    for _ in range(2):
        # What is left once each block is explained as white or grey matter, as in Wells et al. (1996).
        left = excess - shading
        shading += local_mean(left - HALF_CONTRAST_HU * np.tanh(left / 2.5), usable & _is_tissue(left))
    return np.stack([grid.enlarge(plane, cv2.INTER_LINEAR) for plane in shading])


def _smoother(head: HeadGrid, grid: CoarseGrid, within_mm: float, across_mm: float) -> Callable[..., np.ndarray]:
    """A Gaussian mean of a stack on the grid. One this wide is quickest as a matrix for each axis."""
    depths_mm = head.geometry.depths_mm
    across = mean_across_slices(np.eye(len(depths_mm), dtype=np.float32)[..., None], depths_mm, across_mm)[..., 0]
    down, along = (
        blur(np.eye(count, dtype=np.float32), within_mm, (size_mm, 100 * within_mm))  # of the columns alone
        for count, size_mm in zip(grid.shrunk_shape, grid.pixel_mm, strict=True)
    )
    return lambda stack: np.tensordot(across, down @ stack.astype(np.float32) @ along.T, 1)


def _is_tissue(excess: np.ndarray) -> np.ndarray:
    return (excess > -TISSUE_BELOW_HU) & (excess < TISSUE_ABOVE_HU)


def _cupping(excess: np.ndarray, usable: np.ndarray, local_mean: LocalMean) -> np.ndarray:
    """The drift of the brightest tissue. Some grey matter lies near every place, and it is equally dense everywhere."""
    tissue = usable & _is_tissue(excess)
    envelope = np.zeros_like(excess)
    if not tissue.any():
        return envelope
    for _ in range(3):
        envelope = local_mean(excess, tissue * np.where(excess > envelope, 1, DARKER_WEIGHT))
    envelope -= np.median(envelope[tissue])
    # A bright region may be so because it is nearly all cortex, as the cerebellum is.
    return np.minimum(envelope, envelope / 2)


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
