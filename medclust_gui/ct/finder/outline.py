"""Outlines a lesion by rough-fuzzy clustering of evidence and density, and grades it on the acquired voxels."""

import cv2
import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.ct.finder.evidence import Evidence
from medclust_gui.ct.finder.tuning import DELTA
from medclust_gui.ct.grids.planes import CROSS
from medclust_gui.ct.grids.regions import flood
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE, Lesion
from medclust_gui.jobs.boxes import box_around

RFCM = ClusterSettings(algorithm="rfcm", clusters=2, fuzzifier=2.0, delta=DELTA)
STEP = 0.04  # values are rounded, so that equal ones are clustered once
CONTRAST_HU = (-8.0, 25.0)  # beyond this, density says no more of a lesion
SURROUND_MM = 8.0  # the sound tissue that is clustered with a lesion
REACH_MM = 25.0  # how far beyond its seed the slider can take it
# Between the centres the memberships are t² : (1 - t)², so the boundary ends where their difference reaches δ.
_ODDS = np.sqrt((1 + RFCM.delta) / (1 - RFCM.delta))
LIKENESS = (-0.2, 1 / (1 + _ODDS), 0.5, _ODDS / (1 + _ODDS), 1.2)
GRADES = (0, POSSIBLE, OUTLINE, SURE, 255)


def grade_cells(
    evidence: Evidence, likely: np.ndarray, contrast: np.ndarray, weight: float, seed: np.ndarray
) -> np.ndarray:
    """Grades whose cuts are RFCM's lower approximation, cluster and upper approximation, as far as they join `seed`."""
    grid = evidence.grid
    margin = round(REACH_MM / grid.cell_mm)
    box = box_around(seed, (len(seed), margin, margin))
    away = grid.distance_mm(seed[box], REACH_MM)
    near = evidence.inside[box] & (away < REACH_MM) | seed[box]
    values = np.column_stack([likely[box][near], weight * contrast[box][near].clip(*CONTRAST_HU)])
    heights = np.zeros(near.shape, np.uint8)
    likeness = _likeness(values, away[near]) - 0.5 * (away[near] / REACH_MM) ** 2
    heights[near] = np.interp(likeness, LIKENESS, GRADES)
    held = box_around(heights > 0, (0, 1, 1))
    grades = np.zeros(seed.shape, np.uint8)
    if heights.any():
        grades[box][held] = flood(heights[held], seed[box][held])
    return grades


def _likeness(values: np.ndarray, away_mm: np.ndarray) -> np.ndarray:
    """Where each cell lies on the line from the sound cluster's centre (0) to the lesion's (1)."""
    items = np.round(values[away_mm <= SURROUND_MM] / STEP) * STEP
    centres = np.stack([np.zeros(2), np.median(values[away_mm == 0], axis=0)])
    if np.ptp(items, axis=0).max() > 2 * STEP:
        centres = fit_cmeans(items, RFCM, start=centres, tol=1e-2).centres
    sound, lesion = centres[np.argsort(centres.sum(axis=1))]
    axis = lesion - sound
    return (values - sound) @ axis / max(axis @ axis, STEP**2)


def on_voxels(evidence: Evidence, grades: np.ndarray, strength: float) -> Lesion | None:
    """The lesion that has these grades on the cells; None if no voxel lies within its outline."""
    grid, brain = evidence.grid, evidence.brain
    if grades.max() < OUTLINE:
        return None
    slabs, rows, columns = box_around(grades > 0, (0, 2, 2))
    cells = np.zeros_like(grades)
    for slab in range(slabs.start, slabs.stop):
        # Cells under the skull lend their grade outwards, so that blending does not pull the outline off the bone.
        cells[slab] = np.where(evidence.inside[slab], grades[slab], cv2.dilate(grades[slab], CROSS, iterations=2))
    near = grid.groups[max(slabs.start - 1, 0) : slabs.stop + 1]
    places = np.interp(grid.geometry.depths_mm, grid.depths_mm, np.arange(len(cells)))
    indices = [n for n in range(near[0].start, near[-1].stop) if slabs.start - 1 < places[n] < slabs.stop]
    corners = np.array([(x, y, 1) for x in (columns.start, columns.stop - 1) for y in (rows.start, rows.stop - 1)])
    pixels = np.concatenate([corners @ grid.to_pixels(index).T for index in indices])
    left, top = np.floor(pixels.min(axis=0)).clip(0).astype(int)
    right, bottom = np.minimum(np.ceil(pixels.max(axis=0)) + 1, brain.shape[:0:-1]).astype(int)
    box = np.zeros((len(indices), bottom - top, right - left), np.uint8)
    for plane, index in zip(box, indices, strict=True):
        below, blend = int(places[index]), places[index] % 1
        level = cv2.addWeighted(cells[below], 1 - blend, cells[int(np.ceil(places[index]))], blend, 0)
        plane[:] = grid.to_slice(level, index, plane.shape, (top, left)) * brain[index, top:bottom, left:right]
    if box.max() < OUTLINE:
        return None
    across = (grades >= OUTLINE).sum(axis=(0, 1))
    side = "left" if 2 * across[grid.half("left")].sum() > across.sum() else "right"
    return Lesion((indices[0], int(top), int(left)), box, side, strength)
