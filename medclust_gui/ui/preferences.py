"""What the window remembers between launches: its layout, recent files and the reviewer's name."""

from PySide6.QtCore import QSettings

from medclust_gui.jobs.files import private_folder


def preferences() -> QSettings:
    return QSettings(str(private_folder("preferences") / "window.ini"), QSettings.Format.IniFormat)
