"""Searches for the line that best mirrors a slice, or the plane that best mirrors a stack of slices.

Both weigh the outline of the brain, which is right at a distance, with its fluid spaces, which are right up close.
Angles are in degrees and places in millimetres from the middle of the cells given.
"""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.ct.grids.planes import blur
from medclust_gui.ct.grids.slabs import halved
from medclust_gui.jobs.parallel import thread_map

WIDEST_ROLL = 72.0
RIVAL_TURN = 25.0  # a fit this far from the best is another answer, not the same one less exact
OUTLINE_WEIGHT = 2.5  # the overlap of outlines varies less than a correlation does
FISSURE_WEIGHT = 0.25
# Most heads lie nearly straight. That counts for more on a lone slice, which can be nearly round.
UPRIGHT_PLANE_WEIGHT, UPRIGHT_LINE_WEIGHT = 0.15, 0.6
FLUID_BELOW_HU = 6.0, 20.0  # darker than the tissue by this much is partly, and wholly, fluid
SAME_TURN, FALX_LEAD = 3.0, 0.3  # of slabs whose lines are to stand for the plane
PLANE_POINTS = 600, 3000  # for the first look, and for refining


@dataclass(frozen=True)
class Fit:
    turn: float  # of the line within a slice; positive moves its back end to the right of the picture
    offset_mm: float
    roll: float  # of the plane away from the slices' normal
    overlap: float  # the share of the brain that is mirrored onto brain
    lead: float  # in score, over the best fit at a quite different angle


@dataclass(frozen=True, eq=False)
class Slabs:
    """Arrays are indexed [slab, y, x], on square cells."""

    density: np.ndarray
    share: np.ndarray  # how much of a cell is brain
    seen: np.ndarray  # 0 beyond the edge of the picture
    tissue_hu: float
    depths_mm: np.ndarray
    cell_mm: float


def fluid_pattern(density: np.ndarray, share: np.ndarray, tissue_hu: float, cell_mm: float) -> np.ndarray:
    """Ventricles, cisterns and fissures, without the broad darkness of an infarct."""
    pixel_mm = (cell_mm, cell_mm)
    partly, wholly = FLUID_BELOW_HU
    fluid = np.clip((tissue_hu - partly - density) / (wholly - partly), 0, 1) * share
    around = blur(fluid, 9, pixel_mm) / np.maximum(blur(share, 9, pixel_mm), 0.05)
    return blur(fluid - around * share, 2.5, pixel_mm)


@one_blas_thread()
def best_lines(slabs: Slabs) -> list[Fit]:
    """The midline of each slab alone. The cells must be of 1 mm."""
    return [_best_line(*slab, slabs.tissue_hu) for slab in zip(slabs.density, slabs.share, slabs.seen, strict=True)]


def falx_plane(slabs: Slabs, middle_mm: float) -> Fit | None:
    """Through the brain's middle, at that depth, and the lines of slabs high above it. None unless those agree."""
    lines = best_lines(slabs)
    turn = float(np.median([line.turn for line in lines]))
    kept = [at for at, line in enumerate(lines) if abs(line.turn - turn) <= SAME_TURN and line.lead >= FALX_LEAD]
    if len(kept) < max(2, len(lines) / 2):
        return None
    offset_mm, overlap, lead = np.mean(
        [(lines[at].offset_mm, lines[at].overlap, lines[at].lead) for at in kept], axis=0
    )
    roll = np.degrees(np.arctan2(offset_mm, slabs.depths_mm[kept].mean() - middle_mm))
    return Fit(turn, 0.0, float(roll), float(overlap), float(lead))


def _best_line(density: np.ndarray, share: np.ndarray, seen: np.ndarray, tissue_hu: float) -> Fit:
    layers = halved(np.dstack([share, fluid_pattern(density, share, tissue_hu, 1.0), 1 - seen]))
    inner = cv2.erode((share > 0.9).astype(np.float32), np.ones((5, 5), np.uint8))
    detail = np.clip(density - tissue_hu, -20, 20) * (share > 0.5)

    def measured(turns: np.ndarray) -> np.ndarray:
        return np.stack([_line_fits(layers, detail, inner, turn) for turn in turns], axis=1)

    def scored(turns: np.ndarray, overlap: np.ndarray, likeness: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        return _score(overlap, likeness, UPRIGHT_LINE_WEIGHT, turns[:, None]) + FISSURE_WEIGHT * np.minimum(
            ridges / usual_ridge, 4
        )

    turns = np.arange(-90.0, 91, 3)
    rough = measured(turns)
    usual_ridge = max(float(np.median(rough[2][rough[0] >= 0.6 * rough[0].max()])), 1e-3)
    by_turn = scored(turns, *rough).max(axis=1)
    best = turns[np.argmax(by_turn)]
    lead = by_turn.max() - by_turn[np.abs((turns - best + 90) % 180 - 90) > RIVAL_TURN].max()
    turns = best + np.arange(-2, 2.1, 0.5)
    fine = measured(turns)
    turn, place = np.unravel_index(np.argmax(scored(turns, *fine)), fine.shape[1:])
    return Fit(
        float(turns[turn]), float(place - (fine.shape[2] - 1) / 2), 0.0, float(fine[0, turn, place]), float(lead)
    )


def _score(overlap: np.ndarray, likeness: np.ndarray, upright: float, *angles: np.ndarray) -> np.ndarray:
    leaning = sum(1 - np.cos(np.radians(angle)) for angle in angles)
    return OUTLINE_WEIGHT * overlap + likeness - upright * leaning


def _turned(image: np.ndarray, turn: float) -> np.ndarray:
    size = len(image)
    return cv2.warpAffine(image, cv2.getRotationMatrix2D(((size - 1) / 2,) * 2, -turn, 1), (size, size))


def _line_fits(layers: np.ndarray, detail: np.ndarray, inner: np.ndarray, turn: float) -> np.ndarray:
    """Overlap, likeness and ridge height of every line at one angle, 1 mm apart."""
    share, fluid, unseen = cv2.split(_turned(layers, turn))
    size = len(share)
    mirror_place = np.add.outer(np.arange(size), np.arange(size)).ravel()

    def mirrored_sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.bincount(mirror_place, (first.T @ second).ravel())

    # Brain whose mirror image lies outside the picture counts neither for nor against.
    overlap = mirrored_sum(share, share) / np.maximum(np.square(share).sum() - 0.8 * mirrored_sum(share, unseen), 1e-3)
    likeness = mirrored_sum(fluid, fluid) / (np.square(fluid).sum() + 1e-3 * share.sum() + 1e-6)

    along = cv2.GaussianBlur(_turned(detail, turn), (3, 17), sigmaX=0.7, sigmaY=4)
    ridge = np.abs(cv2.filter2D(along, -1, np.array([[-0.5, 0, 0, 1, 0, 0, -0.5]])))
    inside = _turned(inner, turn)
    ridge = np.sqrt(cv2.dilate(ridge, np.ones((1, 3), np.uint8))) * inside
    height = np.square(ridge.sum(axis=0) / (inside.sum(axis=0) + 10))
    return np.stack([overlap, likeness, (height[1:] + height[:-1]) / 2])


def best_plane(slabs: Slabs, middle_mm: float) -> Fit:
    """The midsagittal plane, with its offset at the depth of the brain's middle."""
    depths_mm, cell_mm = slabs.depths_mm - middle_mm, slabs.cell_mm
    fluid = [fluid_pattern(*slab, slabs.tissue_hu, cell_mm) for slab in zip(slabs.density, slabs.share, strict=True)]
    stack = _Stack(np.stack([slabs.share, fluid, slabs.seen], axis=-1), depths_mm, cell_mm)
    few, many = (stack.points(count) for count in PLANE_POINTS)
    # A mirror image must stay within the slices, so a thin stack can only show a slight roll.
    steps = int(min(WIDEST_ROLL, np.ptp(depths_mm) ** 2 / 150) // 8)
    turns, rolls = np.arange(-11, 12) * 8.0, np.arange(-steps, steps + 1) * 8.0
    planes = np.array(list(product(turns, [0.0], rolls)))
    rough = thread_map(lambda some: stack.fits(some, few)[0], np.array_split(planes, 8))
    ranked = planes[np.argsort(-np.concatenate(rough))]
    rivals = ranked[_apart(ranked, ranked[0])]
    climbed = np.array([stack.climb(start, few, (4, 2)) for start in (*ranked[:2], *rivals[:2])])
    scores = stack.fits(climbed, many)[0]
    best = stack.climb(climbed[np.argmax(scores)], many, (1, 0.5))
    lead = scores.max() - scores[_apart(climbed, best)].max(initial=0)
    turn, offset_mm, roll = map(float, best)
    return Fit(turn, offset_mm, roll, float(stack.fits(best[None], many)[1][0]), float(lead))


def _normals(planes: np.ndarray) -> np.ndarray:
    """(3, planes): the unit vectors (x, y, depth) across planes (turn, offset, roll)."""
    turn, roll = np.radians(planes[:, 0]), np.radians(planes[:, 2])
    return np.stack([np.cos(turn) * np.cos(roll), -np.sin(turn) * np.cos(roll), -np.sin(roll)]).astype(np.float32)


def _apart(planes: np.ndarray, plane: np.ndarray) -> np.ndarray:
    return np.abs((_normals(planes) * _normals(plane[None])).sum(axis=0)) < np.cos(np.radians(RIVAL_TURN))


class _Stack:
    """Slabs laid one below the other in a single image, from which OpenCV reads many points at once."""

    MOVES = np.array([[0, 0, 0], *np.eye(3), *-np.eye(3)])

    def __init__(self, layers: np.ndarray, depths_mm: np.ndarray, cell_mm: float) -> None:
        self.layers, self.depths_mm, self.cell_mm = layers, depths_mm, cell_mm
        self.middle = (layers.shape[1] - 1) / 2

    def points(self, count: int) -> np.ndarray:
        """Rows of x, y, depth and fluid pattern, on a lattice that is its own mirror image."""
        inside = self.layers[..., 0] > 0.5
        step = max(1, round(np.sqrt(np.count_nonzero(inside) / count)))
        slab, y, x = np.nonzero(inside)
        kept = ((y + 3 * slab) % step == 0) & (np.abs(x - self.middle).astype(int) % step == slab % step)
        slab, y, x = slab[kept], y[kept], x[kept]
        across, down = (np.stack([x, y]) - self.middle) * self.cell_mm
        return np.stack([across, down, self.depths_mm[slab], self.layers[slab, y, x, 1]]).astype(np.float32)

    def fits(self, planes: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Score and overlap of each plane (turn, offset, roll)."""
        normals = _normals(planes)
        offsets = (planes[:, 1] * np.cos(np.radians(planes[:, 2]))).astype(np.float32)
        away = np.einsum("ap,an->pn", normals, points[:3]) - offsets[:, None]
        x, y, depth = points[:3, None] - 2 * away * normals[..., None]
        share, fluid, seen = self._read(x, y, depth)
        reach = np.ptp(self.depths_mm) / len(self.depths_mm)
        seen = seen * (depth > self.depths_mm[0] - reach) * (depth < self.depths_mm[-1] + reach)
        overlap = (share * seen).sum(axis=1) / (0.8 * seen.sum(axis=1) + 0.2 * points.shape[1])
        # Reading between thick slabs blurs the mirror image, which must not count against a rolled plane.
        powers = np.square(points[3]).sum(), np.square(fluid * seen).sum(axis=1)
        power = np.sqrt(powers[0] * np.maximum(powers[1], powers[0] / 2)) + 1e-3 * points.shape[1]
        likeness = (fluid * seen * points[3]).sum(axis=1) / power
        return _score(overlap, likeness, UPRIGHT_PLANE_WEIGHT, planes[:, 0], planes[:, 2]), overlap

    def climb(self, plane: np.ndarray, points: np.ndarray, steps: tuple[float, ...]) -> np.ndarray:
        for step in steps:
            for _ in range(10):
                trials = plane + step * self.MOVES
                best = int(np.argmax(self.fits(trials, points)[0]))
                plane = trials[best]
                if best == 0:
                    break
        return plane

    def _read(self, x: np.ndarray, y: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, ...]:
        slabs, size = self.layers.shape[:2]
        place = np.interp(depth, self.depths_mm, np.arange(slabs)).astype(np.float32)
        below = np.minimum(np.floor(place), slabs - 2)
        x, y = (np.clip(along / self.cell_mm + self.middle, 0, size - 1) for along in (x, y))
        image = self.layers.reshape(slabs * size, size, -1)
        lower, upper = (cv2.remap(image, x, y + slab * size, cv2.INTER_LINEAR) for slab in (below, below + 1))
        return tuple(np.moveaxis(lower + (place - below)[..., None] * (upper - lower), -1, 0))
