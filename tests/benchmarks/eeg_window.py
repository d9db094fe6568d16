"""Opens a recording in the real window, and prints the seconds to the first page and for each further page."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PySide6.QtWidgets import QApplication

from medclust_gui.ui.shell.main_window import MainWindow


def wait_for(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.002)


def paging(workspace):
    times = []
    for _ in range(40):
        began = time.perf_counter()
        workspace.viewer.turn(37)
        QApplication.processEvents()
        times.append(time.perf_counter() - began)
        time.sleep(0.03)
    return median(times)


def main(path):
    application = QApplication([])
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    application.processEvents()
    began = time.perf_counter()
    window.opener.open(path)
    wait_for(lambda: window.case is not None)
    window.case.workspace.repaint()
    print(time.perf_counter() - began, paging(window.case.workspace))
    wait_for(lambda: window.workers.idle)
    print(paging(window.case.workspace))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(MEDCLUST_HOME=home, QT_QPA_PLATFORM="offscreen")
        main(Path(sys.argv[1]))
