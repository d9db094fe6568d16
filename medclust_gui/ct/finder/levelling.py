"""Cuts a rolled head anew, so that each slab shows both hemispheres at one level, as the network learnt them."""

from collections.abc import Callable

import numpy as np

from medclust_gui.ct.symmetry.hemispheres import Hemispheres


def on_level_slabs(grid: Hemispheres, slabs: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`work` of a stack (slabs, maps, y, x), done where the head is level and brought back to the grid."""
    depths, step = grid.depths_mm, float(np.median(grid.extents_mm))
    rise = grid.across_mm * np.sin(np.radians(2 * grid.roll)) / 2  # half the way to a cell's mirror image
    levels = np.arange(depths[0] - np.abs(rise).max(), depths[-1] + np.abs(rise).max() + step, step)
    wanted = levels[:, None] - rise
    level = _between(slabs, depths, wanted)
    # Where the scan ends on one side only, the other stands in for it.
    beyond = (np.abs(wanted - wanted.clip(depths[0], depths[-1])) > step / 2)[:, None, None]
    level = np.where(beyond, level[..., ::-1], level) * ~(beyond & beyond[..., ::-1])
    return _between(work(level), levels, depths[:, None] + rise)


def _between(stack: np.ndarray, depths_mm: np.ndarray, wanted_mm: np.ndarray) -> np.ndarray:
    """Each column of a stack, blended at the depths (slabs, x)."""
    place = np.interp(wanted_mm, depths_mm, np.arange(len(stack)))
    below, columns = place.astype(int), np.arange(stack.shape[3])
    lower, upper = (stack[slabs, :, :, columns] for slabs in (below, np.ceil(place).astype(int)))
    blend = (place - below).astype(np.float32)[..., None, None]
    return np.ascontiguousarray(np.moveaxis(lower + blend * (upper - lower), 1, 3))
