"""Cases as the arrays that the network learns from, all of one size."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.brain.preprocessing import with_skull_restored
from medclust_gui.ct.finder.cells import above_level, finder_grid, read_slab, slab_mean
from medclust_gui.ct.finder.network import CLASSES
from medclust_gui.ct.symmetry.midline import find_midline
from training.cases import Case, Known

CANVAS = (176, 144)  # cells: 220 × 180 mm
STEPS_PER_HU = 1.5  # a byte then holds the whole range, in steps well under the noise
SHARE_STEPS = 4


@dataclass(frozen=True)
class Examples:
    excess: np.ndarray  # (slabs, y, x) int8: steps above the tissue level
    share: np.ndarray  # (slabs, y, x) uint8: steps of the cell that are brain
    truth: np.ndarray  # (slabs, classes, y, x) bool
    known: np.ndarray  # (slabs, classes) of `Known`
    fold: np.ndarray
    source: np.ndarray
    patient: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        parts = list(parts)
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    @classmethod
    def load(cls, path: Path) -> "Examples":
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **vars(self))

    def where(self, kept: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, each.name)[kept] for each in fields(self)))


def examples_of(case: Case) -> Examples | None:
    """None if it shows no brain."""
    volume = with_skull_restored(case.volume)
    brain = find_brain(volume) if case.brain is None else case.brain
    if not brain.any():
        return None
    grid = finder_grid(case.midline or find_midline(volume, brain), volume.geometry, brain)
    slabs = range(len(grid.groups))
    excess, share = _on_canvas(
        np.stack([above_level(read_slab(grid, volume.voxels, brain, slab)) for slab in slabs], axis=1)
    )
    truth = np.zeros((len(slabs), len(CLASSES), *CANVAS), bool)
    for number, mask in case.masks.items():
        truth[:, number] = _on_canvas(np.stack([slab_mean(grid, mask, slab) for slab in slabs]) >= 0.5)
    known = np.array([_known_of_slab(case.known[group]) for group in grid.groups], np.uint8)
    examples = Examples(
        np.rint(excess * STEPS_PER_HU).clip(-128, 127).astype(np.int8),
        np.rint(share * SHARE_STEPS).astype(np.uint8),
        truth,
        known,
        *(np.full(len(slabs), value) for value in (case.fold, case.source, case.patient)),
    )
    return examples.where(share.max(axis=(1, 2)) > 0.5)


def _known_of_slab(slices: np.ndarray) -> np.ndarray:
    return np.where((slices == slices[0]).all(axis=0), slices[0], Known.NOTHING)


def _on_canvas(cells: np.ndarray) -> np.ndarray:
    """Cut or padded evenly, so that the midline stays in the middle."""
    spare = (np.array(CANVAS) - cells.shape[-2:]) // 2
    cells = np.pad(cells, [(0, 0)] * (cells.ndim - 2) + [(margin, margin) for margin in spare.clip(0)])
    top, left = (-spare).clip(0)
    return cells[..., top : top + CANVAS[0], left : left + CANVAS[1]]
