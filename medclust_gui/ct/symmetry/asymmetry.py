"""How much darker each part of the brain is than its mirror image, for the mirror view."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.symmetry.hemispheres import Hemispheres

SHOWN_MM = 2.5  # standard deviation of the pooling
RIM_MM = 2.5  # mixed with bone
# Against the tissue level. Sulci differ from side to side in every head, so fluid is left out.
FLUID_HU, DENSE_HU = (-20.0, -12.0), 12.0


@dataclass(frozen=True, eq=False)
class Asymmetry:
    grid: Hemispheres
    brain: np.ndarray  # the mask, on the acquired voxels
    darker: np.ndarray  # HU, on the cells of `grid`

    def difference(self, index: int) -> np.ndarray:
        """HU by which a slice's tissue is darker than its mirror side, as float32; negative where it is brighter."""
        slab = self.grid.slab_of(index)
        if slab is None:
            return np.zeros(self.brain.shape[1:], np.float32)
        return self.grid.to_slice(self.darker[slab], index, self.brain.shape[1:]) * self.brain[index]


def measure_asymmetry(grid: Hemispheres, brain: np.ndarray, inside: np.ndarray, excess: np.ndarray) -> Asymmetry:
    """`inside` and `excess`, in HU above the tissue level, lie on the cells."""
    tissue = grid.morphed(inside, cv2.MORPH_ERODE, RIM_MM) & (excess < DENSE_HU)
    weight = np.interp(excess, FLUID_HU, (0.05, 1)).astype(np.float32) * tissue
    shared = np.minimum(weight, grid.mirrored(weight)) * grid.mirror_seen
    return Asymmetry(grid, brain, grid.mean(grid.mirrored(excess) - excess, shared, SHOWN_MM, prior=0.05))
