"""Recognises a mask that was drawn voxel for voxel on a scan, but saved with another account of where those lie.

ITK, and so ITK-SNAP and most scripts, can hold only straight, even stacks. It opens a tilted or uneven series with its
slices unmoved, under a grid that starts at an end slice and has the mean step. A mask inherits that grid.
"""

import numpy as np
from nibabel.nifti1 import Nifti1Header

from medclust_gui.ct.geometry import POSITION_TOLERANCE_MM, Geometry
from medclust_gui.ct.grids.resample import orthogonal_grid
from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.nifti_placement import mm_per_unit

ON_LATTICE = 0.02  # of a voxel
NEAR_STEP = 0.2  # relative; versions of ITK measure the step along the table, across the slices or from a tag


def on_itk_grid(planes: np.ndarray, drawn: Geometry, volume: Volume) -> np.ndarray | None:
    """Upright `planes` on the scan's voxels, if they are all or part of the grid that ITK gives it; otherwise None."""
    geometry, shape = volume.geometry, volume.voxels.shape
    true_grid = orthogonal_grid(geometry, shape)
    theirs, ours = (np.r_[each.row_step, each.column_step] for each in (drawn, geometry))
    if (true_grid.unchanged and geometry.evenly_spaced) or not np.allclose(theirs, ours, rtol=0, atol=1e-3):
        return None
    if planes.shape[1:] == true_grid.shape[1:] and _lie_among(drawn.origins, true_grid.geometry.origins):
        return None
    step = float(np.linalg.norm(geometry.slice_step))
    to_index = np.linalg.inv(np.column_stack([geometry.normal * step, geometry.row_step, geometry.column_step]))
    for end in (0, shape[0] - 1):
        places = (drawn.origins - geometry.origins[end]) @ to_index.T + [end, 0, 0]
        if planes.shape == shape:
            stretch = np.linalg.norm(drawn.slice_step) / step - 1
            if np.abs(places[end] - [end, 0, 0]).max() < ON_LATTICE and abs(stretch) < NEAR_STEP:
                return planes
        corners = np.rint(places).astype(int)
        is_inside = corners.min() >= 0 and (corners + np.r_[1, planes.shape[1:]] <= shape).all()
        has_step = len(planes) > 1 or np.isclose(drawn.extents_mm[0], step)
        if (
            is_inside
            and has_step
            and np.abs(places - corners).max() < ON_LATTICE
            and not np.ptp(corners[:, 1:], axis=0).any()
        ):
            labels, (_, top, left) = np.zeros(shape, np.uint8), corners[0]
            labels[corners[:, 0], top : top + planes.shape[1], left : left + planes.shape[2]] = planes
            return labels
    return None


def shares_voxels(mask: Nifti1Header, scan: Nifti1Header) -> bool:
    """Whether a mask has the scan's shape and either of its forms. Programs differ in which they keep."""
    if (*mask.get_data_shape(), 1, 1)[:3] != (*scan.get_data_shape(), 1, 1)[:3]:
        return False
    return any(np.allclose(one, other, rtol=0, atol=1e-3) for one in _forms(mask) for other in _forms(scan))


def _forms(header: Nifti1Header) -> list[np.ndarray]:
    forms = (header.get_sform(coded=True)[0], header.get_qform(coded=True)[0])
    return [form[:3] * mm_per_unit(header) for form in forms if form is not None]


def _lie_among(points: np.ndarray, others: np.ndarray) -> bool:
    return all(np.abs(others - point).max(axis=1).min() <= POSITION_TOLERANCE_MM for point in points)
