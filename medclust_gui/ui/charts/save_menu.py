"""The context menu with which any chart on screen is saved."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from medclust_gui.figures.charts.chart_file import FORMATS
from medclust_gui.jobs.files import staged
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action
from medclust_gui.ui.workers import Workers

Save = Callable[[Path], None]


def add_save_actions(widget: QWidget, saver: Callable[[], Save]) -> list[QAction]:
    """`saver` gives a function that writes what the widget now shows. The actions start disabled."""

    def choose(file_format: str) -> None:
        # By way of the window, because a new result may replace the widget while the dialog is open.
        QTimer.singleShot(0, widget.window(), partial(_ask_and_save, widget.window(), saver(), file_format))

    actions = [action(widget, f"Save as {each.upper()}…", "Save this chart", partial(choose, each)) for each in FORMATS]
    for each in actions:
        each.setEnabled(False)
    widget.addActions(actions)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    return actions


def _ask_and_save(window: QWidget, save: Save, file_format: str) -> None:
    workers = Workers.serving(window)
    if path := dialogs.pick_new_file(window, "Save chart", f"chart.{file_format}"):
        workers.submit("chart", partial(_write, save, path), essential=True)


def _write(save: Save, path: Path, _: Progress) -> None:
    with staged(path) as draft:
        save(draft)
