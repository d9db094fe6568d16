"""Reads the pixels of DICOM frames."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from pydicom.encaps import generate_frames

from medclust_gui.ct.volume import AIR_HU
from medclust_gui.formats.ct import FIRST_EDITION
from medclust_gui.formats.ct.dicom import decoder
from medclust_gui.formats.ct.dicom.header import Frame, Image, open_data_set
from medclust_gui.formats.ct.dicom.lossless_jpeg import Ending, first_damaged
from medclust_gui.formats.ct.dicom.stacks import Stack
from medclust_gui.formats.ct.dicom.tags import short, tag, text
from medclust_gui.formats.ct.files import CUT_SHORT, blamed_on
from medclust_gui.formats.ct.hounsfield import WRAPPED, at_corners, range_problem, to_hounsfield, unwrapped
from medclust_gui.formats.ct.limits import size_problem
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.parallel import thread_count, thread_map
from medclust_gui.jobs.progress import Progress

OFFSET_TISSUE = 500  # soft tissue lies near 1000 when an intercept of -1000 or so is left out
NO_INTERCEPT = "it has no Rescale Intercept, and without one its values are not Hounsfield units."


def read_hounsfield(path: Path, frames: Sequence[Frame], out: np.ndarray, progress: Progress) -> tuple[str, ...]:
    """Fill `out[i]` with the HU of `frames[i]`, and return notes on what had to be put right."""
    places: dict[Image, dict[int, int]] = defaultdict(dict)
    for place, frame in enumerate(frames):
        places[frame.image][frame.index] = place
    # Each thread gets a run of files, or of one file's frames.
    pieces = [(image, sorted(own)) for image, own in places.items()]
    if len(pieces) == 1 and pieces[0][0].syntax.is_transfer_syntax and pieces[0][0].syntax.is_encapsulated:
        image, indices = pieces[0]
        pieces = [(image, run.tolist()) for run in np.array_split(indices, min(thread_count(), len(indices)))]
    runs = [pieces[start :: thread_count()] for start in range(min(thread_count(), len(pieces)))]
    endings: list[tuple[Image, Ending]] = []
    outcomes: list[tuple[int, bool]] = []
    failures: dict[int, BaseException] = {}

    def read(run: list[tuple[Image, list[int]]]) -> None:
        for image, indices in run:
            try:
                for index, stored in stored_planes(image, indices, endings):
                    progress(len(outcomes) / len(frames), "Reading slices")
                    place = places[image][index]
                    with blamed_on(image.file.path):
                        outcomes.append(_convert(frames[place], stored, out[place]))
            except FileError as error:
                failures[places[image][indices[0]]] = error
            if failures:
                return

    thread_map(read, runs)
    if failures:
        raise failures[min(failures)]
    endings.sort(key=lambda entry: entry[0].file.path)
    if (damaged := first_damaged([ending for _, ending in endings])) is not None:
        raise _undecodable(endings[damaged][0])
    if problem := range_problem(sum(impossible for impossible, _ in outcomes), out.size):
        raise FileError(path, problem)
    if not frames[0].rescale and frames[0].image.edition > FIRST_EDITION and _is_offset(out[len(out) // 2]):
        raise FileError(path, NO_INTERCEPT)
    return (WRAPPED,) if any(was_wrapped for _, was_wrapped in outcomes) else ()


def middle_slice(path: Path, stack: Stack, upright: bool) -> np.ndarray:
    shape = (1, *stack.shape[1:])
    if problem := size_problem(shape):
        raise FileError(path, problem)
    frame, plane = stack.frames[len(stack.frames) // 2], np.empty(shape, np.int16)
    for _, stored in stored_planes(frame.image, [frame.index]):
        with blamed_on(frame.image.file.path):
            _convert(frame, stored, plane[0])
    return (stack.order.apply(plane) if upright and stack.axial else plane)[0]


def _convert(frame: Frame, stored: np.ndarray, out: np.ndarray) -> tuple[int, bool]:
    """Fill `out` with HU. Returns how many values no CT could hold, and whether the sign was misstated."""
    padding = _padding(frame, stored)
    if padding is not None:
        stored = np.where(padding, stored.min(), stored)
    meant = None
    if frame.image.edition > FIRST_EDITION:
        meant = unwrapped(stored, short(frame.image.header, "BitsStored"), *frame.scaling)
    impossible = to_hounsfield(stored if meant is None else meant, *frame.scaling, out)
    if padding is not None:
        out[padding] = AIR_HU
    return impossible, meant is not None


def _is_offset(plane: np.ndarray) -> bool:
    """Whether the middle of a slice, where the brain should be, is as dense as bone."""
    rows, columns = (side // 3 for side in plane.shape)
    return bool(np.median(plane[rows : -rows or None, columns : -columns or None]) > OFFSET_TISSUE)


def stored_planes(
    image: Image, indices: Sequence[int], endings: list[tuple[Image, Ending]] | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """The stored values of these frames, which must ascend. `endings` gains how each compressed one ends."""
    with _open_pixels(image) as stream:
        if short(image.header, "SamplesPerPixel") != 1:
            raise FileError(image.file.path, "it is a colour picture.")
        if image.syntax.is_encapsulated:
            for index, plane, ending in _compressed_planes(image, stream, indices):
                if endings is not None:
                    endings.append((image, ending))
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
    bits = rows * columns * allocated
    high = _high_bit(image) if 0 < used <= allocated else None
    if high is None:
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
        return _stored_bits(stored, used, high)

    return read_plane


def _high_bit(image: Image) -> int | None:
    """None if the stored bits would not fit where it puts them."""
    allocated, used = short(image.header, "BitsAllocated"), short(image.header, "BitsStored")
    if used == allocated or tag("HighBit") not in image.header or image.edition == FIRST_EDITION:
        return used - 1
    high = short(image.header, "HighBit")
    return high if used - 1 <= high < allocated else None


def _stored_bits(cells: np.ndarray, used: int, high: int) -> np.ndarray:
    """Keep the `used` bits from `high` down. The rest may hold anything (PS3.5 8.1.1)."""
    allocated, below = 8 * cells.itemsize, high + 1 - used
    # Some writers give 15 as High Bit whatever they store. Their lowest bits are in use, and their highest are not.
    if below and (cells & (2**below - 1)).any() and -(2**used) <= int(cells.min()) <= int(cells.max()) < 2**used:
        high = used - 1
    if used < allocated:
        cells <<= allocated - 1 - high
        cells >>= allocated - used
    return cells


def _compressed_planes(
    image: Image, stream: BinaryIO, indices: Sequence[int]
) -> Iterator[tuple[int, np.ndarray, Ending]]:
    header, (count, rows, columns) = image.header, image.shape
    stream.seek(image.pixels_at)
    used = short(header, "BitsStored")
    high = _high_bit(image) or used - 1
    options = {
        "number_of_frames": 1,
        "samples_per_pixel": 1,
        "rows": rows,
        "columns": columns,
        "bits_allocated": short(header, "BitsAllocated"),
        "bits_stored": high + 1,
        "pixel_representation": short(header, "PixelRepresentation"),
        "photometric_interpretation": text(header, "PhotometricInterpretation"),
    }
    wanted = set(indices)
    for index, encoded in enumerate(islice(generate_frames(stream, number_of_frames=count), indices[-1] + 1)):
        if index in wanted:
            wanted.remove(index)
            decoded = decoder.decode(encoded, str(image.syntax), options, quick=image.edition > FIRST_EDITION)
            if decoded is None:
                raise _undecodable(image)
            plane, ending = decoded
            yield index, _stored_bits(plane, used, high) if high >= used else plane, ending
    if wanted:
        raise FileError(image.file.path, CUT_SHORT)


def _undecodable(image: Image) -> FileError:
    return FileError(image.file.path, f"its compressed image ({image.syntax.name}) is damaged or cannot be decoded.")


def _padding(frame: Frame, stored: np.ndarray) -> np.ndarray | None:
    """Declared padding (PS3.3 C.7.5.1.1.2) that would pass for matter. Only what touches a corner can be padding."""
    header, (slope, intercept) = frame.image.header, frame.scaling
    if int(stored[0, 0]) * slope + intercept <= AIR_HU or header.get("PixelPaddingValue") is None:
        return None
    ends = [header.PixelPaddingValue, header.get("PixelPaddingRangeLimit", header.PixelPaddingValue)]
    low, high = np.sort(np.array(ends).astype(stored.dtype))  # the tag's sign is often not that of the pixels
    return at_corners((stored >= low) & (stored <= high))
