"""Lets a picture of a head CT slice go through the steps made for HU, though its window is unknown."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.ct.brain.content import holds_brain
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.brain.preprocessing import BONE_HU
from medclust_gui.ct.grids.planes import thinned
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.progress import Progress

WHITE = 255
BONE_FROM_GREY = 245
BRAIN_UNITS = 35.0  # how far brain lies above black in the usual brain windows
LEAST_SKULL = 0.12  # of the brain's area; the bright scalp of an MRI picture is thinner, or not saturated


@dataclass(frozen=True, eq=False)
class PicturedHead:
    stand_in: Volume  # scaled to look like HU; for finding the anatomy, never for reporting
    brain: np.ndarray
    grey_per_unit: float


def find_pictured_head(picture: Volume, progress: Progress) -> PicturedHead | None:
    """None unless the picture shows a grey brain in a white skull."""
    greys = thinned(picture.voxels)
    greys = greys[(greys > 0.05 * WHITE) & (greys < BONE_FROM_GREY)]
    if not greys.size:
        return None
    grey_per_unit = float(np.median(greys)) / BRAIN_UNITS
    scale = np.rint(np.arange(WHITE + 1) / grey_per_unit)
    scale[BONE_FROM_GREY:] = BONE_HU
    stand_in = replace(picture, voxels=np.stack([scale.astype(np.int16).take(p, mode="clip") for p in picture.voxels]))
    brain = find_brain(stand_in, progress)
    skull = np.count_nonzero(picture.voxels >= BONE_FROM_GREY)
    if not holds_brain(stand_in, brain) or skull < LEAST_SKULL * np.count_nonzero(brain):
        return None
    return PicturedHead(stand_in, brain, grey_per_unit)
