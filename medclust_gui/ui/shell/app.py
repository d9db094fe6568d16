"""Starts the window."""

import gc
import os
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from medclust_gui.jobs.process import SIGNALLED, on_stop_signals, pass_over
from medclust_gui.ui.shell.main_window import MainWindow
from medclust_gui.ui.shell.theme import apply_theme

TITLE_BAR = 40
SIGNAL_CHECK_MS = 250


def run_window(path: str | None) -> int:
    application = QApplication(["medclust"])
    window = prepared_window(application)
    if window.height() > window.screen().availableSize().height() - TITLE_BAR:  # or its foot would be off the screen
        window.showMaximized()
    sys.excepthook = lambda _type, error, _trace: QTimer.singleShot(0, window, lambda: window.report_crash(error))
    QTimer.singleShot(0, window, lambda: _begin(window, path))
    _end_on_signals(window)
    return application.exec()


def _end_on_signals(window: MainWindow) -> None:
    """An export under way is finished or cleared away, and unsaved work is left for the next window to recover."""

    def leave(status: int) -> None:
        window.leave_at_once()
        os._exit(status)

    def end(number: int, _frame: object) -> None:
        on_stop_signals(pass_over)
        QTimer.singleShot(0, window, lambda: leave(SIGNALLED + number))

    on_stop_signals(end)
    pulse = QTimer(window, interval=SIGNAL_CHECK_MS)
    pulse.timeout.connect(lambda: None)  # Python handles a signal only while it runs, and Qt may idle for hours
    pulse.start()


def prepared_window(application: QApplication) -> MainWindow:
    application.setApplicationName("MedClust")
    application.setDesktopFileName("medclust")
    apply_theme(application)
    sys.setswitchinterval(0.0005)  # the UI thread gets the interpreter back quickly from a busy worker
    window = MainWindow()
    window.show()
    gc.freeze()  # what is loaded by now stays, and collections need not walk it
    return window


def _begin(window: MainWindow, path: str | None) -> None:
    if window.opener.offer_recovery():
        return
    if path is None:
        window.opener.warm_up()
    elif path == "demo" and not Path(path).exists():
        window.opener.open_demo("ct")
    else:
        window.opener.open(Path(path))
