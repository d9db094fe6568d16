"""What a review keeps of the scan that it was compared with: enough to report on it, even once that scan is gone."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from medclust_gui.ct.lesion import Voxel


class Patient(StrEnum):
    SAME = "same"
    UNCHECKED = "unchecked"  # one of the two files names nobody
    OTHER = "other"


@dataclass(frozen=True, eq=False)
class PriorFinding:
    blood: bool
    side: str
    volume_ml: float  # on that scan's own slices
    corner: Voxel  # where `mask` begins in that scan
    mask: np.ndarray  # bool
    points: np.ndarray  # (n, 3): an even sample of its voxels, as positions in that scan


@dataclass(frozen=True, eq=False)
class Prior:
    """It may also be the later of the two."""

    path: str
    series: str
    sha256: str
    title: str  # such as "CT" or "ADC map"
    is_ct: bool
    patient: Patient
    days_earlier: int | None  # negative for a follow-up; None if either scan has no date
    fitted: np.ndarray  # (4, 4), rigid: from a position in the scan being read to one in this, as registered
    pose: np.ndarray  # the same after the reader's nudges
    doubt: str = ""  # why the registration cannot be trusted, in plain words
    findings: tuple[PriorFinding, ...] | None = None  # None where none could be looked for, as on MRI
    reviewed: bool = False  # whether those findings come from a signed review

    @property
    def later(self) -> bool:
        return (self.days_earlier or 0) < 0

    @property
    def nudged(self) -> bool:
        return not np.allclose(self.pose, self.fitted)
