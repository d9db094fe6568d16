"""Removes noise inside the brain and keeps its edges."""

import cv2
import numpy as np

from medclust_gui.ct.planes import CoarseGrid, PixelMm, box_around, thinned
from medclust_gui.ct.settings import BILATERAL, CtSettings
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

REACH_MM = 1.5
LIMITS_HU = (-30, 130)


def denoise(volume: Volume, brain: np.ndarray, settings: CtSettings, progress: Progress = SILENT) -> np.ndarray:
    """The scan as float32, denoised where `brain` is set and as acquired elsewhere."""
    if settings.denoiser != BILATERAL:
        from medclust_gui.wavelets.denoise import denoise_image

        return denoise_image(volume.voxels, settings, brain, progress=progress)
    result = volume.voxels.astype(np.float32)
    if settings.strength == 0:
        return result
    pixel_mm = volume.geometry.pixel_mm
    noise = noise_level(volume.voxels, brain, pixel_mm)

    def treat(index: int) -> None:
        if brain[index].any():
            box = box_around(brain[index], margin=4)
            plane = result[index][box]
            grid = CoarseGrid.near(1.0, plane.shape, pixel_mm)
            blocks = grid.shrink(plane.clip(*LIMITS_HU))
            for _ in range(2):
                blocks = cv2.bilateralFilter(blocks, 5, 1.5 * noise * settings.strength, REACH_MM / grid.pixel_mm[1])
            np.copyto(plane, grid.enlarge(blocks, cv2.INTER_LINEAR), where=brain[index][box] & (plane < LIMITS_HU[1]))

    thread_map(treat, range(len(result)), progress, "Denoising")
    return result


def noise_level(voxels: np.ndarray, brain: np.ndarray, pixel_mm: PixelMm) -> float:
    """The standard deviation of noise, from pixels 2 mm apart: closer ones share their noise."""
    gap = max(1, round(2 / pixel_mm[1]))
    planes, inside = thinned(voxels), thinned(brain)
    steps = (planes[..., gap:] - planes[..., :-gap])[inside[..., gap:] & inside[..., :-gap]]
    if not steps.size:
        return 0.0
    steps = np.abs(steps)
    return float(np.sqrt(np.mean(np.square(steps[steps <= 4 * np.median(steps) + 1], dtype=float)) / 2))
