"""Solids in the head frame, each given as a few axial sections of one hemisphere.

The frame is stereotaxic, in millimetres from the anterior commissure: x outwards, y forwards and z upwards.
"""

from dataclasses import dataclass

import numpy as np

OVAL_CORNERS = 20


@dataclass(frozen=True, eq=False)
class Solid:
    heights: np.ndarray  # ascending
    sections: np.ndarray  # (heights, corners): x + iy

    def at(self, heights: np.ndarray) -> np.ndarray:
        """(heights, corners): the sections at any heights within the solid, each corner moving in a straight line."""
        place = np.interp(heights, self.heights, np.arange(len(self.heights)))
        below = np.minimum(place.astype(int), len(self.heights) - 2)
        return self.sections[below] + (place - below)[:, None] * (self.sections[below + 1] - self.sections[below])

    def spans(self, heights: np.ndarray) -> np.ndarray:
        return (heights >= self.heights[0]) & (heights < self.heights[-1])

    def grown(self, mm: float) -> "Solid":
        """Wider by about this much on every side, or narrower if it is negative."""
        along = np.roll(self.sections, -1, axis=1) - np.roll(self.sections, 1, axis=1)
        anticlockwise = np.sign((self.sections.conj() * along).imag.sum(axis=1, keepdims=True))
        heights = self.heights + np.r_[-mm, np.zeros(len(self.heights) - 2), mm]
        return Solid(heights, self.sections - 1j * anticlockwise * mm * along / np.abs(along))


def outlined(*rows: tuple[float, ...]) -> Solid:
    """Each row is a height, then x and y of every corner."""
    table = np.array(rows, float)
    return Solid(table[:, 0], table[:, 1::2] + 1j * table[:, 2::2])


def oval(*rows: tuple[float, float, float, float, float, float]) -> Solid:
    """Each row is z, x, y, half width, half length, and the degrees by which the front end turns outwards."""
    z, x, y, half_width, half_length, degrees = np.array(rows, float).T[..., None]
    turn = np.linspace(0, 2 * np.pi, OVAL_CORNERS, endpoint=False)
    upright = half_width * np.cos(turn) + 1j * half_length * np.sin(turn)
    return Solid(z[:, 0], x + 1j * y + upright * np.exp(-1j * np.radians(degrees)))


def block(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Solid:
    corners = (x[0], y[0], x[1], y[0], x[1], y[1], x[0], y[1])
    return outlined((z[0], *corners), (z[1], *corners))
