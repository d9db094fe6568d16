"""Chooses between the three geometries in a NIfTI header: sform, qform and pixdim.

Registration writes its result into the sform, stretch and all, and array tools leave an identity there. Neither
touches the voxels, so the scanner's geometry is the one that measures them.
"""

import numpy as np
from nibabel.nifti1 import Nifti1Header

from medclust_gui.formats.ct import FIRST_EDITION
from medclust_gui.formats.ct.limits import spacing_problem
from medclust_gui.formats.ct.voxel_data import NO_ORIENTATION, PLACEHOLDER

SCANNER, ALIGNED = 1, 2  # codes of a form's space; the higher ones are templates
SAME_SIZE = 0.005  # relative
MOST_STRETCH = 1.5  # along one axis, by a registration

_MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # metres and micrometres; the rest is millimetres or unstated
_MIRRORED = "its two orientations, qform and sform, disagree about which side is left"
_IN_TEMPLATE = "The scan lies in a template's space. If it was stretched to fit, volumes are not the patient's own."


def mm_per_unit(header: Nifti1Header) -> float:
    return _MM_PER_UNIT.get(int(header["xyzt_units"]) & 7, 1.0)


def placement(header: Nifti1Header, edition: int) -> tuple[np.ndarray, str, tuple[str, ...]]:
    """From (i, j, k) to RAS, any reason to doubt its sides, and notes."""
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
    sizes = header["pixdim"][1:4].astype(float)
    qform = header.get_qform() if header["qform_code"] > 0 else None
    if header["sform_code"] <= 0:
        return (np.diag([*sizes * [-1, 1, 1], 1]), NO_ORIENTATION, ()) if qform is None else (qform, "", ())
    sform = header.get_sform()
    # Reordered or mirrored voxels with only one matrix updated: viewers would disagree about the sides.
    doubt = _MIRRORED if qform is not None and sform[0, :3] @ qform[0, :3] < 0 else ""
    if edition == FIRST_EDITION:
        return sform, doubt, ()
    is_identity = np.array_equal(sform[:3, :3], np.eye(3))
    if qform is not None and np.array_equal(qform, np.eye(4)):
        qform, doubt = None, ""
    fits = _fits(sform, sizes, may_shear=header["sform_code"] <= ALIGNED)
    if fits or not _pixdim_is_the_scanners(header, sizes, is_identity):
        is_true_to_size = header["sform_code"] <= ALIGNED or (fits and header["qform_code"] == SCANNER)
        return sform, doubt, () if is_true_to_size else (_IN_TEMPLATE,)
    ratio = abs(np.linalg.det(sform[:3, :3])) / sizes.prod()
    used = "pixdim" if qform is None else "qform"
    note = f"The sform disagrees with the voxel size, by {ratio:.3g} times in volume. The scanner's {used} was used."
    if is_identity:
        is_placed = qform is not None and not np.array_equal(qform, np.diag([*sizes, 1]))
        doubt = "" if is_placed else PLACEHOLDER
    if qform is None:
        left, _, right = np.linalg.svd(sform[:3, :3] / np.linalg.norm(sform[:3, :3], axis=0))
        sform[:3, :3] = left @ right * sizes  # its turn, without its stretch
    return sform if qform is None else qform, doubt, (note,)


def _fits(sform: np.ndarray, sizes: np.ndarray, may_shear: bool) -> bool:
    """Under gantry tilt, pixdim may hold the step along the table or across the slices."""
    steps = sform[:3, :3]
    lengths, volume = np.linalg.norm(steps, axis=0), abs(np.linalg.det(steps))
    alike = np.isclose(lengths, sizes, rtol=SAME_SIZE, atol=0)
    same_volume = bool(np.isclose(volume, sizes.prod(), rtol=3 * SAME_SIZE, atol=0))
    if not may_shear:
        return bool(alike.all()) and same_volume
    return bool(alike.all()) or (alike.sum() == 2 and same_volume)


def _pixdim_is_the_scanners(header: Nifti1Header, sizes: np.ndarray, sform_is_identity: bool) -> bool:
    if spacing_problem(sizes * mm_per_unit(header)) or not abs(np.linalg.det(header.get_sform())) > 0:
        return False
    if sform_is_identity:
        return True
    if (sizes == 1).all():  # the default, unless a scanner's qform vouches for it
        stretch = np.abs(np.log(np.linalg.norm(header.get_sform()[:3, :3], axis=0))).max()
        return header["qform_code"] == SCANNER and header["sform_code"] > SCANNER and stretch < np.log(MOST_STRETCH)
    return header["sform_code"] > SCANNER or header["qform_code"] == SCANNER
