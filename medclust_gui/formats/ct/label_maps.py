"""Exports label maps as NIfTI, on a grid that other viewers lay rightly over the scan."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from nibabel.nifti1 import Nifti1Header

from medclust_gui.ct.grids.resample import OrthogonalGrid, orthogonal_grid
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.formats.ct.acquired_slices import layout_record
from medclust_gui.formats.ct.nifti_export import header_at, header_like, unplaced_header, write_nifti
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.jobs.parallel import thread_map

CT_NAME = "ct.nii"
ORTHOGONAL_FOLDER = "orthogonal"
MAX_SHEAR = 1e-4  # the cosine between two axes beyond which ITK refuses a NIfTI


def write_label_maps(
    scan: Scan, maps: Mapping[str, np.ndarray], folder: Path, marks: Sequence[str] = ()
) -> tuple[str, ...]:
    """Write each map of acquired voxels under its file name, and return what the user should know of them.

    An int16 map is an image, such as a registered prior scan; any other holds labels.
    `marks`, such as "DRAFT", go into each header, so they must hold no identity.
    """
    volume = scan.volume
    marks = tuple(dict.fromkeys([*marks, *volume.marks]))
    if not volume.calibrated:
        _write_as_stored(scan, unplaced_header(volume.voxels.shape), maps, folder, marks)
        return ("The label maps follow the picture pixel for pixel, and state no size or side.",)
    if scan.nifti_header is None:
        grid = _write_orthogonal(scan, maps, folder, marks)
        return () if grid.unchanged else (_resampling_note(scan, grid),)
    _write_as_stored(scan, header_like(scan.nifti_header), maps, folder, marks)
    if not (volume.sided and _is_sheared((scan.file_grid or volume).geometry.affine)):
        return ()
    _write_orthogonal(scan, maps, folder / ORTHOGONAL_FOLDER, marks)
    return (
        "The label maps share the input's sheared grid, which ITK-based viewers may refuse. "
        f"The folder '{ORTHOGONAL_FOLDER}' holds them with the CT on an orthogonal grid.",
    )


def _write_as_stored(
    scan: Scan, header: Nifti1Header, maps: Mapping[str, np.ndarray], folder: Path, marks: Sequence[str]
) -> None:
    def planes(array: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
        if scan.file_grid is not None:
            array = scan.file_grid.whole(array, _blank(array))
        return ((plane, 1) for plane in scan.order.undo(array))

    folder.mkdir(parents=True, exist_ok=True)
    thread_map(
        lambda name: write_nifti(folder / name, header, _dtype(maps[name]), planes(maps[name]), marks), list(maps)
    )


def _write_orthogonal(scan: Scan, maps: Mapping[str, np.ndarray], folder: Path, marks: Sequence[str]) -> OrthogonalGrid:
    voxels = scan.volume.voxels
    grid = orthogonal_grid(scan.volume.geometry, voxels.shape)
    write = partial(write_nifti, placement=header_at(grid.geometry, grid.shape), marks=marks)
    layout = layout_record(scan.volume.geometry, grid)
    files = [partial(write, folder / CT_NAME, dtype=np.int16, runs=grid.runs(voxels, AIR_HU), comment=layout)]
    for name, array in maps.items():
        files.append(partial(write, folder / name, dtype=_dtype(array), runs=grid.runs(array, _blank(array))))
    folder.mkdir(parents=True, exist_ok=True)
    thread_map(lambda file: file(), files)
    return grid


def _dtype(array: np.ndarray) -> type:
    return np.int16 if array.dtype == np.int16 else np.uint8


def _blank(array: np.ndarray) -> int:
    """What lies beyond the slices: air in a CT, and zero in labels or an MRI."""
    return AIR_HU if array.dtype == np.int16 and array.min() < 0 else 0


def _is_sheared(affine: np.ndarray) -> bool:
    units = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    return not np.allclose(units.T @ units, np.eye(3), rtol=0, atol=MAX_SHEAR)


def _resampling_note(scan: Scan, grid: OrthogonalGrid) -> str:
    geometry, changes = scan.volume.geometry, []
    if grid.shape[1:] != grid.acquired_shape[1:]:
        changes.append(f"slices were moved by whole pixels to undo a tilt of {geometry.tilt_degrees:.1f}°")
    if not geometry.evenly_spaced:
        changes.append(f"unevenly spaced slices were laid out in even steps of {grid.geometry.extents_mm[0]:.2f} mm")
    if len(geometry.holes):
        changes.append("missing slices were left empty")
    return (
        f"The label maps and {CT_NAME} were resampled to one orthogonal grid: {'; '.join(changes)}. "
        "Reported volumes come from the acquired slices."
    )
