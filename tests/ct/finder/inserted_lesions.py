"""Darkens a region of known size in a real scan."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.ct.grids.planes import blur


@dataclass(frozen=True)
class Territory:
    """Its middle, as mm from the midline and as shares of the brain's length (from the front) and height."""

    lateral_mm: float
    back: float
    up: float
    largest_ml: float


TERRITORIES = {
    "middle cerebral": Territory(48, 0.45, 0.55, 150),
    "middle cerebral, upper": Territory(38, 0.58, 0.75, 150),
    "deep": Territory(24, 0.42, 0.52, 30),
    "anterior cerebral": Territory(12, 0.25, 0.70, 60),
    "posterior cerebral": Territory(20, 0.85, 0.50, 60),
    "cerebellum": Territory(28, 0.76, 0.15, 40),
}


class Host:
    """A healthy scan, with the place of each voxel of its tissue."""

    def __init__(self, volume, brain, midline):
        self.volume, geometry = volume, volume.geometry
        smooth = np.stack([blur(plane.clip(-20, 100).astype("f4"), 1, geometry.pixel_mm) for plane in volume.voxels])
        self.tissue = brain & (smooth > np.median(smooth[brain]) - 14)
        index, row, column = np.nonzero(self.tissue)
        down, across = ((np.column_stack([row, column]) - midline.centres[index]) * geometry.pixel_mm).T
        along = midline.backwards[index].T
        left, back = across * along[0] - down * along[1], down * along[0] + across * along[1]
        up = geometry.depths_mm[index] + left * np.sin(np.radians(midline.roll))
        self.places = np.stack([left, back, up]).astype("f4")
        self.extent = np.percentile(self.places[:, ::50], [0.2, 99.8], axis=1)
        self.voxel_ml = geometry.voxel_ml[index]

    def region(self, territory, side, millilitres, random):
        """The tissue of one hemisphere that is nearest the territory's middle, by a lopsided, rippled measure."""
        sign = 1 if side == "left" else -1
        low, high = self.extent[:, 1:]
        middle = np.r_[sign * territory.lateral_mm, low + (high - low) * (territory.back, territory.up)]
        offsets = self.places - (middle + random.uniform(-4, 4, 3)).astype("f4")[:, None]
        distance = np.linalg.norm(offsets * random.uniform(0.75, 1.25, (3, 1)).astype("f4"), axis=0)
        for wave in random.normal(0, 0.1, (3, 3)).astype("f4"):
            distance += 1.5 * np.sin(wave @ offsets + random.uniform(0, 6))
        steps = np.where(sign * self.places[0] > 1, distance.clip(0) * 10, 9999).astype(int)
        reach = np.searchsorted(np.cumsum(np.bincount(steps, self.voxel_ml)), millilitres)
        mask = np.zeros_like(self.tissue)
        mask[self.tissue] = steps <= reach
        return mask

    def darkened(self, mask, contrast_hu):
        voxels = self.volume.voxels.copy()
        for index in np.flatnonzero(mask.any(axis=(1, 2))):
            edge = blur(mask[index].astype("f4"), 1, self.volume.geometry.pixel_mm)
            voxels[index] -= np.rint(contrast_hu * edge).astype(np.int16)
        return replace(self.volume, voxels=voxels)
