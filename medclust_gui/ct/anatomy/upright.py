"""The head set upright about its midline, in slabs of up to 5 mm and cells of 1 mm."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.grids.head_grid import tissue_level
from medclust_gui.ct.grids.slabs import SlabGrid, group_slices
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.parallel import thread_map

SOFT_FLOOR_HU, STEPS_PER_HU = -20, 2  # so that a byte holds all from fluid to clot
STEP = 3  # cells along a block, on which all that is smooth is worked out
CELLS_STEP = 6  # the grid can be shrunk by 2 or 3, and still be its own mirror image
WIDEST_SHARE = 0.92  # of the length: no skull is rounder
RIM_CELLS = 2  # bone blooms this far into the brain


def upright_grid(volume: Volume, brain: np.ndarray, midline: Midline) -> SlabGrid:
    shape = [CELLS_STEP * int(np.ceil(share * midline.length_mm / CELLS_STEP)) for share in (1, WIDEST_SHARE)]
    groups = group_slices(volume.geometry, brain)
    return SlabGrid(volume.geometry, groups, midline.centres, midline.backwards, (shape[0], shape[1]), 1.0)


@dataclass(frozen=True, eq=False)
class UprightHead:
    """Arrays are indexed [slab, front to back, the patient's right to left]."""

    grid: SlabGrid
    roll: float
    hu: np.ndarray  # float32, with air and bone cut off
    share: np.ndarray  # float32: how much of the cell is brain
    seen: np.ndarray  # bool: within the picture

    @classmethod
    def of(cls, volume: Volume, brain: np.ndarray, midline: Midline) -> "UprightHead":
        grid = upright_grid(volume, brain, midline)
        hu, share = np.zeros((2, len(grid.groups), *grid.shape), np.float32)
        seen, picture = np.empty(hu.shape, bool), np.ones(brain.shape[1:], np.uint8)

        def read(slab: int) -> None:
            group = grid.groups[slab]
            for index in group:
                plane = volume.voxels[index]
                soft = cv2.addWeighted(plane, STEPS_PER_HU, plane, 0, -SOFT_FLOOR_HU * STEPS_PER_HU, dtype=cv2.CV_8U)
                hu[slab] += grid.sample(soft, index)
                share[slab] += grid.sample(np.negative(brain[index].view(np.uint8)), index)  # 0 or 255
            hu[slab] = hu[slab] / (STEPS_PER_HU * len(group)) + SOFT_FLOOR_HU
            share[slab] /= 255 * len(group)
            seen[slab] = grid.read(picture, group[len(group) // 2])

        thread_map(read, range(len(grid.groups)))
        return cls(grid, midline.roll, hu, share, seen)

    @cached_property
    def brain(self) -> np.ndarray:
        return self.share > 0.5

    @cached_property
    def interior(self) -> np.ndarray:
        """The brain without its rim."""
        square = np.ones((2 * RIM_CELLS + 1,) * 2, np.uint8)
        return morphed(self.share > 0.95, cv2.MORPH_ERODE, square)

    @cached_property
    def excess(self) -> np.ndarray:
        """HU above the tissue level, lightly smoothed."""
        values = self.hu[:, ::4][self.interior[:, ::4]]
        level = tissue_level(values) if values.size else 0.0
        smooth = within_slabs(cv2.GaussianBlur, self.hu, (3, 3), 0)
        return np.subtract(smooth, np.float32(level), out=smooth)

    def axes_mm(self, step: int = 1) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of blocks of `step` cells: the slabs' depths, and distances backwards and leftwards from the middle."""
        back, left = ((np.arange(count // step) - (count // step - 1) / 2) * step for count in self.grid.shape)
        return self.grid.depths_mm - self.grid.depths_mm.mean(), back, left

    def places_mm(self, step: int = 1) -> np.ndarray:
        """(3, slabs, rows, columns): the `places_at` every block."""
        return self.places_at(*np.ix_(*(range(len(axis)) for axis in self.axes_mm(step))), step=step)

    def places_at(self, *indices: np.ndarray, step: int = 1) -> np.ndarray:
        """(3, ...) of slabs, rows and columns: leftwards, forwards and upwards, along and square to the midline."""
        depth, back, left = (axis[at] for axis, at in zip(self.axes_mm(step), indices, strict=True))
        roll = np.radians(self.roll)
        places = np.broadcast_arrays(left * np.cos(roll), -back, depth / np.cos(roll) + left * np.sin(roll))
        return np.array(places, np.float32)

    def holds(self, places_mm: np.ndarray) -> np.ndarray:
        """Whether each of the places (3, n) was scanned."""
        roll, (_, rows, columns) = np.radians(self.roll), self.seen.shape
        left = places_mm[0] / np.cos(roll)
        depth = (places_mm[2] - left * np.sin(roll)) * np.cos(roll) + self.grid.depths_mm.mean()
        slab = np.abs(depth[:, None] - self.grid.depths_mm).argmin(axis=1)
        within = np.abs(depth - self.grid.depths_mm[slab]) <= 0.7 * self.grid.extents_mm[slab]  # steps may be uneven
        row, column = (rows / 2 - places_mm[1]).clip(0, rows - 1), (columns / 2 + left).clip(0, columns - 1)
        return within & self.seen[slab, row.astype(int), column.astype(int)]


def within_slabs(operation: Callable[..., np.ndarray], stack: np.ndarray, *arguments: object) -> np.ndarray:
    """An OpenCV filter over all slabs at once. Their borders hold no brain, so nothing leaks between them."""
    return operation(stack.reshape(-1, stack.shape[2]), *arguments).reshape(stack.shape)


def morphed(cells: np.ndarray, operation: int, element: np.ndarray) -> np.ndarray:
    return within_slabs(cv2.morphologyEx, cells.view(np.uint8), operation, element).view(bool)


def shrunk(stack: np.ndarray, step: int) -> np.ndarray:
    """The means of blocks of `step` × `step` cells."""
    slabs, rows, columns = stack.shape
    size, flat = (columns // step, slabs * rows // step), stack.reshape(-1, columns)
    if stack.dtype == bool:
        shares = cv2.resize(np.negative(flat.view(np.uint8)), size, interpolation=cv2.INTER_AREA)  # 0 to 255
        return shares.reshape(slabs, rows // step, -1) / np.float32(255)
    return cv2.resize(flat, size, interpolation=cv2.INTER_AREA).reshape(slabs, rows // step, -1)


def among(labels: np.ndarray, values: Collection[int]) -> np.ndarray:
    """Where a uint8 map has any of the values."""
    table = np.zeros(256, np.uint8)
    table[list(values)] = 1
    return within_slabs(cv2.LUT, labels, table).view(bool)


def enlarged(blocks: np.ndarray) -> np.ndarray:
    """Smooth values (..., rows, columns) of blocks, on every cell."""
    cells = cv2.resize(blocks.reshape(-1, blocks.shape[-1]), None, fx=STEP, fy=STEP, interpolation=cv2.INTER_LINEAR)
    return cells.reshape(*blocks.shape[:-2], -1, cells.shape[1])
