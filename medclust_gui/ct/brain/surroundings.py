"""Labels what lies around the brain."""

import cv2
import numpy as np

from medclust_gui.ct.grids.planes import CoarseGrid, PixelMm, disc, filled, outlines
from medclust_gui.ct.labels import Label
from medclust_gui.ct.volume import BONE_FROM_HU

HEAD_REST_MM = 4.0  # half the thickness of the thickest shell, pad or blanket


def label_surroundings(plane: np.ndarray, empty_up_to: int, pixel_mm: PixelMm) -> np.ndarray:
    """One slice as background, skull and other tissue. The head rest is too thin to count as part of the patient."""
    grid = CoarseGrid.near(2.0, plane.shape, pixel_mm)
    matter = plane > empty_up_to
    solid = filled(outlines(grid.shrink_mask(matter).view(np.uint8)), grid.shrunk_shape)
    core = cv2.erode(solid, disc(HEAD_REST_MM, grid.pixel_mm))
    patient = grid.enlarge(cv2.dilate(core, disc(2.5 * HEAD_REST_MM, grid.pixel_mm))) & matter
    return patient * (np.uint8(Label.OTHER) - np.uint8(Label.OTHER - Label.SKULL) * (plane >= BONE_FROM_HU))
