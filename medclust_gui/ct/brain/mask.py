"""Finds the space inside the skull.

Brain is the soft tissue whose border is bone. Muscle, scalp and eyes have much the same density, but end in fat or air.
Each slice is cut into pieces of soft tissue; the best-walled slice starts, and its neighbours keep what continues it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.brain.preprocessing import blank_value, is_stripped, lowest_soft_value
from medclust_gui.ct.grids.planes import CROSS, CoarseGrid, PixelMm, disc, filled, holes, outlines, widened
from medclust_gui.ct.volume import AIR_BELOW_HU, BONE_FROM_HU, FAT_BELOW_HU, Volume
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

NECK_MM = 2.5  # half the width of the fissures and canals through which soft tissue leaves the skull
DEFECT_NECK_MM = 7.0  # half the thickness of the scalp and muscle that lie over a hole in the skull
WALL_REACH_MM = 4.0
FORAMEN_MM, RIB_MM = 5.0, 35.0
SPECK_MM2 = 12.0
CALCIUM_MM2 = 120.0  # an island of bone larger than this is skull base
THIN_BONE_HU, DENSEST_CLOT_HU = 55, 90
FORAMEN_MAGNUM_MM2 = 350.0
SMALL_MM2, LARGE_MM2 = 80.0, 5000.0
PLUMP = 0.75
SAME_OUTLINE = 0.65  # Jaccard index
VAULT_SOFT = 0.6  # the least share of soft tissue in a ring of bone that is a skull
STREAKS_MM = 20.0  # the deepest run of slices that metal or movement may spoil
# The share of a piece's border that is bone. Half is what a decompressive craniectomy leaves.
SEALED, TIGHT, WALLED, PARTLY_WALLED, HALF_WALLED = 0.98, 0.9, 0.78, 0.6, 0.45


@dataclass(frozen=True, eq=False)
class _Piece:
    border: np.ndarray  # of its core, which lies NECK_MM inside it
    wall: float
    shown: float  # the share of its border that is not the edge of the picture
    area_mm2: float

    @property
    def is_plump(self) -> bool:
        """A lobe fills its convex hull, where muscle winds between bones."""
        return cv2.contourArea(self.border) >= PLUMP * cv2.contourArea(cv2.convexHull(self.border))

    @property
    def may_be_brain(self) -> bool:
        if self.area_mm2 <= SMALL_MM2:  # the top of an orbit can look like this
            return self.wall >= TIGHT
        return self.wall >= PARTLY_WALLED or (self.wall >= HALF_WALLED and self.area_mm2 > LARGE_MM2 and self.is_plump)

    @property
    def stands_alone(self) -> bool:
        return self.area_mm2 > SMALL_MM2 and (self.wall >= SEALED or (self.wall >= WALLED and self.is_plump))

    @property
    def promise(self) -> float:
        """How well the search could start from this piece."""
        is_convincing = self.wall >= WALLED or self.is_plump or self.area_mm2 > LARGE_MM2 / 2
        return (self.may_be_brain and is_convincing) * self.area_mm2 * self.wall**2 * min(1, 4 * self.shown)


@dataclass(frozen=True, eq=False)
class _Slice:
    hu: np.ndarray
    soft: np.ndarray
    pieces: list[_Piece]


def find_brain(volume: Volume, progress: Progress = SILENT) -> np.ndarray:
    """The intracranial space with its CSF, blood and calcium, as a bool array. It is empty when there is no head."""
    voxels = volume.voxels
    blank = blank_value(voxels)
    if is_stripped(voxels):
        unblanked = (_u8((plane > AIR_BELOW_HU) & (plane != blank)) for plane in voxels)
        return np.stack([filled(outlines(plane), plane.shape) for plane in unblanked]).view(bool)
    lowest = lowest_soft_value(voxels)
    grid = CoarseGrid.near(1.0, voxels.shape[1:], volume.geometry.pixel_mm)
    activity = "Finding the brain"
    slices = thread_map(
        lambda plane: _cut_up(plane, lowest, blank, grid), list(voxels), progress.part(0, 0.5), activity
    )
    kept = _follow_brain(slices, volume.geometry.depths_mm, grid)
    brain = np.zeros(voxels.shape, bool)

    def draw(index: int) -> None:
        if kept[index]:
            brain[index] = _draw(voxels[index], slices[index], kept[index], blank, grid)

    thread_map(draw, range(len(voxels)), progress.part(0.5, 1), activity)
    _drop_skull_base(voxels, brain, volume.geometry.pixel_mm)
    return brain


def _drop_skull_base(voxels: np.ndarray, brain: np.ndarray, pixel_mm: PixelMm) -> None:
    """An island of bone that stands on the skull of the slice below, as the dorsum sellae does, is no calcification.

    Its marrow goes with it. So does its top, which the slice cuts so thinly that it is hardly denser than clot.
    """
    least, most = np.array([SPECK_MM2, CALCIUM_MM2]) / np.prod(pixel_mm)
    widest = int(np.argmax([np.count_nonzero(plane) for plane in brain]))
    for index in range(1, widest + 1):
        box = box_around(_u8(brain[index]))
        plane, inside = voxels[index][box], brain[index][box]
        if not inside.size:
            continue
        below = ~brain[index - 1][box] & (voxels[index - 1][box] >= BONE_FROM_HU)
        for island, at in _islands(inside & (plane >= BONE_FROM_HU), least, LARGE_MM2 / 2 / np.prod(pixel_mm)):
            if below[at][island].any():
                inside[at] &= ~island
        afloat = cv2.erode(_u8(inside), np.ones((5, 5), np.uint8), borderValue=0).view(bool)
        for island, at in _islands(inside & (plane >= THIN_BONE_HU), least, most):
            over_bone = widened(below[at], disc(NECK_MM, pixel_mm))[island].mean() >= TIGHT
            if afloat[at][island].all() and over_bone and plane[at][island].max() > DENSEST_CLOT_HU:
                inside[at] &= ~island


def _islands(mask: np.ndarray, least: float, most: float) -> Iterator[tuple[np.ndarray, tuple[slice, slice]]]:
    """Each piece, with its holes filled, that has between so many pixels, and the box that it fills."""
    for border in outlines(_u8(mask)):
        if least / 2 <= cv2.contourArea(border) < most:
            left, top, width, height = cv2.boundingRect(border)
            island = filled([border - (left, top)], (height, width)).view(bool)
            if island.sum() >= least:
                yield island, np.s_[top : top + height, left : left + width]


def _u8(mask: np.ndarray) -> np.ndarray:
    return mask.view(np.uint8)


def _cut_up(plane: np.ndarray, lowest: int, blank: int, grid: CoarseGrid) -> _Slice:
    hu = grid.shrink(plane)
    soft = _u8((hu >= lowest) & (hu < BONE_FROM_HU) & (hu != blank))
    soft |= filled([hole for hole in holes(soft) if cv2.contourArea(hole) * grid.block_mm2 < SPECK_MM2], hu.shape)
    bone = _u8(hu >= BONE_FROM_HU) & ~soft
    for border in holes(bone):
        if cv2.contourArea(border) * grid.block_mm2 > LARGE_MM2 / 2:
            vault = filled([border], hu.shape)
            if cv2.countNonZero(vault & soft) >= VAULT_SOFT * cv2.countNonZero(vault):
                # A closed skull holds no fat. What is dark there is CSF on a window's floor, air or a streak.
                soft |= vault & ~bone & _u8(hu >= FAT_BELOW_HU)
                bone |= vault & ~soft
    pieces = []
    for piece in _pieces(soft, bone, grid):
        if piece.wall < TIGHT and piece.area_mm2 > LARGE_MM2 / 2:
            # Brain may run into the scalp through a defect: cut wider, and prefer that if it is better walled.
            whole = soft & cv2.dilate(filled([piece.border], hu.shape), disc(NECK_MM, grid.pixel_mm))
            parts = _pieces(cv2.morphologyEx(whole, cv2.MORPH_OPEN, disc(DEFECT_NECK_MM, grid.pixel_mm)), bone, grid)
            if parts and max(parts, key=lambda part: part.area_mm2).wall > piece.wall + 0.03:
                pieces += parts
                continue
        pieces.append(piece)
    return _Slice(hu, soft, [piece for piece in pieces if piece.may_be_brain or piece.area_mm2 > LARGE_MM2])


def _pieces(soft: np.ndarray, bone: np.ndarray, grid: CoarseGrid) -> list[_Piece]:
    pieces = []
    for border in outlines(cv2.erode(soft, disc(NECK_MM, grid.pixel_mm))):
        area_mm2 = cv2.contourArea(border) * grid.block_mm2
        if area_mm2 >= SPECK_MM2:
            pieces.append(_Piece(border, *_wall(border, bone, grid), area_mm2))
    return pieces


def _wall(border: np.ndarray, bone: np.ndarray, grid: CoarseGrid) -> tuple[float, float]:
    """The share of a border from which bone is met, looking straight outwards, and the share that can be judged."""
    points = border[:, 0]
    ring = points.take(np.arange(-3, len(points) + 3), axis=0, mode="wrap")
    along = ring[6:] - ring[:-6]
    outward = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1)[:, None]
    steps = np.arange(1, (NECK_MM + WALL_REACH_MM) / min(grid.pixel_mm) + 1)
    probes = points + np.rint(steps[:, None, None] * outward).astype(np.int32)
    inside = probes.clip(0, np.subtract(bone.shape[::-1], 1))
    met = bone[inside[..., 1], inside[..., 0]].any(axis=0)
    # The edge of the picture, or of the scan circle within it, says nothing about the wall.
    off_circle = np.hypot(*(probes[-1] - np.subtract(bone.shape[::-1], 1) / 2).T) > max(bone.shape) / 2
    unseen = ~met & (off_circle | (inside != probes).any(axis=(0, 2)))
    if cv2.contourArea(border) * grid.block_mm2 > LARGE_MM2:
        met &= _without_ribs(met | unseen, min(grid.pixel_mm))
    return 1.0 if unseen.all() else float(met[~unseen].mean()), float(1 - unseen.mean())


def _without_ribs(met: np.ndarray, step_mm: float) -> np.ndarray:
    """Only the long stretches of bone around a closed border. Ribs make short ones."""
    gap, rib = (np.ones((1, 2 * round(mm / step_mm / 2) + 1), np.uint8) for mm in (FORAMEN_MM, RIB_MM))
    thrice_round = cv2.morphologyEx(_u8(np.tile(met, (1, 3))), cv2.MORPH_CLOSE, gap)
    return met & cv2.morphologyEx(thrice_round, cv2.MORPH_OPEN, rib)[0, len(met) : 2 * len(met)].view(bool)


def _follow_brain(slices: list[_Slice], depths_mm: np.ndarray, grid: CoarseGrid) -> list[list[_Piece]]:
    """The pieces of each slice that are brain."""
    kept: list[list[_Piece]] = [[] for _ in slices]
    best = [max((p.promise for p in part.pieces), default=0.0) for part in slices]
    if not any(best):
        return kept
    start = int(np.argmax(best))
    shape = slices[start].hu.shape
    kept[start] = [p for p in slices[start].pieces if p.promise == best[start] or p.stands_alone]
    waiting = [start]
    while waiting:
        index = waiting.pop()
        known = cv2.dilate(filled([p.border for p in kept[index]], shape), disc(2 * NECK_MM, grid.pixel_mm))
        for other, part in enumerate(slices):
            pieces = [p for p in part.pieces if p not in kept[other]] if abs(other - index) == 1 else []
            if not kept[other] and not pieces and abs(depths_mm[other] - depths_mm[index]) <= STREAKS_MM:
                pieces = [p for p in part.pieces if p.area_mm2 > LARGE_MM2 / 2 and p.stands_alone]
            if found := [p for p in pieces if _continues(p, known)]:
                kept[other] += found
                waiting.append(other)
    for index in range(start):  # the spinal canal
        if sum(p.area_mm2 for p in kept[index]) >= FORAMEN_MAGNUM_MM2:
            break
        kept[index] = []
    return kept


def _continues(piece: _Piece, known: np.ndarray) -> bool:
    core = filled([piece.border], known.shape)
    shared = cv2.countNonZero(core & known)
    if piece.may_be_brain:
        return shared >= 0.3 * cv2.countNonZero(core)
    # Where the skull is cut away or out of view, brain still has the outline that it had on the last slice.
    return shared >= SAME_OUTLINE * cv2.countNonZero(core | known)


def _draw(plane: np.ndarray, part: _Slice, pieces: list[_Piece], blank: int, grid: CoarseGrid) -> np.ndarray:
    """Grow the cores back to the bone, and place the edge on the acquired pixels."""
    cores = filled([piece.border for piece in pieces], part.soft.shape)
    region = cv2.dilate(cores & part.soft, disc(NECK_MM, grid.pixel_mm)) & part.soft
    for _ in range(round(3 / min(grid.pixel_mm))):  # into the corners
        region = cv2.dilate(region, CROSS) & part.soft
    for border in holes(region):
        hole = filled([border], region.shape)
        box = box_around(hole)
        values = part.hu[box][hole[box] > region[box]]
        foreign = np.count_nonzero((values < AIR_BELOW_HU) | (values > 2 * BONE_FROM_HU))
        if foreign * grid.block_mm2 < CALCIUM_MM2:
            region |= hole
    inner = grid.enlarge(cv2.erode(region, CROSS))
    outer = grid.enlarge(cv2.dilate(region, CROSS))
    return (inner | outer & _u8((plane >= FAT_BELOW_HU) & (plane < BONE_FROM_HU) & (plane != blank))).view(bool)
