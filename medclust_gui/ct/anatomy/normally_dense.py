"""Tells blood from what is dense in a sound head: sinuses, dural folds, calcium and the dorsum sellae."""

from dataclasses import replace

import cv2
import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.ct.anatomy.fitted import cells_of
from medclust_gui.ct.anatomy.names import Space
from medclust_gui.ct.anatomy.upright import morphed
from medclust_gui.ct.brain.mask import DENSEST_CLOT_HU
from medclust_gui.ct.finder import tuning
from medclust_gui.ct.lesion import OUTLINE, Lesion, weakened
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume

# Each with the largest finding that it explains, in mL. More on a dural fold is a subdural.
NORMALLY_DENSE = {
    Space.VENOUS_SINUS: ("venous sinus", 6.0),
    Space.FALX: ("falx", 1.5),
    Space.TENTORIUM: ("tentorium", 1.5),
    Space.CHOROID_PLEXUS: ("choroid plexus", 1.0),
    Space.PINEAL_GLAND: ("pineal gland", 0.7),
    Space.DORSUM_SELLAE: ("dorsum sellae", 1.0),
    Space.GLOBUS_PALLIDUS: ("calcium of the globus pallidus", 0.5),
}
LARGEST_ML = max(ml for _, ml in NORMALLY_DENSE.values())
LONE = (Space.PINEAL_GLAND, Space.DORSUM_SELLAE)  # these have no twin and no further stretch to compare with
MOSTLY = 0.7
# Tuned: the rest of a structure is like a finding if this share of the finding's size is within so much of its density.
ALIKE_SHARE, ALIKE_HU = 0.2, 3.0
TWIN_SHARE = 0.75  # tuned
OWN_RIM = np.ones((11, 11), np.uint8)  # a clot reaches up to 5 mm past its outline


def normal_space(space_ml: np.ndarray) -> Space | None:
    """The dense structure that a finding could be, from how much of it lies in each `Space`."""
    space, size_ml = max(NORMALLY_DENSE, key=lambda each: space_ml[each]), space_ml.sum()
    fits = size_ml < NORMALLY_DENSE[space][1] and space_ml[list(NORMALLY_DENSE)].sum() > MOSTLY * size_ml
    return space if fits else None


def discount_normal(
    volume: Volume, brain: np.ndarray, midline: Midline | None, blood: tuple[Lesion, ...]
) -> tuple[Lesion, ...]:
    """The same lesions, strongest first. One that a normal structure explains becomes a weak candidate.

    The finder has learnt these structures too, so what it is sure of stands. Few scans have any other small finding,
    and only those pay for the bare frame that this takes.
    """
    doubtful = [
        each
        for each in blood
        if 1 <= each.strength < tuning.BLOOD.high_from
        and volume.geometry.voxel_ml[each.box[0]] @ (each.grades >= OUTLINE).sum(axis=(1, 2)) < LARGEST_ML
    ]
    if not doubtful or midline is None:
        return blood
    explained = _explained(volume, brain, midline, doubtful)
    lesions = (_discounted(each, explained[each]) if each in explained else each for each in blood)
    return tuple(sorted(lesions, key=lambda each: -each.strength))


def _discounted(lesion: Lesion, space: Space) -> Lesion:
    note, weak = f"It was put down to the normal {NORMALLY_DENSE[space][0]}.", weakened(lesion.strength)
    return replace(lesion, strength=weak, confidence=lesion.confidence and "low", note=note)


@one_blas_thread()
def _explained(volume: Volume, brain: np.ndarray, midline: Midline, lesions: list[Lesion]) -> dict[Lesion, Space]:
    """Clots lie in these places too, so a finding must be calcium, or as dense as the rest of its structure."""
    from medclust_gui.ct.anatomy import model, regions
    from medclust_gui.ct.anatomy.fitting import NoAnatomyError, framed

    try:
        head, frame = framed(volume, brain, midline)
    except NoAnatomyError:
        return {}

    def spaces_at(cells: np.ndarray) -> np.ndarray:
        x, y, z = frame.places(head.places_at(*np.nonzero(cells)))
        return model.labels(regions.SPACES).take(model.label_cells(x, model.label_rows(y, z)))

    clear_of_bone = head.interior & np.roll(head.interior, 1, axis=0) & np.roll(head.interior, -1, axis=0)
    explained = {}
    for lesion in lesions:
        cells = cells_of(head.grid, lesion.grades >= OUTLINE, lesion.corner)
        cell_ml = head.grid.extents_mm[np.nonzero(cells)[0]] / 1000
        space = normal_space(np.bincount(spaces_at(cells), cell_ml, max(Space) + 1))
        if space is None:
            continue
        calcium = np.mean(head.hu[cells] * clear_of_bone[cells] > DENSEST_CLOT_HU) > ALIKE_SHARE
        own = morphed(cells | np.roll(cells, 1, axis=0) | np.roll(cells, -1, axis=0), cv2.MORPH_DILATE, OWN_RIM)
        as_dense = head.brain & (head.excess > np.percentile(head.excess[cells], 60) - ALIKE_HU)
        further = np.count_nonzero(spaces_at(as_dense & clear_of_bone & ~own) == space) > ALIKE_SHARE * len(cell_ml)
        if space in LONE or calcium or further or _has_twin(own, as_dense):
            explained[lesion] = space
    return explained


def _has_twin(zone: np.ndarray, dense: np.ndarray) -> bool:
    """Whether the mirror image of a zone off the midline is about as dense. Bone brightens both sides alike."""
    mirror = zone[..., ::-1]
    here, opposite = (np.count_nonzero(dense & each) for each in (zone, mirror))
    return bool(opposite > TWIN_SHARE * here) and not (zone & mirror).any()
