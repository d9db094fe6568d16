"""Checks that a scan shows what it is taken for: a brain, in Hounsfield units, without contrast or a sharp kernel."""

from dataclasses import replace

import cv2
import numpy as np

from medclust_gui.ct.brain.preprocessing import BRAIN_HU, blank_value, empty_up_to, is_stripped
from medclust_gui.ct.brain.surroundings import label_surroundings
from medclust_gui.ct.grids.head_grid import HeadGrid, tissue_level
from medclust_gui.ct.grids.planes import PixelMm, disc, filled, outlines, thinned
from medclust_gui.ct.labels import Label
from medclust_gui.ct.tissue.noise import noise_level
from medclust_gui.ct.volume import AIR_BELOW_HU, BONE_FROM_HU, STRONGLY_LOSSY, Volume
from medclust_gui.jobs.errors import UserError

LEAST_BRAIN_MM2 = 800.0  # on the fullest slice: more than the spinal canal
LEAST_SHARE_OF_BODY = 0.03
LEAST_EVENNESS, EVEN_HU = 0.5, 10  # this share of a brain lies this close to its tissue level
LEAST_FLESH_OR_BONE, MOST_ON_FRAME = 0.04, 0.25  # of a slice through a head, and of the image's edge; tuned
FEW_SLICES_MM = 30.0  # a deeper scan of a head cannot miss the brain
LARGEST_HEAD_MM2 = 45_000.0  # leaves room for hydrocephalus and a wrong pixel size
LARGEST_USUAL_BRAIN_MM2 = 25_000.0
VERTEBRA_MM2 = 500.0
RIDGE_MM = 15.0  # how far the crests of the vault reach inwards
SLICE_MM, SHARP_NOISE_HU = (0.6, 2.5), (26.0, 18.0)  # soft kernels reach about half this noise
METAL_HU = 3000
VESSEL_HU = 60.0  # above the tissue level, and so above clotted blood
VESSEL_MM = 4.0  # more than its radius
VESSELS_PER_SLICE, FEWEST_VESSELS = 3, 25

NOT_HOUNSFIELD = (
    "The values run from {low} to {high} and cannot be Hounsfield units, in which air is -1000 and brain about 30. "
    "This may be an MRI, a template or a picture saved as a scan. Open the original head CT."
)
NO_BRAIN = (
    "No brain was found: nothing in this scan is soft tissue of a brain's size and density within a skull. "
    "It may show another part of the body, or a test object."
)


def check_units(volume: Volume) -> None:
    """Refuse values that cannot be HU. A scan without air must at least have brain density at its middle."""
    voxels = volume.voxels
    values = thinned(voxels)
    if values.min() < 2 * AIR_BELOW_HU:
        return
    rows, columns = (length // 4 for length in values.shape[1:])
    middle = values[:, rows : -rows or None, columns : -columns or None]
    if not _is_even_like_brain(middle[middle != blank_value(voxels)]):
        raise UserError(NOT_HOUNSFIELD.format(low=voxels.min(), high=voxels.max()))


def holds_brain(volume: Volume, brain: np.ndarray) -> bool:
    """Whether a mask is a brain, and not the spinal canal, a belly within its ribs or part of a test object."""
    counts = [np.count_nonzero(plane) for plane in brain]
    fullest = int(np.argmax(counts))
    body = np.count_nonzero(volume.voxels[fullest] > empty_up_to(volume.voxels))
    area_mm2 = counts[fullest] * np.prod(volume.geometry.pixel_mm)
    if not LEAST_BRAIN_MM2 <= area_mm2 < LARGEST_HEAD_MM2 or counts[fullest] < LEAST_SHARE_OF_BODY * body:
        return False
    plane, mask = volume.voxels[fullest], brain[fullest]
    if area_mm2 > LARGEST_USUAL_BRAIN_MM2 and _surrounds_spine(plane, mask, volume.geometry.pixel_mm):
        return False
    return BRAIN_HU[0] <= tissue_level(plane[mask]) <= BRAIN_HU[1]


def _surrounds_spine(plane: np.ndarray, mask: np.ndarray, pixel_mm: PixelMm) -> bool:
    """An enlarged head has its bone around it. A trunk has a vertebra well inside."""
    hull = cv2.convexHull(np.concatenate(outlines(mask.view(np.uint8))))
    core = cv2.erode(filled([hull], mask.shape), disc(RIDGE_MM, pixel_mm)).view(bool)
    return bool(np.count_nonzero(plane[core] >= BONE_FROM_HU) * np.prod(pixel_mm) > VERTEBRA_MM2)


def may_miss_brain(volume: Volume) -> bool:
    """Whether these could be a few slices of the vertex or skull base: flesh and bone, of a head's size, in air."""
    geometry = volume.geometry
    plane = volume.voxels[len(volume.voxels) // 2]
    labels = label_surroundings(plane, empty_up_to(volume.voxels), geometry.pixel_mm)
    area_mm2 = np.count_nonzero(labels) * np.prod(geometry.pixel_mm)
    if geometry.extents_mm.sum() > FEW_SLICES_MM or not LEAST_BRAIN_MM2 < area_mm2 < LARGEST_HEAD_MM2:
        return False
    frame = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    flesh = (labels == Label.OTHER) & (plane > BRAIN_HU[0]) & (plane < BRAIN_HU[1])
    least = np.count_nonzero(labels) * LEAST_FLESH_OR_BONE
    return bool(np.mean(frame > 0) < MOST_ON_FRAME and min(flesh.sum(), np.sum(labels == Label.SKULL)) > least)


def _is_even_like_brain(values: np.ndarray) -> bool:
    """Whether values, bone aside, gather closely round the density of brain."""
    values = values[values < BONE_FROM_HU] if values.size and np.median(values) < BONE_FROM_HU else values
    if not values.size:
        return False
    level = tissue_level(values)
    return BRAIN_HU[0] <= level <= BRAIN_HU[1] and bool(np.mean(np.abs(values - level) <= EVEN_HU) >= LEAST_EVENNESS)


def marks_of(volume: Volume, brain: np.ndarray, head: HeadGrid) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What kind of series this is, from its tags or else from the image, and notes on what the image showed."""
    notes = []
    contrast, bone_kernel = volume.contrast, volume.bone_kernel
    if volume.calibrated:
        if not bone_kernel and _shows_bone_kernel(volume, brain):
            bone_kernel = True
            notes.append("The image is as noisy as that of a bone kernel, so it is marked as one.")
        has_false_dots = bone_kernel or STRONGLY_LOSSY in volume.processing  # noise, or ringing
        if not contrast and not has_false_dots and _shows_contrast(head):
            contrast = True
            notes.append("Many vessels are bright, so the series is marked as having contrast.")
        if is_stripped(volume.voxels):
            notes.append("The skull has already been removed, so everything that is left is taken as brain.")
        if not bone_kernel and (metal := _slices_with_metal(volume, brain)):
            notes.append(f"Metal lies in {metal} of the slices. Its streaks can mimic or hide blood and infarcts.")
    return replace(volume, contrast=contrast, bone_kernel=bone_kernel).marks, tuple(notes)


def _shows_bone_kernel(volume: Volume, brain: np.ndarray) -> bool:
    limit = np.interp(np.median(volume.geometry.extents_mm), SLICE_MM, SHARP_NOISE_HU)
    return bool(noise_level(volume.voxels, brain, volume.geometry.pixel_mm) > limit)


def _slices_with_metal(volume: Volume, brain: np.ndarray) -> int:
    first, last = np.flatnonzero([plane.any() for plane in brain])[[0, -1]]
    return int(np.count_nonzero(volume.voxels[first : last + 1].max(axis=(1, 2)) >= METAL_HU))


def _shows_contrast(head: HeadGrid) -> bool:
    """Enhancing vessels are many bright dots on most slices. Calcium makes a few, on few slices."""
    areas, dots = head.brain.sum(axis=(1, 2)), []
    for index in np.flatnonzero(areas > areas.max() / 2):
        hu = head.hu[index]
        vessels = head.interior[index] & ~head.by_bone[index] & (hu > head.tissue_hu + VESSEL_HU)
        if vessels.any():  # the grain of a dense clot does not stand out from what is around it
            vessels &= cv2.morphologyEx(hu, cv2.MORPH_TOPHAT, disc(VESSEL_MM, head.blocks.pixel_mm)) > VESSEL_HU / 2
        dots.append(cv2.connectedComponents(vessels.view(np.uint8))[0] - 1)
    return sum(dots) >= FEWEST_VESSELS and bool(np.median(dots) >= VESSELS_PER_SLICE)
