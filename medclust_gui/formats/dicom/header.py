"""Parses a DICOM file's header, once, into one `Frame` for each image that it holds."""

import io
import logging
import re
import warnings
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import Any, BinaryIO

import pydicom
from pydicom.datadict import tag_for_keyword
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.tag import BaseTag
from pydicom.uid import (
    UID,
    CTImageStorage,
    DeflatedExplicitVRLittleEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)

from medclust_gui.formats.scan import MAX_SIDE, MAX_VOXELS, size_problem
from medclust_gui.formats.scan_files import ScanFile
from medclust_gui.jobs.errors import FileError

# pydicom's complaints about a value quote the value, which may be a patient's name.
logging.getLogger("pydicom").propagate = False
warnings.filterwarnings("ignore", module="pydicom")

MAX_FRAMES = 8 * MAX_SIDE  # a segmentation has a frame for each segment on each slice
MAX_INFLATED_BYTES = MAX_VOXELS // 2
MAX_ELEMENT_BYTES = 2**26  # a longer element of the header is skipped
UNDEFINED_LENGTH = 0xFFFFFFFF

Numbers = tuple[float, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    file: ScanFile
    header: Dataset  # everything before the pixels
    kind: UID  # the SOP class
    syntax: UID
    pixels_at: int  # where the pixel element's value begins in the file
    shape: tuple[int, int, int]  # frames, rows, columns
    uid: str
    series_uid: str


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A tag that is absent gives an empty tuple."""

    image: Image
    index: int
    position: Numbers
    orientation: Numbers  # along a row, then down a column
    spacing: Numbers  # between rows, then between columns
    thickness: float  # 0 when unknown
    slope: float
    intercept: float
    image_type: str
    acquisition: float
    instance: float


def read_frames(file: ScanFile) -> list[Frame]:
    """Empty for a DICOM file that is no image, such as a DICOMDIR or a dose report."""
    with file.open() as stream:
        deflated = _check_inflation(file, stream)
        header = pydicom.dcmread(stream, MAX_ELEMENT_BYTES, stop_before_pixels=True, force=True)
        header.buffer = None
        kind = UID(text(header, "SOPClassUID") or text(header.file_meta, "MediaStorageSOPClassUID"))
        if "Rows" not in header or not (deflated or stream.read(4) in (b"\xe0\x7f\x10\0", b"\x7f\xe0\0\x10")):
            if "CT Image" in kind.name or CTImageStorage.startswith(kind) or not len(header):
                raise FileError(file.path, "it is damaged or cut short: it holds no image.")
            return []
        count = int(number(header, "NumberOfFrames", 1))
        if not 1 <= count <= MAX_FRAMES:
            raise FileError(file.path, f"it claims {count:,} frames, and the limit is {MAX_FRAMES:,}.")
        guessed = ImplicitVRLittleEndian if header.original_encoding[0] else ExplicitVRLittleEndian
        syntax = UID(text(header.file_meta, "TransferSyntaxUID") or guessed)
        shape = (count, int(header.Rows), int(header.Columns))
        if not deflated:
            _enter_pixels(file, header, syntax, shape, stream)
        uids = text(header, "SOPInstanceUID"), text(header, "SeriesInstanceUID")
        image = Image(file, header, kind, syntax, stream.tell(), shape, *uids)
        return [_frame(image, index) for index in range(count)]


def series_uid_so_far(file: ScanFile) -> str:
    """As much of a damaged file's series UID as can be read."""
    with suppress(FileError), file.open() as stream:
        _check_inflation(file, stream)
        tag = _tag("SeriesInstanceUID")
        start = pydicom.filereader.read_partial(stream, lambda at, *_: at > tag, MAX_ELEMENT_BYTES, force=True)
        uid = text(start, "SeriesInstanceUID")
        return uid if is_uid(uid) else ""
    return ""


def is_uid(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9.]{1,64}", value))


def functional_group(header: Dataset, index: int, keyword: str) -> Dataset:
    """Where a frame's tags of one group are (PS3.3 C.7.6.16): its own item, the shared one, or the header itself."""
    for sequence, item in (("PerFrameFunctionalGroupsSequence", index), ("SharedFunctionalGroupsSequence", 0)):
        if _tag(sequence) in header and (groups := header[_tag(sequence)].value) and groups[item].get(keyword):
            return groups[item].get(keyword)[0]
    return header


def text(header: Dataset, keyword: str) -> str:
    """A tag of plain ASCII, such as a code, UID or number. Skipping pydicom's value classes halves a listing's time."""
    element = header.get_item(_tag(keyword))
    if isinstance(element, RawDataElement):
        return (element.value or b"").decode("latin-1").strip("\0 ")
    return "" if element is None else _joined(element.value)


def words(header: Dataset, keyword: str) -> str:
    """A tag of free text, in the file's character set."""
    return _joined(header.get(keyword))


def numbers(header: Dataset, keyword: str, count: int) -> Numbers:
    written = text(header, keyword)
    if not written.strip("\\ "):
        return ()
    # Some exporters follow their locale and write a decimal comma.
    values = tuple(float(part.replace(",", ".")) for part in written.split("\\"))
    if len(values) != count or not all(abs(value) < 1e12 for value in values):
        raise ValueError(keyword)
    return values


def number(header: Dataset, keyword: str, default: float) -> float:
    return (numbers(header, keyword, 1) or (default,))[0]


def hint(header: Dataset, keyword: str, default: float) -> float:
    """A number that nothing is measured by, so that an anonymiser's word in its place does no harm."""
    try:
        return number(header, keyword, default)
    except ValueError:
        return default


def _frame(image: Image, index: int) -> Frame:
    header = image.header
    enhanced = _tag("PerFrameFunctionalGroupsSequence") in header

    def group(keyword: str) -> Dataset:
        return functional_group(header, index, keyword) if enhanced else header

    measures, rescale = group("PixelMeasuresSequence"), group("PixelValueTransformationSequence")
    return Frame(
        image,
        index,
        position=numbers(group("PlanePositionSequence"), "ImagePositionPatient", 3),
        orientation=numbers(group("PlaneOrientationSequence"), "ImageOrientationPatient", 6),
        spacing=numbers(measures, "PixelSpacing", 2),
        thickness=abs(number(measures, "SliceThickness", 0) or number(measures, "SpacingBetweenSlices", 0)),
        slope=number(rescale, "RescaleSlope", 1),
        intercept=number(rescale, "RescaleIntercept", 0),
        image_type=text(group("CTImageFrameTypeSequence"), "FrameType") or text(header, "ImageType"),
        acquisition=hint(header, "AcquisitionNumber", 0),
        instance=hint(header, "InstanceNumber", 0),
    )


def _enter_pixels(file: ScanFile, header: Dataset, syntax: UID, shape: tuple[int, ...], stream: BinaryIO) -> None:
    """Move from the pixel element's tag to its value (PS3.5 7.1), whose length must fit the header."""
    field = stream.read(4 if header.original_encoding[0] else 8)[-4:]
    if not syntax.is_transfer_syntax or size_problem(shape[1:]):
        return  # refused with a better reason, if this series is chosen
    length = int.from_bytes(field, "little" if syntax.is_little_endian else "big")
    needed = (prod(shape) * header.BitsAllocated + 7) // 8
    if syntax.is_encapsulated:
        fits = length == UNDEFINED_LENGTH
    else:
        fits = header.SamplesPerPixel > 1 or 0 <= length - needed < max(2, shape[2])
    if not fits:
        raise FileError(file.path, "it is damaged: the amount of pixel data disagrees with its header.")


def _check_inflation(file: ScanFile, stream: io.BufferedReader) -> bool:
    """Whether the whole data set is deflated. pydicom inflates it without bound, so its size is checked here."""
    deflated = DeflatedExplicitVRLittleEndian.encode() in stream.read(2048)
    if deflated:
        stream.seek(0)
        pydicom.filereader.read_preamble(stream, force=True)
        pydicom.filereader.read_dataset(stream, False, True, stop_when=lambda tag, *_: tag.group != 2)
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while not inflater.eof and (chunk := stream.read(2**14)):
            size += len(inflater.decompress(chunk))
            if size > MAX_INFLATED_BYTES:
                raise FileError(file.path, f"it unpacks to more than the limit of {MAX_INFLATED_BYTES >> 20} MB.")
    stream.seek(0)
    return deflated


def _joined(value: Any) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return "\\".join(map(str, value))
    return "" if value is None else str(value).strip()


@cache
def _tag(keyword: str) -> BaseTag:
    return BaseTag(tag_for_keyword(keyword))  # type: ignore[arg-type]
