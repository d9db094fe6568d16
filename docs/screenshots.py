"""Draws the manual's screenshots from the synthetic demos: `.venv/bin/python docs/screenshots.py`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from medclust_gui.ui.shell.app import prepared_window
from medclust_gui.ui.shell.main_window import MainWindow

IMAGES = Path(__file__).with_name("images")
# File name, kind of demo, and the keys of the menu entries to choose first.
SHOTS = (("ct", "ct", ()), ("ct-mirror", "ct", ("M", "2")), ("eeg", "eeg", ()), ("table", "table", ()))


def settle(window: MainWindow) -> None:
    loop = QEventLoop()
    while True:
        QTimer.singleShot(300, loop.quit)
        loop.exec()
        if window.workers.idle:
            return


def choose(window: MainWindow, key: str) -> None:
    entries = [entry for menu in window.menus.values() for entry in menu.actions()]
    entries += [inner for entry in entries if entry.menu() for inner in entry.menu().actions()]
    next(entry for entry in entries if entry.shortcut().toString() == key).trigger()


def main() -> None:
    window = prepared_window(QApplication(["medclust", "-platform", "offscreen"]))
    window.resize(1366, 768)
    window.docks.reset()
    IMAGES.mkdir(exist_ok=True)
    for name, kind, keys in SHOTS:
        window.opener.open_demo(kind)
        settle(window)
        for key in keys:
            choose(window, key)
        settle(window)
        window.grab().save(str(IMAGES / f"{name}.png"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MEDCLUST_HOME"] = home
        main()
