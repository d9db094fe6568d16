"""The voxels of a finding once its slider and brush strokes are applied, and what they measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.labels import FIRST_FREE_LABEL
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE, Voxel, box_at, shared_box
from medclust_gui.ct.reading.density import LesionDensity, measure_density
from medclust_gui.ct.reading.edits import Finding
from medclust_gui.ct.reading.laterality import Laterality, laterality_of
from medclust_gui.ct.volume import Volume

LOWER, OUTLINED, UPPER = 3, 2, 1
Box = tuple[slice, ...]


@dataclass(frozen=True, eq=False)
class Extent:
    volume: Volume
    analysis: HeadAnalysis
    corner: Voxel
    levels: np.ndarray  # uint8 box; at least UPPER where it may be, OUTLINED where it is drawn, LOWER where it is sure

    @property
    def box(self) -> Box:
        return box_at(self.corner, self.levels.shape)

    def levels_on(self, index: int) -> np.ndarray | None:
        """Within `box[1:]`; None off its slices."""
        return self.levels[index - self.corner[0]] if 0 <= index - self.corner[0] < len(self.levels) else None

    def levels_at(self, *indices: np.ndarray) -> np.ndarray:
        """At these slices, rows and columns of the scan; 0 beyond its box."""
        within = [each - start for each, start in zip(indices, self.corner, strict=True)]
        inside = np.all(
            [(each >= 0) & (each < size) for each, size in zip(within, self.levels.shape, strict=True)], axis=0
        )
        levels = np.zeros(inside.shape, np.uint8)
        levels[inside] = self.levels[*(each[inside] for each in within)]
        return levels

    def on_slice(self, index: int, level: int = OUTLINED) -> np.ndarray | None:
        levels = self.levels_on(index)
        return None if levels is None else levels >= level

    def holds(self, voxel: Voxel) -> bool:
        within = np.subtract(voxel, self.corner)
        return bool((within >= 0).all() and (within < self.levels.shape).all() and self.levels[*within] >= OUTLINED)

    def meets(self, stroke: Stroke) -> bool:
        """Whether the stroke covers any of it, the doubtful rim included."""
        mine, its = _common(self, replace(self, corner=(stroke.index, *stroke.corner), levels=stroke.mask[None]))
        return bool(self.levels[mine][stroke.mask[None][its]].any())

    def millilitres(self, level: int = OUTLINED) -> float:
        return float(self.volume.geometry.voxel_ml[self.box[0]] @ self._counts[level])

    @cached_property
    def slices(self) -> np.ndarray:
        return np.flatnonzero(self._counts[OUTLINED]) + self.corner[0]

    @cached_property
    def centre(self) -> Voxel:
        """The middle of its largest slice, or of its box if nothing is left of it."""
        if not len(self.slices):
            return tuple((np.array(self.levels.shape) // 2 + self.corner).tolist())
        plane = int(self._counts[OUTLINED].argmax())
        moments = cv2.moments((self.levels[plane] >= OUTLINED).view(np.uint8))
        row, column = (round(moments[name] / moments["m00"]) for name in ("m01", "m10"))
        return self.corner[0] + plane, self.corner[1] + row, self.corner[2] + column

    @cached_property
    def laterality(self) -> Laterality | None:
        midline = self.analysis.midline
        if midline is None or not (self.volume.sided and len(self.slices)):
            return None
        return laterality_of(self.levels >= OUTLINED, self.corner, self.volume.geometry.voxel_ml, midline)

    @cached_property
    def density(self) -> LesionDensity | None:
        """A midline that is in doubt gives no mirror side."""
        midline = self.analysis.midline
        if midline is None:
            return None
        found = measure_density(self.volume, self.analysis.brain_mask(), midline, self.corner, self.levels >= OUTLINED)
        return found if found is None or midline.trusted else replace(found, mirror_hu=None)

    @cached_property
    def item_millilitres(self) -> np.ndarray:
        """How much of each of the analysis's items it takes up."""
        codes = FIRST_FREE_LABEL + len(self.analysis.sizes)
        taken = np.zeros(codes)
        for index in self.slices:
            mask = (self.levels[index - self.corner[0]] >= OUTLINED).view(np.uint8)
            counts = cv2.calcHist([self.analysis.codes[index][self.box[1:]]], [0], mask, [codes], [0, codes])
            taken += counts.ravel() * self.volume.geometry.voxel_ml[index]
        return taken[FIRST_FREE_LABEL:]

    def share_within(self, other: "Extent") -> float:
        mine, theirs = _common(self, other)
        return np.count_nonzero((self.levels[mine] >= OUTLINED) & (other.levels[theirs] >= OUTLINED)) / max(
            self._counts[OUTLINED].sum(), 1
        )

    def without(self, others: Sequence["Extent"]) -> "Extent":
        """Less the voxels that the others outline, so that none is counted twice."""
        levels = self.levels
        for other in others:
            mine, theirs = _common(self, other)
            taken = (other.levels[theirs] >= OUTLINED) & (levels[mine] > 0)
            if taken.any():
                levels = levels.copy()
                levels[mine][taken] = 0
        return self if levels is self.levels else replace(self, levels=levels)

    @cached_property
    def _counts(self) -> dict[int, np.ndarray]:
        return {
            level: np.array([np.count_nonzero(plane >= level) for plane in self.levels])
            for level in (LOWER, OUTLINED, UPPER)
        }


def extent_of(finding: Finding, volume: Volume, analysis: HeadAnalysis) -> Extent:
    """The slider moves the whole range with the outline. Strokes are certain, and may leave the brain mask."""
    lesion = finding.lesion
    pieces = [(lesion.corner, lesion.grades.shape)]
    pieces += [((stroke.index, *stroke.corner), (1, *stroke.mask.shape)) for stroke in finding.strokes]
    starts, shapes = np.array(pieces).transpose(1, 0, 2)
    corner = starts.min(axis=0)
    levels = np.zeros((starts + shapes).max(axis=0) - corner, np.uint8)
    cuts = np.clip(np.array([POSSIBLE, OUTLINE, SURE]) - OUTLINE + finding.cut, 1, 255)
    level_of_grade = np.searchsorted(cuts, np.arange(256), side="right").astype(np.uint8)
    graded = levels[box_at(starts[0] - corner, shapes[0])]
    for index, (plane, grades) in enumerate(zip(graded, lesion.grades, strict=True), lesion.corner[0]):
        np.multiply(cv2.LUT(grades, level_of_grade), analysis.brain_mask(index)[lesion.box[1:]], out=plane)
    for stroke, start, shape in zip(finding.strokes, starts[1:], shapes[1:], strict=True):
        levels[box_at(start - corner, shape)][0][stroke.mask] = LOWER if stroke.inside else 0
    return Extent(volume, analysis, tuple(corner.tolist()), levels)


def _common(first: Extent, second: Extent) -> tuple[Box, Box]:
    return shared_box(first.corner, first.levels.shape, second.corner, second.levels.shape)
