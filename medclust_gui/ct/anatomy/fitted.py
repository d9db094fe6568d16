"""The anatomy of one scan: what is drawn in the head frame, laid on this patient's brain."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.slabs import SlabGrid
from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.symmetry.midline import Midline, Point


@dataclass(frozen=True)
class Shift:
    mm: float
    towards: str  # the patient's "left" or "right"
    index: int
    start: Point  # on the true midline
    end: Point  # on the septum


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The maps are uint8 cells of `grid`, and 0 outside the brain. All but `spaces` add RIGHT on that side."""

    geometry: Geometry
    symmetry: Midline  # about which the grid is set
    slab_edges: tuple[int, ...]  # the first slice of each slab, and the one after the last
    regions: np.ndarray  # of ASPECTS, without fluid
    territories: np.ndarray
    lobes: np.ndarray
    spaces: np.ndarray  # here a ventricle is the patient's own, and BY_VENTRICLE any place near it
    region_hu: np.ndarray  # the mean density of each value of `regions`
    midline: Midline  # the true one, through the falx's attachments
    shift: Shift | None  # None where the septum cannot be seen
    ventricles_ml: float | None  # all four; None where some of them lie outside the scan
    covers_regions: bool  # whether the scan holds every region of ASPECTS

    @cached_property
    def grid(self) -> SlabGrid:
        groups = tuple(range(*ends) for ends in pairwise(self.slab_edges))
        _, rows, columns = self.regions.shape
        return SlabGrid(self.geometry, groups, self.symmetry.centres, self.symmetry.backwards, (rows, columns), 1.0)

    @cached_property
    def region_ml(self) -> np.ndarray:
        return self.millilitres(self.regions, self.regions > 0)

    def millilitres(self, labels: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """How much of the bool `cells` has each of the 256 values of a map."""
        counts = np.zeros((len(labels), 256))
        for slab in np.flatnonzero(cells.any(axis=(1, 2))):
            counts[slab] = cv2.calcHist([labels[slab]], [0], cells[slab].view(np.uint8), [256], [0, 256]).ravel()
        return self.grid.extents_mm @ counts / 1000

    def on_slice(
        self, cells: np.ndarray, index: int, shape: tuple[int, ...], corner: tuple[int, ...] = (0, 0)
    ) -> np.ndarray:
        """A map on the acquired pixels of a slice, or of a box in it."""
        slab = self.grid.slab_of(index)
        if slab is None:
            return np.zeros(shape, np.uint8)
        return cv2.warpAffine(cells[slab], self.grid.to_pixels(index, corner), shape[::-1], flags=cv2.INTER_NEAREST)


def cells_of(grid: SlabGrid, mask: np.ndarray, corner: Voxel) -> np.ndarray:
    """A bool box of acquired voxels on the grid. Each slab takes the middle one of its slices within the box."""
    cells = np.zeros((len(grid.groups), *grid.shape), bool)
    for slab, group in enumerate(grid.groups):
        first, last = max(group.start, corner[0]), min(group.stop, corner[0] + len(mask)) - 1
        if first <= last:
            index = (first + last) // 2
            cells[slab] = grid.read(np.ascontiguousarray(mask[index - corner[0]]).view(np.uint8), index, corner[1:])
    return cells
