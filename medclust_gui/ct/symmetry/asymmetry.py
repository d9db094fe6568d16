"""How much darker each part of the brain is than its mirror image, and how far that comparison can be trusted."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.symmetry.hemispheres import Hemispheres
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.symmetry.parenchyma import Parenchyma, sort_parenchyma
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.progress import SILENT, Progress

FINE_MM, SHOWN_MM, SKIRT_MM, BROAD_MM = 1.7, 2.5, 5.0, 10.0  # standard deviations of the pooling
BRIGHT_HU = -1.0, 5.0  # around the tissue level: grey matter, or white matter in the skull's glow
WIDEST_GAP_HU = 8.0  # a larger difference is no surer an infarct, and more often fluid
SKULL_REACH_MM, SKULL_TRUST = 10.0, 0.3  # beam hardening is strongest against the bone
ROOM_MM = 8.0  # over which the share of brain, against bone, is taken
SHAPE_DOUBT = 3.0  # where the outlines differ, the slice cuts the two sides at different levels
FLUID_DOUBT = 0.8  # a slab that grazes a ventricle or sulcus is darkened by it
CAVITY_MM = 6.0  # radius of the least fluid space that can be an old infarct
PAIRED_MM = 10.0  # how far a ventricle or fissure may lie from the mirror image of its twin
VENTRICLE_DEPTH_MM = 25.0  # from the skull; sulci end before this
EDGE_MM = 3.0  # over which the edge of a lesion is blurred


@dataclass(frozen=True, eq=False)
class Asymmetry:
    """Maps on the cells of `grid`."""

    grid: Hemispheres
    midline: Midline
    brain: np.ndarray  # the mask, on the acquired voxels
    parts: Parenchyma
    inside: np.ndarray  # bool: the cells that hold brain
    cavities: np.ndarray  # bool: wide fluid with no twin on the other side, as an old infarct leaves
    cisterns: np.ndarray  # the share of each cell that is ventricle or cistern
    darkness: np.ndarray  # HU below the tissue level, finely pooled
    dark_gap: np.ndarray  # HU below the mirror side, cell by cell, among densities under the tissue level
    bright_gap: np.ndarray  # the same among densities over it, where artefacts are larger
    deficit: np.ndarray  # both, finely pooled and capped, for outlining
    trust: np.ndarray  # from 0 to 1: how much a cell's comparison counts
    misfit: float  # the share of the brain whose mirror image is not brain

    def difference(self, index: int) -> np.ndarray:
        """HU by which a slice's tissue is darker than its mirror side, as float32; negative where it is brighter."""
        slab = self.grid.slab_of(index)
        if slab is None:
            return np.zeros(self.brain.shape[1:], np.float32)
        return self.grid.to_slice(self._whole_gap[slab], index, self.brain.shape[1:]) * self.brain[index]

    @cached_property
    def _whole_gap(self) -> np.ndarray:
        return self.grid.mean(self.dark_gap + self.bright_gap, self.trust, SHOWN_MM)


def ramp(values: np.ndarray, zero_at: float, one_at: float) -> np.ndarray:
    return np.clip((values - zero_at) / (one_at - zero_at), 0, 1)


def measure_asymmetry(
    volume: Volume, denoised: np.ndarray, brain: np.ndarray, midline: Midline, progress: Progress = SILENT
) -> Asymmetry:
    grid = Hemispheres.around(midline, volume.geometry, brain)
    parts = sort_parenchyma(grid, denoised, brain, progress)
    cavities, cisterns = _sort_fluid(grid, parts)
    weight = np.maximum(parts.tissue, cavities)
    excess = np.where(cavities, parts.excess, parts.tissue_excess)

    def spread(cells: np.ndarray) -> np.ndarray:
        """Fine pooling with a faint wide skirt, which fills in across sulci."""
        return grid.pooled(cells, FINE_MM) + 0.15 * grid.pooled(cells, SKIRT_MM)

    coverage = spread(weight)
    low, high = BRIGHT_HU
    dark, bright = np.minimum(excess - low, 0), excess.clip(low, high) - low
    smooth_dark, smooth_bright = (spread(part * weight) / (coverage + 0.02) for part in (dark, bright))
    dark_gap, bright_gap = grid.mirrored(smooth_dark) - dark, grid.mirrored(smooth_bright) - bright

    misfit = np.abs(parts.brain - grid.mirrored(parts.brain)) * grid.mirror_seen
    # Bone brightens tissue, also from the slabs above and below, so near it a bright mirror side counts for little.
    room = np.minimum(parts.depth_mm / SKULL_REACH_MM, ramp(grid.pooled(parts.brain, ROOM_MM), 0.5, 0.95))
    room = np.minimum(room, grid.mirrored(room))
    trust = weight * np.minimum(3 * grid.mirrored(coverage), 1) * grid.mirror_seen
    trust *= (SKULL_TRUST + (1 - SKULL_TRUST) * room) * np.exp(-SHAPE_DOUBT * grid.pooled(misfit, BROAD_MM))
    trust *= 1 - FLUID_DOUBT * grid.across_slabs(parts.fluid * ~cavities)
    gap = dark_gap + (0.2 + 0.7 * room) * bright_gap
    # Measured against the darkest place close by, so that a very dark lesion ends at half its depth, like any other.
    darkest = grid.morphed(gap, cv2.MORPH_DILATE, EDGE_MM)
    gap = np.maximum(gap * WIDEST_GAP_HU / np.maximum(darkest, WIDEST_GAP_HU), -WIDEST_GAP_HU)
    return Asymmetry(
        grid=grid,
        midline=midline,
        brain=brain,
        parts=parts,
        inside=parts.brain > 0.25,
        cavities=cavities,
        cisterns=cisterns,
        darkness=-(smooth_dark + smooth_bright + low),
        dark_gap=dark_gap,
        bright_gap=bright_gap,
        deficit=spread(gap * trust) / (spread(trust) + 0.03),
        trust=trust,
        misfit=float(misfit.sum() / max(2 * parts.brain.sum(), 1)),
    )


def _sort_fluid(grid: Hemispheres, parts: Parenchyma) -> tuple[np.ndarray, np.ndarray]:
    """Cavities, and the share of each cell that is ventricle or cistern."""
    fluid = parts.fluid > 0.5
    wide = grid.morphed(fluid, cv2.MORPH_OPEN, 2)
    # A ventricle's twin may be a mere slit, but a sulcus is no twin to a cavity.
    twins = grid.morphed(wide, cv2.MORPH_OPEN, 4) | (fluid & (parts.depth_mm > VENTRICLE_DEPTH_MM))
    paired = grid.morphed(grid.mirrored(twins) > 0.2, cv2.MORPH_DILATE, PAIRED_MM)
    cores = grid.morphed(wide & ~paired, cv2.MORPH_OPEN, CAVITY_MM)
    cores |= grid.across_slabs(cores) & wide  # a cavity narrows towards its ends
    cavities = grid.morphed(cores, cv2.MORPH_DILATE, PAIRED_MM) & (parts.spaces > 0.5) & (grid.mirrored(wide) < 0.5)
    cisterns = grid.morphed(wide & paired & ~cavities, cv2.MORPH_DILATE, CAVITY_MM) & ~cavities
    return cavities, parts.fluid * cisterns
