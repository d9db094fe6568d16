"""Replaces PyInstaller's hook, which takes every plugin and so brings in GTK and modules of Qt that are GPL-only."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

WANTED = (
    *("qxcb.", "qwayland", "qwindows", "qcocoa", "qoffscreen"),  # platforms
    *("xdg-shell", "bradient", "qxdgdesktopportal"),  # Wayland's window frames, and the desktop's own file dialog
    *("composeplatform", "ibusplatform"),  # typing accents and East Asian scripts
    *("qsvg", "qjpeg"),  # icons, and the pictures in a PDF
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in binaries
    if "plugins" not in Path(folder).parts or Path(source).name.removeprefix("lib").startswith(WANTED)
]
