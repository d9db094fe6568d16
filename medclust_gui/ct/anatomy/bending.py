"""Bends the head frame smoothly, until the model's surface, fluid and deep nuclei lie on the patient's."""

import numpy as np

from medclust_gui.ct.anatomy import model
from medclust_gui.ct.anatomy.upright import STEP, UprightHead, shrunk

BRIGHTEST_HU, CLOT_HU = 7.0, 20.0  # above the tissue level
# Tuned:
CAVITY_HU = 14.0  # the edge of the cavity weighs as much as a step of this many HU
PATTERN_SPREAD_HU = 4.0  # a larger difference from the model counts less and less
# Reach in mm, stiffness in HU²/mm², rounds, and the step between the rows of blocks that are looked at.
BENDS = ((20.0, 0.015, 2, 3), (8.0, 0.08, 2, 2))


def _pattern(head: UprightHead, diseased: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(2, blocks) each: the scan as `model.detailed_look` would show it, and how far each value can be trusted."""
    _, back, left = head.axes_mm(STEP)

    def blurred(stack: np.ndarray, sigma_mm: float) -> np.ndarray:
        return model.gaussian_weights(back, back, sigma_mm) @ stack @ model.gaussian_weights(left, left, sigma_mm).T

    usable = head.interior & ~diseased & (head.excess < CLOT_HU)
    soft = head.excess.clip(model.FLUID_HU, BRIGHTEST_HU)
    total, weight = shrunk(np.multiply(soft, usable, out=soft), STEP), shrunk(usable, STEP)
    shading = blurred(total, model.SHADING_MM) / (blurred(weight, model.SHADING_MM) + 1e-3)
    fine_mm = 0.9 * model.FINE_MM  # the blocks have blurred it a little
    trust = blurred(weight, fine_mm)
    pattern = blurred(total - shading * weight, fine_mm) / (trust + 1e-3)
    cavity = blurred(shrunk(head.share, STEP), fine_mm)
    return np.stack([cavity, pattern]), np.stack([shrunk(head.seen, STEP) * CAVITY_HU**2, trust**2])


def bent(head: UprightHead, places: np.ndarray, diseased: np.ndarray) -> tuple[np.ndarray, float]:
    """Blocks' places (3, slabs, rows, columns) after bending, and how well the two patterns then correlate.

    This is Lucas and Kanade's local least squares, from a wide reach to a narrow one. `diseased` marks the cells whose
    density says nothing of their place.
    """
    scan, scan_trust = _pattern(head, diseased)
    spreads = np.array([[PATTERN_SPREAD_HU / CAVITY_HU], [PATTERN_SPREAD_HU]], np.float32)
    axes, pairs = head.axes_mm(STEP), np.transpose(np.triu_indices(3))
    for reach_mm, stiffness, rounds, step in BENDS:
        sampled = (axes[0], axes[1][::step], axes[2])
        knots = [np.linspace(axis[0], axis[-1], 2 + int(np.ptp(axis) / reach_mm)) for axis in axes]
        gather = [model.gaussian_weights(to, axis, 0.8 * reach_mm) for to, axis in zip(knots, sampled, strict=True)]
        spread = [model.gaussian_weights(axis, to, 0.6 * reach_mm) for to, axis in zip(knots, axes, strict=True)]
        used = scan[0, :, ::step] > 0.02
        at = np.flatnonzero(used)
        wanted, trust = (each[:, :, ::step].reshape(2, -1).take(at, axis=1) for each in (scan, scan_trust))
        sums, moves = np.zeros((9, used.size), np.float32), np.zeros((3, *map(len, knots)), np.float32)
        start = places
        for _ in range(rounds):
            values, slopes = model.seen_at(model.detailed_look(), places[:, :, ::step].reshape(3, -1).take(at, axis=1))
            misses = wanted - values
            weighted = slopes * (trust / (1 + (misses / spreads) ** 2))[:, None]
            terms = [(row, slopes[:, column]) for row, column in pairs] + [(row, misses) for row in range(3)]
            for total, (row, factor) in zip(sums, terms, strict=True):
                total[at] = (weighted[:, row] * factor).sum(axis=0)
            local = _along_axes(gather, sums.reshape(9, *used.shape))
            normal = np.moveaxis(local[[[0, 1, 2], [1, 3, 4], [2, 4, 5]],], (0, 1), (-2, -1)) + stiffness * np.eye(3)
            pull = np.moveaxis(local[6:] - stiffness * moves, 0, -1)
            moves += np.moveaxis(np.linalg.solve(normal, pull[..., None])[..., 0], -1, 0)
            places = start + _along_axes(spread, moves)
    products = np.array([values[1], wanted[1]]) * trust[1] @ np.array([values[1], wanted[1]]).T
    return places, float(products[0, 1] / np.sqrt(products[0, 0] * products[1, 1] + 1e-6))


def _along_axes(matrices: list[np.ndarray], fields: np.ndarray) -> np.ndarray:
    """Each of (fields, slabs, rows, columns) multiplied by one matrix for each axis."""
    across, back, left = matrices
    planes = back @ (fields.reshape(-1, fields.shape[3]) @ left.T).reshape(*fields.shape[:3], -1)
    return (across @ planes.reshape(*planes.shape[:2], -1)).reshape(len(fields), -1, *planes.shape[2:])
