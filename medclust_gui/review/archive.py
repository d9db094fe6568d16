"""A zip of one JSON document and the arrays it points to. Nothing in it is ever executed."""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass
from math import prod
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.files import staged

T = TypeVar("T")

DOCUMENT, CHECKSUM = "project.json", "checksum.txt"
MAX_DOCUMENT_BYTES = 256 * 2**20
MAX_ARRAY_BYTES = 8 * 2**30  # of all arrays together
PACKED_BELOW_BYTES = 2**14  # a wide table has thousands of small arrays, and a member for each is slow


@dataclass
class _Member:
    """One large array, or small ones of one type end to end."""

    name: str
    parts: list[np.ndarray] = field(default_factory=list)
    size: int = 0


def write_archive(path: Path, document: object, private: bool = False) -> None:
    """Store nested dataclasses. An array that occurs twice is stored once."""
    pointers: dict[int, tuple[np.ndarray, dict[str, Any]]] = {}  # by id; holding the array keeps its id taken
    members: list[_Member] = []
    packs: dict[np.dtype, _Member] = {}

    def new_member() -> _Member:
        members.append(_Member(f"arrays/{len(members)}.npy.zst"))
        return members[-1]

    def store(array: np.ndarray) -> dict[str, Any]:
        if array.nbytes >= PACKED_BELOW_BYTES:
            member = new_member()
            member.parts.append(array)
            return {"array": member.name}
        if array.dtype not in packs:
            packs[array.dtype] = new_member()
        pack = packs[array.dtype]
        pack.parts.append(array.ravel())
        pack.size += array.size
        return {"array": pack.name, "start": pack.size - array.size, "shape": array.shape}

    def point_to(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a project cannot hold a {type(value).__name__}")
        if id(value) not in pointers:
            pointers[id(value)] = value, store(value)
        return pointers[id(value)][1]

    text = json.dumps(msgspec.to_builtins(document, enc_hook=point_to), ensure_ascii=True)
    with staged(path) as draft:
        draft.touch(0o600 if private else 0o666)
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(DOCUMENT, text, zipfile.ZIP_DEFLATED)
            compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
            for member in members:
                array = member.parts[0] if len(member.parts) == 1 else np.concatenate(member.parts)
                with archive.open(member.name, "w", force_zip64=True) as file, compressor.stream_writer(file) as stream:
                    np.lib.format.write_array(stream, array, allow_pickle=False)
            archive.writestr(CHECKSUM, _checksum(json.loads(text), archive))


def _checksum(document: object, archive: zipfile.ZipFile) -> str:
    """Of the values, so that laying out the JSON anew or packing the zip again does no harm."""
    arrays = {each.filename: each.CRC for each in archive.infolist() if each.filename.endswith(".npy.zst")}
    return hashlib.sha256(json.dumps([document, arrays], sort_keys=True).encode()).hexdigest()


class Archive:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, np.ndarray] = {}
        self._parts: dict[tuple[str, int, tuple[int, ...]], np.ndarray] = {}
        if archive.getinfo(DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
            raise ValueError("its description is too large")
        self.document: Any = json.loads(archive.read(DOCUMENT))

    def verify(self) -> None:
        """Its parts must agree in more ways than types can say, so a file that was edited by hand is not read."""
        with self._archive.open(CHECKSUM) as member:
            if member.read(64) != _checksum(self.document, self._archive).encode():
                raise ValueError("it was altered after it was saved")

    def convert(self, part: object, to: type[T]) -> T:
        """Check a part of the document against a type, and load its arrays. No key may be unknown or missing."""
        converted = msgspec.convert(part, to, dec_hook=lambda _, pointer: self.array(pointer))
        _check_keys(part, converted, "$")
        return converted

    def array(self, pointer: dict[str, Any] | np.ndarray) -> np.ndarray:
        """A migration may have put the array itself in place of the pointer."""
        if isinstance(pointer, np.ndarray):
            return pointer
        if pointer.keys() not in ({"array"}, {"array", "start", "shape"}):
            raise ValueError(f"an array is described by the keys {sorted(pointer)}")
        member = self._member(pointer["array"])
        if "start" not in pointer:
            return member
        start, shape = pointer["start"], tuple(pointer["shape"])
        part = member[start : start + prod(shape)].reshape(shape)
        return self._parts.setdefault((pointer["array"], start, shape), part)

    def _member(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            packed = self._archive.read(name)
            with zstandard.ZstdDecompressor().stream_reader(packed) as stream:
                np.lib.format.read_magic(stream)
                shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
            loaded = sum(array.nbytes for array in self._arrays.values())
            if loaded + np.prod(shape, dtype=float) * dtype.itemsize > MAX_ARRAY_BYTES:
                raise ValueError(f"its arrays pass the limit of {MAX_ARRAY_BYTES // 2**30} GB")
            with zstandard.ZstdDecompressor().stream_reader(packed) as stream:
                self._arrays[name] = np.lib.format.read_array(stream, allow_pickle=False)
        return self._arrays[name]


def _check_keys(stored: Any, converted: Any, place: str) -> None:
    """msgspec passes over unknown keys of a dataclass and fills missing ones with defaults, so both would go unseen."""
    if is_dataclass(converted):
        converted = {member.name: getattr(converted, member.name) for member in fields(converted)}
    if isinstance(converted, dict):
        if unknown := sorted(stored.keys() - converted.keys()):
            raise ValueError(f"{place} has the unknown key {unknown[0]!r}")
        if missing := sorted(converted.keys() - stored.keys()):
            raise ValueError(f"{place} lacks the key {missing[0]!r}")
        for key, value in converted.items():
            _check_keys(stored[key], value, f"{place}.{key}")
    elif isinstance(converted, list | tuple):
        for at, (part, value) in enumerate(zip(stored, converted, strict=True)):
            if isinstance(part, dict | list):
                _check_keys(part, value, f"{place}[{at}]")


@contextmanager
def read_archive(path: Path) -> Iterator[Archive]:
    """What goes wrong within the block is put down to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield Archive(archive)
    except (UserError, ImportError, MemoryError):  # a sound project must not be called damaged for these
        raise
    except OSError as error:
        raise FileError.from_os(path, error) from error
    except Exception as error:
        raise FileError(path, f"is damaged, or is not a MedClust project ({error}).") from error
