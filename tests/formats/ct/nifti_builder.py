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


def itk_image(volume):
    import SimpleITK as sitk

    steps, image = volume.geometry.affine[:3, 2::-1], sitk.GetImageFromArray(volume.voxels)
    image.SetOrigin(volume.geometry.origins[0].tolist())
    image.SetSpacing(np.linalg.norm(steps, axis=0).tolist())
    image.SetDirection((steps / np.linalg.norm(steps, axis=0)).ravel().tolist())
    return image
