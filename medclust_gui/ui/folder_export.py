"""Writes the plots and tables of one panel into a new folder."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from medclust_gui.jobs.files import free_path, staged
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui import dialogs
from medclust_gui.ui.session import Session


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
