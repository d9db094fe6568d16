"""Grades a lesion outwards from one cell, where the reader sees it and the finder did not."""

import numpy as np

from medclust_gui.ct.finder.infarct_signs import fine_excess
from medclust_gui.ct.finder.lesion_outline import DARKNESS_WEIGHT, LIKENESS, graded, lesion_likeness
from medclust_gui.ct.grids.regions import label_regions
from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.symmetry.asymmetry import Asymmetry

CLICK_MM = 4.0  # what the reader means by a click
NEAR_MM = 6.0  # this close to it, a narrow dip is a lacune rather than a sulcus
BALL_MM = 5.0  # what is marked when nothing stands out, for the slider to grow
WHITE_MATTER_HU, DARKEST_HU = 2.0, 12.0  # below the tissue level
LEAST_CONTRAST_HU = 3.0
SEED_SHARE, SEED_REACH_MM = 0.4, 90.0
SURROUND_MM = 12.0
FADE_MM = 150.0  # grades fall away from the click, so that the slider shrinks the lesion towards it


def grades_around(asymmetry: Asymmetry, cell: Voxel, side: str) -> np.ndarray:
    grid = asymmetry.grid
    click = np.zeros(asymmetry.inside.shape, bool)
    click[cell] = True
    allowed = asymmetry.inside & grid.half(side) | click
    away = grid.distance_mm(click, FADE_MM)
    clicked, nearness = allowed & (away <= CLICK_MM), np.exp(-0.5 * np.minimum(away / NEAR_MM, 8) ** 2)
    darkness = nearness * -fine_excess(asymmetry) + (1 - nearness) * asymmetry.darkness
    darkness = np.minimum(darkness, DARKEST_HU) - WHITE_MATTER_HU
    deficit = np.maximum(asymmetry.deficit, -1)
    if deficit[clicked].mean() < darkness[clicked].mean() / 2:  # the mirror side is dark too
        deficit = darkness
    contrast = deficit + DARKNESS_WEIGHT * darkness
    alike = contrast / max(contrast[clicked].mean(), LEAST_CONTRAST_HU) - away / SEED_REACH_MM > SEED_SHARE
    labels = label_regions(allowed & alike | clicked)
    likeness = lesion_likeness(asymmetry, darkness, deficit, labels == labels[cell], side, SURROUND_MM)
    ball = np.where(allowed, 1 - 0.5 * away / BALL_MM, LIKENESS[0])
    likeness = np.maximum(np.minimum(likeness, 0.95) - away / FADE_MM, ball)
    return graded(grid, np.where(allowed, likeness + 0.3 * nearness, LIKENESS[0]), click, neck_mm=0)
