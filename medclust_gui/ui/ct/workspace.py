"""The head CT viewer: its panes, its toolbars and how they are joined."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QGridLayout, QMenu, QTabWidget, QToolBar, QWidget

from medclust_gui.ct.reading.edits import Gauge, Verdict
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.ct import painting, tools
from medclust_gui.ui.ct.aspects import AspectsDialog
from medclust_gui.ui.ct.findings_panel import FindingsPanel
from medclust_gui.ui.ct.impression import ImpressionPanel
from medclust_gui.ui.ct.pane import Camera, Pane
from medclust_gui.ui.ct.scenes import CORONAL, SAGITTAL, Scenes
from medclust_gui.ui.ct.second_reader import SecondReaderPanel
from medclust_gui.ui.ct.series_list import SeriesList
from medclust_gui.ui.ct.slice_bar import SliceBar
from medclust_gui.ui.ct.toolbox import Toolbox
from medclust_gui.ui.ct.view_actions import ViewActions
from medclust_gui.ui.ct.viewing import Layout, Viewing
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, build, column, fill, label, row
from medclust_gui.ui.widgets.focus import keep_keys_on_view
from medclust_gui.ui.workers import Workers
from medclust_gui.ui.workspace import MenuEntries, Workspace
from medclust_gui.workflows.ct.narrative import dictation_text
from medclust_gui.workflows.ct.source import ChoiceOfSeriesError, CtOptions

_DECIDED = (Verdict.ACCEPTED, Verdict.REJECTED)


class CtWorkspace(Workspace):
    review_title = "Read"
    gestures: ClassVar[Mapping[str, str]] = {
        "Wheel or arrows": "Next slice",
        "Left drag": "Window and level, or the chosen tool",
        "Click": "Select a finding, and move the other planes there",
        "Drag a handle": "Move a measurement's end",
        "Middle drag or Shift+arrows": "Pan",
        "Right drag or Ctrl+wheel": "Zoom",
        "Shift while drawing": "Take away, where the tool would add",
        "Ctrl+arrows": "Move a pointer without the mouse; with Shift, finely",
        "Enter; Space": "Click at that pointer; begin or end a drag there",
        "Esc while drawing": "Give up the stroke",
    }

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        viewing = self.viewing = Viewing(session, self)
        scenes = self.scenes = Scenes(viewing)
        self.toolbox = Toolbox(self, viewing, self._click)
        cameras = [Camera(self) for _ in range(3)]
        self.view_actions = ViewActions(self, viewing, cameras)
        self.axial = Pane("Axial", scenes.axial, cameras[0], tools.WithHandles(self.toolbox.tool), scenes.probe)
        self.panes = {
            Layout.PLANES: [
                self._section_pane("Coronal", CORONAL, cameras[1]),
                self._section_pane("Sagittal", SAGITTAL, cameras[2]),
            ],
            Layout.MIRROR: [
                Pane("Reflection", scenes.mirrored, cameras[0], tools.WindowTool(viewing, lambda _: None)),
                Pane("Difference", scenes.difference, cameras[0], tools.WindowTool(viewing, self._click)),
            ],
        }
        for pane in (self.axial, *self.panes[Layout.MIRROR]):
            pane.stepped.connect(viewing.step)
        self._area = QWidget()
        for pane in (*self.panes[Layout.PLANES], *self.panes[Layout.MIRROR]):
            pane.setParent(self._area)
            pane.hide()
        self._grid = build(QGridLayout, self._area, spacing=2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._arranged: Layout | None = None
        self._bar = SliceBar(viewing)
        # Tools stand at the side, because a wide screen has room there and none above.
        toolbar = QToolBar(iconSize=QSize(20, 20), orientation=Qt.Orientation.Vertical)
        fill(toolbar, [*self.toolbox.choices, None, *self.view_actions.toolbar_entries()])
        above = row(self.view_actions.preset_box, self.view_actions.opacity, self.toolbox.options, None)
        above.setContentsMargins(2, 2, 2, 2)
        image = row(self._area, self._bar)
        stacked = column(above, image)
        stacked.setStretch(1, 1)
        layout = row(toolbar, stacked)
        for each in (image, stacked, layout):
            each.setSpacing(0)
        self.setLayout(layout)
        self.setFocusProxy(self.axial)

        self.aspects = action(self, "ASP&ECTS…", "Tick the affected regions for a score", self._score, "Shift+A")
        self.copy = action(
            self, "&Copy findings as text", "For a dictation system; it holds no name or ID", self._copy, "Ctrl+Shift+C"
        )
        self.second = SecondReaderPanel(viewing)
        self.impression = ImpressionPanel(viewing, self.axial)
        self.findings = FindingsPanel(viewing, self.impression)
        self.tabs = build(QTabWidget, documentMode=True, accessibleName="Read")
        self.tabs.addTab(self.findings, "Findings")
        compare = QWidget()
        compare.setLayout(column(self.second, None, margin=6))
        self.tabs.addTab(compare, "Compare")
        keep_keys_on_view(self.tabs.tabBar())
        self.impression.wanted.connect(partial(self.tabs.setCurrentWidget, self.findings))
        self.second.loaded.connect(partial(self.tabs.setCurrentWidget, compare))
        self._aspects_dialog: AspectsDialog | None = None
        self._untouched, self._index = viewing.look.voxel, -1
        self._verdicts: dict[str, Verdict] | None = None
        viewing.changed.connect(self._redraw)
        scenes.ready.connect(self._redraw)
        session.selection_changed.connect(self._redraw)
        session.changed.connect(self._follow_study)
        self.toolbox.chosen.connect(self._take_tool)
        self._follow_study()

    @property
    def position(self) -> int:
        return self.viewing.look.index

    def review_panel(self) -> QWidget:
        return self.tabs

    def data_panel(self) -> QWidget | None:
        source = self.session.study.source
        if len(source.listed) < 2:
            return None
        series = SeriesList(source.listed, source.scan.series)
        series.setMaximumHeight(series.minimumHeight() * min(len(source.listed), 4) // 2)  # room for the notes
        series.itemActivated.connect(lambda _: self.session.reopen_wanted.emit(CtOptions(series.chosen.key)))
        series.load_thumbnails(self.session.workers, self.session)
        return series

    def menus(self) -> dict[str, MenuEntries]:
        tool_menu = QMenu("&Tools", self, toolTipsVisible=True)
        fill(tool_menu, self.toolbox.menu_entries())
        return {
            "File": [self.copy],
            "Review": [
                *self.findings.menu_entries(),
                None,
                *self.impression.menu_entries(),
                None,
                tool_menu,
                self.aspects,
                self.second.load,
            ],
            "View": self.view_actions.menu_entries(),
        }

    def show_second_reader(self, path: Path) -> None:
        self.second.open(path)

    def picture(self) -> QPixmap:
        return self._area.grab()

    @classmethod
    def ask_options(cls, parent: QWidget, workers: Workers, path: Path, options: Any, error: UserError) -> Any:
        if not isinstance(error, ChoiceOfSeriesError):
            return super().ask_options(parent, workers, path, options, error)
        series = SeriesList(error.listed, "")
        series.setMinimumHeight(320)
        series.load_thumbnails(workers, series)
        mixed = len({each.patient_key for each in error.listed}) > 1 and options.series is None
        why = label(
            "This folder holds more than one patient. Choose the series to open." if mixed else str(error), "notice"
        )
        chosen = dialogs.confirmed(parent, "Choose a series", "Open", why, series)
        workers.drop_owned(series)
        return CtOptions(series.chosen.key) if chosen else None

    def _section_pane(self, name: str, axis: int, camera: Camera) -> Pane:
        def click(point: Point) -> None:
            grid = self.scenes.grid
            place = list(grid.place_of(self.viewing.look.voxel))
            place[0], place[3 - axis] = grid.shape[0] - 1 - round(point[0]), round(point[1])
            if 0 <= place[0] < grid.shape[0] and (voxel := grid.voxel_at((place[0], place[1], place[2]))):
                self.viewing.go_to(voxel)

        pane = Pane(name, partial(self.scenes.section, axis), camera, tools.WindowTool(self.viewing, click))
        pane.stepped.connect(lambda count: self.viewing.step(2 * count, axis))
        return pane

    def _click(self, point: Point) -> None:
        voxel = self.viewing.section.voxel(point)
        self.viewing.go_to((self.viewing.look.index, *point))
        for listed in self.viewing.listed:
            if listed.extent.holds(voxel):
                self.viewing.set(finding=listed.finding.key)
                return

    def _take_tool(self) -> None:
        tool = self.toolbox.tool
        draws = isinstance(tool, painting.PaintTool | tools.GrowTool | tools.SplitTool | tools.MidlineTool)
        self.axial.take(tool if draws else tools.WithHandles(tool))
        self.axial.setCursor(
            Qt.CursorShape.ArrowCursor if isinstance(tool, tools.WindowTool) else Qt.CursorShape.CrossCursor
        )
        if isinstance(tool, tools.MidlineTool) or (isinstance(tool, tools.GaugeTool) and tool.gauge == Gauge.SHIFT):
            self.viewing.set(midline=True, overlay=True)
        elif isinstance(tool, painting.PaintTool) and self.toolbox.brush.special == painting.BRAIN:
            self.viewing.set(brain_outline=True, overlay=True)

    def _follow_study(self) -> None:
        viewing, has_run = self.viewing, self.session.has_run
        self.aspects.setEnabled(has_run and viewing.volume.sided)
        self.copy.setEnabled(has_run)
        self.second.load.setEnabled(has_run)
        self._follow_findings()
        self._redraw()

    def _follow_findings(self) -> None:
        """Select what the last step was about, so that the next key acts on that."""
        viewing, listed, known = self.viewing, self.viewing.listed, self._verdicts
        self._verdicts = {each.finding.key: each.finding.verdict for each in listed} if self.session.has_run else None
        before, touched = known or {}, self.session.study.state.edits.findings
        new = [each for each in listed if each.finding in touched and each.finding.key not in before]
        added = [each for each in new if each.finding.by_reader or viewing.selected is None]  # or split, or joined
        reopened = [each for each in listed if each.finding.undecided and before.get(each.finding.key) in _DECIDED]
        if added and known is not None:
            viewing.set(finding=added[0].finding.key, overlay=True)
            self.toolbox.aim_at_finding()
        elif reopened:
            viewing.show_finding(reopened[0])
        elif listed and viewing.selected is None:
            first = next((each for each in listed if each.finding.undecided), listed[0])
            viewing.set(finding=first.finding.key)
            if known is None and viewing.look.voxel == self._untouched:  # never away from where the reader looks
                viewing.go_to(first.extent.centre)

    def _redraw(self) -> None:
        look = self.viewing.look
        if look.layout != self._arranged:
            self._arrange(look.layout)
        self.scenes.prepare()
        for pane in (self.axial, *self.panes.get(look.layout, ())):
            pane.refresh()
        if look.index != self._index:
            self._index = look.index
            self._bar.setValue(look.index)
            self.position_changed.emit()

    def _arrange(self, layout: Layout) -> None:
        for pane in self.panes.get(self._arranged or Layout.AXIAL, ()):
            self._grid.removeWidget(pane)
            pane.hide()
        self._arranged = layout
        # Row, column, rows and columns of the axial pane and then of the other two.
        places = {
            Layout.AXIAL: [(0, 0, 2, 2)],
            Layout.PLANES: [(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)],
            Layout.MIRROR: [(0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2)],
        }[layout]
        for pane, place in zip((self.axial, *self.panes.get(layout, ())), places, strict=True):
            self._grid.addWidget(pane, *place)
            pane.show()
        self._grid.setColumnStretch(0, 3 if layout == Layout.PLANES else 2)
        self._grid.setColumnStretch(1, 2)

    def _score(self) -> None:
        self._aspects_dialog = self._aspects_dialog or AspectsDialog(self.session, self)
        self._aspects_dialog.show()
        self._aspects_dialog.activateWindow()

    def _copy(self) -> None:
        QApplication.clipboard().setText(dictation_text(self.session.study))
        self.session.said.emit("The findings are on the clipboard.")


WORKSPACE = CtWorkspace
