"""Parses a DICOM file's header, once, into one `Frame` for each image that it holds."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from math import prod
from typing import BinaryIO

from pydicom.dataset import Dataset
from pydicom.filereader import read_dataset, read_preamble
from pydicom.uid import UID, CTImageStorage, ImplicitVRLittleEndian

from medclust_gui.formats.ct import EDITION, FIRST_EDITION
from medclust_gui.formats.ct.dicom.tags import (
    Numbers,
    functional_group,
    hint,
    is_uid,
    number,
    numbers,
    short,
    tag,
    text,
)
from medclust_gui.formats.ct.files import ScanFile, blamed_on
from medclust_gui.formats.ct.limits import MAX_SIDE, MAX_VOXELS, size_problem
from medclust_gui.jobs.errors import FileError

MAX_FRAMES = 8 * MAX_SIDE  # a segmentation has a frame for each segment on each slice
MAX_INFLATED_BYTES = MAX_VOXELS // 2
MAX_ELEMENT_BYTES = 2**26  # a longer element of the header is skipped
UNDEFINED_LENGTH = 0xFFFFFFFF
LAST_HEADER_TAG = 0x7FE00007  # the pixels come next
_PIXEL_TAGS = (b"\xe0\x7f\x10\0", b"\x7f\xe0\0\x10")  # little and big endian
USUAL_HEADER_BYTES = 2**14

_known_uid = lru_cache(maxsize=64)(UID)  # making one validates it


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    file: ScanFile
    header: Dataset  # everything before the pixels
    kind: UID  # the SOP class
    syntax: UID
    pixels_at: int  # where the pixel element's value begins in the data set's stream
    shape: tuple[int, int, int]  # frames, rows, columns
    uid: str
    series_uid: str
    edition: int  # of the reader

    @property
    def is_segmentation(self) -> bool:
        return tag("SegmentSequence") in self.header


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A tag that is absent gives an empty tuple."""

    image: Image
    index: int
    position: Numbers
    orientation: Numbers  # along a row, then down a column
    spacing: Numbers  # between rows, then between columns
    thickness: float  # 0 when unknown
    rescale: Numbers  # slope and intercept
    slope: float  # also where the intercept is missing
    image_type: str
    terms: str  # all that is said of what the values are: the frame's and the image's type, and the rescale type
    acquisition: tuple  # equal within one pass over the head; sorts in the order of acquiring
    instance: float

    @property
    def scaling(self) -> tuple[float, float]:
        """From stored values to HU."""
        return (self.rescale[0], self.rescale[1]) if self.rescale else (self.slope, 0)


def read_image(file: ScanFile, edition: int = EDITION) -> Image | None:
    """None for a DICOM file that is no image, such as a DICOMDIR or a dose report."""
    with open_data_set(file) as (meta, syntax, stream):
        header = _read_up_to(LAST_HEADER_TAG, syntax, stream)
        kind = _known_uid(text(header, "SOPClassUID") or text(meta, "MediaStorageSOPClassUID"))
        if tag("Rows") not in header or stream.read(4) not in _PIXEL_TAGS:
            if "CT Image" in kind.name or CTImageStorage.startswith(kind) or not len(header):
                raise FileError(file.path, "it is damaged or cut short: it holds no image.")
            return None
        count = int(number(header, "NumberOfFrames", 1))
        if not 1 <= count <= MAX_FRAMES:
            raise FileError(file.path, f"it claims {count:,} frames, and the limit is {MAX_FRAMES:,}.")
        shape = (count, short(header, "Rows"), short(header, "Columns"))
        _enter_pixels(file, header, syntax, shape, stream)
        uids = text(header, "SOPInstanceUID"), text(header, "SeriesInstanceUID")
        return Image(file, header, kind, syntax, stream.tell(), shape, *uids, edition)


def frames_of(image: Image | None) -> list[Frame]:
    if image is None:
        return []
    with blamed_on(image.file.path):
        return [_frame(image, index) for index in range(image.shape[0])]


def series_uid_so_far(file: ScanFile) -> str:
    """As much of a damaged file's series UID as can be read."""
    with suppress(FileError), open_data_set(file) as (_, syntax, stream):
        uid = text(_read_up_to(int(tag("SeriesInstanceUID")), syntax, stream), "SeriesInstanceUID")
        return uid if is_uid(uid) else ""
    return ""


@contextmanager
def open_data_set(file: ScanFile) -> Iterator[tuple[Dataset, UID, BinaryIO]]:
    """The file's meta group, its transfer syntax, and a stream at the start of its data set.

    Unlike `dcmread`, this puts a bound on what a deflated file may expand to.
    """
    with file.open() as stream:
        read_preamble(stream, force=True)
        meta = read_dataset(stream, False, True, stop_when=lambda at, *_: at >> 16 != 2)
        syntax = _known_uid(text(meta, "TransferSyntaxUID") or ImplicitVRLittleEndian)
        yield meta, syntax, _inflated(file, stream) if syntax.is_transfer_syntax and syntax.is_deflated else stream


def _read_up_to(last: int, syntax: UID, stream: BinaryIO) -> Dataset:
    # pydicom finds out by itself whether value representations are explicit, which files often misstate.
    implicit, little = syntax == ImplicitVRLittleEndian, not syntax.is_transfer_syntax or syntax.is_little_endian
    read = partial(read_dataset, stop_when=lambda at, *_: int(at) > last, defer_size=MAX_ELEMENT_BYTES)
    # It asks for its place at every element, which costs a system call unless the bytes are in memory.
    start, beginning = stream.tell(), io.BytesIO(stream.read(USUAL_HEADER_BYTES))
    with suppress(Exception):  # a longer header fails in any way at the cut
        header = read(beginning, implicit, little)
        if beginning.getbuffer()[beginning.tell() :][:4] in _PIXEL_TAGS:
            stream.seek(start + beginning.tell())
            return header
    stream.seek(start)
    return read(stream, implicit, little)


def _frame(image: Image, index: int) -> Frame:
    header = image.header
    enhanced = tag("PerFrameFunctionalGroupsSequence") in header

    def group(keyword: str) -> Dataset:
        return functional_group(header, index, keyword) if enhanced else header

    measures, rescale = group("PixelMeasuresSequence"), group("PixelValueTransformationSequence")
    intercept = numbers(rescale, "RescaleIntercept", 1)
    own_type = text(group("CTImageFrameTypeSequence"), "FrameType") if enhanced else ""
    image_type = text(header, "ImageType")
    acquisition: tuple = (hint(header, "AcquisitionNumber", 0),)
    if image.edition > FIRST_EDITION:
        content, kernel = group("FrameContentSequence"), text(group("CTReconstructionSequence"), "ConvolutionKernel")
        if enhanced:
            moment, run = content.get("TemporalPositionIndex") or 0, content.get("FrameAcquisitionNumber") or 0
            acquisition += (int(moment), text(content, "StackID").zfill(16), int(run))
        else:
            acquisition += (hint(header, "TemporalPositionIdentifier", 0), "", 0)
        acquisition += (not (own_type or image_type).startswith("ORIGINAL"), own_type or image_type, kernel)
    return Frame(
        image,
        index,
        position=numbers(group("PlanePositionSequence"), "ImagePositionPatient", 3),
        orientation=numbers(group("PlaneOrientationSequence"), "ImageOrientationPatient", 6),
        spacing=numbers(measures, "PixelSpacing", 2),
        thickness=abs(number(measures, "SliceThickness", 0) or number(measures, "SpacingBetweenSlices", 0)),
        rescale=(number(rescale, "RescaleSlope", 1), *intercept) if intercept else (),
        slope=number(rescale, "RescaleSlope", 1) if not intercept and image.edition > FIRST_EDITION else 1,
        image_type=own_type or image_type,
        terms="\\".join([own_type, image_type, text(rescale, "RescaleType")]),
        acquisition=acquisition,
        instance=hint(header, "InstanceNumber", 0),
    )


def _enter_pixels(file: ScanFile, header: Dataset, syntax: UID, shape: tuple[int, ...], stream: BinaryIO) -> None:
    """Move from the pixel element's tag to its value (PS3.5 7.1), whose length must fit the header."""
    field = stream.read(4 if header.original_encoding[0] else 8)[-4:]
    if not syntax.is_transfer_syntax or size_problem(shape[1:]):
        return  # refused with a better reason, if this series is chosen
    length = int.from_bytes(field, "little" if syntax.is_little_endian else "big")
    needed = (prod(shape) * short(header, "BitsAllocated") + 7) // 8
    if syntax.is_encapsulated:
        fits = length == UNDEFINED_LENGTH
    else:
        fits = 0 <= length - needed < max(2, shape[2]) or short(header, "SamplesPerPixel") > 1
    if not fits:
        raise FileError(file.path, "it is damaged: the amount of pixel data disagrees with its header.")


def _inflated(file: ScanFile, stream: BinaryIO) -> BinaryIO:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    data = inflater.decompress(stream.read(), MAX_INFLATED_BYTES)
    if len(data) == MAX_INFLATED_BYTES:
        raise FileError(file.path, f"it unpacks to more than the limit of {MAX_INFLATED_BYTES >> 20} MB.")
    return io.BytesIO(data)
