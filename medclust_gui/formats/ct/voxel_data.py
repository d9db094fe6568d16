"""The block of voxels behind a NIfTI, NRRD or MetaImage header."""

import bz2
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import prod
from typing import Any, BinaryIO

import numpy as np
from isal import igzip, isal_zlib
from nibabel.nifti1 import Nifti1Header

from medclust_gui.formats.ct.files import CUT_SHORT, ScanFile
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

MAX_HEADER_BYTES = 2**26  # with its extensions
MAX_TRAILING_BYTES = 512
MAX_DEFLATE_RATIO = 1032
AT_THE_END = -1  # as `skip`: the voxels are the file's last bytes
MANY_FILES = "its voxels are spread over many files. Save it as one."
NO_ORIENTATION = "it gives no orientation"
PLACEHOLDER = "its orientation is the identity, which programs write when they know none"


@dataclass(frozen=True, eq=False)
class VoxelData:
    file: ScanFile
    dtype: np.dtype
    shape: tuple[int, ...]  # as the file runs: k, j, i
    volumes: int = 1
    interleaved: bool = False  # each voxel holds its value in every volume
    packing: str = ""  # "gzip", "zlib" or "bzip2"
    start: int = 0  # bytes before the packed stream
    skip: int = 0  # bytes before the voxels, once unpacked

    @property
    def size(self) -> int:
        return prod(self.shape) * self.volumes * self.dtype.itemsize

    def planes(self, progress: Progress = SILENT) -> Iterator[np.ndarray]:
        """Each k of each volume in turn, so that float64 is never held whole. [j, i, volume] if interleaved."""
        shape = (*self.shape[1:], self.volumes) if self.interleaved else self.shape[1:]
        count = self.shape[0] * (1 if self.interleaved else self.volumes)
        with unpacked(self.file, self.packing, self.start) as stream:
            stream.read(max(self.file.size - self.start - self.size, 0) if self.skip == AT_THE_END else self.skip)
            for done in range(count):
                progress(done / count, "Reading slices")
                plane = np.empty(shape, self.dtype)
                if stream.readinto(plane.data.cast("B")) < plane.nbytes:  # type: ignore[attr-defined]
                    raise FileError(self.file.path, CUT_SHORT)
                yield plane
            # Reading to the end also has the checksum tested.
            if len(stream.read(MAX_TRAILING_BYTES)) == MAX_TRAILING_BYTES:
                raise FileError(self.file.path, "it is damaged: it holds more voxels than its header says.")

    def whole(self, progress: Progress = SILENT) -> np.ndarray:
        """[volume, k, j, i]"""
        planes = np.stack(list(self.planes(progress)))
        return np.moveaxis(planes, -1, 0) if self.interleaved else planes.reshape(self.volumes, *self.shape)


@dataclass(frozen=True, eq=False)
class Described:
    """What a header says."""

    data: VoxelData
    ras: np.ndarray  # (4, 4): from (i, j, k, 1) to millimetres
    doubt: str = ""  # why left and right are unknown; empty if they are known
    notes: tuple[str, ...] = ()
    scaling: tuple[float, float] = (1.0, 0.0)
    header: Nifti1Header | None = None
    segments: dict[tuple[int, int], str] = field(default_factory=dict)  # names, by volume and value


@contextmanager
def unpacked(file: ScanFile, packing: str, start: int = 0) -> Iterator[BinaryIO]:
    openers: dict[str, Any] = {"gzip": igzip.open, "bzip2": bz2.open, "zlib": lambda s: io.BufferedReader(_Zlib(s))}
    with file.open() as stream:
        stream.seek(start)
        yield openers[packing](stream) if packing else stream


def header_lines(file: ScanFile) -> Iterator[tuple[str, int]]:
    """Each line of a text header, with the place where the next begins."""
    with file.open() as stream:
        while stream.tell() < MAX_HEADER_BYTES and (line := stream.readline(MAX_HEADER_BYTES)):
            yield line.decode(errors="surrogateescape").strip(), stream.tell()


class _Zlib(io.RawIOBase):
    """A zlib stream (RFC 1950) as a file, which the standard library offers only for gzip."""

    def __init__(self, packed: BinaryIO) -> None:
        self._packed, self._inflater = packed, isal_zlib.decompressobj(32 + isal_zlib.MAX_WBITS)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self._inflater.eof:
            more = self._inflater.unconsumed_tail or self._packed.read(2**17)
            data = self._inflater.decompress(more, len(buffer))
            if not (more or data or self._inflater.eof):
                raise EOFError
        buffer[: len(data)] = data
        return len(data)
