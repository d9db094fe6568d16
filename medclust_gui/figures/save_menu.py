"""The context menu with which any chart on screen is saved."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from medclust_gui.figures.chart_file import FORMATS

_worker = ThreadPoolExecutor(1, "figures")  # Python lets it finish before the process ends


def in_background(owner: QWidget, work: Callable[[], Any], then: Callable[[Future], None]) -> None:
    """Do `work` off the UI thread, and `then` on it, unless `owner` is gone by then."""
    future, timer = _worker.submit(work), QTimer(owner)

    def look() -> None:
        if future.done():
            timer.stop()
            timer.deleteLater()
            then(future)

    timer.timeout.connect(look)
    timer.start(8)


def add_save_actions(widget: QWidget, saver: Callable[[], Callable[[Path], None]]) -> list[QAction]:
    """`saver` gives a function that writes what the widget now shows. The actions start disabled."""
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    actions = []
    for file_format in FORMATS:
        action = QAction(f"Save as {file_format.upper()}…", widget, enabled=False)
        action.triggered.connect(lambda _checked=False, chosen=file_format: _ask_and_save(widget, saver(), chosen))
        actions.append(action)
    widget.addActions(actions)
    return actions


def _ask_and_save(widget: QWidget, save: Callable[[Path], None], file_format: str) -> None:
    dialog = QFileDialog(widget, "Save chart", filter=f"{file_format.upper()} picture (*.{file_format})")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(file_format)
    dialog.selectFile(f"chart.{file_format}")
    dialog.fileSelected.connect(lambda name: in_background(widget, partial(save, Path(name)), partial(_report, widget)))
    dialog.open()


def _report(widget: QWidget, saving: Future) -> None:
    if (error := saving.exception()) is not None:
        box = QMessageBox(QMessageBox.Icon.Warning, "Save chart", f"The chart was not saved: {error}", parent=widget)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
