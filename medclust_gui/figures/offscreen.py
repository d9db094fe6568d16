"""Lets the command line draw without a display."""

from threading import Lock

from PySide6.QtWidgets import QApplication

_creation = Lock()


def ensure_application() -> None:
    """Qt has no fonts until an application exists. PySide keeps it alive until the process ends."""
    with _creation:
        if QApplication.instance() is None:
            QApplication(["medclust", "-platform", "offscreen"])
