"""How much darker each part of the brain is than its mirror image, and how far that comparison can be trusted."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.hemispheres import Hemispheres
from medclust_gui.ct.midline import Midline
from medclust_gui.ct.parenchyma import Parenchyma, sort_parenchyma
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.progress import SILENT, Progress

FINE_MM, GAP_MM, BROAD_MM = 1.7, 5.0, 10.0
BRIGHTEST_HU = 6.0  # above the tissue level; anything more is the skull's glow, or not tissue
SKULL_REACH_MM, SKULL_TRUST = 10.0, 0.3  # beam hardening is strongest against the bone
SHAPE_DOUBT = 3.0  # where the outlines differ, the slice cuts the two sides at different levels
CAVITY_MM = 6.0  # radius of the least fluid space that can be an old infarct
PAIRED_MM = 10.0  # how far a ventricle or fissure may lie from the mirror image of its twin
VENTRICLE_DEPTH_MM = 25.0
OHI = 0.7
OCAP = 10.0
CIS_MM = 6.0
GAPW = 0.2


@dataclass(frozen=True, eq=False)
class Asymmetry:
    """Maps on the cells of `grid`."""

    grid: Hemispheres
    midline: Midline
    brain: np.ndarray  # the mask, on the acquired voxels
    parts: Parenchyma

    def difference(self, index: int) -> np.ndarray:
        """HU by which a slice's tissue is darker than its mirror side, as float32; negative where it is brighter."""
        slab = self.grid.slab_of(index)
        if slab is None:
            return np.zeros(self.brain.shape[1:], np.float32)
        return self.grid.to_slice(self.deficit[slab], index, self.brain.shape[1:]) * self.brain[index]

    @cached_property
    def inside(self) -> np.ndarray:
        return self.parts.brain > 0.25

    @cached_property
    def _fluid_spaces(self) -> tuple[np.ndarray, np.ndarray]:
        """Wide fluid with no twin on the other side, as an old infarct leaves; and the ventricles and cisterns."""
        grid, parts = self.grid, self.parts
        fluid = parts.fluid > 0.5
        wide = grid.morphed(fluid, cv2.MORPH_OPEN, 2)
        # A ventricle's twin may be a mere slit, but a sulcus is no twin to a cavity.
        twins = grid.morphed(wide, cv2.MORPH_OPEN, 4) | (fluid & (parts.depth_mm > VENTRICLE_DEPTH_MM))
        paired = grid.morphed(grid.mirrored(twins) > 0.2, cv2.MORPH_DILATE, PAIRED_MM)
        cores = grid.morphed(wide & ~paired, cv2.MORPH_OPEN, CAVITY_MM)
        cavities = grid.morphed(cores, cv2.MORPH_DILATE, PAIRED_MM) & (parts.spaces > 0.5)
        cavities &= ~(grid.mirrored(wide) > 0.5)
        return cavities, grid.morphed(wide & paired & ~cavities, cv2.MORPH_DILATE, CIS_MM) & ~cavities

    @property
    def cavities(self) -> np.ndarray:
        return self._fluid_spaces[0]

    @cached_property
    def cisterns(self) -> np.ndarray:
        """The share of each cell that is ventricle or cistern."""
        return self.parts.fluid * self._fluid_spaces[1]

    @cached_property
    def weight(self) -> np.ndarray:
        """The share of each cell that is tissue, living or dead."""
        return np.maximum(self.parts.tissue, self.cavities)

    @cached_property
    def excess(self) -> np.ndarray:
        """HU of that share above the tissue level."""
        return np.where(self.cavities, self.parts.excess, self.parts.tissue_excess)

    def _spread(self, cells: np.ndarray) -> np.ndarray:
        """Fine pooling with a faint wide skirt, which fills in across sulci."""
        return self.grid.pooled(cells, FINE_MM) + GAPW * self.grid.pooled(cells, GAP_MM)

    @cached_property
    def _coverage(self) -> np.ndarray:
        return self._spread(self.weight)

    def smooth(self, values: np.ndarray) -> np.ndarray:
        return self._spread(values * self.weight) / (self._coverage + 0.02)

    def darker(self, bright_share: float) -> np.ndarray:
        """HU below the mirror side, cell by cell. Density above the tissue level counts only by `bright_share`."""
        own = np.minimum(self.excess + 1, 0) + bright_share * np.clip(self.excess + 1, 0, BRIGHTEST_HU)
        return self.grid.mirrored(self.smooth(own)) - own

    @cached_property
    def misfit(self) -> np.ndarray:
        """The share of each cell that is brain on one side only."""
        return np.abs(self.parts.brain - self.grid.mirrored(self.parts.brain)) * self.grid.mirror_seen

    @cached_property
    def trust(self) -> np.ndarray:
        """From 0 to 1: how much a cell's comparison counts."""
        grid = self.grid
        clear = np.minimum(SKULL_TRUST + (1 - SKULL_TRUST) * self.parts.depth_mm / SKULL_REACH_MM, 1)
        comparable = self.weight * np.minimum(3 * grid.mirrored(self._coverage), 1) * grid.mirror_seen
        alike = np.exp(-SHAPE_DOUBT * grid.pooled(self.misfit, BROAD_MM))
        return comparable * np.minimum(clear, grid.mirrored(clear)) * alike

    @cached_property
    def deficit(self) -> np.ndarray:
        """HU below the mirror side, finely pooled."""
        return self._spread(self.darker(OHI).clip(-OCAP, OCAP) * self.trust) / (self._spread(self.trust) + 0.03)

    @cached_property
    def darkness(self) -> np.ndarray:
        """HU below this brain's tissue level, finely pooled."""
        return -self.smooth(self.excess)


def measure_asymmetry(
    volume: Volume, denoised: np.ndarray, brain: np.ndarray, midline: Midline, progress: Progress = SILENT
) -> Asymmetry:
    grid = Hemispheres.around(midline, volume.geometry, brain)
    return Asymmetry(grid, midline, brain, sort_parenchyma(grid, denoised, brain, progress))
