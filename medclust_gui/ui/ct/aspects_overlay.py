"""The regions of ASPECTS on a slice, and the click that toggles one."""

import cv2
import numpy as np

from medclust_gui.ct.anatomy.aspects import Call
from medclust_gui.ct.anatomy.names import Region, on_side
from medclust_gui.ct.grids.planes import filled, outlines
from medclust_gui.ct.lesion import SIDES, Voxel
from medclust_gui.ct.reading.sections import Section
from medclust_gui.figures.ct.traces import DASHED, SOLID, Trace
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct import anatomy_scoring
from medclust_gui.workflows.ct.anatomy import proposal_of
from medclust_gui.workflows.ct.source import CtStudy

COLOURS = {Call.CLEAR: "#7fd4ff", Call.DOUBTFUL: "#ffe14d", Call.AFFECTED: "#ff4d5e"}
SMALLEST_MM2, SMALLEST_NAMED_MM2 = 12, 40


def region_traces(study: CtStudy, section: Section) -> list[Trace]:
    """A region that is marked is dashed until the reader has confirmed its side."""
    proposal = proposal_of(study)
    anatomy, index = proposal.anatomy, section.index
    slab = anatomy.grid.slab_of(index) if anatomy else None
    if anatomy is None or slab is None:
        return []
    cells, shape = anatomy.regions[slab], section.volume.voxels.shape[1:]
    if section.resliced:
        cells = anatomy.grid.read(section.marks(lambda each: anatomy.on_slice(anatomy.regions, each, shape)), index)
    confirmed, to_pixels = anatomy_scoring.confirmed_scores(study), anatomy.grid.to_pixels(index)
    calls = {(each.side, region.name): region.call for each in proposal.aspects for region in each.regions}
    traces = []
    for side in SIDES:
        for region in Region:
            borders = _borders(cells == on_side(region, side))
            call = calls.get((side, region.name), Call.CLEAR)
            if side in confirmed:
                call = Call.AFFECTED if region.name in confirmed[side].affected else Call.CLEAR
            if borders:
                paths = [cv2.transform(border.astype(np.float32), to_pixels)[:, 0] for border in borders]
                style = SOLID if side in confirmed or call == Call.CLEAR else DASHED
                named = max(map(cv2.contourArea, borders)) >= SMALLEST_NAMED_MM2
                text = region.name + ("?" if call == Call.DOUBTFUL else "") if named else ""
                traces.append(
                    Trace(paths, COLOURS[call], 1.0 if call == Call.CLEAR else 1.8, style, text=text, centred=True)
                )
    return traces


def toggle_at(viewing: Viewing, voxel: Voxel) -> bool:
    """Whether the click met a region."""
    found = anatomy_scoring.region_at(viewing.session.study, voxel)
    if found:
        viewing.session.decide("Score ASPECTS", lambda study: anatomy_scoring.toggle_region(study, *found))
    return found is not None


def _borders(cells: np.ndarray) -> list[np.ndarray]:
    """Without the sulci, which would hide the image under a net of lines."""
    if not cells.any():
        return []
    closed = cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    borders = outlines(filled(outlines(closed), closed.shape))
    return [cv2.approxPolyDP(border, 0.8, True) for border in borders if cv2.contourArea(border) >= SMALLEST_MM2]
