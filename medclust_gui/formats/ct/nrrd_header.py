"""Reads the header of a NRRD file (teem.sourceforge.net/nrrd/format.html), 3D Slicer's segmentations included."""

import re
from itertools import count, takewhile
from math import prod

import nrrd
import numpy as np

from medclust_gui.formats.ct.files import ScanFile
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

_PACKINGS = {"raw": "", "gz": "gzip", "gzip": "gzip", "bz2": "bzip2", "bzip2": "bzip2"}
_TYPES = {
    "f4": "float",
    "f8": "double",
    "i8": "long ?long|int64",
    "i4": "int$|int32",
    "i2": "short|int16",
    "i1": "char|int8",
}
_TO_RAS = {"RAS": [1, 1, 1], "LAS": [-1, 1, 1], "LPS": [-1, -1, 1]}
_MM_PER_UNIT = {"m": 1000.0, "cm": 10.0, "um": 0.001, "microns": 0.001}
_COLOURS = re.compile(r"color|complex")


def describe_nrrd(file: ScanFile) -> Described:
    lines, end = [], 0
    for line, end in header_lines(file):  # noqa: B007
        if not line:
            break
        if re.match(r"data ?file: *(LIST|.*%.*d)", line):
            raise FileError(file.path, MANY_FILES)
        lines.append(line)
    # Field names may be written with or without their space.
    fields = {name.replace(" ", ""): value for name, value in nrrd.read_header(lines).items()}
    if (packing := _PACKINGS.get(fields["encoding"].lower())) is None:
        raise FileError(file.path, "its voxels are written as text. Save it with raw or gzip encoding.")
    sizes = [int(size) for size in fields["sizes"]]
    spatial = _spatial_axes(fields, len(sizes))
    if _COLOURS.search(" ".join(fields.get("kinds", ())).lower()):
        raise FileError(file.path, "its voxels are colours or complex numbers, not Hounsfield units.")
    if not 2 <= len(spatial) <= 3 or len(sizes) > len(spatial) + 1 or spatial[-1] - spatial[0] >= len(spatial):
        raise FileError(file.path, "its axes are not those of a scan.")
    held, start = (file.companion(fields["datafile"]), 0) if "datafile" in fields else (file, end)
    with held.open() as stream:
        stream.seek(start)
        for _ in range(min(fields.get("lineskip", 0), held.size)):
            start += len(stream.readline(MAX_HEADER_BYTES))
    skip = fields.get("byteskip", 0)
    if not 0 <= skip <= MAX_HEADER_BYTES and (packing or skip != AT_THE_END):
        raise ValueError("byte skip")
    shape = (*(sizes[axis] for axis in spatial), 1)[2::-1]
    volumes = prod(size for axis, size in enumerate(sizes) if axis not in spatial)
    data = VoxelData(held, _dtype(fields), shape, volumes, spatial[0] > 0 and volumes > 1, packing, start, skip)
    return Described(data, *_placement(file, fields, spatial), segments=_segments(fields))


def _spatial_axes(fields: dict, dimension: int) -> list[int]:
    if "spacedirections" in fields:
        steps = fields["spacedirections"]
        return [axis for axis in range(dimension) if steps[axis] is not None and np.isfinite(steps[axis]).all()]
    return list(range(min(dimension, 3)))


def _dtype(fields: dict) -> np.dtype:
    name = fields["type"]
    code = next(code for code, pattern in _TYPES.items() if re.search(pattern, "short" if "short" in name else name))
    dtype = np.dtype("u" + code[1] if name.startswith("u") else code)
    return dtype if dtype.itemsize == 1 else dtype.newbyteorder(fields["endian"])


def _placement(file: ScanFile, fields: dict, spatial: list[int]) -> tuple[np.ndarray, str]:
    if "spacedirections" in fields:
        steps = np.array([fields["spacedirections"][axis] for axis in spatial], float).T
    else:
        steps = np.diag(np.array(fields.get("spacings", [np.nan] * 3), float)[spatial])
    if steps.shape != (3, 3) or not np.isfinite(steps).all():
        raise FileError(file.path, "it does not give its voxel size along three axes, so no volume can be measured.")
    space = fields.get("space", "").upper().removesuffix("-TIME")
    space = "".join(word[0] for word in space.split("-")) if "-" in space else space[:3]
    is_placed = space in _TO_RAS and "spacedirections" in fields
    unit = (fields.get("spaceunits") or fields.get("units") or ["mm"])[-1]
    affine = np.eye(4)
    affine[:3] = np.column_stack([steps, fields.get("spaceorigin", np.zeros(3))]) * _MM_PER_UNIT.get(unit, 1)
    return np.diag([*_TO_RAS[space if is_placed else "LPS"], 1]) @ affine, "" if is_placed else NO_ORIENTATION


def _segments(fields: dict) -> dict[tuple[int, int], str]:
    """Before Slicer 4.11 each segment had a layer to itself, and no value was stated."""
    named = {}
    for number in takewhile(lambda number: f"Segment{number}_Name" in fields, count()):
        value = fields.get(f"Segment{number}_LabelValue")
        layer = fields.get(f"Segment{number}_Layer", 0 if value else number)
        named[int(layer), int(value or 1)] = fields[f"Segment{number}_Name"].encode(errors="replace").decode()
    return named
