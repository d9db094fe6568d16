"""Where each acquired voxel lies in the patient.

Arrays are indexed [slice, row, column]. Readers order them so that slices run from feet to head, rows from front to
back and columns from the patient's right to the patient's left: a slice drawn as it is stored is in radiological
convention. Positions are millimetres in DICOM's LPS system (PS3.3 C.7.6.2.1.1).
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

POSITION_TOLERANCE_MM = 0.1  # scanners round positions, some to one decimal
HOLE_RATIO = 1.5  # one missing slice doubles a step; rounding and table jitter stay far below this


@dataclass(frozen=True, eq=False)
class Geometry:
    """Parallel slices, each at its own position, so tilt and uneven steps are kept as acquired."""

    origins: np.ndarray  # (slices, 3): centre of each slice's first pixel
    row_step: np.ndarray  # (3,): from one row to the next
    column_step: np.ndarray  # (3,): from one column to the next
    extents_mm: np.ndarray  # (slices,): the depth that each slice stands for, along the normal
    thickness_mm: np.ndarray = field(
        default_factory=lambda: np.empty(0)
    )  # (slices,) as the scanner states it, or empty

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

    @cached_property
    def slabs_mm(self) -> np.ndarray:
        """(slices, 2): the depths at which each slice begins and ends. Slabs touch, except across a hole."""
        return _slabs(self.depths_mm, self.thickness_mm if self.thickness_mm.size else self.extents_mm[:1])

    @cached_property
    def holes(self) -> np.ndarray:
        """The slices after which others are missing."""
        return np.flatnonzero(self.slabs_mm[1:, 0] - self.slabs_mm[:-1, 1] > 1e-6)

    @cached_property
    def slice_step(self) -> np.ndarray:
        """(3,): the mean move from one slice to the next. Gantry tilt turns it away from the normal."""
        if len(self.origins) == 1:
            return self.normal * self.extents_mm[0]
        return (self.origins[-1] - self.origins[0]) / (len(self.origins) - 1)

    @cached_property
    def tilt_degrees(self) -> float:
        return float(np.degrees(np.arccos(min(1.0, self.slice_step @ self.normal / np.linalg.norm(self.slice_step)))))

    @cached_property
    def evenly_spaced(self) -> bool:
        """Whether `affine` places every slice."""
        even = self.origins[0] + np.outer(np.arange(len(self.origins)), self.slice_step)
        return bool(np.abs(self.origins - even).max() <= POSITION_TOLERANCE_MM + 1e-6)

    @cached_property
    def affine(self) -> np.ndarray:
        """(4, 4): from (slice, row, column, 1) to position, for an evenly spaced stack."""
        return np.vstack(
            [np.column_stack([self.slice_step, self.row_step, self.column_step, self.origins[0]]), [0, 0, 0, 1]]
        )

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


def affine_geometry(affine: np.ndarray, slices: int) -> Geometry:
    """The stack whose `affine` this is."""
    slice_step, row_step, column_step, origin = affine[:3].T
    extent = abs(np.linalg.det(affine[:3, :3])) / np.linalg.norm(np.cross(column_step, row_step))
    return Geometry(origin + np.outer(np.arange(slices), slice_step), row_step, column_step, np.full(slices, extent))


def stacked_geometry(
    origins: np.ndarray, row_step: np.ndarray, column_step: np.ndarray, thickness_mm: np.ndarray | float
) -> Geometry:
    """Slices at these ascending positions, each reaching halfway to its neighbours. A lone one is as deep as thick."""
    stack = Geometry(origins, row_step, column_step, np.empty(0), np.full(len(origins), thickness_mm, float))
    return replace(stack, extents_mm=np.diff(stack.slabs_mm)[:, 0])


def _slabs(depths: np.ndarray, thickness: np.ndarray) -> np.ndarray:
    if len(depths) == 1:
        return depths[:, None] + np.array([-0.5, 0.5]) * thickness[0]
    # Where the thickness changes, a longer step between thicker slices is no hole.
    touching = (thickness[1:] + thickness[:-1]) / 2 if np.ptp(thickness) else 0
    reach = _covered_steps(np.diff(depths), touching) / 2
    return np.column_stack([depths - np.r_[reach[0], reach], depths + np.r_[reach, reach[-1]]])


def _covered_steps(steps: np.ndarray, touching: np.ndarray | float) -> np.ndarray:
    """The steps, with each hole cut to the spacing around it. Three like steps in a row are a spacing, not holes."""
    alike = np.isclose(steps[1:], steps[:-1], rtol=0.1, atol=POSITION_TOLERANCE_MM)
    middles = np.flatnonzero(alike[1:] & alike[:-1]) + 1
    if len(middles):
        after = np.searchsorted(middles, np.arange(len(steps)))
        spacings = steps[middles]
        usual = np.maximum(spacings[np.maximum(after - 1, 0)], spacings[np.minimum(after, len(middles) - 1)])
    else:
        usual = np.sort(steps)[(len(steps) - 1) // 2]
    usual = np.maximum(usual, touching)
    return np.where(steps > HOLE_RATIO * usual + POSITION_TOLERANCE_MM, usual, steps)
