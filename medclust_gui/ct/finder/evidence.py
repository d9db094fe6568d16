"""How much each place looks like an infarct, and like blood."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.brain.preprocessing import BONE_HU, blank_value, is_stripped
from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.cells import above_level, finder_grid, read_slab
from medclust_gui.ct.finder.levelling import on_level_slabs
from medclust_gui.ct.finder.network import NO_EVIDENCE, Network
from medclust_gui.ct.grids.planes import CROSS
from medclust_gui.ct.symmetry.hemispheres import Hemispheres
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import AIR_BELOW_HU, AIR_HU, Volume
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Sign:
    """One kind of lesion, on the cells of the grid."""

    logits: np.ndarray
    contrast: np.ndarray  # HU from the tissue level, counted in the direction that this kind changes it
    tuning: tuning.Tuning

    @cached_property
    def evidence(self) -> np.ndarray:
        """From 0 to 1. Above a half, a cell is more likely lesion than not."""
        return 1 / (1 + np.exp((self.tuning.even_logit - self.logits) / self.tuning.temperature))


@dataclass(frozen=True, eq=False)
class Evidence:
    grid: Hemispheres
    midline: Midline
    brain: np.ndarray  # the mask, on the acquired voxels
    inside: np.ndarray  # bool: the cells that hold brain
    excess: np.ndarray  # HU above the tissue level, without the grain
    looks_old: np.ndarray  # bool: the network takes a cell for an old infarct rather than a recent one
    infarct: Sign
    blood: Sign
    calibrated: bool  # whether strengths can be put as a confidence

    def on_slice(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """The evidence for infarct and for blood on a slice's pixels, as float32 from 0 to 1."""
        slab, brain = self.grid.slab_of(index), self.brain[index]
        if slab is None:
            return np.zeros(brain.shape, np.float32), np.zeros(brain.shape, np.float32)
        infarct, blood = (
            self.grid.to_slice(sign.evidence[slab], index, brain.shape) * brain for sign in (self.infarct, self.blood)
        )
        return infarct, blood


def gather_evidence(
    volume: Volume, brain: np.ndarray, midline: Midline, network: Network, progress: Progress = SILENT
) -> Evidence:
    grid = finder_grid(midline, volume.geometry, brain)

    voxels, brain = _within_bone(volume.voxels, brain)
    read = np.stack(thread_map(lambda slab: read_slab(grid, voxels, brain, slab), range(len(grid.groups))))

    def prepared(stack: np.ndarray) -> np.ndarray:
        return np.stack(thread_map(above_level, list(stack)))

    slabs = prepared(read)
    inside = slabs[:, 1] > 0.25
    recent, old, blood = network.logits(slabs, progress).swapaxes(0, 1)
    if abs(grid.roll) >= tuning.LEVEL_FROM_DEGREES and len(slabs) > 1:
        # Not blood: it needs no mirror, and blending slabs would hide a clot in the bone above it.
        recent, old, _ = on_level_slabs(grid, read, lambda level: network.logits(prepared(level))).swapaxes(0, 1)
    recent, old, blood = (np.where(inside, logits, np.float32(NO_EVIDENCE)) for logits in (recent, old, blood))
    excess = np.stack([_without_grain(*slab) for slab in slabs])
    infarct = Sign(np.logaddexp(recent, old + tuning.OLD_LOGIT), -excess, tuning.INFARCT)
    bleed = Sign(blood, excess, tuning.BLOOD)
    return Evidence(grid, midline, brain, inside, excess, old > recent, infarct, bleed, network.own)


def _within_bone(voxels: np.ndarray, brain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What was blanked becomes bone. Else the rim that a skull leaves would pass for blood, and a hole for a cavity."""
    blank = blank_value(voxels)
    if blank == AIR_HU and not is_stripped(voxels):
        return voxels, brain
    emptied = ((plane == blank) | (plane < AIR_BELOW_HU) for plane in voxels)
    brain = brain > np.stack([cv2.morphologyEx(plane.view(np.uint8), cv2.MORPH_OPEN, CROSS) for plane in emptied])
    return np.where(brain, voxels, np.int16(BONE_HU)), brain


def _without_grain(excess: np.ndarray, share: np.ndarray) -> np.ndarray:
    smooth, weight = (cv2.GaussianBlur(plane, (3, 3), 0.8) for plane in (excess * share, share))
    return smooth / weight.clip(0.05)
