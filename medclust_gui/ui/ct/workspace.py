"""The head CT viewer: its panes, its toolbars and how they are joined."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget, QTabWidget, QToolBar, QWidget

from medclust_gui.ct.reading.edits import Gauge, Verdict
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.jobs.errors import UserError
from medclust_gui.review.run import Run
from medclust_gui.ui.ct import painting, tools
from medclust_gui.ui.ct.aspects_overlay import toggle_at
from medclust_gui.ui.ct.aspects_panel import AspectsPanel
from medclust_gui.ui.ct.compare_panel import ComparePanel
from medclust_gui.ui.ct.comparer import Comparer
from medclust_gui.ui.ct.findings_panel import FindingsPanel
from medclust_gui.ui.ct.impression import ImpressionPanel
from medclust_gui.ui.ct.scenes import Scenes
from medclust_gui.ui.ct.second_reader import SecondReaderPanel
from medclust_gui.ui.ct.series_list import SeriesList
from medclust_gui.ui.ct.slice_bar import SliceBar
from medclust_gui.ui.ct.toolbox import Toolbox
from medclust_gui.ui.ct.view_actions import ViewActions
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.ui.ct.viewports import Viewports
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, build, column, fill, label, row, scrolling
from medclust_gui.ui.widgets.focus import keep_keys_on_view
from medclust_gui.ui.workers import Workers
from medclust_gui.ui.workspace import MenuEntries, Workspace
from medclust_gui.workflows.ct import anatomy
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
        "Shift+drag on the other scan": "Move it",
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
        self.comparer = Comparer(viewing, self)
        self.toolbox = Toolbox(self, viewing, self._click)
        self.viewports = Viewports(viewing, scenes, self.comparer, self._click)
        self.axial, self.panes = self.viewports.axial, self.viewports.others
        self.view_actions = ViewActions(self, viewing, self.viewports.cameras)
        self.compare = ComparePanel(viewing, self.comparer)
        self._bar = SliceBar(viewing)
        # Tools stand at the side, because a wide screen has room there and none above.
        toolbar = QToolBar(iconSize=QSize(20, 20), orientation=Qt.Orientation.Vertical)
        fill(toolbar, [*self.toolbox.choices, None, *self.view_actions.toolbar_entries(), self.compare.show_other])
        # The brush's options take the place of the view's, so that no tool changes the image's size.
        showing = QWidget()
        showing.setLayout(row(self.view_actions.preset_box, self.view_actions.opacity, None))
        above = self._above = QStackedWidget()
        above.setContentsMargins(2, 2, 2, 2)
        for page in (showing, self.toolbox.options):
            above.addWidget(page)
        image = row(self.viewports, self._bar)
        stacked = column(above, image)
        stacked.setStretch(1, 1)
        layout = row(toolbar, stacked)
        for each in (image, stacked, layout):
            each.setSpacing(0)
        self.setLayout(layout)
        self.setFocusProxy(self.axial)

        self.aspects = action(
            self, "ASP&ECTS", "Show the regions, and their score", self._score, "Shift+A", checked=False
        )
        self.copy = action(
            self, "&Copy findings as text", "For a dictation system; it holds no name or ID", self._copy, "Ctrl+Shift+C"
        )
        self.second = SecondReaderPanel(viewing)
        self.impression = ImpressionPanel(viewing, self.axial)
        self.findings = FindingsPanel(viewing, self.impression)
        self.tabs = build(QTabWidget, documentMode=True, accessibleName="Read")
        self.tabs.addTab(self.findings, "Findings")
        self._regions_tab, compare = scrolling(QWidget()), QWidget()
        compare.setLayout(column(self.compare, self.second, None, margin=6))
        self._compare_tab = scrolling(compare)
        self.tabs.addTab(self._regions_tab, "ASPECTS")
        self.tabs.addTab(self._compare_tab, "Compare")
        keep_keys_on_view(self.tabs.tabBar())
        self.tabs.currentChanged.connect(self._follow_tab)
        self.impression.wanted.connect(partial(self.tabs.setCurrentWidget, self.findings))
        for loaded in (self.second.loaded, self.comparer.opened):
            loaded.connect(partial(self.tabs.setCurrentWidget, self._compare_tab))
        self._fitting: object = None
        self._run: Run | None = None
        self._untouched, self._index = viewing.look.voxel, -1
        self._verdicts: dict[str, Verdict] | None = None
        viewing.changed.connect(self._redraw)
        for signal in (scenes.ready, session.selection_changed, self.comparer.changed, viewing.anatomy_fitted):
            signal.connect(self._redraw)
        session.changed.connect(self._follow_study)
        session.selection_changed.connect(self._show_tissues)
        self.toolbox.chosen.connect(self._take_tool)
        self._take_tool()
        self._follow_study()

    @property
    def position(self) -> int:
        return self.viewing.look.index

    @cached_property
    def regions(self) -> AspectsPanel:
        """Made when its tab is first shown, so that opening a case and each decision need not wait for it."""
        panel = AspectsPanel(self.viewing)
        self._regions_tab.setWidget(panel)
        return panel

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
                None,
                *self.compare.menu_entries(),
                self.second.load,
            ],
            "View": self.view_actions.menu_entries(),
        }

    def show_second_reader(self, path: Path, whose: tuple[str, str]) -> None:
        self.second.open(path, whose)

    def picture(self) -> QPixmap:
        return self.viewports.grab()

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

    def _click(self, point: Point) -> None:
        voxel = self.viewing.section.voxel(point)
        if self.viewing.look.regions and self.viewing.look.overlay and toggle_at(self.viewing, voxel):
            return
        self.viewing.go_to((self.viewing.look.index, *point))
        for listed in self.viewing.listed:
            if listed.extent.holds(voxel):
                self.viewing.set(finding=listed.finding.key)
                return

    def _take_tool(self) -> None:
        tool = self.toolbox.tool
        self._above.setCurrentIndex(isinstance(tool, painting.PaintTool))
        draws = isinstance(tool, painting.PaintTool | tools.GrowTool | tools.SplitTool | tools.MidlineTool)
        self.axial.take(tool if draws else tools.WithHandles(tool))
        self.axial.setCursor(
            Qt.CursorShape.ArrowCursor if isinstance(tool, tools.WindowTool) else Qt.CursorShape.CrossCursor
        )
        if isinstance(tool, tools.MidlineTool) or (isinstance(tool, tools.GaugeTool) and tool.gauge == Gauge.SHIFT):
            self.viewing.set(midline=True, overlay=True)
        elif isinstance(tool, painting.PaintTool) and self.toolbox.brush.tissue:
            self._show_tissues()
        elif isinstance(tool, painting.PaintTool) and self.toolbox.brush.special == painting.BRAIN:
            self.viewing.set(brain_outline=True, overlay=True)

    def _follow_study(self) -> None:
        viewing, has_run = self.viewing, self.session.has_run
        self.aspects.setEnabled(has_run and viewing.volume.sided)
        self.copy.setEnabled(has_run)
        self.second.load.setEnabled(has_run)
        self._follow_findings()
        self._redraw()
        study = self.session.study
        if has_run:
            before, self._run = self._run, study.run
            if before and before.prepared is study.run.prepared and before is not study.run:  # clustered anew
                self._show_tissues()
        if has_run and not anatomy.is_ready(study) and self._fitting is not study.run.prepared:
            self._fitting = study.run.prepared
            self.session.submit("anatomy", partial(anatomy.fit, study), self._show_anatomy, quiet=True)

    def _show_tissues(self) -> None:
        """Whoever works on the clusters wants to see them."""
        self.viewing.set(tissues=True, overlay=True)

    def _show_anatomy(self, _: object) -> None:
        self._fitting = None
        self.viewing.anatomy_fitted.emit()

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
        self.scenes.prepare()
        self.viewports.refresh()
        self.aspects.setChecked(look.regions)
        if look.index != self._index:
            self._index = look.index
            self._bar.setValue(look.index)
            self.position_changed.emit()

    def _follow_tab(self) -> None:
        scoring = self.tabs.currentWidget() is self._regions_tab
        if scoring:
            self.regions.open_on_regions()
        self.viewing.set(regions=scoring)

    def _score(self) -> None:
        self.tabs.setCurrentWidget(self.findings if self.viewing.look.regions else self._regions_tab)
        self.viewing.set(regions=self.tabs.currentWidget() is self._regions_tab, overlay=True)

    def _copy(self) -> None:
        QApplication.clipboard().setText(dictation_text(self.session.study))
        self.session.said.emit("The findings are on the clipboard.")


WORKSPACE = CtWorkspace
