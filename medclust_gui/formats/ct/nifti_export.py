"""Writes NIfTI-1 files, plane by plane, under fresh headers that hold nothing but geometry and a few set words."""

import struct
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from isal import isal_zlib
from nibabel.nifti1 import Nifti1Header

from medclust_gui.ct.geometry import Geometry
from medclust_gui.formats.ct import MAKER

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
LABEL_INTENT = 1002

_PLACEMENT_FIELDS = (
    *("dim", "pixdim", "xyzt_units", "qform_code", "sform_code", "srow_x", "srow_y", "srow_z"),
    *("quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
)
_COMMENT_CODE = 6
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"  # with no file name or time (RFC 1952)


def header_like(source: Nifti1Header) -> Nifti1Header:
    header = type(source)()
    for name in _PLACEMENT_FIELDS:
        header[name] = source[name]
    return header


def header_at(geometry: Geometry, shape: tuple[int, ...]) -> Nifti1Header:
    """For an orthogonal [slice, row, column] array, which is a NIfTI's (i, j, k) read backwards."""
    return header_for(LPS_TO_RAS @ geometry.affine[:, [2, 1, 0, 3]], shape, placed=True)


def header_for(ras: np.ndarray, shape: tuple[int, ...], placed: bool) -> Nifti1Header:
    """For a [k, j, i] array. Unless it is `placed`, only the size of its voxels is stated."""
    header = unplaced_header(shape)
    header.set_qform(ras, "scanner" if placed else "unknown")
    header.set_sform(ras, "scanner" if placed else "unknown")
    header.set_xyzt_units("mm")
    return header


def unplaced_header(shape: tuple[int, ...]) -> Nifti1Header:
    """Claims no size, position or side."""
    header = Nifti1Header()
    header.set_data_shape(shape[::-1])
    return header


def write_nifti(
    path: Path,
    placement: Nifti1Header,
    dtype: type,
    runs: Iterable[tuple[np.ndarray, int]],
    marks: Sequence[str],
    comment: bytes = b"",
) -> None:
    """`runs` gives each plane and how many times in a row it stands. uint8 is marked as labels."""
    extension = _extension(comment)
    header = placement.copy()
    header.set_data_dtype(dtype)
    header.set_slope_inter(1, 0)
    header.set_data_offset(header.sizeof_hdr + len(extension))
    header["intent_code"] = LABEL_INTENT if dtype is np.uint8 else 0
    header["descrip"] = "; ".join([f"{MAKER} {path.name.partition('.')[0]}", *marks]).encode("ascii", "replace")[:79]
    packed = path.suffix == ".gz"
    packer, checksum, size = isal_zlib.compressobj(1, wbits=-isal_zlib.MAX_WBITS), 0, 0
    with path.open("wb") as file:

        def write(data: bytes | memoryview, count: int) -> None:
            nonlocal checksum, size
            if packed:
                for _ in range(count):
                    checksum = isal_zlib.crc32(data, checksum)
                size += len(data) * count
                # After a full flush the block stands alone, so a repeated plane is compressed only once.
                data = packer.compress(data) + packer.flush(isal_zlib.Z_FULL_FLUSH)
            file.writelines([data] * count)

        file.write(_GZIP_HEADER if packed else b"")
        write(header.binaryblock + extension, 1)
        for plane, count in runs:
            write(np.ascontiguousarray(plane, dtype).data.cast("B"), count)
        if packed:
            file.write(packer.flush() + struct.pack("<II", checksum, size % 2**32))


def _extension(comment: bytes) -> bytes:
    """The four bytes that say whether an extension follows, then its size, code and text in steps of 16 bytes."""
    if not comment:
        return bytes(4)
    size = (len(comment) + 8 + 15) // 16 * 16
    return struct.pack(f"=4Bii{size - 8}s", 1, 0, 0, 0, size, _COMMENT_CODE, comment)


def marks_in(header: Nifti1Header) -> list[str]:
    """What `write_nifti` said of a file, its name first. Empty for another program's file."""
    description = header["descrip"].item().decode("latin-1")
    return description.removeprefix(MAKER).strip().split("; ") if description.startswith(MAKER) else []
