"""Outlines the patient's ventricles, and moves the deep regions of the frame with their walls."""

import cv2
import numpy as np

from medclust_gui.ct.anatomy import model, structures
from medclust_gui.ct.anatomy.names import VENTRICLES, Space
from medclust_gui.ct.anatomy.upright import UprightHead, within_slabs
from medclust_gui.ct.grids.planes import CROSS

# Against the tissue level:
FLUID_HU = -13.0  # midway between white matter and CSF
SURE_FLUID_HU = -18.0  # darker than diseased white matter
BLOODY_FLUID_HU = -9.0  # or a slit that is thinner than a slab
CLOT_HU = 16.0
LEAST_IN_PLACE = 0.2  # of a pool, within the model's ventricle
INSULA_MM = 42.0  # from the midline: widening ventricles move nothing beyond this
WALL_MOVES_MM = (-4.0, 14.0)
WALL_SMOOTHING_MM = 4.0
DRAWN = tuple((1, part) for part in structures.LATERAL_VENTRICLE[:3])


def find_ventricles(head: UprightHead, spaces: np.ndarray, infarcted: np.ndarray) -> np.ndarray:
    """The cells of all four ventricles, with any plexus or clot that lies in them."""
    excess, square = head.excess, np.ones((5, 5), np.uint8)
    in_place = np.isin(spaces, VENTRICLES, kind="table") & head.brain
    by_sure = within_slabs(cv2.dilate, (excess < SURE_FLUID_HU).view(np.uint8), square).view(bool)
    beside = (spaces == Space.BY_VENTRICLE) & by_sure & head.interior & ~infarcted
    fluid = (in_place | beside) & (excess < FLUID_HU)
    count, pools = cv2.connectedComponents(fluid.reshape(-1, fluid.shape[2]).view(np.uint8), connectivity=4)
    numbers = pools.reshape(fluid.shape)[fluid]
    sizes, placed = np.bincount(numbers, minlength=count), np.bincount(numbers, in_place[fluid], count)
    fluid[fluid] = (placed >= LEAST_IN_PLACE * sizes)[numbers]
    closed = within_slabs(cv2.morphologyEx, fluid.view(np.uint8), cv2.MORPH_CLOSE, square).view(bool)
    murky = within_slabs(
        cv2.morphologyEx, (in_place & (excess < BLOODY_FLUID_HU)).view(np.uint8), cv2.MORPH_OPEN, square
    )
    clot = within_slabs(cv2.morphologyEx, (in_place & (excess > CLOT_HU)).view(np.uint8), cv2.MORPH_OPEN, CROSS)
    return fluid | closed & (spaces == Space.CHOROID_PLEXUS) | (murky | clot).view(bool)


def following_walls(head: UprightHead, x: np.ndarray, cells: np.ndarray, lateral: np.ndarray) -> np.ndarray:
    """The frame's x of every cell, once the model's lateral ventricles are as wide as the patient's, row by row."""
    depths, backs, _ = head.axes_mm()
    across, along = (model.gaussian_weights(axis, axis, WALL_SMOOTHING_MM) for axis in (depths, backs))
    drawn, moved = model.labels(DRAWN)[cells], x.copy()
    for side in (-1, 1):
        outwards = np.maximum(side * x, 0)
        own, usual = (outwards * lateral).max(axis=2), (outwards * drawn).max(axis=2)
        known = ((own > 0) & (usual > 0)).astype(np.float32)
        weight = across @ known @ along.T
        wider = across @ (known * (own - usual).clip(*WALL_MOVES_MM)) @ along.T / (weight + 0.1)
        wall = (across @ (known * own) @ along.T / (weight + 1e-6)).clip(6, INSULA_MM - 6)[..., None]
        share = np.minimum(outwards / wall, (INSULA_MM - outwards) / (INSULA_MM - wall)).clip(0)
        moved -= side * np.minimum(wider[..., None], 0.8 * wall) * share
    return moved
