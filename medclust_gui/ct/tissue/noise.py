"""Measures the noise of a CT image, and smooths it away without crossing edges."""

import cv2
import numpy as np

from medclust_gui.ct.grids.planes import PixelMm, thinned
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

REACH_MM = 1.5
EDGE_IN_NOISE = 1.5  # steps larger than this many standard deviations are kept
PASSES = 3


def noise_level(voxels: np.ndarray, brain: np.ndarray, pixel_mm: PixelMm) -> float:
    """The standard deviation of noise, from pixels 2 mm apart: closer ones share their noise."""
    gap = max(1, round(2 / pixel_mm[1]))
    planes, inside = thinned(voxels).astype(np.float32), thinned(brain)
    steps = np.abs(planes[..., gap:] - planes[..., :-gap])[inside[..., gap:] & inside[..., :-gap]]
    if not steps.size:
        return 0.0
    steps = steps[steps <= 4 * np.median(steps) + 1]  # the rest are edges
    return float(np.sqrt(np.mean(np.square(steps, dtype=float)) / 2))


def bilateral(
    blocks: np.ndarray, brain: np.ndarray, pixel_mm: PixelMm, strength: float = 1.0, progress: Progress = SILENT
) -> np.ndarray:
    """Tomasi and Manduchi's filter on each slice of millimetre blocks, set by the noise inside `brain`."""
    edge_hu = strength * EDGE_IN_NOISE * noise_level(blocks, brain, pixel_mm)

    def smooth(index: int) -> np.ndarray:
        plane = blocks[index]
        for _ in range(PASSES if edge_hu and brain[index].any() else 0):
            plane = cv2.bilateralFilter(plane, 5, edge_hu, REACH_MM / max(pixel_mm))
        return plane

    return np.stack(thread_map(smooth, range(len(blocks)), progress, "Denoising"))
