"""Scans as SimpleITK images, placed by our own geometry: its readers would drop a gantry tilt."""

import cv2
import numpy as np
import SimpleITK as sitk

from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.resample import orthogonal_grid
from medclust_gui.ct.volume import Volume


def image_of(voxels: np.ndarray, geometry: Geometry, fill: int, depth_mm: float, pixel_mm: float = 0) -> sitk.Image:
    """On an orthogonal grid. Finer voxels are averaged into planes of about `depth_mm` and pixels of `pixel_mm`."""
    grid = orthogonal_grid(geometry, voxels.shape)
    steps = grid.geometry.affine[:3, :3]
    wanted = np.array([depth_mm, pixel_mm, pixel_mm]) / np.linalg.norm(steps, axis=0)
    blocks = np.minimum((wanted + 0.25).astype(int).clip(1), grid.shape)
    deep, rows, columns = (np.array(grid.shape) // blocks).tolist()
    planes = []
    for plane, count in grid.runs(voxels, fill):
        whole_blocks = plane[: rows * blocks[1], : columns * blocks[2]]
        planes += [cv2.resize(whole_blocks, (columns, rows), interpolation=cv2.INTER_AREA)] * count
    array = np.empty((deep, rows, columns), voxels.dtype)
    for at, slab in enumerate(array):
        slab[:] = np.mean(planes[at * blocks[0] :][: blocks[0]], axis=0).round() if blocks[0] > 1 else planes[at]
    image = sitk.GetImageFromArray(array)
    axes = (steps * blocks)[:, ::-1]  # ITK counts columns first
    spacing = np.linalg.norm(axes, axis=0)
    image.SetSpacing(spacing.tolist())
    image.SetDirection((axes / spacing).ravel().tolist())
    image.SetOrigin((grid.geometry.origins[0] + steps @ (blocks - 1) / 2).tolist())
    return image


def positions_in(image: sitk.Image, mask: np.ndarray) -> np.ndarray:
    """(n, 3): where a mask of the image's voxels lies."""
    axes = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    return np.argwhere(mask)[:, ::-1] @ axes.T + image.GetOrigin()


def slice_from(image: sitk.Image, pose: np.ndarray, volume: Volume, index: int, fill: int) -> np.ndarray:
    """The image on the pixels of one slice of another scan. `pose` takes that scan's positions to the image's."""
    geometry, shape = volume.geometry, volume.voxels.shape
    placed = pose @ np.vstack(
        [np.c_[geometry.column_step, geometry.row_step, geometry.normal, geometry.origins[index]], [0, 0, 0, 1]]
    )
    to_image = sitk.AffineTransform(placed[:3, :3].ravel().tolist(), placed[:3, 3].tolist())
    plane = sitk.Resample(image, (shape[2], shape[1], 1), to_image, sitk.sitkLinear, defaultPixelValue=fill)
    return sitk.GetArrayFromImage(plane)[0]
