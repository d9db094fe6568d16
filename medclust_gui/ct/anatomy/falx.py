"""The true midline, through the falx's attachments to the skull."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from medclust_gui.ct.anatomy.frame import Frame
from medclust_gui.ct.anatomy.upright import UprightHead
from medclust_gui.ct.symmetry.midline import Midline

SEARCH_CELLS = 30  # on either side of the line of symmetry
FRONT_FALX_MM, BACK_FALX_MM = (-3, 16), (3, 36)  # inwards from the inner table: the stretches that no mass displaces
FALX_ABOVE_MM = -8.0  # in the frame; lower down, the crests of the skull base take its place
FALX_REACH_MM = 25.0  # slabs count less, the further they lie from the septum's
FALX_HU = (-15, 25)  # around the tissue level
FALX_SPREAD_MM = 4.0  # how far the attachments usually lie from the middle of the skull; tuned
HALF_LENGTH_MM, HEIGHT_MM = 80, 60  # of the falx, so that each step of the search moves its ends alike
MIRROR_CELLS = 6
NARROWEST_VAULT_MM = 70
VAULT_MM = (-5, 50)  # the heights, in the frame, at which its walls are smooth and steep
SEPTUM_MM = (0, 8, 13)  # its middle, in the frame


@dataclass(frozen=True)
class Plane:
    """The true midline in an `UprightHead`, as millimetres to the left of the line of symmetry."""

    offset_mm: float = 0.0
    per_mm_back: float = 0.0
    per_mm_up: float = 0.0

    def at(self, depth_mm: np.ndarray, back_mm: np.ndarray) -> np.ndarray:
        return self.offset_mm + self.per_mm_back * back_mm + self.per_mm_up * depth_mm


def find_true_plane(head: UprightHead, frame: Frame) -> Plane:
    """Skulls are lopsided and the falx leans at the occiput, each by a millimetre or two, so both have a say."""
    lean = np.tan(np.radians(head.roll))
    falx = _falx_plane(head, frame, _skull_plane(head, frame, lean))
    # A dome looks alike at any roll, so the skull takes that from the falx.
    return Plane(*((falx + _skull_plane(head, frame, lean + falx[2])) / 2).tolist())


def _skull_plane(head: UprightHead, frame: Frame, lean: float) -> np.ndarray:
    """Midway between the left and the right wall of the vault. `lean` is the tangent of the head's roll."""
    depths, backs, lefts = head.axes_mm()
    first, last = head.brain.argmax(axis=2), len(lefts) - 1 - head.brain[..., ::-1].argmax(axis=2)
    half_width = np.where(head.brain.any(axis=2), (last - first) / 2, 0)
    # The slices cut a rolled head obliquely, and so meet the two walls at different heights.
    oblique = lean * half_width * np.gradient(half_width, depths, axis=0)
    middles = (lefts[first] + lefts[last]) / 2 - oblique
    slab, row = np.nonzero(2 * half_width > NARROWEST_VAULT_MM)
    places = np.stack([np.ones(len(row)), backs[row], depths[slab]])
    height = frame.places(places * [[0], [-1], [1]])[2]
    vault = (height > VAULT_MM[0]) & (height < VAULT_MM[1])
    for wall in (first[slab, row] - 2, last[slab, row] + 2):
        vault &= head.seen[slab, row, wall.clip(0, len(lefts) - 1)]
    return np.linalg.lstsq(places.T[vault], middles[slab, row][vault])[0]


def _falx_plane(head: UprightHead, frame: Frame, skull: np.ndarray) -> np.ndarray:
    depths, backs, _ = head.axes_mm()
    middle = head.hu.shape[2] // 2
    strip = np.s_[middle - SEARCH_CELLS : middle + SEARCH_CELLS]
    level = _septum_depth(head, frame)
    profiles, places = [], []
    for slab, depth in enumerate(depths):
        rows = np.flatnonzero(head.brain[slab, :, middle - 10 : middle + 10].mean(axis=1) > 0.5)
        if len(rows) < 2 * BACK_FALX_MM[1]:
            continue
        for band in (rows[0] + np.arange(*FRONT_FALX_MM)).clip(0), rows[-1] - np.arange(*BACK_FALX_MM):
            back = backs[band].mean()
            if frame.places(np.array([0, -back, depth]))[2] > FALX_ABOVE_MM and head.seen[slab, band, middle].all():
                nearness = np.exp(-0.5 * ((depth - level) / FALX_REACH_MM) ** 2)
                profiles.append(nearness * _falx_profile(head.excess[slab, band, strip]))
                places.append((depth, back))
    if len({back > 0 for _, back in places}) < 2:
        return skull
    depth, back = np.transpose(places)
    stack = np.array(profiles)
    best, usual = np.zeros(3), skull @ np.stack([np.ones_like(back), back, depth])
    for step_mm, count in ((1.0, 10), (0.25, 4)):
        steps = np.arange(-count, count + 1) * step_mm
        planes = best + np.stack(np.meshgrid(steps, steps / HALF_LENGTH_MM, steps[::2] / HEIGHT_MM), -1).reshape(-1, 3)
        lefts = planes @ np.stack([np.ones_like(back), back, depth - level])
        cells = (lefts + SEARCH_CELLS - 0.5).astype(np.float32)
        found = cv2.remap(
            stack, cells, np.broadcast_to(np.arange(len(stack), dtype=np.float32), cells.shape), cv2.INTER_LINEAR
        )
        scores = found.sum(axis=1) * np.exp(-0.5 * np.mean((lefts - usual) ** 2, axis=1) / FALX_SPREAD_MM**2)
        best = planes[np.argmax(scores)]
    return best - (best[2] * level, 0, 0)


def _septum_depth(head: UprightHead, frame: Frame) -> float:
    place = SEPTUM_MM - frame.matrix[:, 3]
    return float(np.linalg.solve(frame.matrix[:, :3], place)[2] * np.cos(np.radians(head.roll)))


def _falx_profile(excess: np.ndarray) -> np.ndarray:
    """How much each column is like a falx, the bony crest that holds it, or the fissure in which it lies."""
    along = cv2.blur(excess.clip(*FALX_HU), (1, 5))
    detail = along - cv2.blur(along, (9, 1))
    detail = np.sign(detail) * np.sqrt(np.abs(detail))  # so that a speck of calcium does not decide
    # The cortex on either bank is a ridge too, but its surroundings are no mirror images.
    products, profile = detail.T @ detail, np.square(detail.clip(0)).sum(axis=0)
    for away in range(1, MIRROR_CELLS + 1):
        profile[away:-away] += products.diagonal(2 * away)
    return cv2.GaussianBlur(profile[None] / len(detail), (3, 1), 0)[0].clip(0)


def true_midline(head: UprightHead, midline: Midline, plane: Plane) -> Midline:
    depths = head.grid.geometry.depths_mm - head.grid.depths_mm.mean()
    leftwards = midline.backwards[:, ::-1] * (-1, 1)
    return replace(
        midline,
        centres=midline.centres + plane.at(depths, np.zeros(1))[:, None] * leftwards / midline.pixel_mm,
        turns=midline.turns + np.degrees(np.arctan(plane.per_mm_back)),
        roll=float(np.degrees(np.arctan(np.tan(np.radians(midline.roll)) + plane.per_mm_up))),
    )
