"""Generated heads with their anatomy laid on, and the true place of anything drawn in the head frame."""

from functools import cache

import cv2
import numpy as np

from medclust_gui.ct.anatomy.fitted import cells_of
from medclust_gui.ct.anatomy.fitting import fit_anatomy
from medclust_gui.ct.anatomy.solids import oval
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.phantom.brain import placed
from medclust_gui.ct.phantom.drawing import section
from medclust_gui.ct.phantom.head import ROLL_DEGREES
from medclust_gui.ct.phantom.shapes import LOWEST_MM
from medclust_gui.ct.symmetry.midline import find_midline
from tests.ct.heads import phantom


def fit(volume, drawn=()):
    brain = find_brain(volume)
    return fit_anatomy(volume, brain, find_midline(volume, brain, drawn), drawn=bool(drawn))


@cache
def anatomy_of(case="healthy"):
    return fit(phantom(case).volume)


def on_voxels(anatomy, cells, shape=(28, 256, 256)):
    return np.stack([anatomy.on_slice(cells, index, shape[1:]) for index in range(shape[0])])


def drawn(*solids, side="left"):
    """Where solids of the head frame lie in the generated head."""
    planes = []
    for z in LOWEST_MM + 5 * (np.arange(28) + 0.5):
        upright = section(z, *map(placed, solids), both_sides=False).view(np.uint8)
        upright = cv2.resize(upright if side == "left" else upright[:, ::-1], (256, 256))
        pose = cv2.getRotationMatrix2D((127.5, 127.5), -ROLL_DEGREES, 1) + np.array([[0, 0, 0], [0, 0, 3.3]])
        planes.append(cv2.warpAffine(upright, pose, (256, 256)))
    return np.stack(planes).view(bool)


def lump(x, y, z, radius, side="left"):
    """About a ball, at a place of the head frame."""
    sizes = ((-1, 0.4), (-0.5, 0.87), (0, 1), (0.5, 0.87), (1, 0.4))
    return drawn(oval(*((z + up * radius, x, y, wide * radius, wide * radius, 0) for up, wide in sizes)), side=side)


def cells(mask, anatomy=None):
    return cells_of((anatomy or anatomy_of()).grid, mask, (0, 0, 0))
