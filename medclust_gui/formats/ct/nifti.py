"""Reads NIfTI-1 and NIfTI-2 (nifti1.h)."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path
from typing import BinaryIO, NoReturn

import numpy as np
from isal import igzip
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header

from medclust_gui.ct.geometry import Geometry, affine_geometry
from medclust_gui.ct.volume import BONE_KERNEL, CONTRAST, SYNTHETIC, Volume
from medclust_gui.formats.ct.files import CUT_SHORT, ScanFile
from medclust_gui.formats.ct.hounsfield import range_problem, to_hounsfield
from medclust_gui.formats.ct.nifti_export import LABEL_INTENT, LPS_TO_RAS, marks_in
from medclust_gui.formats.ct.scan import Scan, Series, make_key, size_problem, spacing_problem
from medclust_gui.formats.ct.voxel_order import VoxelOrder, upright_order
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

MAX_HEADER_BYTES = 2**26  # with its extensions
MAX_TRAILING_BYTES = 512
MAX_DEFLATE_RATIO = 1032
_IS_LABEL_MAP = "it is a label map, not a CT scan."
_MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # metres and micrometres; the rest is millimetres or unstated


@dataclass(frozen=True, eq=False)
class Nifti:
    """A checked header, and the way to its voxels."""

    file: ScanFile
    header: Nifti1Header
    shape: tuple[int, ...]  # as the file runs: k, j, i
    order: VoxelOrder
    geometry: Geometry
    doubt: str  # why left and right are unknown; empty if they are known

    def planes(self, progress: Progress = SILENT) -> Iterator[np.ndarray]:
        """The stored values, one k at a time, so that a scan of float64 is never held whole."""
        dtype = self.header.get_data_dtype()
        size = prod(self.shape[1:]) * dtype.itemsize
        with _unpacked(self.file) as stream:
            stream.read(int(self.header["vox_offset"]))
            for done in range(self.shape[0]):
                progress(done / self.shape[0], "Reading slices")
                data = stream.read(size)
                if len(data) < size:
                    raise FileError(self.file.path, CUT_SHORT)
                yield np.frombuffer(data, dtype).reshape(self.shape[1:])
            # Reading to the end also makes gzip check its CRC.
            if len(stream.read(MAX_TRAILING_BYTES)) == MAX_TRAILING_BYTES:
                raise FileError(self.file.path, "it is damaged: it holds more voxels than its header says.")

    @property
    def is_label_map(self) -> bool:
        return int(self.header["intent_code"]) == LABEL_INTENT

    @property
    def scaling(self) -> tuple[float, float]:
        slope, intercept = float(self.header["scl_slope"]), float(self.header["scl_inter"])
        return (slope, float(np.nan_to_num(intercept))) if slope and np.isfinite(slope) else (1.0, 0.0)


def open_nifti(file: ScanFile) -> Nifti:
    with _unpacked(file) as stream, np.errstate(all="ignore"):
        header = _parse_header(file, stream.read(Nifti2Header.sizeof_hdr))
        sizes = (*map(int, header.get_data_shape()), 1, 1)
        shape = sizes[2::-1]
        if prod(sizes[3:]) > 1:
            raise FileError(
                file.path, f"it holds {prod(sizes[3:])} volumes, as a time series does. Save one by itself."
            )
        if header.get_data_dtype().kind not in "iuf":
            raise FileError(file.path, "its voxels are colours or complex numbers, not Hounsfield units.")
        ras, doubt = _placement(header)
        affine = (LPS_TO_RAS @ ras)[:, [2, 1, 0, 3]]
        affine[:3] *= _MM_PER_UNIT.get(int(header["xyzt_units"]) & 7, 1)
        lengths = np.linalg.norm(affine[:3, :3], axis=0)
        if problem := size_problem(sizes[:-2]) or spacing_problem(lengths):
            raise FileError(file.path, problem)
        if prod(shape) * header.get_data_dtype().itemsize > file.size * MAX_DEFLATE_RATIO:
            raise FileError(file.path, CUT_SHORT)
        if not (abs(np.linalg.det(affine[:3, :3] / lengths)) > 0.5 and np.abs(affine).max() < 1e6):
            raise FileError(file.path, "its orientation matrix is damaged.")
        order = upright_order(affine[:3, :3])
        geometry = affine_geometry(order.upright_affine(affine, shape), shape[order.axes[0]])
        return Nifti(file, header, shape, order, geometry, doubt)


def nifti_series(path: Path, files: list[ScanFile]) -> list[Series]:
    """Nothing in a NIfTI says whose it is, so each counts as a patient of its own. Labels beside a scan do not."""
    names = [file.path.relative_to(path).as_posix() if len(files) > 1 else "" for file in files]
    listed = [_describe(file, make_key(names[index]), index + 1) for index, file in enumerate(files)]
    return sorted([s for s in listed if s.problem != _IS_LABEL_MAP] or listed, key=lambda series: bool(series.problem))


def _describe(file: ScanFile, key: str, number: int) -> Series:
    series = partial(Series, file.path, key, number, file.path.name, patient="", patient_key=key)
    try:
        nifti = open_nifti(file)
    except FileError as error:
        fail = partial(_raise, error)
        return series(slices=0, problem=error.cause, load=fail, middle_slice=fail)
    slices, *in_plane = (nifti.shape[axis] for axis in nifti.order.axes)
    problem = ""
    if nifti.is_label_map:
        problem = _IS_LABEL_MAP
    elif min(in_plane) < 3:
        problem = "it is a single coronal or sagittal slice. Axial slices are needed."
    return series(
        slices=slices,
        thickness=float(nifti.geometry.extents_mm[0]),
        problem=problem,
        load=partial(_load, nifti),
        middle_slice=lambda: _load(nifti, SILENT).volume.voxels[slices // 2],
    )


def _raise(error: FileError, *_: object) -> NoReturn:
    raise error


def _load(nifti: Nifti, progress: Progress) -> Scan:
    voxels = nifti.order.allocate(nifti.shape, np.int16)
    as_stored, impossible = nifti.order.undo(voxels), 0
    plane = np.empty(nifti.shape[1:], np.int16)
    for index, stored in enumerate(nifti.planes(progress)):
        impossible += to_hounsfield(stored, *nifti.scaling, plane)
        as_stored[index] = plane
    if problem := range_problem(impossible, voxels.size):
        raise FileError(nifti.file.path, problem)
    marks = marks_in(nifti.header)
    volume = Volume(
        voxels,
        nifti.geometry,
        sided=not nifti.doubt,
        contrast=CONTRAST in marks,
        bone_kernel=BONE_KERNEL in marks,
        synthetic=SYNTHETIC in marks,
        notes=(f"The NIfTI leaves left and right unknown, so no side is given: {nifti.doubt}.",) if nifti.doubt else (),
    )
    return Scan(volume, order=nifti.order, nifti_header=nifti.header, files=(nifti.file.on_disk,))


@contextmanager
def _unpacked(file: ScanFile) -> Iterator[BinaryIO]:
    with file.open() as stream:
        yield igzip.open(stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream


def _parse_header(file: ScanFile, block: bytes) -> Nifti1Header:
    for kind in (Nifti1Header, Nifti2Header):
        if len(block) >= kind.sizeof_hdr:
            header = kind(block[: kind.sizeof_hdr], check=False)
            if header["magic"].item() == kind.single_magic and header["sizeof_hdr"] == kind.sizeof_hdr:
                header["vox_offset"] = header["vox_offset"] or kind.single_vox_offset
                if not kind.single_vox_offset <= header["vox_offset"] <= MAX_HEADER_BYTES:
                    break
                return header
    raise FileError(file.path, "it is not a NIfTI file, or its header is damaged or cut short.")


def _placement(header: Nifti1Header) -> tuple[np.ndarray, str]:
    """From (i, j, k) to RAS, and any reason to doubt its sides."""
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
    if header["sform_code"] > 0:
        sform = header.get_sform()
        # Reordered or mirrored voxels with only one matrix updated: viewers would disagree about the sides.
        if header["qform_code"] > 0 and sform[0, :3] @ header.get_qform()[0, :3] < 0:
            return sform, "its two orientations, qform and sform, disagree about which side is left"
        return sform, ""
    if header["qform_code"] > 0:
        return header.get_qform(), ""
    return np.diag([*header["pixdim"][1:4] * [-1, 1, 1], 1]), "it gives no orientation"
