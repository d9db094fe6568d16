"""The docks: where they stand at first, and where the user left them."""

from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.widgets.controls import action, build, label
from medclust_gui.ui.widgets.focus import bring_forward, tab_stops

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
WHEN_EMPTY = {
    "Data": "Open a scan, a recording or a table to see what it holds.",
    "Worklist": "",
    "Algorithm": "Open a case to choose how it is clustered.",
    "Review": "Open a case to see what needs your decision.",
    "Clusters": "Open a case to name its clusters.",
    "Validity": "Open a case to judge how many clusters it has.",
}


class DockLayout:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.docks = {name: build(QDockWidget, name, window, objectName=name) for name in WHEN_EMPTY}
        self._placeholders = {name: label(text, "muted") for name, text in WHEN_EMPTY.items()}
        for name, placeholder in self._placeholders.items():
            placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
            placeholder.setMargin(14)
            self.put(name, None)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)

    def put(self, name: str, panel: QWidget | None, title: str = "") -> None:
        dock, shown = self.docks[name], panel or self._placeholders[name]
        dock.setWidget(shown)
        shown.show()
        dock.setWindowTitle(title or name)

    def reveal(self, name: str) -> None:
        """Bring a dock to the front and give it the keyboard."""
        dock = self.docks[name]
        dock.show()
        bring_forward(next(iter(tab_stops(dock)), dock))

    def in_tab_order(self) -> list[QDockWidget]:
        """Those in sight, starting with what follows the centre view."""
        docks = [self.docks[name] for name in ("Review", "Clusters", "Validity", "Data", "Worklist", "Algorithm")]
        return [dock for dock in docks if not dock.visibleRegion().isEmpty()]

    def menu_entries(self) -> list[QAction]:
        reveals = [
            action(
                self._window,
                f"{name} panel",
                f"Go to the {name} panel",
                partial(self.reveal, name),
                f"Ctrl+{number}",
            )
            for number, name in enumerate(self.docks, 1)
        ]
        return [*reveals, action(self._window, "&Reset layout", "Put every panel back in its place", self.reset)]

    def reset(self) -> None:
        window, docks = self._window, self.docks
        for name, area in (("Data", LEFT), ("Algorithm", LEFT), ("Review", RIGHT), ("Clusters", RIGHT)):
            docks[name].setFloating(False)
            window.addDockWidget(area, docks[name])
        for front, behind in (("Data", "Worklist"), ("Clusters", "Validity")):
            docks[behind].setFloating(False)
            window.tabifyDockWidget(docks[front], docks[behind])
        for dock in docks.values():
            dock.show()
        docks["Data"].raise_()
        docks["Clusters"].raise_()
        window.resizeDocks([docks["Data"], docks["Clusters"]], [256, 372], Qt.Orientation.Horizontal)
        stacked = [docks[name] for name in ("Data", "Algorithm", "Review", "Clusters")]
        window.resizeDocks(stacked, [420, 280, 420, 280], Qt.Orientation.Vertical)

    def restore(self) -> None:
        stored = preferences()
        geometry, state = stored.value("geometry"), stored.value("docks")
        if isinstance(geometry, QByteArray):
            self._window.restoreGeometry(geometry)
        else:
            self._window.resize(self._window.screen().availableSize().boundedTo(self._window.size()))
        self.reset()
        if isinstance(state, QByteArray):
            self._window.restoreState(state)

    def remember(self) -> None:
        stored = preferences()
        stored.setValue("geometry", self._window.saveGeometry())
        stored.setValue("docks", self._window.saveState())
