"""Draws the manual's screenshots from the synthetic demos: `.venv/bin/python docs/screenshots.py`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from medclust_gui.figures.case_export import export_study
from medclust_gui.ui.shell.app import prepared_window
from medclust_gui.ui.shell.main_window import MainWindow
from medclust_gui.workflows.opening import open_demo

IMAGES = Path(__file__).with_name("images")
SHOTS = ("eeg", "table", "ct")


def settle(window: MainWindow) -> None:
    loop = QEventLoop()
    while True:
        QTimer.singleShot(300, loop.quit)
        loop.exec()
        if window.workers.idle:
            return


def save(window: MainWindow, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def main(scratch: Path) -> None:
    window = prepared_window(QApplication(["medclust", "-platform", "offscreen"]))
    window.resize(1366, 768)
    window.docks.reset()
    IMAGES.mkdir(exist_ok=True)
    for kind in SHOTS:
        window.opener.open_demo(kind)
        save(window, kind)
    # The subtle demo has the same skull, so it can stand for an earlier scan.
    earlier = export_study(open_demo("ct", "subtle").analysed(), scratch / "earlier")
    window.case.workspace.comparer.open(earlier / "ct.nii")
    save(window, "ct-compare")
    window.case.session.undo()
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["MEDCLUST_HOME"] = home
        main(Path(home))
