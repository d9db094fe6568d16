"""Where each acquired voxel lies in the patient.

Arrays are indexed [slice, row, column]. Readers order them so that slices run from feet to head, rows from front to
back and columns from the patient's right to the patient's left: a slice drawn as it is stored is in radiological
convention. Positions are millimetres in DICOM's LPS system (PS3.3 C.7.6.2.1.1).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Geometry:
    """Parallel slices, each at its own position, so tilt and uneven steps are kept as acquired."""

    origins: np.ndarray  # (slices, 3): centre of each slice's first pixel
    row_step: np.ndarray  # (3,): from one row to the next
    column_step: np.ndarray  # (3,): from one column to the next
    extents_mm: np.ndarray  # (slices,): the depth that each slice stands for, along the normal

    @cached_property
    def pixel_mm(self) -> tuple[float, float]:
        """Distance between rows, and between columns."""
        return float(np.linalg.norm(self.row_step)), float(np.linalg.norm(self.column_step))

    @cached_property
    def normal(self) -> np.ndarray:
        """Unit vector across the slices, towards the head."""
        normal = np.cross(self.column_step, self.row_step)
        return normal / np.linalg.norm(normal)

    @cached_property
    def depths_mm(self) -> np.ndarray:
        """Position of each slice along the normal, ascending."""
        return self.origins @ self.normal

    @cached_property
    def voxel_ml(self) -> np.ndarray:
        """Volume of one voxel of each slice."""
        return self.extents_mm * np.linalg.norm(np.cross(self.column_step, self.row_step)) / 1000

    def millilitres(self, mask: np.ndarray, first_slice: int = 0) -> float:
        """True volume of a mask whose slices begin at `first_slice`."""
        counts = [np.count_nonzero(plane) for plane in mask]
        return float(self.voxel_ml[first_slice : first_slice + len(mask)] @ counts)

    def position(self, index: int, row: float, column: float) -> np.ndarray:
        return self.origins[index] + row * self.row_step + column * self.column_step


def regular_geometry(slices: int, step_mm: float, pixel_mm: float) -> Geometry:
    """An untilted, evenly spaced axial stack."""
    return Geometry(
        origins=np.outer(np.arange(slices), [0.0, 0.0, step_mm]),
        row_step=np.array([0.0, pixel_mm, 0.0]),
        column_step=np.array([pixel_mm, 0.0, 0.0]),
        extents_mm=np.full(slices, float(step_mm)),
    )
