"""A head scanned again in another position, resampled with SciPy so that the answer owes nothing to the product."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from medclust_gui.ct.geometry import regular_geometry


def rescanned(volume, turn=(12, -5, 15), shift=(6, -9, 4), slices=30, size=128, voxels=None, fill=-1000):
    """The new scan, and the true pose from positions in the old one to positions in it."""
    geometry = regular_geometry(slices, 5.0, 230 / size)
    middles = [
        (each.affine @ [*(np.array(shape) - 1) / 2, 1])[:3]
        for each, shape in ((volume.geometry, volume.voxels.shape), (geometry, (slices, size, size)))
    ]
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("xyz", turn, degrees=True).as_matrix()
    pose[:3, 3] = middles[1] + shift - pose[:3, :3] @ middles[0]
    to_old = np.linalg.inv(volume.geometry.affine) @ np.linalg.inv(pose) @ geometry.affine
    source = volume.voxels if voxels is None else voxels
    moved = ndimage.affine_transform(
        source.astype(np.float32), to_old, output_shape=(slices, size, size), order=1, cval=fill
    )
    return replace(volume, voxels=np.rint(moved).astype(np.int16), geometry=geometry), pose


def as_diffusion(phantom):
    """Fluid dark, infarct bright and no skull, as on a b = 1000 image."""
    signal = np.array([0, 0, 80, 300, 360, 800, 200, 0])[phantom.truth]
    return np.abs(signal + np.random.default_rng(0).normal(0, 15, signal.shape))


def worst_error_mm(volume, brain, pose, true_pose):
    points = volume.geometry.affine @ np.c_[np.argwhere(brain)[::50], np.ones(len(np.argwhere(brain)[::50]))].T
    return np.linalg.norm((pose - true_pose) @ points, axis=0).max()
