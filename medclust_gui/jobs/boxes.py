"""The bounding box of a mask."""

from collections.abc import Sequence

import numpy as np


def box_around(mask: np.ndarray, margin: int | Sequence[int] = 0) -> tuple[slice, ...]:
    """A slice for each axis, widened by `margin` as far as the array allows. An empty mask gives an empty box."""
    box = []
    for axis, (size, extra) in enumerate(zip(mask.shape, np.broadcast_to(margin, mask.ndim).tolist(), strict=True)):
        used = np.flatnonzero(mask.any(axis=tuple(other for other in range(mask.ndim) if other != axis)))
        box.append(
            slice(max(int(used[0]) - extra, 0), min(int(used[-1]) + 1 + extra, size)) if len(used) else slice(0, 0)
        )
    return tuple(box)
