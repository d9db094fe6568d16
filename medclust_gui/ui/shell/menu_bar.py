"""The menus: the window's own entries, around those of the open case."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from medclust_gui.ui.shell.opener import Opener
from medclust_gui.ui.widgets.controls import action, fill
from medclust_gui.ui.widgets.held_keys import HeldKeys
from medclust_gui.workflows.kinds import KINDS

TITLES = ("&File", "&Edit", "&Review", "&Analysis", "&View", "E&xamples", "&Help")


class MenuBar:
    def __init__(self, window: QMainWindow, before: Mapping[str, list], after: Mapping[str, list]) -> None:
        self.menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in TITLES}
        self._before, self._after = before, after
        self._held_keys = HeldKeys(window)

    def fill(self, own: Mapping[str, list]) -> None:
        for name, menu in self.menus.items():
            menu.clear()  # deletes only its own separators
            fill(menu, [*self._before.get(name, []), None, *own.get(name, []), None, *self._after.get(name, [])])
            menu.setToolTipsVisible(True)
            menu.setEnabled(any(not entry.isSeparator() for entry in menu.actions()))
        entries = (entry for menu in self.menus.values() for entry in menu.actions())
        self._held_keys.single = [entry for entry in entries if not entry.autoRepeat()]


def opening_entries(window: QWidget, opener: Opener, recent: QMenu) -> list[QAction | QMenu]:
    demos = QMenu("Open &demo", window)
    for kind, listing in KINDS.items():
        for name, shows in listing.demos.items():
            opening = partial(opener.open_demo, kind, name)
            demos.addAction(action(window, f"{listing.title}: {shows}", "Synthetic data", opening))
    return [
        action(window, "&Open file…", "Open a scan, recording, table or project", opener.pick_file, "Ctrl+O"),
        action(window, "Open &folder…", "Open a DICOM folder or a batch", opener.pick_folder, "Ctrl+Shift+O"),
        recent,
        demos,
    ]
