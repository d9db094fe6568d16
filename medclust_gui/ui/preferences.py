"""What the window remembers between launches: its layout, recent files, the reviewer's name and names typed."""

import json

from PySide6.QtCore import QSettings

from medclust_gui.jobs.files import private_folder

NAMES_KEPT = 30  # for each kind of data


def preferences() -> QSettings:
    """Where nothing can be written, nothing is remembered."""
    try:
        name = str(private_folder("preferences") / "window.ini")
    except OSError:
        name = ""
    return QSettings(name, QSettings.Format.IniFormat)


def typed_names(kind: str) -> list[str]:
    """The latest first. As JSON, because Qt reads a list of one name back as a text."""
    return json.loads(str(preferences().value(f"names/{kind}", "[]")))


def remember_name(kind: str, name: str) -> None:
    names = list(dict.fromkeys([name, *typed_names(kind)]))
    preferences().setValue(f"names/{kind}", json.dumps(names[:NAMES_KEPT]))
