"""The docks: where they stand at first for each kind of data, and where the user left them. None ever floats."""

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
# Each side's stacks of tabs, from the top. A scan is read by its findings; the others are worked by their clusters.
FOR_SCANS = {LEFT: [["Worklist"]], RIGHT: [["Review", "Clusters", "Validity", "Algorithm", "Data"]]}
FOR_RECORDINGS = {LEFT: [["Worklist"]], RIGHT: [["Review", "Data"], ["Clusters", "Algorithm", "Validity"]]}
FOR_TABLES = {LEFT: [["Data", "Worklist"], ["Algorithm"]], RIGHT: [["Review"], ["Clusters", "Validity"]]}
LEFT_WIDTH, RIGHT_WIDTH = 256, 372
STACKED_HEIGHTS = (420, 280)
WORKLIST_SHARE, WIDEST_WORKLIST = 0.34, 620  # of the window's width, and in pixels


class DockLayout:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._kind = "ct"
        self._listed_kind = ""
        features = QDockWidget.DockWidgetFeature.DockWidgetClosable | QDockWidget.DockWidgetFeature.DockWidgetMovable
        self.docks = {name: build(QDockWidget, name, window, objectName=name, features=features) for name in WHEN_EMPTY}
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

    def empty(self, explained: bool) -> None:
        """Take a case's panels out. Between two cases there is nothing to explain."""
        for name in self.docks.keys() - {"Worklist"}:
            self._placeholders[name].setText(WHEN_EMPTY[name] if explained else "")
            if self.docks[name].widget() is not self._placeholders[name]:
                self.put(name, None)

    def suit(self, kind: str) -> None:
        """Take up the layout that this kind of data was last read in."""
        if kind != self._kind:
            self.remember()
            self._kind = kind
            self._restore_docks()

    def reveal(self, name: str) -> None:
        """Bring a dock to the front and give it the keyboard."""
        dock = self.docks[name]
        if name == "Worklist":
            self._open_worklist()
        dock.show()
        bring_forward(dock.widget().focusProxy() or next(iter(tab_stops(dock)), dock))

    def show_worklist(self, kind: str) -> None:
        self._listed_kind = kind
        self._open_worklist()

    def _open_worklist(self) -> None:
        dock = self.docks["Worklist"]
        hidden = dock.isHidden()
        dock.show()
        dock.raise_()
        if hidden:
            width = min(round(WORKLIST_SHARE * self._window.width()), WIDEST_WORKLIST)
            self._window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)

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
        window = self._window
        for dock in self.docks.values():
            window.removeDockWidget(dock)
        for area, stacks in {"ct": FOR_SCANS, "eeg": FOR_RECORDINGS}.get(self._kind, FOR_TABLES).items():
            fronts = [self.docks[stack[0]] for stack in stacks]
            for front in fronts:
                window.addDockWidget(area, front)
            for front, stack in zip(fronts, stacks, strict=True):
                for name in stack:
                    if name != stack[0]:
                        window.tabifyDockWidget(front, self.docks[name])
                    self.docks[name].show()
                front.raise_()
            window.resizeDocks(fronts[:1], [LEFT_WIDTH if area == LEFT else RIGHT_WIDTH], Qt.Orientation.Horizontal)
            window.resizeDocks(fronts, STACKED_HEIGHTS[: len(fronts)], Qt.Orientation.Vertical)
        self._place_worklist()

    def restore(self) -> None:
        geometry = preferences().value("geometry")
        if isinstance(geometry, QByteArray):
            self._window.restoreGeometry(geometry)
        else:
            self._window.resize(self._window.screen().availableSize().boundedTo(self._window.size()))
        self._restore_docks()

    def remember(self) -> None:
        stored = preferences()
        stored.setValue("geometry", self._window.saveGeometry())
        stored.setValue(f"layout/{self._kind}", self._window.saveState())

    def _restore_docks(self) -> None:
        self.reset()
        if isinstance(state := preferences().value(f"layout/{self._kind}"), QByteArray):
            self._window.restoreState(state)
            self._place_worklist()

    def _place_worklist(self) -> None:
        """It takes room only beside the kind of data that it lists."""
        self.docks["Worklist"].hide()
        if self._listed_kind == self._kind:
            self._open_worklist()
