"""The files under a path, on disk or inside a zip, and which image format each holds."""

import errno
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any, cast

from medclust_gui.jobs.errors import FileError, UserError

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_DEPTH = 32
MAX_FILES = 200_000
MAX_ZIP_BYTES = 16 * 2**30
MAX_ZIP_RATIO = 200  # CT deflates about threefold
SMALL_ZIP_BYTES = 256 * 2**20  # any ratio is harmless below this, and masks or drawn phantoms reach high ones

CUT_SHORT = "it is cut short: part of its image is missing."
TOO_LARGE = "it needs more memory than is free, or is damaged."

NIFTI_SUFFIXES = (".nii", ".nii.gz")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")


class Format(Enum):
    DICOM = auto()
    NIFTI = auto()
    NRRD = auto()
    METAIMAGE = auto()
    PICTURE = auto()
    ZIP = auto()
    OTHER = auto()


_HEADER_SUFFIXES = {
    Format.NIFTI: (".hdr", ".hdr.gz"),
    Format.NRRD: (".nrrd", ".nhdr"),
    Format.METAIMAGE: (".mha", ".mhd"),
}
VOLUME_FORMATS = tuple(_HEADER_SUFFIXES)
VOLUME_SUFFIXES = sum(_HEADER_SUFFIXES.values(), NIFTI_SUFFIXES)


@dataclass(frozen=True)
class ScanFile:
    path: Path  # for a member of a zip: the zip's path, then the member's
    archive: "ZipFile | None" = None
    member: str = ""

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.archive is None else self.archive.getinfo(self.member).file_size

    @property
    def on_disk(self) -> Path:
        return self.path if self.archive is None else Path(str(self.archive.filename))

    @contextmanager
    def open(self) -> Iterator["io.BufferedReader[Any]"]:
        """A seekable stream. Whatever goes wrong while it is parsed becomes an error that names the file."""
        with blamed_on(self.path):
            raw = self.path.open("rb", buffering=0) if self.archive is None else self.archive.open(self.member)
            with io.BufferedReader(cast(io.RawIOBase, raw)) as stream:
                yield stream

    def companion(self, *names: str) -> "ScanFile":
        """The first of these files that lies beside this one, in any letter case. A header's paths are not followed."""
        if self.archive is None:
            exact = self.path.parent / PureWindowsPath(names[0]).name
            beside = [ScanFile(exact)] if exact.is_file() else folder_entries(self.path.parent)[0]
        else:
            folder = PurePosixPath(self.member).parent
            members = (PurePosixPath(name) for name in self.archive.namelist())
            beside = [
                ScanFile(self.path.with_name(m.name), self.archive, str(m)) for m in members if m.parent == folder
            ]
        for name in (PureWindowsPath(name).name for name in names):
            alike = [file for file in beside if file.path.name.lower() == name.lower()]
            if alike:
                return next((file for file in alike if file.path.name == name), alike[0])
        raise FileError(self.path, f"the file with its voxels, {PureWindowsPath(names[0]).name}, is not beside it.")

    def header(self) -> "ScanFile":
        """The header that this data file belongs to, or else this file."""
        stem = re.sub(r"\.(img|z?raw)(\.gz|\.bz2)?$", "", self.path.name, flags=re.IGNORECASE)
        with suppress(FileError):
            if stem != self.path.name:
                return self.companion(*(stem + suffix for suffix in (".hdr", ".hdr.gz", ".mhd", ".nhdr")))
        return self

    def format(self) -> Format:
        """By content for DICOM, whose files go by any name; by name for the rest."""
        name = self.path.name.lower()
        if name.endswith(NIFTI_SUFFIXES):
            return Format.NIFTI
        with self.open() as stream:
            head = stream.read(132)
        # Old archives leave out the preamble and begin with a low element of group 2 or 8.
        if head[128:] == b"DICM" or re.match(rb"[\x02\x08]\0[\0-\x18]\0([A-Z]{2}|[\0-\x7f]\0\0\0)", head):
            return Format.DICOM
        if head and (bytes(128) + b"DICM").startswith(head):  # cut off within the preamble
            return Format.DICOM
        for kind, suffixes in _HEADER_SUFFIXES.items():
            if name.endswith(suffixes):
                return kind
        if name.endswith(PICTURE_SUFFIXES):
            return Format.PICTURE
        return Format.ZIP if name.endswith(".zip") else Format.OTHER


def on_disk(files: Iterable[ScanFile]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(file.on_disk for file in files))


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Parsers raise all kinds of errors on damaged bytes, and their messages may quote a patient's details."""
    try:
        yield
    except UserError:
        raise
    except MemoryError:
        raise FileError(path, TOO_LARGE) from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # a wild offset makes a seek invalid
            raise FileError.from_os(path, error) from None
        raise FileError(path, "it is damaged or cut short.") from None


def folder_entries(folder: Path) -> tuple[list[ScanFile], list[Path]]:
    """The files and the folders directly in a folder, in natural order."""
    with blamed_on(folder), os.scandir(folder) as found:
        entries = sorted((entry for entry in found if not _is_hidden(entry.name)), key=lambda e: _natural(e.name))
    files = [ScanFile(Path(entry)) for entry in entries if entry.is_file()]
    return files, [Path(entry) for entry in entries if entry.is_dir() and os.access(entry, os.R_OK | os.X_OK)]


def walk(root: Path) -> Iterator[tuple[Path, list[ScanFile]]]:
    """Each folder under `root` with its files, parents first. Links are followed, each folder once."""
    waiting, seen, count = [root], set(), 0
    while waiting:
        folder = waiting.pop()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        if len(folder.parts) - len(root.parts) > MAX_DEPTH:
            raise FileError(root, f"its folders are nested more than {MAX_DEPTH} deep.")
        files, folders = folder_entries(folder)
        count += len(files) + len(folders)
        _check_count(root, count)
        waiting += reversed(folders)
        yield folder, files


def zip_members(path: Path) -> list[ScanFile]:
    """Members are unpacked in memory as they are read, so no copy of a patient's data is left on disk."""
    from zipfile import ZipFile

    from medclust_gui.jobs.zips import check_zip

    with blamed_on(path):
        archive = ZipFile(path)
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    _check_count(path, len(members))
    try:
        check_zip(archive, min(MAX_ZIP_BYTES, max(SMALL_ZIP_BYTES, MAX_ZIP_RATIO * path.stat().st_size)))
    except UserError as error:
        raise FileError(path, str(error)) from None
    return [
        ScanFile(path / name.lstrip("/"), archive, name)
        for name in sorted({member.filename for member in members}, key=_natural)
        if not any(map(_is_hidden, name.split("/")))
    ]


def _check_count(path: Path, count: int) -> None:
    if count > MAX_FILES:
        raise FileError(path, f"it holds more than {MAX_FILES:,} files. Choose a smaller part of it.")


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def _natural(name: str) -> list[str]:
    """Sorts slice 2 before slice 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.lower()), name]
