"""How large a scan and its voxels may be."""

from math import prod

import numpy as np

MAX_VOXELS = 512 * 512 * 2048
MAX_SIDE = 8192
VOXEL_RANGE_MM = (0.01, 50.0)


def size_problem(shape: tuple[int, ...]) -> str:
    size = " × ".join(map(str, shape))
    if min(shape) < 1:
        return f"its header gives an impossible size, {size}."
    if max(shape) > MAX_SIDE or prod(shape) > MAX_VOXELS:
        return f"at {size} voxels it is past the limit of {MAX_VOXELS:,} voxels, and {MAX_SIDE:,} along one side."
    return ""


def spacing_problem(sizes_mm: np.ndarray) -> str:
    if all(VOXEL_RANGE_MM[0] <= size <= VOXEL_RANGE_MM[1] for size in sizes_mm):
        return ""
    return (
        f"its header gives a voxel size of {' × '.join(f'{size:.3g}' for size in sizes_mm)} mm, which no head CT has."
    )
