"""Parses a DICOM file's header, once, into one `Frame` for each image that it holds."""

import io
import logging
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pydicom
from pydicom.datadict import tag_for_keyword
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.tag import BaseTag
from pydicom.uid import UID, DeflatedExplicitVRLittleEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian

from medclust_gui.formats.scan import MAX_SIDE, MAX_VOXELS
from medclust_gui.formats.scan_files import ScanFile
from medclust_gui.jobs.errors import FileError

# pydicom's complaints about a value quote the value, which may be a patient's name.
logging.getLogger("pydicom").propagate = False
warnings.filterwarnings("ignore", module="pydicom")

MAX_FRAMES = 8 * MAX_SIDE  # a segmentation has a frame for each segment on each slice
MAX_INFLATED_BYTES = MAX_VOXELS // 2

Numbers = tuple[float, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    file: ScanFile
    header: Dataset  # everything before the pixels
    kind: UID  # the SOP class
    syntax: UID
    pixels_at: int  # where the pixel element begins in the file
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
    """None for a DICOM file that is no image, such as a DICOMDIR or a dose report."""
    with file.open() as stream:
        deflated = _check_inflation(file, stream)
        header = pydicom.dcmread(stream, stop_before_pixels=True, force=True)
        pixels_at = stream.tell()
        header.buffer = None
        kind = UID(text(header, "SOPClassUID") or text(header.file_meta, "MediaStorageSOPClassUID"))
        if "Rows" not in header or not (deflated or stream.read(4) in (b"\xe0\x7f\x10\0", b"\x7f\xe0\0\x10")):
            if "CT Image" in kind.name or not (len(header) and kind):
                raise FileError(file.path, "it is damaged or cut short: it holds no image.")
            return []
        count = int(number(header, "NumberOfFrames", 1))
        if not 1 <= count <= MAX_FRAMES:
            raise FileError(file.path, f"it claims {count:,} frames, and the limit is {MAX_FRAMES:,}.")
        guessed = ImplicitVRLittleEndian if header.original_encoding[0] else ExplicitVRLittleEndian
        syntax = UID(text(header.file_meta, "TransferSyntaxUID") or guessed)
        shape = (count, int(header.Rows), int(header.Columns))
        uids = text(header, "SOPInstanceUID"), text(header, "SeriesInstanceUID")
        image = Image(file, header, kind, syntax, pixels_at, shape, *uids)
        return [_frame(image, index) for index in range(count)]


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
        acquisition=number(header, "AcquisitionNumber", 0),
        instance=number(header, "InstanceNumber", 0),
    )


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
