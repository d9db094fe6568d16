"""Paints the drawn regions onto the cells of a head, and cuts them to its own brain and ventricles."""

import cv2
import numpy as np

from medclust_gui.ct.anatomy import model, regions
from medclust_gui.ct.anatomy.names import RIGHT, VENTRICLES, Space, Territory
from medclust_gui.ct.anatomy.upright import UprightHead, among, enlarged, morphed
from medclust_gui.ct.anatomy.ventricles import CLOT_HU, DRAWN, FLUID_HU, find_ventricles, following_walls
from medclust_gui.ct.grids.planes import CROSS
from medclust_gui.jobs.parallel import thread_map

LATERAL_SPACES = (Space.LATERAL_VENTRICLE, Space.CHOROID_PLEXUS, Space.BY_VENTRICLE)
BRAIN_SPACES = (0, Space.BY_VENTRICLE, Space.LATERAL_VENTRICLE, Space.GLOBUS_PALLIDUS)


def laid_on(head: UprightHead, blocks: np.ndarray, infarcted: np.ndarray) -> dict[str, np.ndarray]:
    """The maps of an `Anatomy`, from the place (3, ...) in the frame of each block."""
    inside = np.flatnonzero(morphed(head.brain, cv2.MORPH_DILATE, CROSS))
    x, y, z = thread_map(lambda along: enlarged(along).take(inside), list(blocks))
    rows = model.label_rows(y, z)

    def on_grid(values: np.ndarray) -> np.ndarray:
        whole = np.zeros(head.hu.shape, np.uint8)
        whole.ravel()[inside] = values
        return whole

    def fluid_spaces(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        spaces = on_grid(model.labels(regions.SPACES).take(cells))
        ventricles = find_ventricles(head, spaces, infarcted)
        return spaces, ventricles, ventricles & among(spaces, LATERAL_SPACES)

    # Twice, since a ventricle may outgrow the room that the model first leaves it.
    cells = model.label_cells(x, rows)
    _, _, lateral = fluid_spaces(cells)
    drawn = model.labels(DRAWN).take(cells).view(bool)
    x = following_walls(head, inside // head.hu.shape[2], x, drawn, lateral.take(inside))
    cells = model.label_cells(x, rows)
    spaces, ventricles, lateral = fluid_spaces(cells)
    spaces[among(spaces, VENTRICLES) & ~ventricles] = Space.BY_VENTRICLE
    spaces[lateral & (spaces == Space.BY_VENTRICLE)] = Space.LATERAL_VENTRICLE

    aspects, territories, lobes = (
        model.labels(each).take(cells) for each in (regions.ASPECTS, regions.TERRITORIES, regions.LOBES)
    )
    fluid, rim = (head.excess < FLUID_HU) & ~infarcted, ~head.interior
    aspects[(ventricles | fluid | rim).take(inside)] = 0
    # No artery supplies the cisterns or the fluid over the surface. A cell on a ventricle's wall is partly brain.
    territories[(fluid & ~lateral & (rim | ~among(spaces, BRAIN_SPACES))).take(inside)] = 0
    territories[morphed(lateral, cv2.MORPH_ERODE, CROSS).take(inside)] = Territory.LATERAL_VENTRICLE
    right = (x < 0) * np.uint8(RIGHT)
    sided = {"regions": aspects, "territories": territories, "lobes": lobes}
    return {name: on_grid(each + right * (each > 0)) for name, each in sided.items()} | {"spaces": spaces}


def mean_densities(head: UprightHead, labels: np.ndarray, infarcted: np.ndarray) -> np.ndarray:
    """Of tissue alone: what lines a sulcus or the skull says more of these than of the brain."""
    foreign = ((head.excess < FLUID_HU) & ~infarcted) | (head.excess > CLOT_HU)
    pure = np.flatnonzero(~morphed(foreign, cv2.MORPH_DILATE, CROSS) & (labels > 0))
    counts = np.bincount(labels.take(pure), minlength=2 * RIGHT + 1)
    return np.where(counts, np.bincount(labels.take(pure), head.hu.take(pure), len(counts)) / counts.clip(1), np.nan)
