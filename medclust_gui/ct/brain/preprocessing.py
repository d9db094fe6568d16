"""Recognises what an earlier program did to a scan's values: blanking, skull stripping and cutting to a window."""

from dataclasses import replace

import cv2
import numpy as np

from medclust_gui.ct.grids.planes import thinned
from medclust_gui.ct.volume import AIR_BELOW_HU, AIR_HU, BONE_FROM_HU, FAT_BELOW_HU, Volume

BONE_HU = 1000
BRAIN_HU = (10, 70)  # the tissue level, from a newborn's to that under contrast, with a scanner's offset
LEAST_BLANK, LEAST_SOFT = 0.25, 0.95  # the share of one value that is paint, and of soft tissue once stripped; tuned
LEAST_SKULL = 0.08  # of the head; noise never piles this much on one value


def blank_value(voxels: np.ndarray) -> int:
    """What stands for empty space: air, unless it was painted over or cut off."""
    return _blank_among(*_histogram(voxels))


def empty_up_to(voxels: np.ndarray) -> int:
    return max(AIR_BELOW_HU, blank_value(voxels))


def is_stripped(voxels: np.ndarray) -> bool:
    """Whether everything around the brain has been blanked: nearly all that is left is soft tissue."""
    levels, counts = _matter(voxels)
    return bool(counts[(levels >= FAT_BELOW_HU) & (levels < BONE_FROM_HU)].sum() > LEAST_SOFT * counts.sum())


def lowest_soft_value(voxels: np.ndarray) -> int:
    """Where fat ends. In a scan that was saved through a window, fat and air sit on the window's floor."""
    levels, _ = _histogram(voxels)
    return max(FAT_BELOW_HU, int(levels[levels > AIR_BELOW_HU].min(initial=BONE_FROM_HU)) + 1)


def with_skull_restored(volume: Volume) -> Volume:
    """A brain window cuts bone down to the density of blood. Any other scan comes back as it is."""
    levels, counts = _matter(volume.voxels)
    if len(levels) < 3 or levels[-1] >= BONE_FROM_HU or counts[-1] < LEAST_SKULL * counts.sum():
        return volume
    if np.median(np.repeat(levels[1:-1], counts[1:-1])) < BRAIN_HU[0]:
        return volume  # no window on HU: it is refused, and the message must give its true range
    return replace(volume, voxels=np.where(volume.voxels >= levels[-1], np.int16(BONE_HU), volume.voxels))


def _histogram(voxels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values of a sample of the voxels, ascending, and how many have each."""
    shifted = thinned(voxels).astype(np.int16, order="C").reshape(-1, voxels.shape[-1]).view(np.uint16) ^ np.uint16(
        2**15
    )
    counts = cv2.calcHist([shifted], [0], None, [2**16], [0, 2**16]).ravel()
    used = np.flatnonzero(counts > 0)
    return used - 2**15, counts[used].astype(int)


def _blank_among(levels: np.ndarray, counts: np.ndarray) -> int:
    counts = counts * (levels > AIR_BELOW_HU)
    # Noise spreads real tissue over many values.
    blanks = levels[(counts > counts.sum() * LEAST_BLANK) & ((levels <= 0) | (levels == levels[0]))]
    return int(blanks.max(initial=AIR_HU))


def _matter(voxels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    levels, counts = _histogram(voxels)
    kept = (levels > AIR_BELOW_HU) & (levels != _blank_among(levels, counts))
    return levels[kept], counts[kept]
