"""Keys that change whenever something that a result depends on does. Hashes, since a path can name the patient."""

import hashlib
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files as package_files
from itertools import islice
from pathlib import Path

from medclust_gui import __version__
from medclust_gui.formats.ct.files import Format, ScanFile, folder_entries, walk
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import holds_a_result

RECEIPT = ".medclust-receipt.json"
SPREADSHEET_STEM = "medclust-batch"
MAX_LISTED = 100_000  # so that a whole disk given by mistake is left to the reader, which refuses it
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}
_NO_PART_IN_RESULTS = {"__pycache__", "ui", "icons"}


def key_of(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()


@cache
def software_key() -> str:
    """Of the code and the weights themselves, which can change under one version number."""
    checksum = 0
    for package in ("medclust_gui", "medclust_resources"):
        for home, folders, names in os.walk(str(package_files(package))):
            folders[:] = sorted(set(folders) - _NO_PART_IN_RESULTS)
            for name in sorted(names):
                with open(f"{home}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (pathlib is slower)
                    checksum = zlib.crc32(file.readall(), checksum)
    frozen = state_of([Path(sys.executable)])[0] if getattr(sys, "frozen", False) else ""  # it holds the code
    return key_of(__version__, str(checksum), frozen)


def state_of(files: Iterable[Path]) -> tuple[str, int]:
    """A key that changes when one of these is written, replaced or removed, and the bytes of them all."""
    lines, size = [], 0
    for file in islice(files, MAX_LISTED):
        with suppress(OSError):  # the reader says what is wrong with it
            stat = file.stat()
            # Unpacking or copying can give another patient's slices the very same size and time of writing.
            lines.append(f"{file.name} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
            size += stat.st_size
    return key_of(*sorted(lines)), size


def files_of(path: Path, with_results: bool = False) -> Iterator[Path]:
    """What a reader may look at: a folder's files, a slice's neighbours, or the file itself."""
    with suppress(FileError, OSError):
        if path.is_dir() or path.name.upper() == "DICOMDIR":
            yield from _files_under(path if path.is_dir() else path.parent, with_results)
        elif ScanFile(path).format() is Format.DICOM:
            yield from (file.path for file in folder_entries(path.parent)[0] if file.format() is Format.DICOM)
        else:
            yield path


def _files_under(folder: Path, with_results: bool) -> Iterator[Path]:
    results: list[Path] = []
    for home, files in walk(folder):
        if results and home.is_relative_to(results[-1]):
            continue
        if home != folder and not with_results and holds_a_result(home):
            results.append(home)
            continue
        paths = (file.path for file in files if file.path.name not in _LEFT_BY_FILE_MANAGERS)
        yield from (path for path in paths if not path.name.startswith(SPREADSHEET_STEM))


def result_key(folder: Path) -> str:
    """Changes whenever a file in a result is added, removed or written, but not when the result is moved."""
    lines = []
    for home, _, names in os.walk(folder):
        for file in (Path(home, name) for name in names if name != RECEIPT and name not in _LEFT_BY_FILE_MANAGERS):
            with suppress(OSError):
                stat = file.stat()
                lines.append(f"{os.sep}{file.relative_to(folder)} {stat.st_size} {stat.st_mtime_ns}")
    return key_of(*sorted(lines))
