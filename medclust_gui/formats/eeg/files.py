"""The files of one recording: finding them whatever their letter case, and noticing a change."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from threading import Lock

from medclust_gui.jobs.digests import files_digest
from medclust_gui.jobs.errors import FileError

CHANGED = "it was changed, moved or cut short after it was opened. Open it again."


def beside(path: Path, *names: str) -> Path | None:
    """The first of these files that lies in the same folder. A name that is only an ending stands for a namesake."""
    wanted = [path.stem + name if name.startswith(".") else PureWindowsPath(name).name for name in names if name]
    for name in filter(None, wanted):
        if path.with_name(name).is_file():
            return path.with_name(name)
        others = sorted(each for each in path.parent.iterdir() if each.name.casefold() == name.casefold())
        if others and others[0].is_file():
            return others[0]
    return None


def companion(path: Path, stated: str, *endings: str) -> Path | None:
    """The file that a header names. Files that were renamed together go by their own name, which the header lacks."""
    ending = PureWindowsPath(stated).suffix
    named, namesake = beside(path, stated), beside(path, ending, *endings)
    # A file of the old name may well be another patient's, if it still has a header of its own.
    if named and namesake and named != namesake and beside(named, path.suffix):
        return namesake
    return named or namesake


def linked(folder: Path, files: Mapping[str, Path | None]) -> Path | None:
    """Links to the files under the names that MNE looks for, and the first of them.

    None where links cannot be made, as on Windows, whose file names ignore case anyway.
    """
    try:
        for name, file in files.items():
            if file:
                (folder / name).symlink_to(file.resolve())
    except OSError:
        return None
    return folder / next(iter(files))


def stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


class Watch:
    """Samples are read when they are needed, so the files must stay those that were hashed."""

    def __init__(self, stamps: Mapping[Path, tuple[int, ...] | None]) -> None:
        self._stamps, self._digest, self._changed, self._lock = dict(stamps), "", False, Lock()

    def digest(self) -> str:
        self._digest = self._digest or files_digest(list(self._stamps))
        self.check()
        return self._digest

    def check(self) -> None:
        with self._lock:
            now = {path: stamp(path) for path in self._stamps}
            touched = next((path for path in now if now[path] != self._stamps[path]), None)
            if touched and not self._changed and None not in now.values():
                # A backup or a new permission touches a file without changing it.
                self._changed = not self._digest or files_digest(list(now)) != self._digest
                if not self._changed:
                    self._stamps, touched = now, None
            if touched:
                raise FileError(touched, CHANGED)
