"""Removes noise inside the brain and keeps its edges."""

import cv2
import numpy as np

from medclust_gui.ct.head_grid import blocks_around
from medclust_gui.ct.planes import PixelMm, mean_across_slices, thinned
from medclust_gui.ct.settings import BILATERAL, CtSettings
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.settings import NONE

REACH_MM = 1.5
ACROSS_SLICES_MM = 1.1  # only slices thinner than about 2 mm have a neighbour within twice this
EDGE_IN_NOISE = 1.5  # steps larger than this many standard deviations are kept
PASSES = 3
SOFT_RANGE_HU = (-30, 130)  # bone and air are cut to this, so that they cannot bleed far into a block


def denoise(volume: Volume, brain: np.ndarray, settings: CtSettings, progress: Progress = SILENT) -> np.ndarray:
    """The scan as float32, denoised where `brain` is set and as acquired elsewhere."""
    if settings.denoiser == NONE or settings.strength == 0 or not brain.any():
        return volume.voxels.astype(np.float32)
    if settings.denoiser == BILATERAL:
        return _bilateral(volume, brain, settings.strength, progress)
    from medclust_gui.wavelets.denoise import denoise_image

    return denoise_image(volume.voxels, settings, brain & (volume.voxels < SOFT_RANGE_HU[1]), progress=progress)


def _bilateral(volume: Volume, brain: np.ndarray, strength: float, progress: Progress) -> np.ndarray:
    """Tomasi and Manduchi's filter on millimetre blocks, so that it acts alike at every pixel size."""
    box, grid = blocks_around(brain, volume.geometry, 2 * REACH_MM)
    blocks = np.stack([grid.shrink(plane[box].clip(*SOFT_RANGE_HU).astype(np.float32)) for plane in volume.voxels])
    blocks = mean_across_slices(blocks, volume.geometry.depths_mm, ACROSS_SLICES_MM)
    inside = np.stack([grid.shrink_mask(plane[box]) for plane in brain])
    edge_hu = strength * EDGE_IN_NOISE * noise_level(blocks, inside, grid.pixel_mm)
    result = np.empty(volume.voxels.shape, np.float32)

    def treat(index: int) -> None:
        result[index] = volume.voxels[index]
        if inside[index].any():
            plane, smooth = result[index][box], blocks[index]
            for _ in range(PASSES):
                smooth = cv2.bilateralFilter(smooth, 5, edge_hu, REACH_MM / max(grid.pixel_mm))
            soft = brain[index][box] & (plane < SOFT_RANGE_HU[1])
            np.copyto(plane, grid.enlarge(smooth, cv2.INTER_LINEAR), where=soft)

    thread_map(treat, range(len(result)), progress, "Denoising")
    return result


def noise_level(voxels: np.ndarray, brain: np.ndarray, pixel_mm: PixelMm) -> float:
    """The standard deviation of noise, from pixels 2 mm apart: closer ones share their noise."""
    gap = max(1, round(2 / pixel_mm[1]))
    planes, inside = thinned(voxels).astype(np.float32), thinned(brain)
    steps = np.abs(planes[..., gap:] - planes[..., :-gap])[inside[..., gap:] & inside[..., :-gap]]
    if not steps.size:
        return 0.0
    steps = steps[steps <= 4 * np.median(steps) + 1]  # the rest are edges
    return float(np.sqrt(np.mean(np.square(steps, dtype=float)) / 2))
