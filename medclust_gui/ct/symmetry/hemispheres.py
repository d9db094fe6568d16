"""A slab grid whose middle column is the midline, on which one hemisphere is compared with the other."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.planes import disc
from medclust_gui.ct.grids.slabs import SlabGrid, between_slabs, group_slices
from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.symmetry.midline import Midline

MIRROR_REACH_MM = 6.0  # how far beyond the last slab a mirror image may lie and still be read from it
ACROSS_SLABS = 0.7  # a slab is a mean over its depth already, so it needs less pooling that way


def _bell(places: np.ndarray, sigma: float) -> np.ndarray:
    apart = np.subtract.outer(places, places) / sigma
    return np.where(np.abs(apart) < 3, np.exp(-0.5 * apart**2), 0).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Hemispheres(SlabGrid):
    """The patient's right is the first half of x."""

    roll: float

    @classmethod
    def around(
        cls, midline: Midline, geometry: Geometry, brain: np.ndarray, cell_mm: float, border_mm: float
    ) -> "Hemispheres":
        groups = group_slices(geometry, brain)
        reach = np.zeros(2)
        for index in (group[len(group) // 2] for group in groups):
            borders = cv2.findContours(brain[index].view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            if borders:
                rim = (np.concatenate(borders)[:, 0, ::-1] - midline.centres[index]) * geometry.pixel_mm
                down, across = midline.backwards[index]
                reach = np.maximum(reach, np.abs(rim @ [[down, -across], [across, down]]).max(axis=0))
        height, width = (2 * int(np.ceil((half + border_mm) / cell_mm)) for half in reach)
        return cls(geometry, groups, midline.centres, midline.backwards, (height, width), cell_mm, midline.roll)

    @cached_property
    def across_mm(self) -> np.ndarray:
        """Each column's distance from the midline; positive on the patient's left."""
        return (np.arange(self.shape[1]) - (self.shape[1] - 1) / 2) * self.cell_mm

    def half(self, side: str) -> np.ndarray:
        """Which columns lie on the patient's "left" or "right"."""
        return (self.across_mm > 0) == (side == "left")

    def cell_of(self, voxel: Voxel) -> Voxel | None:
        slab = self.slab_of(voxel[0])
        x, y = np.rint(cv2.invertAffineTransform(self.to_pixels(voxel[0])) @ (voxel[2], voxel[1], 1)).astype(int)
        if slab is None or not (0 <= y < self.shape[0] and 0 <= x < self.shape[1]):
            return None
        return slab, int(y), int(x)

    @cached_property
    def _mirror_depths(self) -> np.ndarray:
        """(slabs, x): in a rolled head a cell's mirror image lies in another slab, though at the opposite x."""
        return self.depths_mm[:, None] + self.across_mm * np.sin(np.radians(2 * self.roll))

    @cached_property
    def mirror_seen(self) -> np.ndarray:
        """(slabs, 1, x): whether the scan reaches a cell's mirror image."""
        beyond = self._mirror_depths - self._mirror_depths.clip(self.depths_mm[0], self.depths_mm[-1])
        return (np.abs(beyond) <= MIRROR_REACH_MM)[:, None]

    def mirrored(self, cells: np.ndarray) -> np.ndarray:
        """What lies at each cell's mirror image."""
        return between_slabs(cells[:, None, :, ::-1], self.depths_mm, self._mirror_depths)[:, 0]

    def pooled(self, cells: np.ndarray, sigma_mm: float) -> np.ndarray:
        """A 3-D Gaussian mean that never reaches across the midline."""
        scale = self.cell_mm / (sigma_mm * np.sqrt(2 * np.pi))
        down = _bell(np.arange(self.shape[0]) * self.cell_mm, sigma_mm) * np.float32(scale)
        across = _bell(self.across_mm, sigma_mm) * np.float32(scale) * (np.outer(self.across_mm, self.across_mm) > 0)
        through = _bell(self.depths_mm, ACROSS_SLABS * sigma_mm) * self.extents_mm.astype(np.float32)
        through /= through.sum(axis=1, keepdims=True)
        with one_blas_thread():
            flat = down @ (cells.astype(np.float32, copy=False) @ across)
            return (through @ flat.reshape(len(cells), -1)).reshape(cells.shape)

    def mean(self, cells: np.ndarray, weights: np.ndarray, sigma_mm: float, prior: float = 0.01) -> np.ndarray:
        """A weighted `pooled` mean, which sinks towards 0 where the weights nearby are small beside `prior`."""
        return self.pooled(cells * weights, sigma_mm) / (self.pooled(weights, sigma_mm) + prior)

    def morphed(self, cells: np.ndarray, operation: int, radius_mm: float) -> np.ndarray:
        """One of OpenCV's morphological operations, within each slab."""
        shape = disc(radius_mm, (self.cell_mm, self.cell_mm))
        planes = cells.view(np.uint8) if cells.dtype == bool else cells
        return np.stack([cv2.morphologyEx(plane, operation, shape) for plane in planes]).view(cells.dtype)

    def across_slabs(self, cells: np.ndarray) -> np.ndarray:
        """The greater of the values in the slabs above and below; 0 for a lone slab."""
        padded = np.pad(cells, [(1, 1), (0, 0), (0, 0)])
        return np.maximum(padded[:-2], padded[2:])

    def distance_mm(self, mask: np.ndarray, reach_mm: float) -> np.ndarray:
        """From every cell to the nearest of `mask`, up to `reach_mm`."""
        squares = np.full(mask.shape, reach_mm**2, np.float32)
        for slab in np.flatnonzero(mask.any(axis=(1, 2))):
            within = cv2.distanceTransform((~mask[slab]).view(np.uint8), cv2.DIST_L2, 5) * np.float32(self.cell_mm)
            near = slice(*np.searchsorted(self.depths_mm, self.depths_mm[slab] + np.array([-reach_mm, reach_mm])))
            through = (self.depths_mm[near] - self.depths_mm[slab]).astype(np.float32)
            np.minimum(squares[near], within**2 + through[:, None, None] ** 2, out=squares[near])
        return np.sqrt(squares)
