"""The brain and the bone around it on blocks of about a millimetre: all the detail that a soft kernel holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medclust_gui.ct.brain.preprocessing import empty_up_to, is_stripped
from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.planes import CoarseGrid, disc, mean_across_slices, thinned, widened
from medclust_gui.ct.tissue.noise import bilateral, noise_level
from medclust_gui.ct.volume import BONE_FROM_HU, Volume
from medclust_gui.jobs.boxes import box_around

MARGIN_MM = 10.0  # takes in the skull
RIM_MM = 2.0  # bone blooms this far into the brain
QUIET_HU = 2.5
ACROSS_SLICES_MM = 1.1  # only slices thinner than about 2 mm have a neighbour within twice this
SOFT_RANGE_HU = (-30, 130)  # bone and air are cut to this, so that they cannot bleed far into a block
SLICE_REACH_MM = 4.5  # thin steps may be overlapping thick slices


@dataclass(frozen=True, eq=False)
class HeadGrid:
    """Arrays are indexed [slice, block row, block column] and cover `box` of every slice."""

    geometry: Geometry
    slice_shape: tuple[int, ...]
    box: tuple[slice, slice]
    blocks: CoarseGrid
    hu: np.ndarray  # denoised
    grainy: np.ndarray  # not denoised, so it still shows the narrowest sulci
    brain: np.ndarray
    bone: np.ndarray

    @classmethod
    def of(cls, volume: Volume, brain: np.ndarray, denoised: np.ndarray) -> "HeadGrid":
        box, blocks = blocks_around(brain, volume.geometry, MARGIN_MM)
        hu = np.stack([blocks.shrink(plane[box]) for plane in denoised])
        inside = np.stack([blocks.shrink_mask(plane[box]) for plane in brain])
        # A skull that was removed afterwards has still left its brightness on the brain.
        bone = ~inside & (is_stripped(volume.voxels) | (hu >= BONE_FROM_HU) | (hu <= empty_up_to(volume.voxels)))
        # Sulci and clots must be told from noise, however little of it the user has chosen to remove.
        if noise_level(hu, inside, blocks.pixel_mm) > QUIET_HU:
            hu = bilateral(hu, inside, blocks.pixel_mm)
        return cls(volume.geometry, brain.shape[1:], box, blocks, hu, soft_blocks(volume, box, blocks), inside, bone)

    def widen(self, mask: np.ndarray, radius_mm: float) -> np.ndarray:
        """A mask dilated within each slice."""
        element = disc(radius_mm, self.blocks.pixel_mm)
        return np.stack([widened(plane, element) for plane in mask])

    def narrow(self, mask: np.ndarray, radius_mm: float) -> np.ndarray:
        return ~self.widen(~mask, radius_mm)

    def opened(self, mask: np.ndarray, radius_mm: float) -> np.ndarray:
        """A mask without its parts that are thinner than twice the radius."""
        return self.widen(self.narrow(mask, radius_mm), radius_mm)

    def on_slice(self, blocks: np.ndarray) -> np.ndarray:
        """One slice's blocks on the acquired pixels, with zeros outside the box."""
        plane = np.zeros(self.slice_shape, blocks.dtype)
        plane[self.box] = self.blocks.enlarge(blocks)
        return plane

    @cached_property
    def interior(self) -> np.ndarray:
        """The brain without its rim."""
        return self.narrow(self.brain, RIM_MM)

    @cached_property
    def against_bone(self) -> np.ndarray:
        """Bone, and whatever lies straight over or under it in the next slices."""
        reach = max(1, int(SLICE_REACH_MM / float(np.median(self.geometry.extents_mm))))
        bone = self.bone.copy()
        for step in range(1, reach + 1):
            bone[step:] |= self.bone[:-step]
            bone[:-step] |= self.bone[step:]
        return bone

    @cached_property
    def by_bone(self) -> np.ndarray:
        """Where a voxel may hold some bone."""
        return self.widen(self.against_bone, RIM_MM)

    @cached_property
    def tissue_hu(self) -> float:
        """The density of this scan's brain, midway between white and grey matter. Every threshold is set from it."""
        pure = thinned(self.hu)[thinned(self.interior & ~self.by_bone)]
        return tissue_level(pure if pure.size else self.hu[self.brain])


def tissue_level(values: np.ndarray) -> float:
    """The middle of the main peak. It starts high, so that wide ventricles or a large infarct cannot capture it."""
    level = np.percentile(values, 65, method="nearest")
    for _ in range(3):
        level = np.median(values[np.abs(values - level) <= 10])
    return float(level)


def blocks_around(brain: np.ndarray, geometry: Geometry, margin_mm: float) -> tuple[tuple[slice, slice], CoarseGrid]:
    """The box that holds the brain of every slice, and its millimetre blocks."""
    footprint = brain.max(axis=0)
    spans = box_around(footprint, round(margin_mm / min(geometry.pixel_mm)))
    # Even sides, because only they can be cut into centred blocks of any size.
    rows, columns = (_even(span, length) for span, length in zip(spans, footprint.shape, strict=True))
    return (rows, columns), CoarseGrid.near(1.0, footprint[rows, columns].shape, geometry.pixel_mm)


def soft_blocks(volume: Volume, box: tuple[slice, slice], blocks: CoarseGrid) -> np.ndarray:
    """The soft tissue's densities on blocks, with very thin slices averaged."""
    stack = np.stack([blocks.shrink(plane[box].clip(*SOFT_RANGE_HU).astype(np.float32)) for plane in volume.voxels])
    return mean_across_slices(stack, volume.geometry.depths_mm, ACROSS_SLICES_MM)


def _even(span: slice, length: int) -> slice:
    """Widened by a pixel where needed, towards the middle of the slice so that a mirrored span stays mirrored."""
    start, stop = span.start, min(span.stop, length)
    if (stop - start) % 2 == 0 or start == length - stop:
        return slice(start, stop)
    return slice(start - 1, stop) if start > length - stop else slice(start, stop + 1)
