"""Writing that either happens whole or not at all, and the user's own folder."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from locket import LockError, lock_file

from medclust_gui.jobs.errors import FileError

DRAFT_PREFIX = ".medclust-partial-"
SUMMARY = "summary.json"
_LOCK = ".in-use"  # held by the writer, and let go by the system however the writer ends
_BEGINNING_S = 60  # a folder that holds no draft yet may be about to be locked
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def private_folder(name: str) -> Path:
    """A folder of MedClust's own that only this user can read. MEDCLUST_HOME moves them all."""
    from platformdirs import user_data_path

    folder = Path(os.environ.get("MEDCLUST_HOME") or user_data_path("MedClust", appauthor=False)) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def holds_a_result(folder: Path) -> bool:
    """Whether it is an export. Two files tell, since other programs leave a summary.json beside their data too."""
    return all(os.path.isfile(folder / name) for name in (SUMMARY, "status.csv"))  # noqa: PTH113 (never raises)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a private path at which to make a file or folder, which takes `target`'s place if all goes well."""
    with drafted(target) as draft:
        yield draft
        put_in_place(draft, target)


@contextmanager
def drafted(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`. Whatever is still there afterwards is removed."""
    staging = target.parent / f"{DRAFT_PREFIX}{os.urandom(6).hex()}"
    try:
        sweep_drafts(target.parent)
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, staging, ignore_errors=True)
            # On Windows 0o700 cuts off the folder's permissions, and a result would keep that when it is moved out.
            staging.mkdir(0o777 if os.name == "nt" else 0o700)
            with suppress(OSError):  # some network drives have no locks; nobody sweeps there either
                stack.enter_context(lock_file(str(staging / _LOCK)))
            yield staging / target.name
    except Exception as error:
        if cause := _failure_to_write(error):
            raise FileError.from_os(target, cause, "written") from error
        raise


def _failure_to_write(error: BaseException) -> OSError | None:
    """Libraries wrap a full disk in errors of their own."""
    link: BaseException | None = error
    while link is not None:
        if isinstance(link, OSError) and link.errno in _NO_ROOM:
            return link
        link = link.__cause__ or link.__context__
    return error if isinstance(error, OSError) else None


def put_in_place(draft: Path, target: Path) -> None:
    """Move a path that `drafted` gave, replacing what is there."""
    if draft.is_file():
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        if target.exists():
            shutil.copymode(target, draft)
    elif target.is_dir():
        discard_with(draft, target)
    draft.replace(target)


def discard_with(draft: Path, folder: Path) -> None:
    """Take a folder out of sight in one step. It is removed when the drafting ends."""
    folder.rename(free_path(draft.with_name(".replaced")))


def sweep_drafts(folder: Path) -> None:
    """Remove what a kill or a power cut left half written, which may name a patient."""
    for staging in folder.glob(f"{DRAFT_PREFIX}*"):
        with suppress(OSError, LockError):
            begun = any(each.name != _LOCK for each in staging.iterdir())
            if staging.is_symlink() or (not begun and time.time() - staging.stat().st_mtime < _BEGINNING_S):
                continue
            with lock_file(str(staging / _LOCK), timeout=0):
                pass
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """For a short look at a results folder and the change that follows, which no other command may come between."""
    with ExitStack() as stack:
        with suppress(OSError):  # a command still works where its own folder cannot be written
            stack.enter_context(lock_file(str(private_folder("locks") / "results")))
        yield


def free_path(path: Path) -> Path:
    """`path`, or the first of `path-2`, `path-3`, ... that does not exist."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_name(f"{path.name}-{number}")
    return candidate
