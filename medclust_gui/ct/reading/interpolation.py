"""Outlines for the slices that the reader skipped, by shape-based interpolation (Raya and Udupa 1990)."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.reading.extent import OUTLINED, Extent
from medclust_gui.ct.reading.strokes import stroke_of


def strokes_between(extent: Extent) -> list[Stroke]:
    """One for each empty slice between two outlined ones. Shapes blend about their centres, so a drift is followed."""
    depths, (first, top, left) = extent.volume.geometry.depths_mm, extent.corner
    strokes = []
    for below, above in pairwise(extent.slices.tolist()):
        if above == below + 1:
            continue
        masks = [extent.levels[index - first] >= OUTLINED for index in (below, above)]
        drift = np.argwhere(masks[1]).mean(axis=0) - np.argwhere(masks[0]).mean(axis=0)
        margin = int(np.abs(drift).max()) + 2  # so that no move brings the edge of a map into the box
        lower, upper = (_signed_distance(np.pad(mask, margin)) for mask in masks)
        for index in range(below + 1, above):
            share = (depths[index] - depths[below]) / (depths[above] - depths[below])
            blend = (1 - share) * _moved(lower, share * drift) + share * _moved(upper, (share - 1) * drift)
            if stroke := stroke_of(index, blend[margin:-margin, margin:-margin] > 0, inside=True):
                strokes.append(replace(stroke, corner=(stroke.corner[0] + top, stroke.corner[1] + left)))
    return strokes


def _signed_distance(mask: np.ndarray) -> np.ndarray:
    """In pixels; positive inside."""
    inside, outside = (
        cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for each in (mask, ~mask)
    )
    return inside - outside


def _moved(distances: np.ndarray, by: np.ndarray) -> np.ndarray:
    matrix = np.array([[1, 0, by[1]], [0, 1, by[0]]])
    return cv2.warpAffine(distances, matrix, distances.shape[::-1])
