"""Finds and ranks regions that are darker than their mirror side."""

import numpy as np

from medclust_gui.ct.asymmetry import Asymmetry
from medclust_gui.ct.lesion import OUTLINE, Lesion, Voxel
from medclust_gui.ct.lesion_outline import distance_mm, grade, on_voxels, outline
from medclust_gui.ct.regions import flood, label_regions
from medclust_gui.jobs.progress import SILENT, Progress

SEED_HU = 2.5
FLOOR_HU = 1.0
FINDING_HU_MM2 = 500.0
FINDING_DEPTH_MM = 20.0
MOST = 5


def seeds(asymmetry: Asymmetry) -> list[tuple[float, np.ndarray, str]]:
    grid = asymmetry.grid
    mass = asymmetry.trust * (asymmetry.evidence - FLOOR_HU) * grid.extents_mm[:, None, None] * grid.cell_mm**2
    mass /= FINDING_HU_MM2 * min(grid.extents_mm.sum(), FINDING_DEPTH_MM)
    found = []
    for side in ("right", "left"):
        labels = label_regions((asymmetry.evidence > SEED_HU) & ((grid.across_mm > 0) == (side == "left")))
        strengths = np.bincount(labels.ravel(), mass.ravel())
        strengths[0] = 0
        found += [(float(strengths[n]), labels == n, side) for n in np.argsort(-strengths)[:MOST] if strengths[n] > 0]
    return sorted(found, key=lambda seed: -seed[0])[:MOST]


def find_infarcts(
    asymmetry: Asymmetry, blood: tuple[Lesion, ...] = (), progress: Progress = SILENT
) -> tuple[Lesion, ...]:
    """Findings by falling strength, then a few weaker candidates."""
    taken = np.zeros(asymmetry.inside.shape, bool)
    lesions = []
    for strength, seed, side in seeds(asymmetry):
        if taken[seed].mean() > 0.5:
            continue
        grades = outline(asymmetry, seed, side) * ~taken
        taken |= grades >= OUTLINE
        lesions.append(on_voxels(asymmetry, grades, side, strength))
    return tuple(lesion for lesion in lesions if lesion)


def grow_lesion(asymmetry: Asymmetry, voxel: Voxel) -> Lesion | None:
    """The lesion around a voxel that the reader points at; None outside the brain."""
    cell = asymmetry.grid.cell_of(voxel)
    if cell is None or not asymmetry.brain[voxel]:
        return None
    seed = np.zeros(asymmetry.inside.shape, bool)
    seed[cell] = True
    away = distance_mm(asymmetry.grid, seed)
    dark = np.maximum(asymmetry.deficit, asymmetry.darkness)
    likeness = np.maximum(dark / max(dark[cell], 2) - away / 80, 1 - away / 8)
    grades = flood(grade(likeness) * asymmetry.inside, seed)
    return on_voxels(asymmetry, grades, asymmetry.midline.side(voxel), 1.0)
