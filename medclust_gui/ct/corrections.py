"""What the reader has put right by hand before the analysis runs, in the scan's own coordinates."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.symmetry.midline import DrawnMidline


@dataclass(frozen=True, eq=False)
class Stroke:
    """Pixels added to the brain mask of one slice, or taken from it."""

    index: int
    corner: tuple[int, int]  # row and column where `mask` begins
    mask: np.ndarray  # 2-D bool
    inside: bool


@dataclass(frozen=True)
class Corrections:
    strokes: tuple[Stroke, ...] = ()  # applied in order
    midlines: tuple[DrawnMidline, ...] = ()


def apply_strokes(brain: np.ndarray, strokes: tuple[Stroke, ...]) -> np.ndarray:
    """The corrected mask. Any part of a stroke that lies off the slice is ignored."""
    if strokes:
        brain = brain.copy()
    for stroke in strokes:
        pixels = np.argwhere(stroke.mask) + stroke.corner
        rows, columns = pixels[((pixels >= 0) & (pixels < brain.shape[1:])).all(axis=1)].T
        brain[stroke.index, rows, columns] = stroke.inside
    return brain
