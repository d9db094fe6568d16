"""Finds what is denser than brain, and picks out the part of it that looks like a bleed.

A bleed is thick and even. Calcium is denser or comes in mirrored pairs, the falx and tentorium are thin, the venous
sinuses straddle the midline, and the brightness beside the skull runs on into bone.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.finder.blood_layers import layer_lengths
from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import disc, widened
from medclust_gui.ct.grids.regions import label_regions
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE, Lesion
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.jobs.boxes import box_around

# Above the tissue level, which is near 30 HU:
POSSIBLE_HU, OUTLINE_HU, CLOT_HU = 10.0, 14.0, 20.0
HYPERDENSE_HU = 18.0
CALCIUM_FROM_HU = 100.0  # absolute

# Half the least thickness of a clot by the skull, of an outline, of a deep clot and of a patch of dilute blood.
LAYER_MM, PATCH_MM, PLUMP_MM, DILUTE_MM = 1.0, 1.5, 2.0, 3.0
BY_SKULL_MM = 8.0
# The section of a clot that makes it a finding, and that does so even when the mirror side is as bright.
DEEP_MM2, DEEP_PAIRED_MM2 = 40.0, 130.0
BY_SKULL_MM2, BY_SKULL_PAIRED_MM2 = 110.0, 300.0
SUBDURAL_MM = 100.0  # the length that makes a thin layer a finding; a head that lies askew shows shorter ones
SLOPE_MM = 6.0  # how far the vault moves a layer from one slice to the next


@dataclass(frozen=True, eq=False)
class DenseMatter:
    blood: tuple[Lesion, ...]  # largest first
    hyperdense: np.ndarray  # blocks of the head that hold blood or calcium


def find_dense_matter(head: HeadGrid, excess: np.ndarray, midline: Midline | None) -> DenseMatter:
    """`excess` is each block's HU above the tissue level, with shading removed. Blood is sought only with a midline."""
    hyperdense = (excess > HYPERDENSE_HU) & head.interior & ~head.by_bone
    if midline is None:
        return DenseMatter((), hyperdense)
    bright = head.brain & (excess > CLOT_HU)
    calcium = head.brain & (head.hu >= CALCIUM_FROM_HU)
    thick = head.opened(bright, LAYER_MM) & ~head.widen(head.against_bone, LAYER_MM)
    # A slice that is bright nearly all over grazes the vault.
    thick[bright.sum(axis=(1, 2)) > head.brain.sum(axis=(1, 2)) / 2] = False
    strengths = _weigh_clots(head, thick, bright, calcium, midline)
    lengths = layer_lengths(head, excess * ~calcium)
    is_subdural = lengths >= SUBDURAL_MM
    strengths[is_subdural] = np.maximum(strengths[is_subdural], lengths[is_subdural] / SUBDURAL_MM)
    if not strengths.any():
        return DenseMatter((), hyperdense)
    blood, bloody = _outline_bleeds(head, excess, strengths, lengths > 0, calcium, midline)
    return DenseMatter(blood, hyperdense | bloody)


def _outline_bleeds(
    head: HeadGrid, excess: np.ndarray, strengths: np.ndarray, layers: np.ndarray, calcium: np.ndarray, midline: Midline
) -> tuple[tuple[Lesion, ...], np.ndarray]:
    """The bleeds that hold a clot, largest first, and all the blocks that count as blood."""
    # Beside the skull, only what continues a clot is blood.
    near_clot = head.widen(strengths > 0, BY_SKULL_MM)
    near_clot[1:] |= strengths[:-1] > 0
    near_clot[:-1] |= strengths[1:] > 0
    allowed = head.brain & (near_clot | ~head.by_bone)
    patches = head.opened(allowed & (excess > OUTLINE_HU), PATCH_MM)
    joined = patches | head.widen(layers, SLOPE_MM) & head.brain
    regions = label_regions(np.pad(joined, 1))[1:-1, 1:-1, 1:-1] * (patches | layers)
    bleeds = np.setdiff1d(regions[(strengths > 0) & (excess > CLOT_HU) & ~calcium], 0)
    levels = np.interp(
        excess, [POSSIBLE_HU - 4, POSSIBLE_HU, OUTLINE_HU, CLOT_HU, 2 * CLOT_HU], [0, POSSIBLE, OUTLINE, SURE, 255]
    )
    levels = (levels * ((allowed | layers) & ~calcium)).astype(np.uint8)
    blood = [_lesion(head, regions == number, levels, strengths, midline) for number in bleeds]
    blood.sort(key=lambda lesion: -head.geometry.millilitres(lesion.grades >= OUTLINE, lesion.corner[0]))
    # Once there is a bleed, thick patches that are only a little bright are blood mixed with CSF.
    dilute = head.opened(allowed & (excess > POSSIBLE_HU), DILUTE_MM)
    return tuple(blood), patches | dilute | np.isin(regions, bleeds)


def _weigh_clots(
    head: HeadGrid, thick: np.ndarray, bright: np.ndarray, calcium: np.ndarray, midline: Midline
) -> np.ndarray:
    """On each clot, its section over the least that makes a finding; 0 elsewhere."""
    strengths = np.zeros(thick.shape, np.float32)
    pixel_mm = head.blocks.pixel_mm
    for index in np.flatnonzero(thick.sum(axis=(1, 2)) * head.blocks.block_mm2 >= DEEP_MM2).tolist():
        halo = widened(calcium[index], disc(2.0, pixel_mm))
        count, pieces = cv2.connectedComponents((thick[index] > halo).view(np.uint8))
        by_skull = widened(head.by_bone[index], disc(BY_SKULL_MM, pixel_mm))
        opposite = midline.mirror(head.on_slice(cv2.dilate(bright[index].view(np.uint8), disc(3.0, pixel_mm))), index)
        paired = head.blocks.shrink_mask(opposite[head.box] > 0)
        for number in range(1, count):
            piece = pieces == number
            is_paired = paired[piece].mean() > 0.4
            if by_skull[piece].mean() <= 0.4:
                least_mm2 = DEEP_PAIRED_MM2 if is_paired else DEEP_MM2
                # A deep clot is plump; a ridge of bone that grazes the slice is not.
                piece = cv2.morphologyEx(piece.view(np.uint8), cv2.MORPH_OPEN, disc(PLUMP_MM, pixel_mm)).view(bool)
            else:  # a lone slice cannot show the bone that may lie just under it
                least_mm2 = BY_SKULL_PAIRED_MM2 if is_paired or len(thick) == 1 else BY_SKULL_MM2
            strength = np.count_nonzero(piece) * head.blocks.block_mm2 / least_mm2
            if strength >= 1:
                strengths[index][piece] = strength
    return strengths


def _lesion(head: HeadGrid, region: np.ndarray, levels: np.ndarray, strengths: np.ndarray, midline: Midline) -> Lesion:
    held = np.flatnonzero(region.any(axis=(1, 2)))
    slices = slice(held[0], held[-1] + 1)
    # Beyond the region, grades stay under the outline, so that two bleeds never claim the same voxel.
    fringe = np.minimum(levels[slices], OUTLINE - 1) * head.widen(region[slices], 3.0)
    grades = np.stack(
        [head.blocks.enlarge(plane, cv2.INTER_LINEAR) for plane in np.where(region[slices], levels[slices], fringe)]
    )
    rows, columns = box_around(grades.max(axis=0))
    corner = (int(held[0]), head.box[0].start + rows.start, head.box[1].start + columns.start)
    grades = grades[:, rows, columns].copy()
    middle = np.argwhere(grades >= POSSIBLE).mean(axis=0) + corner
    side = midline.side((round(middle[0]), middle[1], middle[2]))
    return Lesion(corner, grades, side, float(strengths[region].max()))
