"""Writing that either happens whole or not at all, and the user's own folder."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from medclust_gui.jobs.errors import FileError


def private_folder(name: str) -> Path:
    """A folder of MedClust's own that only this user can read. MEDCLUST_HOME moves them all."""
    from platformdirs import user_data_path

    folder = Path(os.environ.get("MEDCLUST_HOME") or user_data_path("MedClust", appauthor=False)) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a private path at which to make a file or folder, which takes `target`'s place if all goes well."""
    prefix = f".medclust-partial-{zlib.crc32(os.fsencode(target.name)):08x}-"
    try:
        for left_by_a_kill in target.parent.glob(prefix + "*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        staging = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
        try:
            draft = staging / target.name
            yield draft
            _put_in_place(draft, target, aside=staging / "replaced.old")
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise FileError(target, f"could not be written: {error.strerror or error}.") from error


def _put_in_place(draft: Path, target: Path, aside: Path) -> None:
    if draft.is_file():
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        if target.exists():
            shutil.copymode(target, draft)
    elif target.is_dir():
        target.rename(aside)
    draft.replace(target)


def free_path(path: Path) -> Path:
    """`path`, or the first of `path-2`, `path-3`, ... that does not exist."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.name}-{number}")
    return candidate
