"""Outlines a lesion by rough-fuzzy clustering around its seed, and grades it on the acquired voxels."""

import cv2
import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.ct.grids.planes import CROSS
from medclust_gui.ct.grids.regions import flood
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE, Lesion
from medclust_gui.ct.symmetry.asymmetry import Asymmetry
from medclust_gui.ct.symmetry.hemispheres import Hemispheres
from medclust_gui.jobs.boxes import box_around

RFCM = ClusterSettings(algorithm="rfcm", clusters=2, fuzzifier=2.0, delta=0.8)
DARKNESS_WEIGHT = 0.3  # density alone cannot tell an infarct from white matter, so asymmetry leads
STEP_HU = 0.25  # values are rounded, so that equal ones are clustered once
FREE_MM, FADE_MM = 6.0, 35.0  # beyond the first distance from its seed, a lesion fades out over the second
NECK_MM = 3.0  # half the width of a bridge that is too narrow to carry a lesion on, as into a streak
# Between the centres the memberships are t² : (1 - t)², so the boundary ends where their difference reaches δ.
_ODDS = np.sqrt((1 + RFCM.delta) / (1 - RFCM.delta))
LIKENESS = (-0.2, 1 / (1 + _ODDS), 0.5, _ODDS / (1 + _ODDS), 1.35)
GRADES = (0, POSSIBLE, OUTLINE, SURE, 255)


def lesion_likeness(
    asymmetry: Asymmetry, darkness: np.ndarray, deficit: np.ndarray, seed: np.ndarray, side: str, surround_mm: float
) -> np.ndarray:
    """Where each cell lies on the line from the healthy cluster's centre (0) to the lesion's (1)."""
    away = asymmetry.grid.distance_mm(seed, FREE_MM + FADE_MM)
    near = asymmetry.inside & asymmetry.grid.half(side) & (away < FREE_MM + FADE_MM - 1)
    away, core = away[near], seed[near]
    values = np.column_stack([DARKNESS_WEIGHT * darkness[near], deficit[near]])
    items = np.round(values[away <= surround_mm] / STEP_HU) * STEP_HU
    centres = np.stack([np.zeros(2), np.median(values[core], axis=0)])
    if np.ptp(items, axis=0).max() > 2 * STEP_HU:
        centres = fit_cmeans(items, RFCM, start=centres, tol=1e-2).centres
    healthy, lesion = centres[np.argsort(centres.sum(axis=1))]
    axis = lesion - healthy
    likeness = np.full(seed.shape, LIKENESS[0], np.float32)
    likeness[near] = (values - healthy) @ axis / max(axis @ axis, 1e-3) - np.maximum(away - FREE_MM, 0) / FADE_MM
    return likeness


def graded(grid: Hemispheres, likeness: np.ndarray, seed: np.ndarray, neck_mm: float = NECK_MM) -> np.ndarray:
    """Grades whose cuts are RFCM's lower approximation, cluster and upper approximation, as far as they join `seed`."""
    grades = np.zeros(seed.shape, np.uint8)
    box = box_around(seed | (likeness > LIKENESS[0]), (0, 1, 1))
    heights, seed = np.interp(likeness[box], LIKENESS, GRADES).astype(np.uint8), seed[box]
    if neck_mm:
        bodies = flood(np.where(seed, heights, grid.morphed(heights, cv2.MORPH_ERODE, neck_mm)), seed)
        heights = np.minimum(heights, grid.morphed(bodies, cv2.MORPH_DILATE, neck_mm + grid.cell_mm))
    grades[box] = flood(heights, seed)
    return grades


def on_voxels(asymmetry: Asymmetry, grades: np.ndarray, side: str, strength: float, note: str = "") -> Lesion | None:
    """The lesion that has these grades on the cells; None if no voxel lies within its outline."""
    grid, brain = asymmetry.grid, asymmetry.brain
    if grades.max() < OUTLINE:
        return None
    slabs, rows, columns = box_around(grades > 0, (0, 2, 2))
    cells = np.zeros_like(grades)
    for slab in range(slabs.start, slabs.stop):
        # Cells under the skull lend their grade outwards, so that smoothing does not pull the outline off the bone.
        plane = np.where(asymmetry.inside[slab], grades[slab], cv2.dilate(grades[slab], CROSS, iterations=2))
        cells[slab] = cv2.GaussianBlur(plane * (1 - asymmetry.cisterns[slab]), (3, 3), 0.7)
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
    return Lesion((indices[0], int(top), int(left)), box, side, strength, note)
