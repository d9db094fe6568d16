"""Reads the pixels of DICOM frames."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from pydicom.encaps import generate_frames
from pydicom.uid import JPEGLossless, JPEGLosslessSV1

from medclust_gui.ct.volume import AIR_HU
from medclust_gui.formats.ct.dicom import decoder
from medclust_gui.formats.ct.dicom.header import Frame, Image, open_data_set
from medclust_gui.formats.ct.dicom.lossless_jpeg import has_bits_to_spare
from medclust_gui.formats.ct.dicom.tags import short, text
from medclust_gui.formats.ct.files import CUT_SHORT, blamed_on
from medclust_gui.formats.ct.hounsfield import range_problem, to_hounsfield
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress

LOSSLESS_JPEG = (JPEGLossless, JPEGLosslessSV1)
FEW_FRAMES = 8  # an encoder that pads its streams oddly does so on far more than one in this many


def read_hounsfield(path: Path, frames: Sequence[Frame], out: np.ndarray, progress: Progress) -> None:
    """Fill `out[i]` with the HU of `frames[i]`."""
    places: dict[Image, dict[int, int]] = defaultdict(dict)
    for place, frame in enumerate(frames):
        places[frame.image][frame.index] = place

    doubted: list[Image] = []

    def read(image: Image) -> int:
        impossible = 0
        for done, (index, stored) in enumerate(stored_planes(image, sorted(places[image]), doubted)):
            if len(places) == 1:
                progress(done / len(frames), "Reading slices")
            frame, plane = frames[places[image][index]], out[places[image][index]]
            with blamed_on(image.file.path):
                padding = _padding(frame, stored)
            if padding is not None:
                stored = np.where(padding, stored.min(), stored)
            impossible += to_hounsfield(stored, *frame.scaling, plane)
            if padding is not None:
                plane[padding] = AIR_HU
        return impossible

    if problem := range_problem(sum(thread_map(read, list(places), progress, "Reading slices")), out.size):
        raise FileError(path, problem)
    if 0 < len(doubted) <= len(frames) / FEW_FRAMES:
        raise _undecodable(doubted[0])


def stored_planes(
    image: Image, indices: Sequence[int], doubted: list[Image] | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """The stored values of these frames, which must ascend. `doubted` gains the image for each that may be damaged."""
    with _open_pixels(image) as stream:
        if short(image.header, "SamplesPerPixel") != 1:
            raise FileError(image.file.path, "it is a colour picture.")
        if image.syntax.is_encapsulated:
            for index, plane, encoded in _compressed_planes(image, stream, indices):
                if doubted is not None and image.syntax in LOSSLESS_JPEG and has_bits_to_spare(encoded, plane):
                    doubted.append(image)
                yield index, plane
        else:
            read_plane = _native_reader(image, stream)
            yield from ((index, read_plane(index)) for index in indices)
        if image.file.archive is not None and indices[-1] == image.shape[0] - 1:
            while stream.read(2**20):  # a zip checks a member's CRC only at its end
                pass


@contextmanager
def _open_pixels(image: Image) -> Iterator[BinaryIO]:
    if not image.syntax.is_transfer_syntax:
        raise FileError(image.file.path, "its pixels are stored in a private or unknown transfer syntax.")
    if image.syntax.is_deflated:
        with open_data_set(image.file) as (_, _, stream):
            yield stream
    else:
        with image.file.open() as stream:
            yield stream


def _native_reader(image: Image, stream: BinaryIO) -> Callable[[int], np.ndarray]:
    header, (_, rows, columns) = image.header, image.shape
    allocated, used = short(header, "BitsAllocated"), short(header, "BitsStored")
    unused = allocated - used
    bits = rows * columns * allocated
    if not 0 < used <= allocated or (unused and header.get("HighBit") not in (None, used - 1, allocated - 1)):
        raise FileError(image.file.path, "it is damaged: its Bits Stored or High Bit is impossible.")
    kind = ("<" if image.syntax.is_little_endian else ">") + "ui"[short(header, "PixelRepresentation")]

    def read_plane(index: int) -> np.ndarray:
        first, skipped = divmod(index * bits, 8)
        stream.seek(image.pixels_at + first)
        data = np.empty((skipped + bits + 7) // 8, np.uint8)
        if stream.readinto(data) < data.size:  # type: ignore[attr-defined]
            raise FileError(image.file.path, CUT_SHORT)
        if allocated == 1:
            return np.unpackbits(data, bitorder="little")[skipped : skipped + bits].reshape(rows, columns)
        stored = data.view(f"{kind}{allocated // 8}").reshape(rows, columns)
        if unused:  # these bits may hold anything (PS3.5 8.1.1)
            stored <<= unused
            stored >>= unused
        return stored

    return read_plane


def _compressed_planes(
    image: Image, stream: BinaryIO, indices: Sequence[int]
) -> Iterator[tuple[int, np.ndarray, bytes]]:
    header, (count, rows, columns) = image.header, image.shape
    stream.seek(image.pixels_at)
    options = {
        "number_of_frames": 1,
        "samples_per_pixel": 1,
        "rows": rows,
        "columns": columns,
        "bits_allocated": short(header, "BitsAllocated"),
        "bits_stored": short(header, "BitsStored"),
        "pixel_representation": short(header, "PixelRepresentation"),
        "photometric_interpretation": text(header, "PhotometricInterpretation"),
    }
    wanted = set(indices)
    for index, encoded in enumerate(islice(generate_frames(stream, number_of_frames=count), indices[-1] + 1)):
        if index in wanted:
            wanted.remove(index)
            decoded = decoder.decode(encoded, str(image.syntax), options)
            if decoded is None:
                raise _undecodable(image)
            yield index, np.frombuffer(*decoded).reshape(rows, columns), encoded
    if wanted:
        raise FileError(image.file.path, CUT_SHORT)


def _undecodable(image: Image) -> FileError:
    return FileError(image.file.path, f"its compressed image ({image.syntax.name}) is damaged or cannot be decoded.")


def _padding(frame: Frame, stored: np.ndarray) -> np.ndarray | None:
    """Declared padding (PS3.3 C.7.5.1.1.2) that would pass for matter. Only what touches a corner can be padding."""
    header, (slope, intercept) = frame.image.header, frame.scaling
    if int(stored[0, 0]) * slope + intercept <= AIR_HU or header.get("PixelPaddingValue") is None:
        return None
    import cv2

    ends = [header.PixelPaddingValue, header.get("PixelPaddingRangeLimit", header.PixelPaddingValue)]
    low, high = np.sort(np.array(ends).astype(stored.dtype))  # the tag's sign is often not that of the pixels
    _, regions = cv2.connectedComponents(((stored >= low) & (stored <= high)).view(np.uint8), connectivity=4)
    corners = regions[[0, 0, -1, -1], [0, -1, 0, -1]]
    return np.isin(regions, corners[corners > 0])
