"""Follows the ventricles to where their fluid is nearly as dense as white matter: thin, cut aslant, or bloody."""

import cv2
import numpy as np

from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import CROSS, PixelMm, disc, filled, outlines, widened
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.jobs.boxes import box_around

# Beside the midline and deep in the brain, the only white matter is the corpus callosum, which disease seldom darkens.
CENTRAL_MM, DEEP_MM = 15.0, 22.0
SMALLEST_HORN_MM, LEAST_CLOT_ML = 2.0, 2.0
WHITE_HU, BLOODY_FLUID_HU, BLOODY_WALL_HU = -4.0, -8.5, -6.5  # against the tissue level, as are those below
LAYER_MM = 10.0  # blood settles, so a clear horn grows denser backwards
LEVEL_MM, LOPSIDED = 4.0, 4  # at one level, a side lacks its horn if the other has this many times the clear fluid

# Diseased white matter is as dark as a horn's end, but it is no hollow: it slopes away from the ventricle.
MIXED_FLUID_HU, HOLLOW_HU = -9.0, 4.5
TIP_MM, ROOF_MM = 3.5, 6.0  # half the width of the hollows
NEXT_SLICE_MM = 6.0  # how far a slice's blur reaches
SLANT_MM = 2.5  # how far a horn moves within that depth
REACH_MM = 12.0
PLEXUS_MM = 3.0  # half the thickness of what floats in a ventricle


def deep_blocks(brain: np.ndarray, pixel_mm: PixelMm) -> np.ndarray:
    """Where a slice's ventricles can lie."""
    return cv2.distanceTransform(brain.view(np.uint8), cv2.DIST_L2, 3) * min(pixel_mm) > DEEP_MM


def holds_clot(head: HeadGrid, dense: np.ndarray) -> bool:
    """Whether these blocks are more than a calcified plexus and pineal gland would be."""
    areas_mm2 = np.count_nonzero(dense, axis=(1, 2)) * head.blocks.block_mm2
    return bool(head.geometry.extents_mm @ areas_mm2 >= 1000 * LEAST_CLOT_ML)


def bloody_horn(
    head: HeadGrid, midline: Midline, index: int, smooth: np.ndarray, pools: np.ndarray, deep: np.ndarray
) -> np.ndarray:
    """Blood can lift a ventricle's fluid almost to the density of white matter. It lies level with a clear twin."""
    pixel_mm, element = head.blocks.pixel_mm, disc(SMALLEST_HORN_MM, head.blocks.pixel_mm)
    back, left = _from_midline_mm(head, midline, index)
    central = (np.abs(left) < CENTRAL_MM) & deep
    twin = cv2.erode((pools & central).view(np.uint8), element).view(bool)
    if not twin.any() or pools[deep].all():
        return twin
    levels = np.rint(back / LEVEL_MM).astype(int)
    levels -= levels.min()
    on_right, on_left = (np.bincount(levels[twin & side], minlength=levels.max() + 1) for side in (left < 0, left > 0))
    lacking = np.where(left < 0, (on_left > LOPSIDED * on_right)[levels], (on_right > LOPSIDED * on_left)[levels])
    sought = widened(lacking & central, disc(2 * SMALLEST_HORN_MM, pixel_mm))
    smooth = smooth - min(0, np.median(smooth[deep & ~pools]) - WHITE_HU)  # where white matter is diseased
    horn = cv2.morphologyEx((sought & (smooth < BLOODY_FLUID_HU)).view(np.uint8), cv2.MORPH_OPEN, element).view(bool)
    layered = widened(twin, disc(LAYER_MM, pixel_mm)) & (smooth < BLOODY_FLUID_HU)
    return layered | widened(horn, disc(2 * SMALLEST_HORN_MM, pixel_mm)) & (smooth < BLOODY_WALL_HU)


def horn_ends(head: HeadGrid, index: int, smooth: np.ndarray, ventricles: np.ndarray) -> np.ndarray:
    """The hollows of a slice that run on from the plain `ventricles` of all slices, and the plexus within those.

    A broad hollow over or under a ventricle is its roof or floor. Beside one, only a narrow hollow is its tip.
    """
    pixel_mm, depths, ends = head.blocks.pixel_mm, head.geometry.depths_mm, np.zeros(smooth.shape, bool)
    near = np.abs(depths - depths[index]) <= max(NEXT_SLICE_MM, 1.1 * head.geometry.extents_mm[index])
    around = ventricles[near].any(axis=0)
    if not around.any():
        return ends
    box = box_around(around, round((REACH_MM + ROOF_MM) / min(pixel_mm)))
    smooth, own, around = cv2.GaussianBlur(smooth[box].clip(max=0), (3, 3), 0), ventricles[index][box], around[box]
    dark = smooth < MIXED_FLUID_HU
    tips, roofs = (
        dark & (cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, disc(mm, pixel_mm)) > HOLLOW_HU)
        for mm in (TIP_MM, ROOF_MM)
    )
    roofs &= widened(around & ~widened(own, CROSS), disc(SLANT_MM, pixel_mm))
    roofs = cv2.morphologyEx(roofs.view(np.uint8), cv2.MORPH_OPEN, CROSS).view(bool)
    _, pieces = cv2.connectedComponents((tips | roofs).view(np.uint8))
    met = np.unique(pieces[(tips | roofs) & widened(around, disc(SLANT_MM, pixel_mm))])
    found = (np.isin(pieces, met, kind="table") | own).view(np.uint8)
    enclosed = filled(outlines(found), found.shape)
    ends[box] = cv2.morphologyEx(found, cv2.MORPH_CLOSE, disc(PLEXUS_MM, pixel_mm)) & enclosed
    return ends


def _from_midline_mm(head: HeadGrid, midline: Midline, index: int) -> tuple[np.ndarray, np.ndarray]:
    """How far each block of a slice lies along the midline, and to its left."""
    down, across = (
        (np.arange(count) - (count - 1) / 2) * block_mm + ((span.start + span.stop - 1) / 2 - centre) * pixel_mm
        for count, block_mm, span, centre, pixel_mm in zip(
            head.brain.shape[1:], head.blocks.pixel_mm, head.box, midline.centres[index], midline.pixel_mm, strict=True
        )
    )
    return midline.back_and_left(index, down[:, None], across)
