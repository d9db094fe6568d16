"""Outlines the patient's ventricles, and moves the deep regions of the frame with their walls."""

import cv2
import numpy as np

from medclust_gui.ct.anatomy import model, structures
from medclust_gui.ct.anatomy.names import VENTRICLES, Space
from medclust_gui.ct.anatomy.upright import UprightHead, among, morphed
from medclust_gui.ct.grids.planes import CROSS
from medclust_gui.ct.tissue.horns import LEAST_CLOT_ML
from medclust_gui.jobs.boxes import box_around

# Against the tissue level:
WHITE_HU = -7.0  # beside the ventricles, where it is darkest
FLUID_HU = -15.0
WALL_HU = (-20.0, -12.0)  # limits of the density at which the wall is drawn
BLOODY_FLUID_HU, CLOT_HU = -9.0, 12.0
CLOT_GROWTH_MM = 5  # a clot distends the ventricle that holds it
LEAST_IN_PLACE = 0.2  # of a pool, within the model's ventricle
INSULA_MM = 42.0  # from the midline: widening ventricles move nothing beyond this
WALL_MOVES_MM = (-4.0, 14.0)
WALL_SMOOTHING_MM = 4.0
DRAWN = tuple((1, part) for part in structures.LATERAL_VENTRICLE[:3])


def find_ventricles(head: UprightHead, spaces: np.ndarray, infarcted: np.ndarray) -> np.ndarray:
    """The cells of all four ventricles, with any plexus or clot that lies in them."""
    in_place = among(spaces, VENTRICLES) & head.brain
    near = in_place | (spaces == Space.BY_VENTRICLE) & head.interior
    found, box = np.zeros_like(near), box_around(near, (0, 3, 3))
    if in_place.any():
        maps = (np.ascontiguousarray(each[box]) for each in (head.excess, spaces, in_place, near, infarcted))
        found[box] = _outlined(head.grid.extents_mm[box[0]], *maps)
    return found


def _outlined(
    extents_mm: np.ndarray,
    excess: np.ndarray,
    spaces: np.ndarray,
    in_place: np.ndarray,
    near: np.ndarray,
    infarcted: np.ndarray,
) -> np.ndarray:
    square = np.ones((5, 5), np.uint8)
    wall_hu = np.clip((np.percentile(excess[in_place], 3) + WHITE_HU) / 2, *WALL_HU)
    fluid = (in_place | near & ~infarcted) & (excess < wall_hu)
    count, pools = cv2.connectedComponents(fluid.reshape(-1, fluid.shape[2]).view(np.uint8), connectivity=4)
    numbers = pools.reshape(fluid.shape)[fluid]
    sizes, placed = np.bincount(numbers, minlength=count), np.bincount(numbers, in_place[fluid], count)
    fluid[fluid] = (placed >= LEAST_IN_PLACE * sizes)[numbers]
    fluid |= morphed(fluid, cv2.MORPH_CLOSE, square) & (spaces == Space.CHOROID_PLEXUS)
    dense = morphed(near & (excess > CLOT_HU), cv2.MORPH_OPEN, CROSS)
    clot = dense & in_place
    if extents_mm @ np.count_nonzero(clot, axis=(1, 2)) < 1000 * LEAST_CLOT_ML:
        return fluid | clot
    for _ in range(CLOT_GROWTH_MM):
        clot = morphed(clot, cv2.MORPH_DILATE, CROSS) & dense
    return fluid | clot | morphed(near & (excess < BLOODY_FLUID_HU), cv2.MORPH_OPEN, square) & in_place


def following_walls(
    head: UprightHead, rows: np.ndarray, x: np.ndarray, drawn: np.ndarray, lateral: np.ndarray
) -> np.ndarray:
    """The frame's x of some cells, once the model's lateral ventricles are as wide as the patient's, row by row.

    Each cell has its row of the grid, counted through all slabs, and lies in the `drawn` ventricle, the patient's
    `lateral` one, both or neither.
    """
    depths, backs, _ = head.axes_mm()
    across, along = (model.gaussian_weights(axis, axis, WALL_SMOOTHING_MM) for axis in (depths, backs))
    halves, outwards = rows + (x < 0) * (len(depths) * len(backs)), np.abs(x)
    own, usual = walls = np.zeros((2, 2, len(depths), len(backs)), np.float32)
    for widest, cells in zip(walls, (lateral, drawn), strict=True):
        np.maximum.at(widest.ravel(), halves[cells], outwards[cells])
    known = ((own > 0) & (usual > 0)).astype(np.float32)
    weight = across @ known @ along.T
    wall = (across @ (known * own) @ along.T / (weight + 1e-6)).clip(6, INSULA_MM - 6)
    wider = np.minimum(across @ (known * (own - usual).clip(*WALL_MOVES_MM)) @ along.T / (weight + 0.1), 0.8 * wall)
    wall, wider = wall.take(halves), wider.take(halves)
    share = np.minimum(outwards / wall, (INSULA_MM - outwards) / (INSULA_MM - wall)).clip(0)
    return x - np.sign(x) * wider * share
