"""Turns voxels into the items that are clustered: the distinct densities, each standing for all its voxels.

A voxel's code is its fixed `Label`, or FIRST_FREE_LABEL plus its item, so that any clustering is painted by a look-up.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.brain.preprocessing import empty_up_to, is_stripped
from medclust_gui.ct.brain.surroundings import label_surroundings
from medclust_gui.ct.finder.blood import HYPERDENSE_HU
from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import PixelMm
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.lesion import OUTLINE, Lesion
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.tissue.fluid_spaces import FLUID_HU
from medclust_gui.ct.tissue.partial_volume import DARKEST_WHITE_HU, unmix
from medclust_gui.ct.volume import AIR_BELOW_HU, BONE_FROM_HU, Volume
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress

STEPS_PER_UNIT = 10
DARKEST_FLUID_HU = -35.0  # against the tissue level; air and fat inside the skull are counted with CSF
FLUID_SHARE = 0.1  # of the weight, whatever its volume
SICK_WEIGHT = 0.1  # of a voxel too dark for sound white matter and too bright for CSF
SMALLEST_BLANK_MM2 = 8.0
ACTIVITY = "Measuring densities"


@dataclass(frozen=True, eq=False)
class Items:
    codes: np.ndarray  # uint16, of the scan's shape
    values: np.ndarray  # ascending
    counts: np.ndarray  # (slices, items): voxels


def code_tissue(
    volume: Volume,
    brain: np.ndarray,
    denoised: np.ndarray,
    head: HeadGrid,
    excess: np.ndarray,
    hyperdense: np.ndarray,
    progress: Progress,
    midline: Midline | None = None,
) -> Items:
    """The brain's densities, free of shading and partial volume, with fixed labels everywhere else."""
    limits = (round(head.tissue_hu + DARKEST_FLUID_HU), round(head.tissue_hu + HYPERDENSE_HU))
    empty, parts = empty_up_to(volume.voxels), unmix(head, excess, hyperdense, midline)
    stripped = is_stripped(volume.voxels)

    def enlarge(blocks: np.ndarray) -> np.ndarray:
        return head.blocks.enlarge(blocks.astype(np.float32, copy=False), cv2.INTER_LINEAR)

    def paint(index: int, codes: np.ndarray) -> None:
        codes[:] = label_surroundings(volume.voxels[index], empty, volume.geometry.pixel_mm)
        inside = brain[index][head.box]
        if not inside.any():
            return
        hu = np.where(enlarge(parts.is_fluid[index]) > 0.5, enlarge(parts.fluid[index]), enlarge(parts.tissue[index]))
        # Detail finer than a block comes back, so that the chosen denoiser decides how grainy the result is.
        plane = denoised[index][head.box]
        is_pure = head.interior[index] & (np.abs(excess[index]) < -DARKEST_WHITE_HU) & ~parts.is_fluid[index]
        hu += (plane - enlarge(head.hu[index])) * enlarge(is_pure) + np.float32(head.tissue_hu)
        inner = _steps(hu, limits)
        # Calcium that touches the skull, as the clinoids do, is skull.
        if (is_calcium := (plane >= BONE_FROM_HU) & inside).any():
            inner[is_calcium] = np.where(enlarge(head.by_bone[index])[is_calcium] > 0, Label.SKULL, Label.HYPERDENSE)
        if hyperdense[index].any():
            inner[enlarge(hyperdense[index]) > 0.4] = Label.HYPERDENSE
        if stripped:
            inner[_blank_patches(volume.voxels[index][head.box], empty, volume.geometry.pixel_mm)] = Label.BACKGROUND
        np.copyto(codes[head.box], inner, where=inside)

    return _collect(paint, brain.shape, limits, progress)


def code_whole_image(values: np.ndarray, limits: tuple[int, int], progress: Progress) -> Items:
    """Every voxel as an item, cut to a window."""

    def paint(index: int, codes: np.ndarray) -> None:
        codes[:] = _steps(values[index], limits)

    return _collect(paint, values.shape, limits, progress)


def code_without_brain(volume: Volume, progress: Progress) -> Items:
    """The soft tissue of slices that pass above or below the brain."""
    limits, empty = (AIR_BELOW_HU, BONE_FROM_HU), empty_up_to(volume.voxels)

    def paint(index: int, codes: np.ndarray) -> None:
        labels = label_surroundings(volume.voxels[index], empty, volume.geometry.pixel_mm)
        codes[:] = np.where(labels == Label.OTHER, _steps(volume.voxels[index], limits), labels)

    return _collect(paint, volume.voxels.shape, limits, progress)


def balanced_weights(items: Items, infarcts: tuple[Lesion, ...], tissue_hu: float) -> np.ndarray:
    """Voxel counts in which sound tissue decides the centres, and CSF has a fixed share.

    By plain counts a large infarct wins a cluster of its own, a swollen brain loses that of CSF, and a shrunken brain
    spends two on it.
    """
    weights = items.counts.sum(axis=0).astype(float)
    for lesion in infarcts:
        if lesion.strength >= 1:
            codes = items.codes[lesion.box][lesion.grades >= OUTLINE]
            weights -= np.bincount(codes, minlength=FIRST_FREE_LABEL + len(weights))[FIRST_FREE_LABEL:]
    excess = items.values - tissue_hu
    fluid = excess < FLUID_HU
    weights[~fluid & (excess < DARKEST_WHITE_HU)] *= SICK_WEIGHT
    weights = weights.clip(1)
    if fluid.any() and not fluid.all():
        weights[fluid] *= FLUID_SHARE / (1 - FLUID_SHARE) * weights[~fluid].sum() / weights[fluid].sum()
    return weights


def _blank_patches(plane: np.ndarray, empty: int, pixel_mm: PixelMm) -> np.ndarray:
    """What skull stripping has emptied, though brain may enclose it. CSF has the blank's value only in specks."""
    blank = (plane == empty) | (plane <= AIR_BELOW_HU)
    _, numbers, facts, _ = cv2.connectedComponentsWithStats(blank.view(np.uint8))
    return blank & (facts[:, cv2.CC_STAT_AREA] * np.prod(pixel_mm) >= SMALLEST_BLANK_MM2)[numbers]


def _steps(values: np.ndarray, limits: tuple[int, int]) -> np.ndarray:
    steps = (values.clip(*limits) - np.float32(limits[0])) * STEPS_PER_UNIT
    return (steps + (FIRST_FREE_LABEL + 0.5)).astype(np.uint16)


def _collect(
    paint: Callable[[int, np.ndarray], None], shape: tuple[int, ...], limits: tuple[int, int], progress: Progress
) -> Items:
    """Paint every slice with a code for each step of density, then close up the steps that no voxel has."""
    codes = np.empty(shape, np.uint16)
    size = FIRST_FREE_LABEL + (limits[1] - limits[0]) * STEPS_PER_UNIT + 1

    def count(index: int) -> np.ndarray:
        paint(index, codes[index])
        return cv2.calcHist([codes[index]], [0], None, [size], [0, size]).ravel()[FIRST_FREE_LABEL:]

    counts = np.array(thread_map(count, range(len(codes)), progress, ACTIVITY), np.int64)
    used = np.flatnonzero(counts.any(axis=0))
    closed_up = np.arange(2**16, dtype=np.uint16)  # OpenCV wants every code listed
    closed_up[FIRST_FREE_LABEL + used] = FIRST_FREE_LABEL + np.arange(len(used))
    thread_map(lambda plane: cv2.LUT(plane, closed_up, plane), list(codes))
    return Items(codes, np.round(limits[0] + used / STEPS_PER_UNIT, 1), counts[:, used])
