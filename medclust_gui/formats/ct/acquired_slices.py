"""Takes a volume that was laid out on a regular grid back to the slices that were acquired.

A thick slice that is stored as several thin copies would be analysed as thin slices that agree perfectly, and give
other findings than its source. MedClust's own `ct.nii` records how it was laid out; in other files the copies show,
as do the blank planes that stand for missing slices.
"""

from dataclasses import replace

import msgspec
import numpy as np

from medclust_gui.ct.geometry import POSITION_TOLERANCE_MM, Geometry
from medclust_gui.ct.grids.resample import OrthogonalGrid
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.formats.ct.limits import spacing_problem
from medclust_gui.formats.ct.scan import Scan

THICKEST_SLICE_MM = 10.5
FEWEST_SLICES = 5
LEAST_SHARE_OF_COPIES = 0.2
LEAST_LEVELS = 64  # a drawn shape repeats from plane to plane too, but has no noise
_EXTENSION_HEAD = 8  # bytes of size and code

Vector = tuple[float, float, float]


class _Layout(msgspec.Struct, tag="MedClust acquired slices"):
    """A `Geometry`, and the `OrthogonalGrid` that it was put on."""

    origins: list[Vector]
    row_step: Vector
    column_step: Vector
    extents_mm: list[float]
    thickness_mm: list[float]
    size: tuple[int, int]
    sources: list[int]
    shifts: list[tuple[int, int]]
    grid_affine: list[tuple[float, float, float, float]]


def layout_record(geometry: Geometry, grid: OrthogonalGrid) -> bytes:
    """What `as_acquired` needs to undo `grid`. Empty if there is nothing to undo, or it cannot be undone."""
    if grid.unchanged or grid.skews.any():
        return b""
    arrays = (geometry.origins, geometry.row_step, geometry.column_step, geometry.extents_mm, geometry.thickness_mm)
    on_grid = (np.array(grid.acquired_shape[1:]), grid.sources, grid.shifts, grid.geometry.affine)
    return msgspec.json.encode(_Layout(*(array.tolist() for array in (*arrays, *on_grid))))


def as_acquired(scan: Scan, extension: bytes) -> Scan:
    """`extension` is that of the NIfTI that `scan` was read from."""
    volume = scan.volume
    found = _recorded(volume.voxels, volume.geometry, extension) or _repeated(volume.voxels, volume.geometry)
    if found is None:
        return scan
    voxels, geometry, grid = found
    note = f"The file moves, repeats or pads {len(voxels)} slices to fill its grid. They were analysed as acquired."
    return replace(
        scan, volume=replace(volume, voxels=voxels, geometry=geometry, notes=(*volume.notes, note)), file_grid=grid
    )


def _recorded(
    stored: np.ndarray, placed: Geometry, extension: bytes
) -> tuple[np.ndarray, Geometry, OrthogonalGrid] | None:
    """None unless the record still fits: another program may have changed the file and kept its header."""
    try:
        layout = msgspec.json.decode(extension[_EXTENSION_HEAD:].rstrip(b"\0"), type=_Layout)
        arrays = (layout.origins, layout.row_step, layout.column_step, layout.extents_mm, layout.thickness_mm)
        geometry, (rows, columns) = Geometry(*map(np.array, arrays)), layout.size
        planes = [layout.sources.index(index) for index in range(len(layout.origins))]
        voxels = np.stack(
            [stored[p, r : r + rows, c : c + columns] for p, (r, c) in zip(planes, layout.shifts, strict=True)]
        )
        sources, shifts = np.array(layout.sources), np.array(layout.shifts)
        grid = OrthogonalGrid(placed, stored.shape, voxels.shape, sources, shifts, np.zeros(voxels.shape[1], np.intp))
        laid_out = (plane for plane, count in grid.runs(voxels, AIR_HU) for _ in range(count))
        fits = np.allclose(layout.grid_affine, placed.affine, rtol=0, atol=POSITION_TOLERANCE_MM / 100)
        fits = fits and all(np.array_equal(*pair) for pair in zip(laid_out, stored, strict=True))
        is_sound = len(geometry.extents_mm) == len(voxels) and bool((np.diff(geometry.slabs_mm) > 0).all())
    except (msgspec.DecodeError, ValueError, IndexError):
        return None
    is_sound = is_sound and not spacing_problem(np.r_[geometry.pixel_mm, geometry.extents_mm])
    return (voxels, geometry, grid) if fits and is_sound else None


def _repeated(stored: np.ndarray, placed: Geometry) -> tuple[np.ndarray, Geometry, OrthogonalGrid] | None:
    is_copy, is_gap = _copies(stored, placed.extents_mm[0]), _gaps(stored)
    if not (is_copy.any() or is_gap.any()):
        return None
    is_new = ~is_copy & ~is_gap
    sources = np.where(is_gap, -1, np.cumsum(is_new) - 1)
    counts = np.bincount(sources[~is_gap])
    origins = placed.origins[is_new] + np.outer((counts - 1) / 2, placed.slice_step)
    voxels, extents = stored[is_new], counts * placed.extents_mm[0]
    unmoved = np.zeros((len(voxels), 2), np.intp), np.zeros(stored.shape[1], np.intp)
    grid = OrthogonalGrid(placed, stored.shape, voxels.shape, sources, *unmoved)
    return voxels, Geometry(origins, placed.row_step, placed.column_step, extents, extents), grid


def _copies(stored: np.ndarray, step_mm: float) -> np.ndarray:
    """Which planes repeat the one below, if together they look like a stack of thicker slices."""
    middles, none = stored[:, stored.shape[1] // 2], np.zeros(len(stored), bool)
    is_copy = np.r_[False, (middles[1:] == middles[:-1]).all(axis=1)]
    if is_copy.mean() < LEAST_SHARE_OF_COPIES:
        return none
    for index in np.flatnonzero(is_copy):
        is_copy[index] = np.ptp(stored[index]) and np.array_equal(stored[index], stored[index - 1])
    firsts = np.flatnonzero(~is_copy)
    counts = np.diff(firsts, append=len(stored))
    is_stack = len(firsts) >= FEWEST_SLICES and counts.max() * step_mm <= THICKEST_SLICE_MM
    return (
        is_copy
        if is_stack and is_copy.mean() >= LEAST_SHARE_OF_COPIES and _is_scanned(stored[firsts[counts.argmax()]])
        else none
    )


def _gaps(stored: np.ndarray) -> np.ndarray:
    """Which planes are blank and lie between scanned ones: a converter fills missing slices so."""
    is_gap = np.ptp(stored[:, stored.shape[1] // 2], axis=1) == 0
    is_gap[is_gap] = [not np.ptp(stored[index]) for index in np.flatnonzero(is_gap)]
    for start, stop in np.flatnonzero(np.diff(is_gap, prepend=False, append=False)).reshape(-1, 2):
        is_gap[start:stop] = start > 0 and stop < len(stored) and all(map(_is_scanned, stored[[start - 1, stop]]))
    return is_gap


def _is_scanned(plane: np.ndarray) -> bool:
    return len(np.unique(plane)) >= LEAST_LEVELS
