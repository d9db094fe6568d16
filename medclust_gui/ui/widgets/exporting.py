"""Asks where to write one panel's results, and writes them there without touching any input."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import free_path, staged
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs


def export_into_new_folder(
    asker: QWidget, session: Session, name: str, write: Callable[[Path, Progress], object]
) -> None:
    """Ask where, and let `write` make the folder there."""
    parent = dialogs.pick_folder(asker, f"Make the folder “{name}” in")
    if parent is None:
        return

    def job(progress: Progress) -> Path:
        folder = free_path(parent / name)
        with staged(folder) as draft:
            write(draft, progress)
        return folder

    session.submit(name, job, lambda folder: session.said.emit(f"Exported to {folder}"), essential=True)


def export_as_file(
    asker: QWidget, session: Session, suggestion: str, write: Callable[[Path], object], source: Path | None = None
) -> None:
    """`source` is an input besides the open case."""
    path = dialogs.pick_new_file(asker, "Save as", suggestion)
    if path is None:
        return
    inputs = [each.resolve() for each in (source, session.study.origin.path) if each]

    def job(_: Progress) -> None:
        if path.exists() and any(map(path.resolve().is_relative_to, inputs)):
            raise FileError(path, "is part of the input, and input is never overwritten.")
        with staged(path) as draft:
            write(draft)

    session.submit("export", job, lambda _: session.said.emit(f"Saved {path}"), essential=True)
