"""The line between the hemispheres on every slice: found from symmetry, or drawn by the reader."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.planes import PixelMm
from medclust_gui.ct.grids.slabs import SlabGrid, group_slices, slice_corners_mm
from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.symmetry.search import Fit, Slabs, best_lines, best_plane, falx_plane
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

Point = tuple[float, float]  # row, column

PLANE_FROM_MM = 30.0  # a thinner stack shows too little of the head to tell its roll
PLANE_CELL_MM = 2.5
PLANE_SLABS = 48
LEAST_BRAIN_MM2 = 1200.0
LEAST_OVERLAP = 0.7
LEAST_LEAD = 0.09
NARROWEST = 0.52  # width over length; a whole brain is above 0.65, and one hemisphere near 0.4
WIDEST_TURN = 75.0  # beyond this, front and back, and so left and right, could be the other way round
SHORTEST_DRAWN_MM = 10.0
FALX_SECTIONS = (0.5, 0.9)  # of the widest: over the ventricles, and under the dome
NO_FIT = Fit(0, 0, 0, 0, 0)
ACTIVITY = "Finding the midline"


@dataclass(frozen=True)
class DrawnMidline:
    """Two points that the reader put on the midline of one slice, in either order."""

    index: int
    start: Point
    end: Point


@dataclass(frozen=True, eq=False)
class Midline:
    centres: np.ndarray  # (slices, 2): a pixel (row, column) on each line, level with the middle of the brain
    turns: np.ndarray  # (slices,): degrees from upright; positive moves the back end to the patient's left
    roll: float  # degrees by which the plane leans to the patient's left as it rises through the slices
    length_mm: float  # enough to cross the brain
    pixel_mm: PixelMm
    doubt: str = ""  # why it cannot be trusted, in plain words

    @property
    def trusted(self) -> bool:
        return not self.doubt

    @property
    def backwards(self) -> np.ndarray:
        """(slices, 2): unit vectors (down, across) along the lines, from front to back."""
        return np.column_stack([np.cos(np.radians(self.turns)), np.sin(np.radians(self.turns))])

    def ends(self, index: int) -> tuple[Point, Point]:
        """The front and the back end of a slice's line."""
        half = self.backwards[index] * self.length_mm / 2 / self.pixel_mm
        return tuple((self.centres[index] - half).tolist()), tuple((self.centres[index] + half).tolist())

    def mirror(self, image: np.ndarray, index: int, outside: float = 0) -> np.ndarray:
        """A slice's image reflected about its line, with `outside` where that falls off the picture."""
        along = self.backwards[index, ::-1]
        scale = np.array(self.pixel_mm[::-1])
        linear = (2 * np.outer(along, along) - np.eye(2)) * scale / scale[:, None]
        centre = self.centres[index, ::-1]
        matrix = np.column_stack([linear, centre - linear @ centre])
        return cv2.warpAffine(image, matrix, image.shape[1::-1], borderValue=(outside,) * 4)

    def side(self, voxel: Voxel | tuple[int, float, float]) -> str:
        """The patient's "left" or "right"."""
        return "left" if self.left_of_mm(voxel[0], voxel[1:]) > 0 else "right"

    def left_of_mm(self, index: int, point: tuple[float, ...]) -> float:
        """How far a pixel lies to the patient's left of its slice's line."""
        down, across = (point - self.centres[index]) * self.pixel_mm
        return float(self.back_and_left(index, down, across)[1])

    def back_and_left(
        self, index: int | np.ndarray, down: np.ndarray, across: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Offsets from a slice's centre, as distances along its line and to the patient's left of it."""
        cosine, sine = self.backwards[index].T
        return down * cosine + across * sine, across * cosine - down * sine


def find_midline(
    volume: Volume, brain: np.ndarray, drawn: tuple[DrawnMidline, ...] = (), progress: Progress = SILENT
) -> Midline:
    geometry = volume.geometry
    areas = np.array([np.count_nonzero(plane) for plane in brain]) * np.prod(geometry.pixel_mm)
    middle, depth, length = _brain_place(geometry, brain, areas)
    grid_centres = (middle - slice_corners_mm(geometry)) / geometry.pixel_mm
    fit = _search(volume, brain, areas, grid_centres, depth, length, progress) if areas.any() else NO_FIT
    turns = np.full(len(brain), fit.turn)
    offsets = fit.offset_mm + np.tan(np.radians(fit.roll)) * (geometry.depths_mm - depth)
    roll, doubt = fit.roll, _doubt(fit, brain[np.argmax(areas)], geometry.pixel_mm)
    if drawn:
        turns, offsets, roll = _follow_drawn(drawn, geometry, grid_centres, 0.0 if doubt else roll)
        doubt = ""
    leftwards = np.column_stack([-np.sin(np.radians(turns)), np.cos(np.radians(turns))])
    centres = grid_centres + offsets[:, None] * leftwards / geometry.pixel_mm
    return Midline(centres, turns, roll, length, geometry.pixel_mm, doubt)


def _brain_place(geometry: Geometry, brain: np.ndarray, areas: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The brain's centre (down, across) within the slices, its depth, and the width of a circle that holds it."""
    corners = slice_corners_mm(geometry)
    if not areas.any():
        size = (np.array(brain.shape[1:]) - 1) * geometry.pixel_mm
        return corners[0] + size / 2, float(geometry.depths_mm[0]), float(size.min())
    held = np.flatnonzero(areas)
    held = held[:: -(-len(held) // PLANE_SLABS)]
    centres, rims = [], []
    for index in held:
        plane = brain[index].view(np.uint8)
        box = box_around(plane)
        moments = cv2.moments(plane[box], binaryImage=True)
        first = corners[index] + np.array([box[0].start, box[1].start]) * geometry.pixel_mm
        centres.append(first + np.array([moments["m01"], moments["m10"]]) / moments["m00"] * geometry.pixel_mm)
        borders = cv2.findContours(plane[box], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        rims.append(first + np.concatenate(borders)[:, 0, ::-1] * geometry.pixel_mm)
    weights = areas[held] * geometry.extents_mm[held]
    middle = np.average(centres, axis=0, weights=weights)
    radius = np.hypot(*(np.concatenate(rims) - middle).T).max()
    return middle, float(np.average(geometry.depths_mm[held], weights=weights)), 2 * float(radius) + 8


def _search(
    volume: Volume,
    brain: np.ndarray,
    areas: np.ndarray,
    centres: np.ndarray,
    depth: float,
    length_mm: float,
    progress: Progress,
) -> Fit:
    groups = group_slices(volume.geometry, brain)
    sections = np.array([areas[group].mean() for group in groups])
    widest = int(np.argmax(sections))

    def sampled(chosen: tuple[range, ...], cell_mm: float) -> Slabs | None:
        return _sampled(volume, brain, chosen, centres, length_mm, cell_mm, progress)

    if np.ptp(volume.geometry.depths_mm[areas > 0]) < PLANE_FROM_MM:
        slabs = sampled((groups[widest],), 1.0)
        return best_lines(slabs)[0] if slabs else NO_FIT
    slabs = sampled(groups[:: -(-len(groups) // PLANE_SLABS)], PLANE_CELL_MM)
    fit = best_plane(slabs, depth) if slabs else NO_FIT
    if fit.lead >= LEAST_LEAD:
        return fit
    # A mass that has displaced the ventricles of a lopsided skull leaves only the falx to go by.
    shares = sections / sections[widest]
    high = [at for at in range(widest, len(groups)) if FALX_SECTIONS[0] < shares[at] < FALX_SECTIONS[1]]
    slabs = sampled(tuple(groups[at] for at in high), 1.0) if high else None
    return (slabs and falx_plane(slabs, depth)) or fit


def _sampled(
    volume: Volume,
    brain: np.ndarray,
    groups: tuple[range, ...],
    centres: np.ndarray,
    length_mm: float,
    cell_mm: float,
    progress: Progress,
) -> Slabs | None:
    """None if no cell is mostly brain."""
    size = 2 * int(np.ceil(length_mm / cell_mm / 2))
    grid = SlabGrid(volume.geometry, groups, centres, np.tile([1.0, 0.0], (len(brain), 1)), (size, size), cell_mm)
    slabs = thread_map(
        lambda slab: grid.sample_brain(volume.voxels, brain, slab), range(len(groups)), progress, ACTIVITY
    )
    density, share = np.stack(slabs, axis=1)
    if not (share > 0.5).any():
        return None
    picture = np.ones(brain.shape[1:], np.uint8)
    seen = np.array([grid.read(picture, group[0]) for group in groups], np.float32)
    return Slabs(density, share, seen, float(np.percentile(density[share > 0.5], 60)), grid.depths_mm, cell_mm)


def _doubt(fit: Fit, widest_section: np.ndarray, pixel_mm: PixelMm) -> str:
    moments = cv2.moments(widest_section.view(np.uint8), binaryImage=True)
    if moments["m00"] * np.prod(pixel_mm) < LEAST_BRAIN_MM2:
        return "Too little brain is in view to find the midline."
    spread = np.array([[moments["mu02"], moments["mu11"]], [moments["mu11"], moments["mu20"]]])
    across, along = np.linalg.eigvalsh(spread * np.outer(pixel_mm, pixel_mm))
    if across < NARROWEST**2 * along:
        return "Only part of the brain seems to be in view, so its sides cannot be compared."
    if max(abs(fit.turn), abs(fit.roll)) >= WIDEST_TURN:
        return "The head is turned too far to tell its midline."
    if fit.overlap < LEAST_OVERLAP:
        return "The two sides differ too much in shape to find the midline."
    if fit.lead < LEAST_LEAD:
        return "No one line clearly mirrors this brain, so the midline is uncertain."
    return ""


def _follow_drawn(
    drawn: tuple[DrawnMidline, ...], geometry: Geometry, centres: np.ndarray, roll: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Turn and offset of every slice, and the roll. Lines blend between drawn slices and follow the roll beyond."""
    lines = {}
    for line in drawn:  # a later line on the same slice replaces the earlier
        start, end = (np.array(sorted([line.start, line.end])) - centres[line.index]) * geometry.pixel_mm
        if np.hypot(*(end - start)) < SHORTEST_DRAWN_MM:
            raise UserError("The drawn midline is too short. Draw it from the front of the brain to the back.")
        turn = np.arctan2(end[1] - start[1], end[0] - start[0])
        lines[line.index] = np.degrees(turn), start[1] * np.cos(turn) - start[0] * np.sin(turn)
    depths = geometry.depths_mm[sorted(lines)]
    turns, offsets = np.array([lines[index] for index in sorted(lines)]).T
    if np.ptp(depths) >= PLANE_FROM_MM:
        roll = float(np.degrees(np.arctan(np.polyfit(depths, offsets, 1)[0])))
    beyond = geometry.depths_mm - geometry.depths_mm.clip(depths[0], depths[-1])
    offsets = np.interp(geometry.depths_mm, depths, offsets) + np.tan(np.radians(roll)) * beyond
    return np.interp(geometry.depths_mm, depths, turns), offsets, roll
