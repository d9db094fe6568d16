"""The brush, the eraser and the lasso."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.reading.strokes import brushed, enclosed, stroke_of, within_range
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.figures.ct.traces import MEASURE_COLOUR, Trace, circle, contours
from medclust_gui.figures.palette import SCREEN
from medclust_gui.ui.ct.tools import CLICK_SLACK, DragTool
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.source import CtStudy

FINDING, NEW_INFARCT, NEW_BLOOD, BRAIN = "Selected finding", "New infarct", "New blood", "Brain mask"
SPECIAL_TARGETS = (FINDING, NEW_INFARCT, NEW_BLOOD, BRAIN)


@dataclass
class Brush:
    """What the drawing tools share."""

    special: str = FINDING  # one of SPECIAL_TARGETS, or empty for a tissue
    tissue: str = ""
    radius_mm: float = 4.0
    within_brain: bool = True
    hu: tuple[int, int] | None = None  # the only densities that a stroke takes


class PaintTool(DragTool):
    """The brush and the eraser. Shift turns either into the other."""

    def __init__(self, viewing: Viewing, brush: Brush, adds: bool) -> None:
        super().__init__(viewing)
        self.brush, self._adds = brush, adds

    @property
    def adds(self) -> bool:
        return self._adds != (self.shifted and bool(self.path))

    @property
    def colour(self) -> str:
        return MEASURE_COLOUR if self.adds else SCREEN.accent

    def finish(self, path: list[Point]) -> None:
        adds = self._adds != self.shifted
        self.decide("Paint" if adds else "Erase", partial(self._paint, self._in_range(self.covered(path)), adds))

    def covered(self, path: list[Point]) -> np.ndarray:
        return brushed(self.volume.voxels.shape[1:], self.volume.geometry.pixel_mm, path, self.brush.radius_mm)

    def preview(self, pointer: Point | None) -> list[Trace]:
        traces = [Trace(contours(self._in_range(self.covered(self.path))), self.colour, 1.6)] if self.path else []
        if pointer is not None:
            traces.append(Trace([circle(pointer, self.brush.radius_mm, self.volume.geometry.pixel_mm)], self.colour, 1))
        return traces

    def _in_range(self, pixels: np.ndarray) -> np.ndarray:
        if self.brush.hu is None:
            return pixels
        image = self.section.image(self.volume.voxels.__getitem__)
        return pixels & within_range(image, self.volume.geometry.pixel_mm, *self.brush.hu)

    def _paint(self, pixels: np.ndarray, adds: bool, study: CtStudy) -> CtStudy:
        confined = adds and self.brush.within_brain and self.brush.special != BRAIN
        strokes = [
            stroke
            for index, plane in self.section.under(pixels).items()
            if (stroke := stroke_of(index, plane & study.run.prepared.brain_mask(index) if confined else plane, adds))
        ]
        if not strokes:
            where = "outside the brain" if self.brush.hu is None else "outside the brain or the range of HU"
            self.session.said.emit(f"Nothing was painted: the stroke lies {where}.")
        elif self.brush.special in (FINDING, NEW_INFARCT, NEW_BLOOD):
            return self._add(study, strokes) if adds else self._erase(study, strokes)
        for stroke in strokes:
            if self.brush.special == BRAIN:
                study = decisions.paint_brain(study, stroke)
            else:
                study = decisions.paint_tissue(study, self.brush.tissue, stroke)
        return study

    def _add(self, study: CtStudy, strokes: list[Stroke]) -> CtStudy:
        selected = self.viewing.selected
        if (
            selected
            and self.brush.special == FINDING
            and any(decisions.continues(study, selected, each) for each in strokes)
        ):
            return decisions.paint_finding(study, selected.finding, *strokes)
        return decisions.draw_finding(study, *strokes, blood=self.brush.special == NEW_BLOOD)

    def _erase(self, study: CtStudy, strokes: list[Stroke]) -> CtStudy:
        selected = self.viewing.selected
        erased = decisions.erase_findings(study, *strokes, also=selected.finding if selected else None)
        if erased is study:
            self.session.said.emit("No finding lies there. To erase paint or brain mask, choose it in the toolbar.")
        return erased


class LassoTool(PaintTool):
    def finish(self, path: list[Point]) -> None:
        if self.travel > CLICK_SLACK:  # a click would make a finding of one voxel
            super().finish(path)

    def covered(self, path: list[Point]) -> np.ndarray:
        return enclosed(self.volume.voxels.shape[1:], path)

    def preview(self, pointer: Point | None) -> list[Trace]:
        return [Trace([np.array(self.path)[:, ::-1]], self.colour, 1.6)] if self.path else []
