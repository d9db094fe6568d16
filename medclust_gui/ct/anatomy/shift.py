"""Finds the septum pellucidum, and how far it lies from the true midline."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.anatomy.falx import SEARCH_CELLS, Plane
from medclust_gui.ct.anatomy.fitted import Shift
from medclust_gui.ct.anatomy.frame import Frame
from medclust_gui.ct.anatomy.upright import UprightHead

SEPTUM_Y_MM, SEPTUM_Z_MM = (-6.0, 22.0), (3.0, 23.0)  # in the frame
SEPTUM_SPREAD_MM = 25.0  # so that of two equal signs the nearer one wins
WIDEST_SHIFT_MM = 22.0
# Against the tissue level, from partly to wholly so: clear CSF, and CSF with blood in it.
CLEAR_HU, BLOODY_HU = (-8.0, -18.0), (-5.0, -10.0)
FAINTEST_SIGNS = (0.15, 0.1)  # tuned


@dataclass(frozen=True)
class Septum:
    slab: int
    back_mm: float
    left_mm: float


def find_septum(head: UprightHead, frame: Frame, plane: Plane) -> Septum | None:
    """The thin wall between the frontal horns. None where they are too narrow, or too full of blood, to show it."""
    depths, backs, lefts = head.axes_mm()
    middle = len(lefts) // 2
    strip = np.s_[middle - SEARCH_CELLS : middle + SEARCH_CELLS]
    depth, back = np.ix_(depths / np.cos(np.radians(head.roll)), backs)
    _, y, z = frame.places(np.array(np.broadcast_arrays(0 * depth, -back, depth)))
    near = (y > SEPTUM_Y_MM[0]) & (y < SEPTUM_Y_MM[1]) & (z > SEPTUM_Z_MM[0]) & (z < SEPTUM_Z_MM[1])
    slabs, rows = np.nonzero(near)
    if not len(slabs):
        return None
    excess = cv2.blur(head.excess[slabs, rows, strip], (1, 3))
    away = lefts[strip] - plane.at(depths[slabs], backs[rows])[:, None]
    offsets = np.arange(-WIDEST_SHIFT_MM, WIDEST_SHIFT_MM + 0.1, 0.25)
    cells = (offsets - away[:, :1]).astype(np.float32)
    lines = np.broadcast_to(np.arange(len(rows), dtype=np.float32)[:, None], cells.shape)
    for likeness, faintest in zip(_septum_signs(excess), FAINTEST_SIGNS, strict=True):
        aligned = cv2.remap(likeness, cells, lines, cv2.INTER_LINEAR)
        profile = cv2.GaussianBlur(aligned.mean(axis=0, keepdims=True), (0, 0), 4)[0]
        best = int(np.argmax(profile * np.exp(-0.5 * (offsets / SEPTUM_SPREAD_MM) ** 2)))
        if profile[best] >= faintest:
            break
    else:
        return None
    slab = int(np.argmax(np.bincount(slabs, aligned[:, best])))
    back_mm = float(np.average(backs[rows][slabs == slab], weights=aligned[slabs == slab, best]))
    return Septum(slab, back_mm, float(offsets[best] + plane.at(depths[slab], np.array(back_mm))))


def _septum_signs(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A ridge with fluid on both sides. Where none shows, the middle of the two horns, or a step between them."""
    dark = excess.clip(-30, 0)
    clear, bloody = (np.clip((start - dark) / (start - end), 0, 1) for start, end in (CLEAR_HU, BLOODY_HU))
    step = np.abs(np.roll(dark, 1, 1) - np.roll(dark, -1, 1)) / -BLOODY_HU[0]
    wall = _ridges(dark, (2, 3, 4)) * _on_both_sides(clear, 7)
    return wall, _on_both_sides(bloody, 13) * (1 + bloody * step * _on_both_sides(bloody, 5))


def _ridges(image: np.ndarray, widths: tuple[int, ...]) -> np.ndarray:
    """How far each cell stands above both its neighbours to left and right, at the best of these distances."""
    return np.max([image - np.maximum(np.roll(image, d, -1), np.roll(image, -d, -1)) for d in widths], axis=0).clip(0)


def _on_both_sides(fluid: np.ndarray, reach: int) -> np.ndarray:
    return np.mean([np.minimum(np.roll(fluid, d, 1), np.roll(fluid, -d, 1)) for d in range(2, reach)], axis=0)


def shift_of(head: UprightHead, plane: Plane, septum: Septum) -> Shift:
    group = head.grid.groups[septum.slab]
    index, middle = group[len(group) // 2], (np.array(head.grid.shape[::-1]) - 1) / 2
    across = septum.left_mm - float(plane.at(head.axes_mm()[0][septum.slab], np.array(septum.back_mm)))
    # Square to the true midline, which is not quite along the grid's rows.
    move = across * np.array([1, -plane.per_mm_back]) / (1 + plane.per_mm_back**2)
    cell = middle + np.array([septum.left_mm, septum.back_mm])
    start, end = (tuple((head.grid.to_pixels(index) @ [*at, 1])[::-1].tolist()) for at in (cell - move, cell))
    return Shift(float(np.hypot(*move)), "left" if across > 0 else "right", index, start, end)
