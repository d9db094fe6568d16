"""Makes new findings out of parts of old ones. Grades are kept, so the size slider and the range still work."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.lesion import OUTLINE, Voxel, box_at
from medclust_gui.ct.reading.edits import Finding
from medclust_gui.ct.reading.extent import OUTLINED, Extent
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.reading.strokes import stroke_of
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.jobs.boxes import box_around


def part_of(listed: Listed, part: np.ndarray) -> Finding:
    """What the finding has within `part`, a bool array over its extent's box."""
    grades, painted = _flattened(listed)
    return _reshaped(listed.finding, listed.extent.corner, grades * part, painted & part)


def union_of(group: Sequence[Listed]) -> Finding:
    """The first finding, with the shape of them all."""
    corner = np.min([each.extent.corner for each in group], axis=0)
    shape = np.max([np.add(each.extent.corner, each.extent.levels.shape) for each in group], axis=0) - corner
    grades, painted = np.zeros(shape, np.uint8), np.zeros(shape, bool)
    for each in group:
        box = box_at(each.extent.corner - corner, each.extent.levels.shape)
        own_grades, own_paint = _flattened(each)
        np.maximum(grades[box], own_grades, out=grades[box])
        painted[box] |= own_paint
    return _reshaped(group[0].finding, tuple(corner.tolist()), grades, painted)


def beyond_line(extent: Extent, start: Point, end: Point) -> np.ndarray:
    """The part of the box on one side of a line, which is carried through every slice."""
    _, rows, columns = np.ogrid[extent.box]
    side = (rows - start[0]) * (end[1] - start[1]) > (columns - start[1]) * (end[0] - start[0])
    return np.broadcast_to(side, extent.levels.shape)


def island_at(extent: Extent, voxel: Voxel) -> np.ndarray:
    """The part of the box that is nearer to the connected piece at this voxel than to any other piece."""
    from scipy import ndimage  # slow to import

    pieces, _ = ndimage.label(extent.levels >= OUTLINED)
    own = pieces == pieces[*np.subtract(voxel, extent.corner)]
    rest = (pieces > 0) & ~own
    if not rest.any():
        return np.ones_like(own)
    to_own, to_rest = (ndimage.distance_transform_cdt(~each) for each in (own, rest))
    return own | (to_own < to_rest)


def _flattened(listed: Listed) -> tuple[np.ndarray, np.ndarray]:
    """Over its extent's box: its grades with the slider and the eraser applied, and what was painted in."""
    finding, extent = listed.finding, listed.extent
    grades, painted = np.zeros_like(extent.levels), np.zeros(extent.levels.shape, bool)
    shifted = (np.arange(256) + OUTLINE - finding.cut).clip(1, 255).astype(np.uint8)
    shifted[0] = 0
    lesion = finding.lesion
    grades[box_at(np.subtract(lesion.corner, extent.corner), lesion.grades.shape)] = shifted[lesion.grades]
    for stroke in finding.strokes:
        box = box_at(np.subtract((stroke.index, *stroke.corner), extent.corner), (1, *stroke.mask.shape))
        grades[box][0][stroke.mask] = 0
        painted[box][0][stroke.mask] = stroke.inside
    return grades, painted


def _reshaped(finding: Finding, corner: Voxel, grades: np.ndarray, painted: np.ndarray) -> Finding:
    box = box_around((grades > 0) | painted)
    start = tuple(at + span.start for at, span in zip(corner, box, strict=True))
    strokes: list[Stroke] = []
    for index, plane in enumerate(painted, corner[0]):
        if stroke := stroke_of(index, plane, inside=True):
            strokes.append(replace(stroke, corner=(stroke.corner[0] + corner[1], stroke.corner[1] + corner[2])))
    lesion = replace(finding.lesion, corner=start, grades=grades[box].copy())
    return replace(finding, lesion=lesion, cut=OUTLINE, strokes=tuple(strokes))
