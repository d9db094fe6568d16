"""What the window remembers between launches: its layout, recent files and the reviewer's name."""

from PySide6.QtCore import QSettings

from medclust_gui.jobs.files import private_folder


def preferences() -> QSettings:
    """Where nothing can be written, nothing is remembered."""
    try:
        name = str(private_folder("preferences") / "window.ini")
    except OSError:
        name = ""
    return QSettings(name, QSettings.Format.IniFormat)
