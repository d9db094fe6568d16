"""A suspected infarct or bleed, graded from its sure core outwards."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# Cuts through a lesion's grades: the lower approximation, the outline and the upper approximation.
SURE, OUTLINE, POSSIBLE = 192, 128, 64

SIDES = ("right", "left")  # as they lie on the image
RECENT, OLD, UNDETERMINED = "recent", "old", "undetermined"

Voxel = tuple[int, int, int]


def weakened(strength: float) -> float:
    """Short of a finding, yet still in order of strength."""
    return strength / (strength + 1)


def box_at(corner: Iterable[int], shape: Iterable[int]) -> tuple[slice, ...]:
    return tuple(slice(start, start + size) for start, size in zip(corner, shape, strict=True))


def shared_box(
    corner: Voxel, shape: tuple[int, ...], other_corner: Voxel, other_shape: tuple[int, ...]
) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Where two boxes meet, as seen from each. Empty if they do not."""
    start = np.maximum(corner, other_corner)
    size = (np.minimum(np.add(corner, shape), np.add(other_corner, other_shape)) - start).clip(0)
    return box_at(start - corner, size), box_at(start - other_corner, size)


@dataclass(frozen=True, eq=False)
class Lesion:
    """`grades >= cut` is the lesion at any cut from 1 to 255, so growing or shrinking it needs no new analysis."""

    corner: Voxel  # where `grades` begins in the scan
    grades: np.ndarray  # uint8 box of acquired voxels; 0 is never part of the lesion
    side: str  # the patient's "left" or "right"
    strength: float  # ranks lesions; from 1 up it is a finding, below that a weaker candidate
    note: str = ""  # what the reader should know about it, in plain words
    age: str = ""  # suggested for an infarct: RECENT, OLD or UNDETERMINED; empty for blood, and if nothing judged it
    confidence: str = ""  # how often such a lesion was real in patients set aside from training, as a word

    @property
    def box(self) -> tuple[slice, ...]:
        return box_at(self.corner, self.grades.shape)
