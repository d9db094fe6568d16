"""Grows a lesion from the reader's click."""

from typing import NamedTuple

from medclust_gui.ct.finder import infarct
from medclust_gui.ct.finder.evidence import Evidence
from medclust_gui.ct.lesion import Lesion, Voxel


class Grown(NamedTuple):
    lesion: Lesion
    blood: bool


def grow_lesion(evidence: Evidence, voxel: Voxel) -> Grown | None:
    """What lies at the voxel that the reader points at; None outside the brain."""
    lesion = infarct.grow_lesion(evidence.asymmetry, voxel)
    return Grown(lesion, False) if lesion else None
