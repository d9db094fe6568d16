"""The menu of recently opened cases."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.widgets.controls import action, menu_text

KEPT = 10


class RecentMenu(QMenu):
    def __init__(self, parent: QWidget, open_path: Callable[[Path], object]) -> None:
        super().__init__("Open &recent", parent)
        self._open = open_path
        self.aboutToShow.connect(self._fill)

    def add(self, path: Path) -> None:
        preferences().setValue("recent", list(dict.fromkeys([str(path), *_stored()]))[:KEPT])

    def _fill(self) -> None:
        self.clear()
        for name in _stored():
            self.addAction(action(self, menu_text(name), "Open it again", partial(self._open, Path(name))))
        self.addSeparator()
        self.addAction(action(self, "Clear this list", "Forget them", lambda: preferences().remove("recent")))


def _stored() -> list[str]:
    stored = preferences().value("recent", [], list)
    return stored if isinstance(stored, list) else []
