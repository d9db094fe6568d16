"""What the network sees of a scan: slabs set upright about the midline. Training reads its examples the same way."""

import cv2
import numpy as np

from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.head_grid import tissue_level
from medclust_gui.ct.symmetry.hemispheres import Hemispheres
from medclust_gui.ct.symmetry.midline import Midline

# The weights were trained on these, so a change needs new weights.
CELL_MM = 1.25
CONTEXT_MM = 10.0  # beyond the brain; it shows the skull, and hides the face
RANGE_HU = (-15, 105)  # air and bone are cut to this, so that they cannot bleed far into a cell
OVERLAP = 8  # cells past the midline that the network reads with each hemisphere
STRIDE = 16  # its coarsest level, of which a hemisphere's height and width must be multiples


def finder_grid(midline: Midline, geometry: Geometry, brain: np.ndarray) -> Hemispheres:
    return Hemispheres.around(midline, geometry, brain, CELL_MM, CONTEXT_MM)


def slab_mean(grid: Hemispheres, values: np.ndarray, slab: int) -> np.ndarray:
    """Each cell's mean of a scan in HU, or of a mask."""
    group = grid.groups[slab]
    total = np.zeros(values.shape[1:], np.float32)
    for index in group:
        total += values[index] if values.dtype == bool else values[index].clip(*RANGE_HU)
    return grid.sample(total, group[len(group) // 2]) / len(group)


def read_slab(grid: Hemispheres, voxels: np.ndarray, brain: np.ndarray, slab: int) -> np.ndarray:
    """(2, y, x): HU, and the share that is brain. What lies beyond the picture is taken from the other side."""
    cells = np.stack([slab_mean(grid, voxels, slab), slab_mean(grid, brain, slab)])
    group = grid.groups[slab]
    picture = grid.read(np.ones(brain.shape[1:], np.uint8), group[len(group) // 2])
    beyond = cv2.erode(picture, np.ones((3, 3), np.uint8)) == 0
    return np.where(beyond & ~beyond[:, ::-1], cells[..., ::-1], cells)


def above_level(cells: np.ndarray) -> np.ndarray:
    """The network's input: a slab in HU above its own tissue level, and 0 far from the brain."""
    hu, share = cells
    inside = share > 0.5
    if not inside.any():
        return np.zeros_like(cells)
    level = tissue_level(cv2.blur(hu, (3, 3))[::3][inside[::3]] if inside[::3].any() else hu[inside])
    near = cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, 3) * CELL_MM <= CONTEXT_MM
    return np.stack([(hu - np.float32(level)) * near, share])
