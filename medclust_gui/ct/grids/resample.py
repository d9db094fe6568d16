"""Moves arrays between acquired slices and regular grids. Values are copied, never blended: labels stay labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.geometry import Geometry, affine_geometry
from medclust_gui.ct.lesion import Voxel

FINEST_STEP_MM = 0.9  # uneven slices are not cut finer than this, unless they were acquired so
DEPTH_TOLERANCE = 0.01  # mean error in a slice's depth at which a step is fine enough
MAX_GROWTH = 8  # grid planes for each acquired slice
# Rounding turns just off the half, so that an offset of exactly half a voxel comes back the way it went.
_HALF = 0.4937

Index = np.ndarray | int


@dataclass(frozen=True, eq=False)
class OrthogonalGrid:
    """Evenly spaced, unsheared planes parallel to the acquired slices, holding every acquired voxel.

    Tilt is undone by moving each slice by whole pixels, and uneven steps by repeating slices.
    """

    geometry: Geometry
    shape: tuple[int, int, int]
    acquired_shape: tuple[int, ...]
    sources: np.ndarray  # the slice that each plane shows; -1 in a hole
    shifts: np.ndarray  # (slices, 2): the row and column at which each slice begins
    skews: np.ndarray  # (rows,): further columns by which each row moves, if rows and columns are not square

    @property
    def unchanged(self) -> bool:
        return self.shape == self.acquired_shape and np.array_equal(self.sources, np.arange(self.shape[0]))

    def runs(self, array: np.ndarray, fill: int) -> Iterator[tuple[np.ndarray, int]]:
        """The array on this grid: each distinct plane, and how many times in a row it stands."""
        bands = _runs(self.skews)
        for source, start, stop in _runs(self.sources):
            if source >= 0 and self.shape[1:] == array.shape[1:]:
                yield array[source], stop - start
                continue
            plane = np.full(self.shape[1:], fill, array.dtype)
            top, left = self.shifts[source]
            for skew, first, last in bands if source >= 0 else ():
                plane[top + first : top + last, left + skew : left + skew + array.shape[2]] = array[source, first:last]
            yield plane, stop - start

    def whole(self, array: np.ndarray, fill: int) -> np.ndarray:
        return np.stack([plane for plane, count in self.runs(array, fill) for _ in range(count)])

    def coronal(self, array: np.ndarray, row: int, fill: int) -> np.ndarray:
        """[plane, column] at one row of the grid. Planes run from feet to head."""
        return self._section(array, row, np.arange(self.shape[2]), fill)

    def sagittal(self, array: np.ndarray, column: int, fill: int) -> np.ndarray:
        """[plane, row] at one column of the grid."""
        return self._section(array, np.arange(self.shape[1]), column, fill)

    def place_of(self, voxel: Voxel) -> Voxel:
        """Where an acquired voxel lies on the grid."""
        index, row, column = voxel
        showing = np.flatnonzero(self.sources == index)
        plane = showing[len(showing) // 2] if len(showing) else np.abs(self.sources - index).argmin()
        return int(plane), int(row + self.shifts[index, 0]), int(column + self.shifts[index, 1] + self.skews[row])

    def voxel_at(self, place: Voxel) -> Voxel | None:
        """The acquired voxel at a place on the grid, if there is one."""
        (index, row, column), inside = _clamp(self._acquired(*place), self.acquired_shape)
        return (int(index), int(row), int(column)) if inside else None

    def _acquired(self, plane: Index, row: Index, column: Index) -> list[np.ndarray]:
        index = self.sources[plane]
        row = row - self.shifts[index, 0]
        return [index, np.asarray(row), column - self.shifts[index, 1] - self.skews.take(row, mode="clip")]

    def _section(self, array: np.ndarray, row: Index, column: Index, fill: int) -> np.ndarray:
        return _take(array, self._acquired(np.arange(self.shape[0])[:, None], row, column), fill)


def orthogonal_grid(geometry: Geometry, shape: tuple[int, ...]) -> OrthogonalGrid:
    column_step = geometry.column_step
    lean = geometry.row_step @ column_step / (column_step @ column_step)
    row_step = geometry.row_step - lean * column_step
    in_plane = np.column_stack([row_step, column_step])
    shifts = _nearest((geometry.origins - geometry.origins[0]) @ in_plane / (in_plane**2).sum(axis=0))
    skews = np.rint(lean * np.arange(shape[1])).astype(np.intp)
    first, step, sources = _planes(geometry)
    corner = geometry.origins[0] + in_plane @ shifts.min(axis=0) + column_step * skews.min()
    corner += geometry.normal * (first - geometry.depths_mm[0])
    shifts, skews = shifts - shifts.min(axis=0), skews - skews.min()
    rows, columns = map(int, shape[1:] + shifts.max(axis=0) + [0, skews.max()])
    affine = np.column_stack([geometry.normal * step, row_step, column_step, corner])
    even = affine_geometry(affine, len(sources))
    return OrthogonalGrid(even, (len(sources), rows, columns), shape, sources, shifts, skews)


def sample_plane(
    array: np.ndarray, affine: np.ndarray, corner: np.ndarray, geometry: Geometry, shape: tuple[int, ...]
) -> np.ndarray:
    """A regular array's nearest values on a slice of `geometry` that begins at `corner`; 0 beyond the array."""
    to_index = np.linalg.inv(affine)[:3]
    starts = to_index @ [*corner, 1]
    rows, columns = np.ogrid[: shape[-2], : shape[-1]]
    indices = []
    for start, down, across in zip(starts, *(to_index[:, :3] @ geometry.affine[:3, 1:3]).T, strict=True):
        # Leaving out steps that never add up to anything keeps the indices of aligned grids one-dimensional.
        moves = [step * along for step, along in ((down, rows), (across, columns)) if abs(step) * along.size > 1e-3]
        indices.append(_nearest(sum(moves, np.full((1, 1), start))))
    return np.broadcast_to(_take(array, indices, 0), shape[-2:])


def sample_slices(array: np.ndarray, affine: np.ndarray, geometry: Geometry, shape: tuple[int, ...]) -> np.ndarray:
    """A regular array on the acquired slices, each read at the middle of its slab."""
    corners = geometry.origins + np.outer(geometry.slabs_mm.mean(axis=1) - geometry.depths_mm, geometry.normal)
    sampled = np.empty(shape, array.dtype)
    for plane, corner in zip(sampled, corners, strict=True):
        plane[:] = sample_plane(array, affine, corner, geometry, shape)
    return sampled


def values_at(array: np.ndarray, geometry: Geometry, points: np.ndarray, fill: int) -> np.ndarray:
    """The acquired voxel's value at each of (n, 3) positions; `fill` beyond the scan."""
    depths = points @ geometry.normal
    index = np.searchsorted(geometry.slabs_mm[:, 1], depths).clip(max=len(array) - 1)
    row, column = _nearest(np.linalg.pinv(geometry.affine[:3, 1:3]) @ (points - geometry.origins[index]).T)
    beyond = (depths < geometry.slabs_mm[0, 0]) | (depths > geometry.slabs_mm[-1, 1])
    return _take(array, [np.where(beyond, -1, index), row, column], fill)


def _planes(geometry: Geometry) -> tuple[float, float, np.ndarray]:
    """Depth of the first plane, the step, and each plane's slice: the coarsest that keeps every slice's depth."""
    slices = len(geometry.origins)
    if geometry.evenly_spaced:
        return geometry.depths_mm[0], geometry.slice_step @ geometry.normal, np.arange(slices)
    starts, ends = geometry.slabs_mm.T
    length, extents = ends[-1] - starts[0], geometry.extents_mm
    thin = max(float(np.quantile(extents, 0.1, method="higher")), length / (MAX_GROWTH * slices))
    options: list[tuple[float, int, tuple[float, float, np.ndarray]]] = []
    for parts in range(1, MAX_GROWTH + 1):
        count = round(length / thin * parts)
        step = length / count
        if options and (step < FINEST_STEP_MM or count > MAX_GROWTH * slices):
            break
        depths = starts[0] + step * (np.arange(count) + 0.5)
        sources = np.searchsorted(ends, depths)
        sources[depths < starts[sources]] = -1
        error = np.abs(np.bincount(sources[sources >= 0], minlength=slices) * step - extents).sum() / extents.sum()
        options.append((max(error, DEPTH_TOLERANCE), parts, (depths[0], step, sources)))
    return min(options)[2]


def _nearest(positions: np.ndarray) -> np.ndarray:
    return np.floor(positions + _HALF).astype(np.intp)


def _runs(values: np.ndarray) -> list[tuple[int, int, int]]:
    """Value, start and stop of each run of equal values."""
    starts = np.r_[0, np.flatnonzero(np.diff(values)) + 1]
    return list(zip(values[starts].tolist(), starts.tolist(), [*starts[1:].tolist(), len(values)], strict=True))


def _clamp(indices: list[np.ndarray], shape: tuple[int, ...]) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    clamped = tuple(np.clip(index, 0, size - 1) for index, size in zip(indices, shape, strict=True))
    first, second, third = (index == kept for index, kept in zip(indices, clamped, strict=True))
    return clamped, first & second & third


def _take(array: np.ndarray, indices: list[np.ndarray], fill: int) -> np.ndarray:
    clamped, inside = _clamp(indices, array.shape)
    return np.where(inside, array[clamped], array.dtype.type(fill))
