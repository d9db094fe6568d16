"""How much each place looks like an infarct, and like blood."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.finder import tuning
from medclust_gui.ct.finder.cells import finder_grid, read_slab
from medclust_gui.ct.finder.network import NO_EVIDENCE, Network
from medclust_gui.ct.symmetry.hemispheres import Hemispheres
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume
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

    def look(slab: int) -> np.ndarray:
        cells = read_slab(grid, volume.voxels, brain, slab)
        excess, share = cells
        smooth, weight = (cv2.GaussianBlur(plane, (3, 3), 0.8) for plane in (excess * share, share))
        logits = np.where(share > 0.25, network.logits(cells), np.float32(NO_EVIDENCE))
        return np.concatenate([logits, [smooth / weight.clip(0.05), share]])

    maps = thread_map(look, range(len(grid.groups)), progress, "Looking for infarcts and blood")
    recent, old, blood, excess, share = np.stack(maps, axis=1)
    infarct = Sign(np.maximum(recent, old + tuning.OLD_LOGIT), -excess, tuning.INFARCT)
    bleed = Sign(blood, excess, tuning.BLOOD)
    return Evidence(grid, midline, brain, share > 0.25, excess, old > recent, infarct, bleed, network.own)
