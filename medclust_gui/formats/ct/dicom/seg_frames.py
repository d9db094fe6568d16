"""Streams the frames of a binary segmentation, in explicit little endian (PS3.5 7.1.2 and 7.5).

A thin-slice scan has thousands. Building each as a pydicom data set would take most of an export's time and memory.
"""

import struct
from collections.abc import Sequence
from functools import cache
from typing import BinaryIO, NamedTuple

import numpy as np
from pydicom.datadict import dictionary_VR

from medclust_gui.formats.ct.dicom.ct_export import decimals
from medclust_gui.formats.ct.dicom.header import Frame
from medclust_gui.formats.ct.dicom.tags import tag
from medclust_gui.jobs.errors import UserError

MAX_PIXEL_BYTES = 2**32 - 2


class Layer(NamedTuple):
    """A label map, and the values in it that become segments."""

    labels: np.ndarray | list[np.ndarray]
    values: list[int]


class Plane(NamedTuple):
    position: tuple[float, ...]
    source: Frame | None
    aligned: bool  # whether its pixels are those of the source


class SegFrame(NamedTuple):
    segment: int  # its number, from 1
    place: int  # of its plane
    labels: np.ndarray
    value: int


def frames_needed(layers: Sequence[Layer]) -> list[SegFrame]:
    """Each segment on each plane where it occurs. A segmentation needs a frame, so an empty one gets a blank."""
    found, first_segment = [], 1
    for labels, values in layers:
        for place, plane in enumerate(labels):
            held = plane.astype(np.uint8, copy=False).tobytes()  # a search for one byte stops at the first hit
            found += [SegFrame(n, place, plane, int(v)) for n, v in enumerate(values, first_segment) if v in held]
        first_segment += len(values)
    blank = SegFrame(1, 0, layers[0].labels[0], int(layers[0].values[0]))
    if len(found) * blank.labels.size > 8 * MAX_PIXEL_BYTES:
        raise UserError("These labels need more than the 4 GB that one DICOM SEG can hold. Merge some clusters.")
    return sorted(found, key=lambda frame: (frame.segment, frame.place)) or [blank]


def write_frames(file: BinaryIO, planes: Sequence[Plane], frames: Sequence[SegFrame]) -> None:
    """Append the per-frame functional groups and the pixels."""
    places = sorted({frame.place for frame in frames})
    derivations = {place: _derivation(planes[place]) for place in places}
    positions = {place: _position(planes[place]) for place in places}
    # Each dimension's indices count, from 1, the values that occur (PS3.3 C.7.6.17.1).
    place_index = {place: index for index, place in enumerate(places, 1)}
    segment_index = {segment: index for index, segment in enumerate(sorted({f.segment for f in frames}), 1)}
    groups = []
    for segment, place, _, _ in frames:
        indices = _element("DimensionIndexValues", struct.pack("<II", segment_index[segment], place_index[place]))
        number = _element("ReferencedSegmentNumber", struct.pack("<H", segment))
        content = _sequence("FrameContentSequence", indices)
        groups.append(
            derivations[place] + content + positions[place] + _sequence("SegmentIdentificationSequence", number)
        )
    file.write(_sequence("PerFrameFunctionalGroupsSequence", *groups))
    size = (len(frames) * frames[0].labels.size + 15) // 16 * 2
    file.write(struct.pack("<HH2sxxI", 0x7FE0, 0x0010, b"OB", size))
    end, spare = file.tell() + size, np.empty(0, bool)
    for frame in frames:
        bits = (frame.labels == frame.value).ravel()
        if spare.size:  # frames follow each other bit by bit, with no padding between (PS3.5 8.1.1)
            bits = np.concatenate([spare, bits])
        whole = bits.size // 8 * 8
        file.write(np.packbits(bits[:whole], bitorder="little").data)
        spare = bits[whole:]
    file.write(np.packbits(spare, bitorder="little").tobytes().ljust(end - file.tell(), b"\0"))


def _derivation(plane: Plane) -> bytes:
    if (source := plane.source) is None:
        return _sequence("DerivationImageSequence")
    image = source.image
    reference = _text("ReferencedSOPClassUID", image.kind) + _text("ReferencedSOPInstanceUID", image.uid)
    if "NumberOfFrames" in image.header and image.kind.name != "CT Image Storage":
        reference += _text("ReferencedFrameNumber", str(source.index + 1))
    reference += _text("SpatialLocationsPreserved", "YES" if plane.aligned else "NO")
    reference += _code("PurposeOfReferenceCodeSequence", "121322", "Source image for image processing operation")
    derivation = _sequence("SourceImageSequence", reference) + _code("DerivationCodeSequence", "113076", "Segmentation")
    return _sequence("DerivationImageSequence", derivation)


def _position(plane: Plane) -> bytes:
    position = "\\".join(decimals(np.array(plane.position)))
    return _sequence("PlanePositionSequence", _text("ImagePositionPatient", position))


@cache
def _code(keyword: str, value: str, meaning: str) -> bytes:
    return _sequence(
        keyword, _text("CodeValue", value) + _text("CodingSchemeDesignator", "DCM") + _text("CodeMeaning", meaning)
    )


def _sequence(keyword: str, *items: bytes) -> bytes:
    return _element(keyword, b"".join(struct.pack("<HHI", 0xFFFE, 0xE000, len(item)) + item for item in items))


def _text(keyword: str, value: str) -> bytes:
    padding = b"\0" if keyword.endswith("UID") else b" "
    return _element(keyword, value.encode() + padding * (len(value) % 2))


def _element(keyword: str, value: bytes) -> bytes:
    start = _tag_and_vr(keyword)
    return start + struct.pack("<xxI" if start.endswith(b"SQ") else "<H", len(value)) + value


@cache
def _tag_and_vr(keyword: str) -> bytes:
    return struct.pack("<HH2s", *divmod(tag(keyword), 0x10000), dictionary_VR(keyword).encode())
