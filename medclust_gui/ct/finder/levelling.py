"""Cuts a rolled head anew, so that each slab shows both hemispheres at one level, as the network learnt them."""

from collections.abc import Callable

import numpy as np

from medclust_gui.ct.symmetry.hemispheres import Hemispheres


def on_level_slabs(grid: Hemispheres, slabs: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`work` of a stack (slabs, maps, y, x), done where the head is level and brought back to the grid."""
    depths, step = grid.depths_mm, float(np.median(grid.extents_mm))
    rise = grid.across_mm * np.sin(np.radians(2 * grid.roll)) / 2  # half the way to a cell's mirror image
    levels = np.arange(depths[0] - np.abs(rise).max(), depths[-1] + np.abs(rise).max() + step, step)
    empty_ends = np.pad(slabs, [(1, 1), (0, 0), (0, 0), (0, 0)])
    level = _between(empty_ends, np.r_[depths[0] - step, depths, depths[-1] + step], levels[:, None] - rise)
    return _between(work(level), levels, depths[:, None] + rise)


def _between(stack: np.ndarray, depths_mm: np.ndarray, wanted_mm: np.ndarray) -> np.ndarray:
    """Each column of a stack, blended at the depths (slabs, x)."""
    place = np.interp(wanted_mm, depths_mm, np.arange(len(stack)))
    below, columns = place.astype(int), np.arange(stack.shape[3])
    lower, upper = (stack[slabs, :, :, columns] for slabs in (below, np.ceil(place).astype(int)))
    blend = (place - below).astype(np.float32)[..., None, None]
    return np.ascontiguousarray(np.moveaxis(lower + blend * (upper - lower), 1, 3))
