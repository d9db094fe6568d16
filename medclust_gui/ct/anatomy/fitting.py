"""Lays the drawn anatomy on a scan, or says why it cannot be. The steps are described in docs/ct-method.md."""

from collections.abc import Sequence

import cv2
import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.ct.anatomy import model, regions
from medclust_gui.ct.anatomy.bending import bent
from medclust_gui.ct.anatomy.falx import SEPTUM_MM, Plane, find_true_plane, true_midline
from medclust_gui.ct.anatomy.fitted import Anatomy, cells_of
from medclust_gui.ct.anatomy.frame import Frame, fit_frame
from medclust_gui.ct.anatomy.names import RIGHT, VENTRICLES, Space, Territory
from medclust_gui.ct.anatomy.shift import Septum, find_septum, shift_of
from medclust_gui.ct.anatomy.upright import STEP, UprightHead, enlarged, morphed
from medclust_gui.ct.anatomy.ventricles import CLOT_HU, DRAWN, FLUID_HU, find_ventricles, following_walls
from medclust_gui.ct.grids.planes import CROSS
from medclust_gui.ct.lesion import OUTLINE, Lesion
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress

ACTIVITY = "Fitting the anatomy"
SHORTEST_STACK_MM = 55.0  # a thinner one does not show the head's pitch
THICKEST_SLICE_MM = 12.0
WORST_OUTLINE_MM, LEAST_LIKENESS = 3.6, 0.22  # tuned
SCALES = (0.5, 1.25)  # from a newborn to the largest adult
LEAST_COVERED = 0.85
DISPLACED_MM = (34.0, 38.0, 30.0)  # how far from the septum a shift is felt: across, lengthways and upwards
TOO_LITTLE = "Too little of the brain is in view to lay the anatomy on it."
POOR_FIT = "The drawn anatomy does not fit this head."


class NoAnatomyError(UserError):
    """Nothing should be proposed for this scan, and the message says why."""


@one_blas_thread()
def fit_anatomy(
    volume: Volume,
    brain: np.ndarray,
    midline: Midline,
    infarcts: Sequence[Lesion] = (),
    blood: Sequence[Lesion] = (),
    drawn: bool = False,
    progress: Progress = SILENT,
) -> Anatomy:
    """The lesions take no part in the fit. A midline that the reader has `drawn` is taken as the true one."""
    _check_scan(volume, midline)
    progress(0, ACTIVITY)
    head = UprightHead.of(volume, brain, midline)
    frame = _checked_frame(head)
    progress(0.3, ACTIVITY)
    plane = Plane() if drawn else find_true_plane(head, frame)
    septum = find_septum(head, frame, plane)
    infarcted = _lesion_cells(head, infarcts)
    blocks, likeness = bent(head, _displaced(head, frame, plane, septum), infarcted | _lesion_cells(head, blood))
    if likeness < LEAST_LIKENESS:
        raise NoAnatomyError(POOR_FIT)
    progress(0.6, ACTIVITY)
    maps = _laid_on(head, enlarged(blocks), infarcted)
    grid = head.grid
    ventricles = np.isin(maps["spaces"], VENTRICLES, kind="table")
    ventricles_ml = float(grid.extents_mm @ np.count_nonzero(ventricles, axis=(1, 2)) / 1000)
    return Anatomy(
        geometry=volume.geometry,
        symmetry=midline,
        slab_edges=(*(group.start for group in grid.groups), grid.groups[-1].stop),
        **maps,
        region_hu=_mean_densities(head, maps["regions"], infarcted),
        midline=true_midline(head, midline, plane),
        shift=shift_of(head, plane, septum) if septum else None,
        ventricles_ml=ventricles_ml if _is_covered(head, frame, DRAWN) else None,
        covers_regions=_is_covered(head, frame, regions.ASPECTS),
    )


@one_blas_thread()
def draw_model() -> None:
    """The part of the first fit that needs no scan, for a core that would otherwise be idle."""
    model.outline_look()
    model.detailed_look()
    for drawing in (regions.SPACES, regions.TERRITORIES, regions.LOBES):
        model.labels(drawing)
    for drawing in (DRAWN, regions.ASPECTS):
        model.sample_of(drawing)


def _check_scan(volume: Volume, midline: Midline) -> None:
    if not volume.sided:
        raise NoAnatomyError("The scan does not say which side is the patient's left.")
    if volume.geometry.extents_mm.sum() < SHORTEST_STACK_MM:
        raise NoAnatomyError(TOO_LITTLE)
    if np.median(volume.geometry.extents_mm) > THICKEST_SLICE_MM:
        raise NoAnatomyError("The slices lie too far apart to lay the anatomy on them.")
    if not midline.trusted:
        raise NoAnatomyError(f"{midline.doubt} Draw the midline to have the anatomy laid on.")


def _checked_frame(head: UprightHead) -> Frame:
    frame = fit_frame(head) if head.grid.extents_mm.sum() >= SHORTEST_STACK_MM else None
    if frame is None:
        raise NoAnatomyError(TOO_LITTLE)
    if frame.outline_mm > WORST_OUTLINE_MM or not SCALES[0] < min(frame.scales) <= max(frame.scales) < SCALES[1]:
        raise NoAnatomyError(POOR_FIT)
    return frame


def _lesion_cells(head: UprightHead, lesions: Sequence[Lesion]) -> np.ndarray:
    cells = np.zeros(head.hu.shape, bool)
    for lesion in lesions:
        cells |= cells_of(head.grid, lesion.grades >= OUTLINE, lesion.corner)
    return cells


def _displaced(head: UprightHead, frame: Frame, plane: Plane, septum: Septum | None) -> np.ndarray:
    """The blocks' places, with the frame's middle on the true midline and, deep in the brain, on the septum."""
    depths, backs, _ = head.axes_mm(STEP)
    places, per_mm = frame.places(head.places_mm(STEP)), frame.matrix[0, 0] * np.cos(np.radians(head.roll))
    places[0] -= per_mm * plane.at(depths[:, None, None], backs[:, None])
    if septum:
        shift = per_mm * (septum.left_mm - plane.at(depths[septum.slab], np.array(septum.back_mm)))
        away = (np.moveaxis(places, 0, -1) - SEPTUM_MM - (shift, 0, 0)) / DISPLACED_MM
        places[0] -= shift * np.exp(-0.5 * np.square(away).sum(axis=-1))
    return places


def _laid_on(head: UprightHead, places: np.ndarray, infarcted: np.ndarray) -> dict[str, np.ndarray]:
    lateral_spaces = (Space.LATERAL_VENTRICLE, Space.CHOROID_PLEXUS, Space.BY_VENTRICLE)
    cells = model.label_cells(places)
    # Twice, since a ventricle may outgrow the room that the model first leaves it.
    for again in (True, False):
        spaces = model.labels(regions.SPACES).take(cells)
        ventricles = find_ventricles(head, spaces, infarcted)
        lateral = ventricles & np.isin(spaces, lateral_spaces, kind="table")
        if again:
            places[0] = following_walls(head, places[0], cells, lateral)
            cells = model.label_cells(places)
    spaces[np.isin(spaces, VENTRICLES, kind="table") & ~ventricles] = Space.BY_VENTRICLE
    spaces[lateral & (spaces == Space.BY_VENTRICLE)] = Space.LATERAL_VENTRICLE
    aspects, territories, lobes = (
        model.labels(each).take(cells) for each in (regions.ASPECTS, regions.TERRITORIES, regions.LOBES)
    )
    fluid = (head.excess < FLUID_HU) & ~infarcted
    aspects[ventricles | fluid] = 0
    # No artery supplies the cisterns or the fluid over the surface. A cell on a ventricle's wall is partly brain.
    territories[fluid & ~lateral & (~head.interior | (spaces > Space.LATERAL_VENTRICLE))] = 0
    territories[morphed(lateral, cv2.MORPH_ERODE, CROSS)] = Territory.LATERAL_VENTRICLE
    inside = morphed(head.brain, cv2.MORPH_DILATE, CROSS)
    right = (places[0] < 0) * np.uint8(RIGHT)
    sided = {"regions": aspects, "territories": territories, "lobes": lobes}
    return {name: (each + right * (each > 0)) * inside for name, each in sided.items()} | {"spaces": spaces * inside}


def _mean_densities(head: UprightHead, labels: np.ndarray, infarcted: np.ndarray) -> np.ndarray:
    """Of tissue alone: what lines a sulcus or the skull says more of these than of the brain."""
    foreign = ((head.excess < FLUID_HU) & ~infarcted) | (head.excess > CLOT_HU)
    pure = head.interior & ~morphed(foreign, cv2.MORPH_DILATE, CROSS) & (labels > 0)
    counts = np.bincount(labels[pure], minlength=2 * RIGHT + 1)
    return np.where(counts, np.bincount(labels[pure], head.hu[pure], len(counts)) / counts.clip(1), np.nan)


def _is_covered(head: UprightHead, frame: Frame, drawing: regions.Drawing) -> bool:
    """Whether nearly all of each part of a drawing lies within the acquired slices and their field of view."""
    places, parts = model.sample_of(drawing)
    seen = head.holds(np.linalg.inv(frame.matrix[:, :3]) @ (places - frame.matrix[:, 3:]))
    return bool((np.bincount(parts, seen) >= LEAST_COVERED * np.bincount(parts)).all())
