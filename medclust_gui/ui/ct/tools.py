"""What the left mouse button does, painting aside."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from medclust_gui.ct.finder.growth import Grown
from medclust_gui.ct.reading.edits import Gauge, Measurement
from medclust_gui.ct.reading.extent import OUTLINED
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.reading.regrouping import beyond_line, island_at
from medclust_gui.ct.reading.sections import Section
from medclust_gui.ct.reading.strokes import brushed
from medclust_gui.ct.symmetry.midline import DrawnMidline, Point
from medclust_gui.figures.ct.slices import Window
from medclust_gui.figures.ct.traces import DASHED, MEASURE_COLOUR, Trace, line_trace, measurement_trace
from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.ct.handles import Handle, handle_near
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.source import CtStudy

CLICK_SLACK = 3  # screen pixels that the mouse may move during a click


class DragTool:
    """Collects the path of a drag on one slice."""

    def __init__(self, viewing: Viewing) -> None:
        self.viewing, self.session, self.volume = viewing, viewing.session, viewing.volume
        self.path: list[Point] = []
        self.section = Section(self.volume, 0)
        self.shifted, self.travel = False, 0.0

    def press(self, point: Point, shifted: bool, reach_mm: float) -> None:
        self.path, self.section, self.shifted, self.travel = [point], self.viewing.section, shifted, 0.0

    def drag(self, point: Point, moved: QPointF) -> None:
        if self.path:
            self.path.append(point)
            self.travel += moved.manhattanLength()

    def release(self, point: Point) -> None:
        if self.path:
            path, self.path = [*self.path, point], []
            self.finish(path)

    def abandon(self) -> None:
        self.path = []

    def finish(self, path: list[Point]) -> None:
        raise NotImplementedError

    def preview(self, pointer: Point | None) -> list[Trace]:
        return []

    def decide(self, label: str, decision: Callable[[CtStudy], CtStudy]) -> None:
        if self.session.has_run:
            self.session.decide(label, decision)
            self.viewing.set(overlay=True)
        else:
            self.session.said.emit("This tool works once the analysis has run.")


class WindowTool(DragTool):
    """A drag sets window and level. A click goes to `clicked`."""

    def __init__(self, viewing: Viewing, clicked: Callable[[Point], object]) -> None:
        super().__init__(viewing)
        self._clicked = clicked

    def drag(self, point: Point, moved: QPointF) -> None:
        super().drag(point, moved)
        if self.path and self.travel > CLICK_SLACK:
            self.viewing.set(window=dragged(self.viewing.look.window, moved))

    def finish(self, path: list[Point]) -> None:
        if self.travel <= CLICK_SLACK:
            self._clicked(path[0])


def dragged(window: Window, moved: QPointF) -> Window:
    width, level = window
    pace = max(width, 20) / 300  # fine in a stroke window, coarse in a bone window
    return min(max(width + moved.x() * pace, 2), 2**16), level + moved.y() * pace


class WithHandles:
    """Lets a drag that begins on a measurement's handle move it. Any other drag goes to the tool."""

    def __init__(self, tool: DragTool) -> None:
        self.tool, self._viewing = tool, tool.viewing
        self._handle: Handle | None = None
        self._moved: Measurement | None = None

    def press(self, point: Point, shifted: bool, reach_mm: float) -> None:
        self._handle, self._moved = handle_near(self._viewing, point, reach_mm), None
        if self._handle is None:
            self.tool.press(point, shifted, reach_mm)

    def drag(self, point: Point, moved: QPointF) -> None:
        if self._handle is None:
            self.tool.drag(point, moved)
        elif not moved.isNull():
            self._moved = self._handle.moved_to(point)

    def release(self, point: Point) -> None:
        handle, moved, self._handle, self._moved = self._handle, self._moved, None, None
        if handle is None:
            self.tool.release(point)
        elif moved is not None:
            move = partial(decisions.move_measurement, old=handle.measurement, new=moved)
            self._viewing.session.decide("Move measurement", move)

    def abandon(self) -> None:
        self._handle = self._moved = None
        self.tool.abandon()

    def preview(self, pointer: Point | None) -> list[Trace]:
        if self._handle is None or self._moved is None:
            return self.tool.preview(pointer)
        return [measurement_trace(self._moved, self._viewing.volume, offset=self._handle.offset)]


class GrowTool(DragTool):
    def finish(self, path: list[Point]) -> None:
        voxel = self.section.voxel(path[0])
        if all(0 <= at < size for at, size in zip(voxel, self.volume.voxels.shape, strict=True)):
            study = self.session.study  # a lesion is in the scan's own voxels, so it suits whatever follows
            self.session.submit(("grow", voxel), partial(decisions.grown_lesion, study, voxel), self._add)

    def _add(self, grown: Grown) -> None:
        self.decide("Grow finding", lambda study: decisions.add_finding(study, *grown))


class SplitTool(DragTool):
    """A line cuts the finding that it crosses, through all its slices. A click parts a piece that lies apart."""

    def finish(self, path: list[Point]) -> None:
        start, end, voxel = path[0], path[-1], self.section.voxel(path[0])
        clicked = self.travel <= CLICK_SLACK
        met = [
            each
            for each in self.viewing.listed
            if (each.extent.holds(voxel) if clicked else self._crosses(each, start, end))
        ]
        selected = self.viewing.selected
        listed = selected if selected in met else next((each for each in met if each.finding.reported), None)
        if listed is None:
            self.session.said.emit("Drag a line across a finding, or click a piece of it that lies apart.")
            return
        self.session.decide_slowly(
            "Split finding",
            lambda study, _: decisions.split(
                study, listed, island_at(listed.extent, voxel) if clicked else beyond_line(listed.extent, start, end)
            ),
        )

    def preview(self, pointer: Point | None) -> list[Trace]:
        return [line_trace(self.path[0], self.path[-1], MEASURE_COLOUR, DASHED)] if self.path else []

    def _crosses(self, listed: Listed, start: Point, end: Point) -> bool:
        levels, corner = self.section.levels(listed.extent)
        if levels is None:
            return False
        ends = [tuple(np.subtract(each, corner).tolist()) for each in (start, end)]
        return bool((levels[brushed(levels.shape, (1.0, 1.0), ends, 1.0)] >= OUTLINED).any())


class MidlineTool(DragTool):
    def finish(self, path: list[Point]) -> None:
        line = DrawnMidline(*self.section.line(path[0], path[-1]))
        self.decide("Draw midline", lambda study: decisions.draw_midline(study, line))

    def preview(self, pointer: Point | None) -> list[Trace]:
        return [line_trace(self.path[0], self.path[-1], SCREEN.accent)] if self.path else []


class GaugeTool(DragTool):
    def __init__(self, viewing: Viewing, gauge: Gauge) -> None:
        super().__init__(viewing)
        self.gauge = gauge

    def finish(self, path: list[Point]) -> None:
        if self.travel > 0:
            self.session.decide("Measure", lambda study: decisions.measure(study, self._measurement(path)))
            self.viewing.set(overlay=True)

    def preview(self, pointer: Point | None) -> list[Trace]:
        if not self.path:
            return []
        drawn = self._measurement(self.path)
        return [measurement_trace(drawn, self.volume, offset=tuple(np.subtract(self.path[0], drawn.start).tolist()))]

    def _measurement(self, path: list[Point]) -> Measurement:
        return Measurement(self.gauge, *self.section.line(path[0], path[-1]))
