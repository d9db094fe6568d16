"""How much darker each part of the brain is than its mirror image, and how far that can be believed."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.hemispheres import Hemispheres
from medclust_gui.ct.midline import Midline
from medclust_gui.ct.parenchyma import Parenchyma, sort_parenchyma
from medclust_gui.ct.planes import disc
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.progress import SILENT, Progress

FINE_MM, LOCAL_MM, BROAD_MM = 2.0, 4.0, 10.0
KNEE_HU = -1.0
BRIGHT_SHARE = 0.3
BRIGHT_CAP = 6.0
CAP_HU = 8.0
SKULL_REACH_MM = 10.0
SKULL_TRUST = 0.3
FLUID_DOUBT = 1.0
SHAPE_DOUBT = 3.0
SWELLING_HU = 6.0
BROAD_SHARE = 0.4
PRIOR = 0.12
CAVITY_MM = 6.0
PAIRED_MM = 10.0


@dataclass(frozen=True, eq=False)
class Asymmetry:
    """Maps on `grid`, in HU unless said otherwise."""

    grid: Hemispheres
    midline: Midline
    brain: np.ndarray  # the mask, on the acquired voxels
    inside: np.ndarray  # bool: the cells that hold brain
    darkness: np.ndarray  # below this brain's tissue level
    deficit: np.ndarray  # below the mirror side
    evidence: np.ndarray  # for an infarct, pooled over a wider area
    trust: np.ndarray  # 0 to 1: how much a cell's comparison counts
    cisterns: np.ndarray  # share of the cell that is ventricle or cistern
    spots: np.ndarray

    def difference(self, index: int) -> np.ndarray:
        """HU by which a slice's tissue is darker than its mirror side, as float32; negative where it is brighter."""
        slab = self.grid.slab_of(index)
        if slab is None:
            return np.zeros(self.brain.shape[1:], np.float32)
        return self.grid.to_slice(self.deficit[slab], index, self.brain.shape[1:]) * self.brain[index]


def measure_asymmetry(
    volume: Volume, denoised: np.ndarray, brain: np.ndarray, midline: Midline, progress: Progress = SILENT
) -> Asymmetry:
    grid = Hemispheres.around(midline, volume.geometry, brain)
    return compare(grid, sort_parenchyma(grid, denoised, brain, progress.part(0, 0.8)), brain, midline)


def compare(grid: Hemispheres, parts: Parenchyma, brain: np.ndarray, midline: Midline) -> Asymmetry:
    pooled, mirrored = grid.pooled, grid.mirrored
    cavities, cisterns = _sort_fluid(grid, parts)
    weight = np.maximum(parts.tissue, cavities)
    hu = np.where(cavities, parts.hu, parts.tissue_hu)
    spaces = parts.spaces * ~cavities

    def mean(values: np.ndarray, weights: np.ndarray, near: np.ndarray) -> np.ndarray:
        product = values * weights
        return (pooled(product, FINE_MM) + 0.3 * pooled(product, 5)) / (near + 0.03)

    def soften(values: np.ndarray) -> np.ndarray:
        above = values - (parts.level + KNEE_HU)
        return np.minimum(above, 0) + BRIGHT_SHARE * above.clip(0, BRIGHT_CAP)

    own = soften(hu)
    near = pooled(weight, FINE_MM) + 0.3 * pooled(weight, 5)
    smooth = mean(own, weight, near)
    step = parts.level - mirrored(np.broadcast_to(parts.level, own.shape))
    gap = np.clip(mirrored(smooth) - step * STEP - own, -CAP_HU, CAP_HU)

    clear = np.minimum(SKULL_TRUST + (1 - SKULL_TRUST) * parts.depth_mm / SKULL_REACH_MM, 1)
    trust = weight * np.minimum(mirrored(near) * 3, 1) * grid.mirror_seen * np.minimum(clear, mirrored(clear))
    trust *= np.maximum(1 - FLUID_DOUBT * pooled(spaces, LOCAL_MM), 0.1)
    trust *= np.exp(-SHAPE_DOUBT * pooled(np.abs(parts.brain - mirrored(parts.brain)), BROAD_MM))

    open_share = pooled(spaces, BROAD_MM) / (pooled(parts.brain, BROAD_MM) + 0.1)
    swelling = SWELLING_HU * (mirrored(open_share) - open_share)
    local, broad = (pooled(gap * trust, mm) / (pooled(trust, mm) + PRIOR) for mm in (LOCAL_MM, BROAD_MM))
    inside = parts.brain > 0.25
    evidence = ((1 - BROAD_SHARE) * local + BROAD_SHARE * broad + swelling) * inside
    deficit = mean(gap, trust, pooled(trust, FINE_MM) + 0.3 * pooled(trust, 5)) + OSW * swelling
    return Asymmetry(grid, midline, brain, inside, -smooth, deficit, evidence, trust, cisterns, parts.level - parts.hu)


STEP = 1.0
OSW = 0.7


def _sort_fluid(grid: Hemispheres, parts: Parenchyma) -> tuple[np.ndarray, np.ndarray]:
    """Wide fluid spaces with none on the other side, as an old infarct leaves; and the ventricles and cisterns."""
    cell = (grid.cell_mm, grid.cell_mm)

    def morph(mask: np.ndarray, operation: int, radius_mm: float) -> np.ndarray:
        stacked = mask.reshape(-1, mask.shape[2]).view(np.uint8)
        return cv2.morphologyEx(stacked, operation, disc(radius_mm, cell)).reshape(mask.shape).view(bool)

    wide = morph(parts.fluid > 0.5, cv2.MORPH_OPEN, 2)
    paired = morph(grid.mirrored(wide) > 0.2, cv2.MORPH_DILATE, PAIRED_MM)
    cavities = morph(morph(wide & ~paired, cv2.MORPH_OPEN, CAVITY_MM), cv2.MORPH_DILATE, 4) & (parts.spaces > 0.5)
    return cavities, parts.fluid * (morph(wide & paired, cv2.MORPH_DILATE, 2) & ~cavities)
