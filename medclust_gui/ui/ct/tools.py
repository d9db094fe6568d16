"""What the left mouse button does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.lesion import Lesion
from medclust_gui.ct.reading.edits import Gauge, Measurement
from medclust_gui.ct.reading.strokes import brushed, enclosed, stroke_of
from medclust_gui.ct.symmetry.midline import DrawnMidline, Point
from medclust_gui.figures.ct import slices
from medclust_gui.figures.ct.slices import Trace
from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.source import CtStudy

FINDING, NEW_INFARCT, NEW_BLOOD, BRAIN = "Selected finding", "New infarct", "New blood", "Brain mask"
SPECIAL_TARGETS = (FINDING, NEW_INFARCT, NEW_BLOOD, BRAIN)
CLICK_SLACK = 3  # screen pixels that the mouse may move during a click


@dataclass
class Brush:
    """What the drawing tools share."""

    special: str = FINDING  # one of SPECIAL_TARGETS, or empty for a tissue
    tissue: str = ""
    radius_mm: float = 4.0
    within_brain: bool = True


class DragTool:
    """Collects the path of a drag on one slice."""

    def __init__(self, viewing: Viewing) -> None:
        self.viewing, self.session, self.volume = viewing, viewing.session, viewing.volume
        self.path: list[Point] = []
        self.index, self.shifted, self.travel = 0, False, 0.0

    def press(self, point: Point, shifted: bool) -> None:
        self.path, self.index, self.shifted, self.travel = [point], self.viewing.look.index, shifted, 0.0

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
        if self.travel > CLICK_SLACK:
            width, level = self.viewing.look.window
            pace = max(width, 20) / 300  # fine in a stroke window, coarse in a bone window
            self.viewing.set(window=(min(max(width + moved.x() * pace, 2), 6000), level + moved.y() * pace))

    def finish(self, path: list[Point]) -> None:
        if self.travel <= CLICK_SLACK:
            self._clicked(path[0])


class GrowTool(DragTool):
    def finish(self, path: list[Point]) -> None:
        voxel = (self.index, round(path[0][0]), round(path[0][1]))
        if all(0 <= at < size for at, size in zip(voxel, self.volume.voxels.shape, strict=True)):
            study = self.session.study  # a lesion is in the scan's own voxels, so it suits whatever follows
            self.session.submit(("grow", voxel), partial(decisions.grown_lesion, study, voxel), self._add)

    def _add(self, lesion: Lesion) -> None:
        self.decide("Grow finding", lambda study: decisions.add_finding(study, lesion))


class PaintTool(DragTool):
    """The brush and the eraser. Shift turns either into the other."""

    def __init__(self, viewing: Viewing, brush: Brush, adds: bool) -> None:
        super().__init__(viewing)
        self.brush, self._adds = brush, adds

    @property
    def adds(self) -> bool:
        return self._adds != (self.shifted and bool(self.path))

    def finish(self, path: list[Point]) -> None:
        adds = self._adds != self.shifted
        self.decide("Paint" if adds else "Erase", partial(self._paint, self.covered(path), adds))

    def covered(self, path: list[Point]) -> np.ndarray:
        return brushed(self.volume.voxels.shape[1:], self.volume.geometry.pixel_mm, path, self.brush.radius_mm)

    def preview(self, pointer: Point | None) -> list[Trace]:
        traces = [Trace(slices.contours(self.covered(self.path)), self.colour, 1.6)] if self.path else []
        if pointer is not None:
            traces.append(
                Trace([slices.circle(pointer, self.brush.radius_mm, self.volume.geometry.pixel_mm)], self.colour, 1)
            )
        return traces

    @property
    def colour(self) -> str:
        return slices.MEASURE_COLOUR if self.adds else SCREEN.accent

    def _paint(self, pixels: np.ndarray, adds: bool, study: CtStudy) -> CtStudy:
        if adds and self.brush.within_brain and self.brush.special != BRAIN:
            pixels = pixels & study.run.prepared.brain_mask(self.index)
        stroke = stroke_of(self.index, pixels, adds)
        if stroke is None:
            self.session.said.emit("Nothing was painted: the stroke lies outside the brain.")
            return study
        if self.brush.special == BRAIN:
            return decisions.paint_brain(study, stroke)
        if not self.brush.special:
            return decisions.paint_tissue(study, self.brush.tissue, stroke)
        return self._paint_finding(study, stroke)

    def _paint_finding(self, study: CtStudy, stroke: Stroke) -> CtStudy:
        selected = self.viewing.selected
        if not stroke.inside:
            erased = decisions.erase_findings(study, stroke, selected.finding if selected else None)
            if erased is study:
                self.session.said.emit("No finding lies there. To erase paint or brain mask, choose it in the toolbar.")
            return erased
        if selected is not None and self.brush.special == FINDING and decisions.continues(study, selected, stroke):
            return decisions.paint_finding(study, selected.finding, stroke)
        return decisions.draw_finding(study, stroke, blood=self.brush.special == NEW_BLOOD)


class LassoTool(PaintTool):
    def finish(self, path: list[Point]) -> None:
        if self.travel > CLICK_SLACK:  # a click would make a finding of one voxel
            super().finish(path)

    def covered(self, path: list[Point]) -> np.ndarray:
        return enclosed(self.volume.voxels.shape[1:], path)

    def preview(self, pointer: Point | None) -> list[Trace]:
        return [Trace([np.array(self.path)[:, ::-1]], self.colour, 1.6)] if self.path else []


class MidlineTool(DragTool):
    def finish(self, path: list[Point]) -> None:
        self.decide(
            "Draw midline", lambda study: decisions.draw_midline(study, DrawnMidline(self.index, path[0], path[-1]))
        )

    def preview(self, pointer: Point | None) -> list[Trace]:
        return [slices.line_trace(self.path[0], self.path[-1], SCREEN.accent)] if self.path else []


class GaugeTool(DragTool):
    def __init__(self, viewing: Viewing, gauge: Gauge) -> None:
        super().__init__(viewing)
        self.gauge = gauge

    def finish(self, path: list[Point]) -> None:
        if self.travel > 0:
            self.session.decide("Measure", lambda study: decisions.measure(study, self._measurement(path)))
            self.viewing.set(overlay=True)

    def preview(self, pointer: Point | None) -> list[Trace]:
        return [slices.measurement_trace(self._measurement(self.path), self.volume)] if self.path else []

    def _measurement(self, path: list[Point]) -> Measurement:
        return Measurement(self.gauge, self.index, path[0], path[-1])
