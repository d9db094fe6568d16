"""Reads the header of a MetaImage: `.mha`, or `.mhd` with its data file. Positions are LPS, as in ITK."""

import numpy as np

from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.formats.ct.nifti_export import LPS_TO_RAS
from medclust_gui.formats.ct.voxel_data import (
    AT_THE_END,
    MANY_FILES,
    MAX_HEADER_BYTES,
    NO_ORIENTATION,
    Described,
    VoxelData,
    header_lines,
)
from medclust_gui.jobs.errors import FileError

_TYPES = {"CHAR": "i1", "SHORT": "i2", "INT": "i4", "LONG": "i4", "LONG_LONG": "i8", "FLOAT": "f4", "DOUBLE": "f8"}
_TYPES |= {f"U{name}": "u" + code[1] for name, code in _TYPES.items() if code[0] == "i"}
_SYNONYMS = {
    "Position": "Offset",
    "Origin": "Offset",
    "Orientation": "TransformMatrix",
    "Rotation": "TransformMatrix",
    "ElementByteOrderMSB": "BinaryDataByteOrderMSB",
}


def describe_metaimage(file: ScanFile) -> Described:
    fields, end = {}, 0
    for line, end in header_lines(file):  # noqa: B007
        name, _, value = map(str.strip, line.partition("="))
        fields[_SYNONYMS.get(name, name)] = value
        if name == "ElementDataFile":  # always the last
            break

    def holds(name: str, default: str = "False") -> bool:
        return fields.get(name, default)[:1] in ("T", "t", "1")

    def numbers(name: str, default: np.ndarray) -> np.ndarray:
        return np.array(fields[name].split(), float).reshape(default.shape) if name in fields else default

    name, sizes = fields["ElementDataFile"], [int(size) for size in fields["DimSize"].split()]
    if name.upper().startswith("LIST") or "%" in name:
        raise FileError(file.path, MANY_FILES)
    if not holds("BinaryData", "True"):
        raise FileError(file.path, "its voxels are written as text. Save it in binary.")
    if len(sizes) not in (3, 4) or not {"ElementSpacing", "ElementSize"} & set(fields):
        raise FileError(file.path, "it does not give its voxel size along three axes, so no volume can be measured.")
    channels, packing = int(fields.get("ElementNumberOfChannels", 1)), "zlib" if holds("CompressedData") else ""
    skip = int(fields.get("HeaderSize", 0))
    if (channels > 1 and len(sizes) > 3) or not (0 <= skip <= MAX_HEADER_BYTES or (skip == AT_THE_END and not packing)):
        raise ValueError("channels or header size")
    held, start = (file, end) if name.upper() == "LOCAL" else (file.companion(name), 0)
    if skip > 0:  # it counts from the start of the data file
        start, skip = skip, 0
    order = ">" if holds("BinaryDataByteOrderMSB") else "<"
    dtype = np.dtype(order + _TYPES[fields["ElementType"].removeprefix("MET_")])
    volumes = channels * (*sizes, 1)[3]
    data = VoxelData(held, dtype, tuple(sizes[2::-1]), volumes, channels > 1, packing, start, skip)
    axes, affine = np.zeros(len(sizes)), np.eye(4)
    spacing = numbers("ElementSpacing", numbers("ElementSize", axes))
    affine[:3, :3] = (numbers("TransformMatrix", np.eye(len(sizes))).T * spacing)[:3, :3]  # each row is one axis
    affine[:3, 3] = numbers("Offset", axes)[:3]
    scaling = (
        float(fields.get("ElementToIntensityFunctionSlope", 1)),
        float(fields.get("ElementToIntensityFunctionOffset", 0)),
    )
    return Described(data, LPS_TO_RAS @ affine, "" if "TransformMatrix" in fields else NO_ORIENTATION, scaling=scaling)
