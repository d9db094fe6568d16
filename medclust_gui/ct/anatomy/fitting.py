"""Lays the drawn anatomy on a scan, or says why it cannot be. The steps are described in docs/ct-method.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.ct.anatomy import model, regions
from medclust_gui.ct.anatomy.bending import bent
from medclust_gui.ct.anatomy.compartments import Compartment, sort_blood
from medclust_gui.ct.anatomy.falx import SEPTUM_MM, Plane, find_true_plane, true_midline
from medclust_gui.ct.anatomy.fitted import Anatomy, cells_of
from medclust_gui.ct.anatomy.frame import Frame, fit_frame
from medclust_gui.ct.anatomy.maps import laid_on, mean_densities
from medclust_gui.ct.anatomy.names import VENTRICLES
from medclust_gui.ct.anatomy.shift import Septum, find_septum, shift_of
from medclust_gui.ct.anatomy.upright import STEP, UprightHead, among
from medclust_gui.ct.anatomy.ventricles import DRAWN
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
    progress(0, ACTIVITY)
    head, frame = framed(volume, brain, midline)
    progress(0.3, ACTIVITY)
    plane = Plane() if drawn else find_true_plane(head, frame)
    septum = find_septum(head, frame, plane)
    infarcted = _lesion_cells(head, infarcts)
    blocks, likeness = bent(head, _displaced(head, frame, plane, septum), infarcted | _lesion_cells(head, blood))
    if likeness < LEAST_LIKENESS:
        raise NoAnatomyError(POOR_FIT)
    progress(0.6, ACTIVITY)
    maps = laid_on(head, blocks, infarcted)
    grid = head.grid
    anatomy = Anatomy(
        geometry=volume.geometry,
        symmetry=midline,
        slab_edges=(*(group.start for group in grid.groups), grid.groups[-1].stop),
        **maps,
        region_hu=mean_densities(head, maps["regions"], infarcted),
        midline=true_midline(head, midline, plane),
        shift=shift_of(head, plane, septum) if septum else None,
        ventricles_ml=None,
        covers_regions=_is_covered(head, frame, regions.ASPECTS),
    )
    if not _is_covered(head, frame, DRAWN):
        return anatomy
    ventricles = among(anatomy.spaces, VENTRICLES)
    for lesion in blood:  # a clot distends a ventricle beyond the walls that its fluid shows
        ventricles |= sort_blood(anatomy, _lesion_cells(head, [lesion])) == Compartment.VENTRICULAR
    return replace(anatomy, ventricles_ml=float(grid.extents_mm @ np.count_nonzero(ventricles, axis=(1, 2)) / 1000))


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


def framed(volume: Volume, brain: np.ndarray, midline: Midline) -> tuple[UprightHead, Frame]:
    """The first step of the fit, which goes by the skull alone."""
    _check_scan(volume, midline)
    head = UprightHead.of(volume, brain, midline)
    frame = fit_frame(head) if head.grid.extents_mm.sum() >= SHORTEST_STACK_MM else None
    if frame is None:
        raise NoAnatomyError(TOO_LITTLE)
    if frame.outline_mm > WORST_OUTLINE_MM or not SCALES[0] < min(frame.scales) <= max(frame.scales) < SCALES[1]:
        raise NoAnatomyError(POOR_FIT)
    return head, frame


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
        middle = np.add(SEPTUM_MM, (shift, 0, 0)).tolist()
        away = sum(((along - at) / reach) ** 2 for along, at, reach in zip(places, middle, DISPLACED_MM, strict=True))
        places[0] -= shift * np.exp(-0.5 * away)
    return places


def _is_covered(head: UprightHead, frame: Frame, drawing: regions.Drawing) -> bool:
    """Whether nearly all of each part of a drawing lies within the acquired slices and their field of view."""
    places, parts = model.sample_of(drawing)
    seen = head.holds(np.linalg.inv(frame.matrix[:, :3]) @ (places - frame.matrix[:, 3:]))
    return bool((np.bincount(parts, seen) >= LEAST_COVERED * np.bincount(parts)).all())
