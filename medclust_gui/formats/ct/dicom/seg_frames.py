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


class SegFrame(NamedTuple):
    segment: int  # its number, from 1
    value: int  # in the label map
    place: int  # of the source frame


def frames_needed(labels: np.ndarray, values: Sequence[int]) -> list[SegFrame]:
    """Each segment on each slice where it occurs. A segmentation needs a frame, so an empty one gets a blank."""
    # A search for one byte stops at the first hit, unlike a histogram.
    planes = (plane.astype(np.uint8, copy=False).tobytes() for plane in labels)
    found = [
        SegFrame(segment, int(value), place)
        for place, plane in enumerate(planes)
        for segment, value in enumerate(values, 1)
        if value in plane
    ]
    if len(found) * labels[0].size > 8 * MAX_PIXEL_BYTES:
        raise UserError("These labels need more than the 4 GB that one DICOM SEG can hold. Merge some clusters.")
    return sorted(found) or [SegFrame(1, int(values[0]), 0)]


def write_frames(file: BinaryIO, sources: Sequence[Frame], labels: np.ndarray, frames: Sequence[SegFrame]) -> None:
    """Append the per-frame functional groups and the pixels."""
    places = sorted({frame.place for frame in frames})
    derivations = {place: _derivation(sources[place]) for place in places}
    positions = {place: _position(sources[place]) for place in places}
    # Each dimension's indices count, from 1, the values that occur (PS3.3 C.7.6.17.1).
    place_index = {place: index for index, place in enumerate(places, 1)}
    segment_index = {segment: index for index, segment in enumerate(sorted({f.segment for f in frames}), 1)}
    groups = []
    for segment, _, place in frames:
        indices = _element("DimensionIndexValues", struct.pack("<II", segment_index[segment], place_index[place]))
        number = _element("ReferencedSegmentNumber", struct.pack("<H", segment))
        content = _sequence("FrameContentSequence", indices)
        groups.append(
            derivations[place] + content + positions[place] + _sequence("SegmentIdentificationSequence", number)
        )
    file.write(_sequence("PerFrameFunctionalGroupsSequence", *groups))
    size = (len(frames) * labels[0].size + 15) // 16 * 2
    file.write(struct.pack("<HH2sxxI", 0x7FE0, 0x0010, b"OB", size))
    end, spare = file.tell() + size, np.empty(0, bool)
    for _, value, place in frames:
        bits = (labels[place] == value).ravel()
        if spare.size:  # frames follow each other bit by bit, with no padding between (PS3.5 8.1.1)
            bits = np.concatenate([spare, bits])
        whole = bits.size // 8 * 8
        file.write(np.packbits(bits[:whole], bitorder="little").data)
        spare = bits[whole:]
    file.write(np.packbits(spare, bitorder="little").tobytes().ljust(end - file.tell(), b"\0"))


def _derivation(source: Frame) -> bytes:
    image = source.image
    reference = _text("ReferencedSOPClassUID", image.kind) + _text("ReferencedSOPInstanceUID", image.uid)
    if "NumberOfFrames" in image.header and image.kind.name != "CT Image Storage":
        reference += _text("ReferencedFrameNumber", str(source.index + 1))
    reference += _text("SpatialLocationsPreserved", "YES")
    reference += _code("PurposeOfReferenceCodeSequence", "121322", "Source image for image processing operation")
    derivation = _sequence("SourceImageSequence", reference) + _code("DerivationCodeSequence", "113076", "Segmentation")
    return _sequence("DerivationImageSequence", derivation)


def _position(source: Frame) -> bytes:
    position = "\\".join(decimals(np.array(source.position)))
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
