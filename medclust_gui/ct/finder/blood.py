"""Sets blood and calcium apart from the tissues that are clustered."""

import numpy as np

from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.lesion import OUTLINE, Lesion

# Above the tissue level, which is near 30 HU:
HYPERDENSE_HU = 18.0
DILUTE_BLOOD_HU = 10.0


def hyperdense_blocks(head: HeadGrid, excess: np.ndarray, blood: tuple[Lesion, ...]) -> np.ndarray:
    """`excess` is each block's HU above the tissue level, with shading removed. Beside bone only a finding counts."""
    hyperdense = (excess > HYPERDENSE_HU) & head.interior & ~head.by_bone
    for lesion in (each for each in blood if each.strength >= 1):
        for index, grades in enumerate(lesion.grades, lesion.corner[0]):
            plane = np.zeros(head.slice_shape, bool)
            plane[lesion.box[1:]] = grades >= OUTLINE
            hyperdense[index] |= head.blocks.shrink_mask(plane[head.box]) & (excess[index] > DILUTE_BLOOD_HU)
    return hyperdense
