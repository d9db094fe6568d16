"""Outlines a lesion by rough-fuzzy clustering around its seed, and grades it on the acquired voxels."""

import cv2
import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.ct.asymmetry import Asymmetry
from medclust_gui.ct.infarct_signs import Sign
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE, Lesion
from medclust_gui.ct.planes import disc
from medclust_gui.ct.regions import bounds, flood

RFCM = ClusterSettings(algorithm="rfcm", clusters=2, fuzzifier=2.0, delta=0.75)
FREE_MM = 8.0
FADE_MM = 35.0


def lesion_likeness(features: np.ndarray, seed: np.ndarray, around: np.ndarray) -> np.ndarray:
    """Where each cell lies between the healthy cluster's centre (0) and the lesion's (1)."""
    items = np.round(features[around] * 2) / 2
    start = np.stack([np.median(features[around & ~seed], axis=0), np.median(features[seed], axis=0)])
    if len(np.unique(items, axis=0)) > 2:
        start = fit_cmeans(items, RFCM, start=start, tol=1e-2).centres
    healthy, lesion = start[np.argsort(start.sum(axis=1))].astype(np.float32)
    axis = lesion - healthy
    return (features - healthy) @ (axis / max(axis @ axis, 1e-3))


def grade(likeness: np.ndarray) -> np.ndarray:
    odds = np.sqrt((1 + RFCM.delta) / (1 - RFCM.delta))
    sure = odds / (1 + odds)
    return np.interp(likeness, [-0.15, 1 - sure, 0.5, sure, 1.3], [0, POSSIBLE, OUTLINE, SURE, 255]).astype(np.uint8)


def outline(asymmetry: Asymmetry, sign: Sign, seed: np.ndarray, side: str) -> np.ndarray:
    """The grades of every cell, for the lesion that holds `seed`."""
    away = asymmetry.grid.distance_mm(seed, FREE_MM + FADE_MM)
    allowed = asymmetry.inside & asymmetry.grid.half(side) & (away < FREE_MM + FADE_MM - 1)
    box = bounds(allowed, (0, 1, 1))
    seed, allowed, away = seed[box], allowed[box], away[box]
    features = np.stack([sign.darkness[box], sign.deficit[box]], axis=-1)
    likeness = lesion_likeness(features, seed, allowed & (away <= sign.surround_mm))
    likeness -= np.maximum(away - FREE_MM, 0) / FADE_MM
    grades = np.zeros(asymmetry.inside.shape, np.uint8)
    grades[box] = flood(grade(likeness + LIFT) * allowed, seed)
    return grades


LIFT = 0.0


def on_voxels(asymmetry: Asymmetry, grades: np.ndarray, side: str, strength: float, note: str = "") -> Lesion | None:
    """The lesion on the acquired voxels; None if nothing of it lies within the outline."""
    grid, brain = asymmetry.grid, asymmetry.brain
    if grades.max() < OUTLINE:
        return None
    slabs, rows, columns = bounds(grades > 0, (0, 2, 2))
    # Cells at the skull and the midline lend their grade outwards, so the lesion reaches both.
    wider = cv2.dilate(grades.reshape(-1, grades.shape[2]), disc(2, (2.0, 2.0))).reshape(grades.shape)
    own = asymmetry.inside & ((grid.across_mm > 0) == (side == "left"))
    cells = np.where(own | asymmetry.inside, grades, wider).astype(np.float32)
    cells *= 1 - asymmetry.cisterns
    indices = range(grid.groups[slabs.start].start, grid.groups[slabs.stop - 1].stop)
    corners = np.array([(x, y, 1) for x in (columns.start, columns.stop - 1) for y in (rows.start, rows.stop - 1)])
    pixels = np.concatenate([corners @ grid.to_pixels(index).T for index in indices])
    left, top = np.floor(pixels.min(axis=0)).clip(0).astype(int)
    right, bottom = np.minimum(np.ceil(pixels.max(axis=0)) + 1, brain.shape[:0:-1]).astype(int)
    box = np.zeros((len(indices), bottom - top, right - left), np.uint8)
    places = np.interp(grid.geometry.depths_mm, grid.depths_mm, np.arange(len(cells)))
    for plane, index in zip(box, indices, strict=True):
        below, blend = int(places[index]), places[index] % 1
        level = cv2.addWeighted(cells[below], 1 - blend, cells[int(np.ceil(places[index]))], blend, 0, dtype=cv2.CV_8U)
        cv2.warpAffine(level, grid.to_pixels(index) - [[0, 0, left], [0, 0, top]], plane.shape[::-1], dst=plane)
        plane *= brain[index, top:bottom, left:right]
    if box.max(initial=0) < OUTLINE:
        return None
    return Lesion((indices.start, int(top), int(left)), box, side, strength, note)
