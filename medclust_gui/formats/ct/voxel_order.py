"""Turns a source's array into the order of `ct.geometry` and back, by swapping and reversing axes only."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np


@dataclass(frozen=True)
class VoxelOrder:
    axes: tuple[int, ...] = (0, 1, 2)  # the source axis that becomes slices, rows and columns
    flipped: tuple[int, ...] = ()  # which of slices, rows and columns then run backwards

    def apply(self, source: np.ndarray) -> np.ndarray:
        return np.flip(source.transpose(self.axes), self.flipped)

    def undo(self, upright: np.ndarray) -> np.ndarray:
        return np.flip(upright, self.flipped).transpose(np.argsort(self.axes).tolist())

    def allocate(self, source_shape: tuple[int, ...], dtype: type) -> np.ndarray:
        """An upright array. Filling `undo` of it in the source's order needs no second copy."""
        return np.empty([source_shape[axis] for axis in self.axes], dtype)

    def upright_affine(self, affine: np.ndarray, source_shape: tuple[int, ...]) -> np.ndarray:
        """The affine that leaves each voxel where the source's put it."""
        upright = affine[:, [*self.axes, 3]]
        for axis in self.flipped:
            upright[:, 3] += upright[:, axis] * (source_shape[self.axes[axis]] - 1)
            upright[:, axis] *= -1
        return upright


def upright_order(steps: np.ndarray) -> VoxelOrder:
    """The order for a source whose three axes move by the columns of `steps`, in LPS."""
    units = (steps / np.linalg.norm(steps, axis=0)).T

    def fit(axes: tuple[int, ...]) -> float:
        # Judged by the plane, not by the direction of stacking, which gantry tilt shears.
        _, down, across = units[list(axes)]
        return abs(across[0]) + abs(down[1]) + abs(np.cross(across, down)[2])

    axes = max(permutations(range(3)), key=fit)
    through, down, across = units[list(axes)]
    normal = np.cross(across * np.sign(across[0]), down * np.sign(down[1]))
    return VoxelOrder(axes, tuple(axis for axis, way in enumerate([through @ normal, down[1], across[0]]) if way < 0))
