"""Recognises what an earlier program did to a scan's values: blanking, skull stripping and cutting to a window."""

from dataclasses import replace

import numpy as np

from medclust_gui.ct.grids.planes import thinned
from medclust_gui.ct.volume import AIR_BELOW_HU, AIR_HU, BONE_FROM_HU, FAT_BELOW_HU, Volume

BONE_HU = 1000
BRAIN_HU = (10, 70)  # the tissue level, from a newborn's to that under contrast, with a scanner's offset
LEAST_BLANK, LEAST_SOFT = 0.25, 0.95  # the share of one value that is paint, and of soft tissue once stripped; tuned
LEAST_SKULL = 0.08  # of the head; noise never piles this much on one value


def blank_value(voxels: np.ndarray) -> int:
    """What stands for empty space: air, unless it was painted over or cut off."""
    values = thinned(voxels)
    levels, counts = np.unique_counts(values[values > AIR_BELOW_HU])
    # Noise spreads real tissue over many values.
    blanks = levels[(counts > counts.sum() * LEAST_BLANK) & ((levels <= 0) | (levels == values.min()))]
    return int(blanks.max(initial=AIR_HU))


def empty_up_to(voxels: np.ndarray) -> int:
    return max(AIR_BELOW_HU, blank_value(voxels))


def is_stripped(voxels: np.ndarray) -> bool:
    """Whether everything around the brain has been blanked: nearly all that is left is soft tissue."""
    left = _matter(voxels)
    return left.size > 0 and bool(np.mean((left >= FAT_BELOW_HU) & (left < BONE_FROM_HU)) > LEAST_SOFT)


def lowest_soft_value(voxels: np.ndarray) -> int:
    """Where fat ends. In a scan that was saved through a window, fat and air sit on the window's floor."""
    values = thinned(voxels)
    values = values[(values > AIR_BELOW_HU) & (values < BONE_FROM_HU)]
    return max(FAT_BELOW_HU, int(values.min(initial=BONE_FROM_HU)) + 1)


def with_skull_restored(volume: Volume) -> Volume:
    """A brain window cuts bone down to the density of blood. Any other scan comes back as it is."""
    matter = _matter(volume.voxels)
    if not matter.size or matter.max() >= BONE_FROM_HU or np.mean(matter == matter.max()) < LEAST_SKULL:
        return volume
    soft = matter[(matter < matter.max()) & (matter > matter.min())]
    if not soft.size or np.median(soft) < BRAIN_HU[0]:
        return volume  # no window on HU: it is refused, and the message must give its true range
    return replace(volume, voxels=np.where(volume.voxels >= matter.max(), np.int16(BONE_HU), volume.voxels))


def _matter(voxels: np.ndarray) -> np.ndarray:
    values = thinned(voxels)
    return values[(values > AIR_BELOW_HU) & (values != blank_value(voxels))]
