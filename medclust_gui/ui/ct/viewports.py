"""The image panes, and how each layout arranges them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.ui.ct.compare_view import CompareView, OtherScanTool
from medclust_gui.ui.ct.comparer import Comparer
from medclust_gui.ui.ct.pane import Camera, Pane
from medclust_gui.ui.ct.scenes import CORONAL, SAGITTAL, Scenes
from medclust_gui.ui.ct.tools import WindowTool
from medclust_gui.ui.ct.viewing import Layout, Viewing
from medclust_gui.ui.widgets.controls import build

# Row, column, rows and columns of the axial pane, and then of the others.
_PLACES = {
    Layout.AXIAL: [(0, 0, 2, 2)],
    Layout.PLANES: [(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)],
    Layout.MIRROR: [(0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2)],
    Layout.COMPARE: [(0, 0, 2, 1), (0, 1, 2, 1)],
}
_STACKED = [(0, 0, 1, 2), (1, 0, 1, 2)]
HEAD_SHAPE = 0.82  # width over length


class Viewports(QWidget):
    def __init__(
        self, viewing: Viewing, scenes: Scenes, comparer: Comparer, clicked: Callable[[Point], object]
    ) -> None:
        super().__init__()
        self._viewing, self._scenes = viewing, scenes
        self.cameras = shared, coronal, sagittal = [Camera(self) for _ in range(3)]
        self.axial = Pane("Axial", scenes.axial, shared, WindowTool(viewing, clicked), scenes.probe)
        other = CompareView(viewing, scenes, comparer)
        self.others = {
            Layout.AXIAL: [],
            Layout.PLANES: [
                self._section_pane("Coronal", CORONAL, coronal),
                self._section_pane("Sagittal", SAGITTAL, sagittal),
            ],
            Layout.MIRROR: [
                Pane("Reflection", scenes.mirrored, shared, WindowTool(viewing, lambda _: None)),
                Pane("Difference", scenes.difference, shared, WindowTool(viewing, clicked)),
            ],
            Layout.COMPARE: [
                Pane("Other scan", other.scene, shared, OtherScanTool(viewing, other, comparer), other.probe)
            ],
        }
        (beside,) = self.others[Layout.COMPARE]
        self.axial.pointed.connect(beside.follow)
        beside.pointed.connect(self.axial.follow)
        for pane in (self.axial, *self.others[Layout.MIRROR], beside):
            pane.stepped.connect(viewing.step)
        for panes in self.others.values():
            for pane in panes:
                pane.setParent(self)
                pane.hide()
        self._grid = build(QGridLayout, self, spacing=2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._arranged: Layout | None = None
        self._stacked = False

    def refresh(self) -> None:
        layout = self._viewing.look.layout
        if layout != self._arranged:
            self._arrange(layout)
        for pane in (self.axial, *self.others[layout]):
            pane.refresh()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """Two scans lie one above the other where that shows the heads larger."""
        stacked = self.width() < HEAD_SHAPE * self.height()
        if stacked != self._stacked:
            self._stacked = stacked
            if self._arranged == Layout.COMPARE:
                self._arrange(Layout.COMPARE)

    def _arrange(self, layout: Layout) -> None:
        for pane in self.others[self._arranged or Layout.AXIAL]:
            self._grid.removeWidget(pane)
            pane.hide()
        self._arranged = layout
        self.axial.follow(None)
        places = _STACKED if layout == Layout.COMPARE and self._stacked else _PLACES[layout]
        for pane, place in zip((self.axial, *self.others[layout]), places, strict=True):
            self._grid.addWidget(pane, *place)
            pane.show()
        self._grid.setColumnStretch(0, 3 if layout == Layout.PLANES else 2)
        self._grid.setColumnStretch(1, 2)

    def _section_pane(self, name: str, axis: int, camera: Camera) -> Pane:
        def click(point: Point) -> None:
            grid = self._scenes.grid
            place = list(grid.place_of(self._viewing.look.voxel))
            place[0], place[3 - axis] = grid.shape[0] - 1 - round(point[0]), round(point[1])
            if 0 <= place[0] < grid.shape[0] and (voxel := grid.voxel_at((place[0], place[1], place[2]))):
                self._viewing.go_to(voxel)

        pane = Pane(name, partial(self._scenes.section, axis), camera, WindowTool(self._viewing, click))
        pane.stepped.connect(lambda count: self._viewing.step(2 * count, axis))
        return pane
