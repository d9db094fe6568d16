"""Sorts the brain into tissue that can be compared with the other side, and what would mislead the comparison.

Sulci differ from side to side in every head, and fluid is darker than any fresh infarct, so they must be left out.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from medclust_gui.ct.grids.planes import blur, disc, mean_across_slices
from medclust_gui.ct.grids.slabs import halved
from medclust_gui.ct.symmetry.hemispheres import Hemispheres
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress

FINE_MM = (1.0, 1.0)  # sulci only show on cells this small
RIM_MM = 3.0  # mixed with bone
# A dip that is too narrow for a disc of this radius (mm), and this much darker than its banks (HU), is a sulcus.
SULCI = ((3.0, 5.0), (7.0, 13.0))
FLUID_BELOW_HU = 18.0  # these two are relative to the tissue level
DENSE_ABOVE_HU = 12.0
LEVEL_SPAN_MM = 6.0


@dataclass(frozen=True, eq=False)
class Parenchyma:
    """Maps on the hemispheres' grid. Shares run from 0 to 1.

    Densities are HU above the tissue level: the median of the denser hemisphere, on that slab and those near it.
    """

    brain: np.ndarray  # share of the cell inside the skull
    tissue: np.ndarray  # share that is clean tissue
    tissue_excess: np.ndarray  # the density of that share
    excess: np.ndarray  # the density of all that is inside the skull
    fluid: np.ndarray  # share that is as dark as fluid
    spaces: np.ndarray  # share that is fluid or sulcus, or borders on either
    depth_mm: np.ndarray  # from the skull, within the slab


def sort_parenchyma(grid: Hemispheres, denoised: np.ndarray, brain: np.ndarray, progress: Progress) -> Parenchyma:
    fine = replace(grid, shape=(2 * grid.shape[0], 2 * grid.shape[1]), cell_mm=grid.cell_mm / 2)
    slabs, activity = range(len(grid.groups)), "Comparing the two sides"
    read = thread_map(lambda n: _Slab(*fine.sample_brain(denoised, brain, n)), slabs, progress.part(0, 0.6), activity)
    own_levels, counts = np.array([slab.level() for slab in read], np.float32).T[..., None, None]
    sums = (mean_across_slices(part, grid.depths_mm, LEVEL_SPAN_MM) for part in (own_levels * counts, counts))
    level = next(sums) / np.maximum(next(sums), 1e-6)
    maps = thread_map(lambda n: read[n].maps(float(level[n, 0, 0])), slabs, progress.part(0.6, 1), activity)
    inside, tissue, tissue_sum, total, fluid, spaces, depth = np.stack(maps, axis=1)
    # In a rolled head a cell and its mirror image lie on different slabs, yet must be measured from the same level.
    shift = (level - grid.mirrored(np.broadcast_to(level, inside.shape))) / 2
    tissue_excess, excess = shift + tissue_sum / np.maximum(tissue, 1e-3), shift + total / np.maximum(inside, 1e-3)
    return Parenchyma(inside, tissue, tissue_excess, excess, fluid, spaces, depth)


class _Slab:
    def __init__(self, hu: np.ndarray, share: np.ndarray) -> None:
        self.inside = share > 0.5
        weight = self.inside.astype(np.float32)
        self.hu = hu
        self.smooth = blur(hu * weight, 1, FINE_MM) / np.maximum(blur(weight, 1, FINE_MM), 1e-3)
        self.depth = cv2.distanceTransform(self.inside.view(np.uint8), cv2.DIST_L2, 5)

    def level(self) -> tuple[float, int]:
        """The tissue level, and on how many cells it rests. An infarct can darken one hemisphere, not both."""
        values, deep = self.smooth[::2], self.depth[::2] > 5
        if not deep.any():
            deep = self.inside[::2]
        if not deep.any():
            return 0.0, 0
        deep = deep & (np.abs(values - np.percentile(values[deep], 60, method="nearest")) < 10)
        halves = [half[kept] for half, kept in zip(np.hsplit(values, 2), np.hsplit(deep, 2), strict=True)]
        count = int(deep.sum())
        return max(float(np.median(half)) for half in halves if half.size >= count / 5), count

    def maps(self, level: float) -> np.ndarray:
        excess = self.smooth - np.float32(level)
        # The skull counts as tissue here, so that a sliver of fluid under it is a sulcus too.
        capped = np.where(self.inside, np.minimum(excess, 3), np.float32(3))
        dips = [cv2.morphologyEx(capped, cv2.MORPH_BLACKHAT, disc(mm, FINE_MM)) > hu for mm, hu in SULCI]
        fluid = self.inside & (excess < -FLUID_BELOW_HU)
        spaces = cv2.dilate((fluid | (np.any(dips, axis=0) & self.inside)).view(np.uint8), disc(1, FINE_MM)).view(bool)
        inner = self.depth > RIM_MM
        tissue = inner & ~spaces & (excess < DENSE_ABOVE_HU)
        excess = self.hu - np.float32(level)
        layers = (self.inside, tissue, excess * tissue, excess * self.inside, fluid, spaces & inner, self.depth)
        return np.stack([halved(layer.astype(np.float32, copy=False)) for layer in layers])
