"""Cuts a rolled head anew, so that each slab shows both hemispheres at one level, as the network learnt them."""

from collections.abc import Callable

import numpy as np

from medclust_gui.ct.grids.slabs import between_slabs
from medclust_gui.ct.symmetry.hemispheres import Hemispheres


def on_level_slabs(grid: Hemispheres, slabs: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`work` of a stack (slabs, maps, y, x), done where the head is level and brought back to the grid."""
    depths, step = grid.depths_mm, float(np.median(grid.extents_mm))
    rise = grid.across_mm * np.sin(np.radians(2 * grid.roll)) / 2  # half the way to a cell's mirror image
    levels = np.arange(depths[0] - np.abs(rise).max(), depths[-1] + np.abs(rise).max() + step, step)
    wanted = levels[:, None] - rise
    level = between_slabs(slabs, depths, wanted)
    # Where the scan ends on one side only, the other stands in for it.
    beyond = (np.abs(wanted - wanted.clip(depths[0], depths[-1])) > step / 2)[:, None, None]
    level = np.where(beyond, level[..., ::-1], level) * ~(beyond & beyond[..., ::-1])
    return between_slabs(work(level), levels, depths[:, None] + rise)
