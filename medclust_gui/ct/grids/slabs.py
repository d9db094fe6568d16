"""The working grid of the symmetry analysis: thin slices averaged into slabs, on square cells of about a millimetre.

It makes the analysis see the same picture, at the same cost, whatever the scanner's pixel size and slice thickness.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.geometry import Geometry

THICKEST_SLAB_MM = 5.3  # slices are joined up to the usual reading thickness


def halved(cells: np.ndarray) -> np.ndarray:
    """The means of blocks of 2 × 2 cells."""
    return cv2.resize(cells, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def between_slabs(stack: np.ndarray, depths_mm: np.ndarray, wanted_mm: np.ndarray) -> np.ndarray:
    """Each column of a stack (slabs, maps, y, x), blended at the wanted depths (slabs, x)."""
    place = np.interp(wanted_mm, depths_mm, np.arange(len(stack)))
    below, columns = place.astype(int), np.arange(stack.shape[3])
    lower, upper = (stack[slabs, :, :, columns] for slabs in (below, np.ceil(place).astype(int)))
    blend = (place - below).astype(np.float32)[..., None, None]
    return np.ascontiguousarray(np.moveaxis(lower + blend * (upper - lower), 1, 3))


def slice_corners_mm(geometry: Geometry) -> np.ndarray:
    """Where each slice's first pixel lies within its plane, as (down, across). A gantry tilt shifts it."""
    axes = np.stack([geometry.row_step, geometry.column_step]) / np.array(geometry.pixel_mm)[:, None]
    return geometry.origins @ axes.T


def group_slices(geometry: Geometry, brain: np.ndarray) -> tuple[range, ...]:
    """The slices of each slab, from the lowest slice with brain to the highest."""
    held = np.flatnonzero([plane.any() for plane in brain])
    if not len(held):
        return (range(len(brain) // 2, len(brain) // 2 + 1),)
    groups, first = [], int(held[0])
    for index in range(first + 1, held[-1] + 1):
        if geometry.extents_mm[first : index + 1].sum() > THICKEST_SLAB_MM:
            groups.append(range(first, index))
            first = index
    return (*groups, range(first, int(held[-1]) + 1))


@dataclass(frozen=True, eq=False)
class SlabGrid:
    """Cells indexed [slab, y, x], with each slab free to turn and shift within its plane."""

    geometry: Geometry
    groups: tuple[range, ...]
    centres: np.ndarray  # (slices, 2): the pixel (row, column) under the middle of the grid
    backwards: np.ndarray  # (slices, 2): unit vector (down, across) of the grid's y axis
    shape: tuple[int, int]
    cell_mm: float

    @cached_property
    def depths_mm(self) -> np.ndarray:
        return np.array([self.geometry.depths_mm[group].mean() for group in self.groups])

    @cached_property
    def extents_mm(self) -> np.ndarray:
        return np.array([self.geometry.extents_mm[group].sum() for group in self.groups])

    def slab_of(self, index: int) -> int | None:
        return next((slab for slab, group in enumerate(self.groups) if index in group), None)

    def to_pixels(self, index: int, corner: tuple[int, ...] = (0, 0)) -> np.ndarray:
        """The 2 × 3 matrix from a cell's (x, y) to (column, row) beyond `corner` of a slice, in OpenCV's order."""
        down, across = self.backwards[index]
        linear = np.array([[down, across], [-across, down]]) * self.cell_mm
        linear /= np.array(self.geometry.pixel_mm)[::-1, None]
        middle = (np.array(self.shape[::-1]) - 1) / 2
        return np.column_stack([linear, (self.centres[index] - corner)[::-1] - linear @ middle])

    def sample(self, image: np.ndarray, index: int) -> np.ndarray:
        """A slice's float32 image, averaged over each cell."""
        sizes = [2 * round(self.cell_mm / pixel / 2 - 0.25) + 1 for pixel in self.geometry.pixel_mm[::-1]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(cv2.blur(image, sizes), self.to_pixels(index), self.shape[::-1], flags=flags)

    def read(self, image: np.ndarray, index: int, corner: tuple[int, ...] = (0, 0)) -> np.ndarray:
        """The pixel under each cell, from an image that begins at `corner` of a slice; 0 beyond it."""
        matrix = self.to_pixels(index, corner)
        return cv2.warpAffine(image, matrix, self.shape[::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)

    def sample_brain(self, values: np.ndarray, brain: np.ndarray, slab: int) -> tuple[np.ndarray, np.ndarray]:
        """The mean value of the brain in each cell, unmixed with bone, and the share of the cell that is brain."""
        group = self.groups[slab]
        total, count = np.zeros((2, *brain.shape[1:]), np.float32)
        for index in group:
            np.add(total, values[index], out=total, where=brain[index])
            count += brain[index]
        middle = group[len(group) // 2]
        total, count = self.sample(total, middle), self.sample(count, middle)
        return total / np.maximum(count, 1e-3), count / len(group)

    def to_slice(
        self, cells: np.ndarray, index: int, shape: tuple[int, ...], corner: tuple[int, ...] = (0, 0)
    ) -> np.ndarray:
        """One slab's map on a box of a slice's pixels."""
        return cv2.warpAffine(cells, self.to_pixels(index, corner), shape[::-1], flags=cv2.INTER_LINEAR)
