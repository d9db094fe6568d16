"""Writes volumes as NIfTI through nibabel."""

import nibabel as nib
import numpy as np


def nifti_image(volume, dtype=np.int16, kind=nib.Nifti1Image):
    geometry = volume.geometry
    steps = [geometry.column_step, geometry.row_step, geometry.slice_step, geometry.origins[0]]
    affine = np.vstack([np.column_stack(steps) * [[-1], [-1], [1]], [0, 0, 0, 1]])
    return kind(volume.voxels.T.astype(dtype), affine)


def write_nifti(volume, path, **options):
    nib.save(nifti_image(volume, **options), path)
    return path
