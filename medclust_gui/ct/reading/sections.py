"""What one axial view shows of a scan: an acquired slice, or a slab through the head as if it lay level."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from medclust_gui.ct.grids.slabs import slice_corners_mm
from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.reading.extent import Extent
from medclust_gui.ct.symmetry.midline import Midline, Point
from medclust_gui.ct.volume import Volume

SLAB_MM = 5.0
THIN_MM = 3.0  # thinner slices are averaged into slabs
LEAST_ROLL = 1.5  # degrees; less moves the edge of a brain by under 2 mm
_BAND_MM = 0.25  # pixels whose depths agree this closely read the same slices

PlaneOf = Callable[[int], np.ndarray]


class Section:
    """An acquired slice."""

    resliced = False

    def __init__(self, volume: Volume, index: int) -> None:
        self.volume, self.index = volume, index

    def image(self, plane_of: PlaneOf) -> np.ndarray:
        """Densities, which may be averaged."""
        return plane_of(self.index)

    def marks(self, plane_of: PlaneOf) -> np.ndarray:
        """Labels, which are only ever copied."""
        return plane_of(self.index)

    def levels(self, extent: Extent) -> tuple[np.ndarray | None, tuple[int, ...]]:
        """The cut through a finding, and the row and column at which it begins."""
        return extent.levels_on(self.index), extent.corner[1:]

    def voxel(self, point: Point) -> Voxel:
        return self.index, round(point[0]), round(point[1])

    def line(self, start: Point, end: Point) -> tuple[int, Point, Point]:
        """A line of the view, on the acquired slice under its start."""
        return self.index, start, end

    def offset(self, index: int, point: Point) -> Point | None:
        """How far from its own pixel the view shows a point of an acquired slice. None if it does not show it."""
        return (0, 0) if index == self.index else None

    def under(self, pixels: np.ndarray) -> dict[int, np.ndarray]:
        """The acquired pixels, by slice, that these pixels of the view show."""
        return {self.index: pixels}


class LevelSection(Section):
    """A slab square to the midline plane. It keeps the slice's pixels, and each reads the slices at its own depth."""

    resliced = True

    def __init__(self, volume: Volume, index: int, midline: Midline | None) -> None:
        super().__init__(volume, index)
        geometry, (_, rows, columns) = volume.geometry, volume.voxels.shape
        self.depth_mm = max(SLAB_MM, float(geometry.extents_mm[index]))
        rises = np.zeros((1, 1), np.float32)
        if midline is not None and abs(midline.roll) >= LEAST_ROLL:
            down, across = (
                ((np.arange(size) - at) * mm).astype(np.float32)
                for size, at, mm in zip((rows, columns), midline.centres[index], geometry.pixel_mm, strict=True)
            )
            along = (midline.backwards[index] * np.tan(np.radians(midline.roll))).astype(np.float32)
            rises = np.subtract.outer(down * along[1], across * along[0])
        bands = np.rint(rises / _BAND_MM).astype(np.int16)
        self._bands = np.broadcast_to(bands - bands.min(), (rows, columns))
        depths = geometry.depths_mm[index] + np.arange(bands.min(), bands.max() + 1)[:, None] * _BAND_MM
        starts, ends = geometry.slabs_mm.T
        # (bands, slices): how much of each slice lies within each band's slab.
        self._held = (
            np.minimum(ends, depths + self.depth_mm / 2) - np.maximum(starts, depths - self.depth_mm / 2)
        ).clip(0)
        self._nearest = np.abs(geometry.depths_mm - depths).argmin(axis=1)
        self._slices = self._nearest.astype(np.int16).take(self._bands)
        corners = slice_corners_mm(geometry)
        self._shifts = np.rint((corners - corners[index]) / geometry.pixel_mm).astype(int)  # a gantry tilt
        self._spans = _column_spans(self._bands)

    def image(self, plane_of: PlaneOf) -> np.ndarray:
        mean = np.zeros(self._bands.shape, np.float32)
        for index, box, weights in self._weights:
            mean[box] += weights * self._moved(plane_of(index), index)[box]
        if not (seen := self._held.any(axis=1)).all():
            mean[~seen.take(self._bands)] = plane_of(self.index).min()
        return np.rint(mean, out=mean).astype(np.int16)

    def marks(self, plane_of: PlaneOf, slices: slice = slice(None)) -> np.ndarray:
        """Only `slices` are asked for."""
        marks = np.zeros_like(plane_of(self.index))
        for index in np.intersect1d(self._nearest[self._held.any(axis=1)], np.arange(len(self._shifts))[slices]):
            box = self._box(self._nearest == index)
            np.copyto(marks[box], self._moved(plane_of(index), index)[box], where=self._slices[box] == index)
        return marks

    def levels(self, extent: Extent) -> tuple[np.ndarray | None, tuple[int, ...]]:
        def plane_of(index: int) -> np.ndarray:
            plane = np.zeros(self._bands.shape, np.uint8)
            if (levels := extent.levels_on(index)) is not None:
                plane[extent.box[1:]] = levels
            return plane

        return self.marks(plane_of, extent.box[0]), (0, 0)

    def voxel(self, point: Point) -> Voxel:
        pixel = np.rint(point).astype(int)
        index = int(self._slices[*pixel.clip(0, np.subtract(self._slices.shape, 1))])
        row, column = (pixel - self._shifts[index]).tolist()
        return index, row, column

    def line(self, start: Point, end: Point) -> tuple[int, Point, Point]:
        index = self.voxel(start)[0]
        first, last = map(tuple, np.subtract([start, end], self._shifts[index]).tolist())
        return index, first, last

    def offset(self, index: int, point: Point) -> Point | None:
        down, across = self._shifts[index].tolist()
        band = self._bands[*np.rint(point + self._shifts[index]).astype(int).clip(0, np.subtract(self._bands.shape, 1))]
        mostly = self._held[band, index] >= self.volume.geometry.extents_mm[index] / 2
        return (down, across) if mostly or self._nearest[band] == index else None

    def under(self, pixels: np.ndarray) -> dict[int, np.ndarray]:
        """Every slice that lies mostly within the slab, so that painting slab after slab leaves no gap."""
        within = self._held >= self.volume.geometry.extents_mm / 2
        within[np.arange(len(within)), self._nearest] |= self._held.any(axis=1)
        touched = np.flatnonzero(within[np.unique(self._bands[pixels])].any(axis=0)).tolist()
        return {
            index: np.roll(pixels & within[:, index].take(self._bands), -self._shifts[index], (0, 1))
            for index in touched
        }

    @cached_property
    def _weights(self) -> list[tuple[int, tuple[slice, slice], np.ndarray]]:
        """Each slice that shows, the box where it does, and its share of each pixel there."""
        shares = (self._held / self._held.sum(axis=1, keepdims=True).clip(1e-6)).astype(np.float32)
        boxes = {index: self._box(shares[:, index] > 0) for index in np.flatnonzero(shares.any(axis=0)).tolist()}
        return [(index, box, shares[:, index].take(self._bands[box])) for index, box in boxes.items()]

    def _moved(self, plane: np.ndarray, index: int) -> np.ndarray:
        """What wraps round the edge is air."""
        return np.roll(plane, self._shifts[index], (0, 1)) if self._shifts[index].any() else plane

    def _box(self, wanted: np.ndarray) -> tuple[slice, slice]:
        """The columns that hold any of these bands."""
        first, last = np.flatnonzero(wanted)[[0, -1]]
        columns = np.flatnonzero((self._spans[1] >= first) & (self._spans[0] <= last))
        return slice(None), slice(columns[0], columns[-1] + 1) if len(columns) else slice(0, 0)


def _column_spans(bands: np.ndarray) -> np.ndarray:
    """(2, columns): each column's lowest and highest band, which lie at its ends."""
    return np.sort(bands[[0, -1]], axis=0)


def level_section(volume: Volume, index: int, midline: Midline | None) -> Section:
    """The acquired slice itself, where that is level and thick already."""
    rolled = midline is not None and abs(midline.roll) >= LEAST_ROLL
    thin = volume.geometry.extents_mm[index] < THIN_MM
    return (
        LevelSection(volume, index, midline) if len(volume.voxels) > 1 and (rolled or thin) else Section(volume, index)
    )
