"""A case on its way into the window."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class Arrival:
    study: "Study"
    path: Path | None = None  # what the user opened; None for a demo or an autosave
    project: Path | None = None  # where Save writes
    stamp: str = ""  # of that file before it was read
    unsaved: bool = False
    autosave: Path | None = None  # the one that it was recovered from


def stamp_of(path: Path) -> str:
    """Changes whenever the file is written. Empty if there is no such file."""
    try:
        found = path.stat()
    except OSError:
        return ""
    return f"{found.st_mtime_ns} {found.st_size}"
