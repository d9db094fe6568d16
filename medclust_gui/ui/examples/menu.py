"""The entries of the Examples menu. Nothing heavy is imported until one is chosen."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from medclust_gui.ui.widgets.controls import action
from medclust_gui.ui.widgets.focus import show_in_front
from medclust_gui.ui.workers import Workers

# Each opens the tutorial at the lesson that it names.
ENTRIES = (
    ("X-32", "&Outliers: X-32, X-45 and X-70…", "How far stray points pull each algorithm's centres"),
    ("Set 1", "&How many clusters? Four simulated sets…", "The validity indices, where the answer is known"),
    ("Noisy fBm", "&Denoising: noisy fBm…", "Every denoiser on a rough signal whose clean form is known"),
)


def example_entries(window: QWidget, workers: Workers) -> list[QAction]:
    return [action(window, text, tip, partial(_load, window, workers, lesson)) for lesson, text, tip in ENTRIES]


def _load(window: QWidget, workers: Workers, lesson: str) -> None:
    workers.submit("examples", lambda _: _import_tutorial(), lambda _: _show(window, workers, lesson))


def _import_tutorial() -> None:
    """In a worker, because it brings the analysis libraries."""
    from medclust_gui.ui.examples import tutorial  # noqa: F401


def _show(window: QWidget, workers: Workers, lesson: str) -> None:
    from medclust_gui.ui.examples.tutorial import Tutorial

    tutorial = window.findChild(Tutorial) or Tutorial(window, workers)
    tutorial.open_lesson(lesson)
    show_in_front(tutorial)
