"""The density of a marked region, beside that of its mirror image."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.lesion import OLD, RECENT, Voxel, box_at
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume

OLD_BELOW_HU = 14.0  # dead tissue is replaced by fluid within months; swollen tissue stays above this
MOST_VOXELS = 20_000  # enough for the mirror side's mean to a tenth of a unit


@dataclass(frozen=True)
class LesionDensity:
    mean_hu: float
    mirror_hu: float | None  # None when the mirror image holds no brain
    age: str  # by density alone, as release 0.1.0 judged it: the cases signed with that release keep this age


def measure_density(
    volume: Volume, brain: np.ndarray, midline: Midline, corner: Voxel, mask: np.ndarray
) -> LesionDensity | None:
    """For a bool box that begins at `corner`; None if it is empty."""
    places = np.flatnonzero(mask)
    if not places.size:
        return None
    values = volume.voxels[box_at(corner, mask.shape)][mask]
    sample = np.column_stack(np.unravel_index(places[:: -(-places.size // MOST_VOXELS)], mask.shape)) + corner
    mirrored = _mirror_voxels(volume, midline, sample)
    opposite = volume.voxels[mirrored][brain[mirrored]]
    age = OLD if np.median(values) < OLD_BELOW_HU else RECENT
    return LesionDensity(float(values.mean()), float(opposite.mean()) if opposite.size else None, age)


def _mirror_voxels(volume: Volume, midline: Midline, voxels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Indices of the mirror images that lie in the picture. In a rolled head they are on other slices."""
    depths, backwards = volume.geometry.depths_mm, midline.backwards
    leftwards = backwards[:, ::-1] * (-1, 1)
    index = voxels[:, 0]
    offsets = (voxels[:, 1:] - midline.centres[index]) * midline.pixel_mm
    along, across = ((offsets * axis[index]).sum(axis=1, keepdims=True) for axis in (backwards, leftwards))
    depth = depths[index] + across[:, 0] * np.sin(np.radians(2 * midline.roll))
    index = np.rint(np.interp(depth, depths, np.arange(len(depths)))).astype(int)
    offsets = along * backwards[index] - across * leftwards[index]
    pixels = np.rint(midline.centres[index] + offsets / midline.pixel_mm).astype(int)
    seen = ((pixels >= 0) & (pixels < volume.voxels.shape[1:])).all(axis=1)
    return index[seen], *pixels[seen].T
