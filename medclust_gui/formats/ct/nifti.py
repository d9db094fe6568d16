"""Reads the header of NIfTI-1 and NIfTI-2 (nifti1.h), in one file or two, and of their forerunner Analyze 7.5."""

import re
from dataclasses import replace
from math import prod

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header

from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.formats.ct.limits import size_problem
from medclust_gui.formats.ct.nifti_placement import mm_per_unit, placement
from medclust_gui.formats.ct.voxel_data import MAX_HEADER_BYTES, Described, VoxelData, unpacked
from medclust_gui.jobs.errors import FileError

_ANALYZE_FIELDS = ("dim", "datatype", "bitpix", "pixdim", "vox_offset", "scl_slope", "scl_inter")  # scaling is SPM's
_PAIR_SUFFIX = re.compile(r"\.hdr(\.gz)?$", re.IGNORECASE)


def describe_nifti(file: ScanFile, edition: int) -> Described:
    with unpacked(file, _packing(file)) as stream, np.errstate(all="ignore"):
        header, is_pair = _parse_header(file, stream.read(Nifti2Header.sizeof_hdr))
        sizes = (*map(int, header.get_data_shape()), 1, 1)
        if problem := size_problem(sizes[:-2]):
            raise FileError(file.path, problem)
        stem = _PAIR_SUFFIX.sub("", file.path.name)
        held = file.companion(f"{stem}.img", f"{stem}.img.gz") if is_pair else file
        data = VoxelData(held, header.get_data_dtype(), sizes[2::-1], prod(sizes[3:]), skip=int(header["vox_offset"]))
        ras, doubt, notes = placement(header, edition)
        ras[:3] *= mm_per_unit(header)
        slope, intercept = float(header["scl_slope"]), float(header["scl_inter"])
        scaling = (slope, float(np.nan_to_num(intercept))) if slope and np.isfinite(slope) else (1.0, 0.0)
        # The first two voxels of a pair's image may look like the start of a gzip stream.
        is_packed = not is_pair or held.path.suffix.lower() == ".gz"
        return Described(replace(data, packing=_packing(held) if is_packed else ""), ras, doubt, notes, scaling, header)


def extension_bytes(data: VoxelData, header: Nifti1Header) -> bytes:
    """What lies between the header and the voxels of a single file."""
    with unpacked(data.file, data.packing) as stream:
        return stream.read(data.skip)[header.single_vox_offset :]


def _packing(file: ScanFile) -> str:
    with file.open() as stream:
        return "gzip" if stream.read(2) == b"\x1f\x8b" else ""


def _parse_header(file: ScanFile, block: bytes) -> tuple[Nifti1Header, bool]:
    """The header, and whether its voxels are in a second file."""
    is_pair = bool(_PAIR_SUFFIX.search(file.path.name))
    for kind in (Nifti1Header, Nifti2Header):
        if len(block) < kind.sizeof_hdr:
            break
        header = kind(block[: kind.sizeof_hdr], check=False)
        if header["sizeof_hdr"] != kind.sizeof_hdr:
            continue
        if is_pair and 0 <= header["vox_offset"] <= MAX_HEADER_BYTES:
            is_nifti = header["magic"].item() in (kind.pair_magic, kind.single_magic)
            return header if is_nifti else _analyze(header), True
        header["vox_offset"] = header["vox_offset"] or kind.single_vox_offset
        is_in_reach = kind.single_vox_offset <= header["vox_offset"] <= MAX_HEADER_BYTES
        if header["magic"].item() == kind.single_magic and is_in_reach:
            return header, False
    raise FileError(file.path, "it is not a NIfTI file, or its header is damaged or cut short.")


def _analyze(old: Nifti1Header) -> Nifti1Header:
    """Programs never agreed on the sides of an Analyze image, so its orientation is not read."""
    header = Nifti1Header(endianness=old.endianness)
    for name in _ANALYZE_FIELDS:
        header[name] = old[name]
    return header
