"""Removes noise inside the brain, by the denoiser that the user chose.

Every denoiser works on blocks of about a millimetre. It then acts alike at every pixel size, and meets noise that is
nearly white, which the wavelet rules assume: between smaller pixels a CT kernel leaves it strongly correlated.
"""

import cv2
import numpy as np

from medclust_gui.ct.grids.head_grid import SOFT_RANGE_HU, blocks_around, soft_blocks
from medclust_gui.ct.settings import BILATERAL, CtSettings
from medclust_gui.ct.tissue.noise import REACH_MM, bilateral
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.settings import NONE


def denoise(volume: Volume, brain: np.ndarray, settings: CtSettings, progress: Progress = SILENT) -> np.ndarray:
    """The scan as float32, denoised where `brain` is set and as acquired elsewhere."""
    if settings.denoiser == NONE or settings.strength == 0 or not brain.any():
        return volume.voxels.astype(np.float32)
    box, grid = blocks_around(brain, volume.geometry, 2 * REACH_MM)
    inside = np.stack([grid.shrink_mask(plane[box]) for plane in brain])
    blocks = soft_blocks(volume, box, grid)
    if settings.denoiser == BILATERAL:
        blocks = bilateral(blocks, inside, grid.pixel_mm, settings.strength, progress)
    else:
        from medclust_gui.wavelets.denoise import denoise_image

        blocks = denoise_image(blocks, settings, inside, progress=progress)
    result = np.empty(volume.voxels.shape, np.float32)

    def enlarge(index: int) -> None:
        result[index] = volume.voxels[index]
        plane = result[index][box]
        soft = brain[index][box] & (plane < SOFT_RANGE_HU[1])
        np.copyto(plane, grid.enlarge(blocks[index], cv2.INTER_LINEAR), where=soft)

    thread_map(enlarge, range(len(result)))
    return result
