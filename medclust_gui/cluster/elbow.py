"""Bends in the curve of the within-cluster sum of squares. Real data often has several, so all are listed."""

from collections.abc import Sequence

import numpy as np

_CLEAR_BEND = 0.05  # how far the scaled curve must sag below its chord
_SUDDEN, _WORTHWHILE = 2, 0.025  # a further knee gains twice what the next cluster does, and this share of the total


def knees(within: Sequence[float]) -> tuple[int, ...]:
    """The numbers of clusters at which the curve bends, the main one first. `within[0]` is for one cluster."""
    curve = np.asarray(within, dtype=np.float64)
    if len(curve) < 3 or curve[0] <= curve[-1]:
        return ()
    sag = np.linspace(1, 0, len(curve)) - (curve - curve[-1]) / (curve[0] - curve[-1])
    if sag.max() < _CLEAR_BEND:
        return ()
    main, gains = int(sag.argmax()) + 1, -np.diff(curve)
    sudden = np.flatnonzero((gains[:-1] >= _SUDDEN * gains[1:]) & (gains[:-1] >= _WORTHWHILE * curve[0])) + 2
    return (main, *(int(count) for count in sudden if count != main))
