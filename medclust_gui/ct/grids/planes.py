"""Operations on slices, in millimetres. All of them treat left and right exactly alike."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

PixelMm = tuple[float, float]  # between rows, between columns
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
FRACTION_BITS = 4  # OpenCV draws between pixel centres in fixed point


@cache
def disc(radius_mm: float, pixel_mm: PixelMm) -> np.ndarray:
    """A structuring element that reaches at least the next pixel."""
    down, across = (max(1.0, radius_mm / size) for size in pixel_mm)
    rows, columns = np.ogrid[-round(down) : round(down) + 1, -round(across) : round(across) + 1]
    return ((rows / (down + 0.3)) ** 2 + (columns / (across + 0.3)) ** 2 <= 1).astype(np.uint8)


def widened(mask: np.ndarray, element: np.ndarray) -> np.ndarray:
    """A bool mask dilated."""
    return cv2.dilate(mask.view(np.uint8), element).view(bool)


def blur(plane: np.ndarray, sigma_mm: float, pixel_mm: PixelMm) -> np.ndarray:
    down, across = (sigma_mm / size for size in pixel_mm)
    size = (2 * max(1, round(2.5 * across)) + 1, 2 * max(1, round(2.5 * down)) + 1)
    return cv2.GaussianBlur(plane, size, sigmaX=across, sigmaY=down)


def outlines(mask: np.ndarray) -> list[np.ndarray]:
    """The outer border of every piece of a uint8 mask, pieces inside another's hole included."""
    return _borders(mask, of_holes=False)


def holes(mask: np.ndarray) -> list[np.ndarray]:
    return _borders(mask, of_holes=True)


def _borders(mask: np.ndarray, of_holes: bool) -> list[np.ndarray]:
    borders, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    return [border for number, border in enumerate(borders) if (family[0, number, 3] >= 0) == of_holes]


def filled(borders: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    for border in borders:  # one by one, or nested borders would cancel
        cv2.drawContours(mask, [border], 0, 1, cv2.FILLED)
    return mask


def fixed_point(points: np.ndarray) -> np.ndarray:
    """For OpenCV to draw with `shift=FRACTION_BITS`."""
    return np.rint(points * 2**FRACTION_BITS).astype(np.int32)


def thinned(voxels: np.ndarray) -> np.ndarray:
    """A thinned copy for statistics, the same for a scan and its mirror image."""
    return voxels[:: max(1, len(voxels) // 12), :: max(1, voxels.shape[1] // 64)]


def mean_across_slices(stack: np.ndarray, depths_mm: np.ndarray, sigma_mm: float) -> np.ndarray:
    """A Gaussian mean of each slice with its neighbours, at their true distances."""
    result = np.empty_like(stack)
    for index, depth in enumerate(depths_mm):
        near = slice(*np.searchsorted(depths_mm, [depth - 2 * sigma_mm, depth + 2 * sigma_mm]))
        weights = np.exp(-0.5 * ((depths_mm[near] - depth) / sigma_mm) ** 2)
        result[index] = np.einsum("s,syx->yx", (weights / weights.sum()).astype(np.float32), stack[near])
    return result


@dataclass(frozen=True)
class CoarseGrid:
    """Whole blocks of pixels, centred on the slice so that a mirrored slice gives the mirrored blocks."""

    shape: tuple[int, int]  # of the slice
    factors: tuple[int, int]
    pixel_mm: PixelMm  # of a block

    @classmethod
    def near(cls, block_mm: float, shape: tuple[int, ...], pixel_mm: PixelMm) -> "CoarseGrid":
        # Blocks of even width cannot be centred on an odd number of pixels.
        wanted = (max(1, round(block_mm / size)) for size in pixel_mm)
        down, across = (f - (length % 2 and not f % 2) for f, length in zip(wanted, shape, strict=True))
        return cls((shape[0], shape[1]), (down, across), (pixel_mm[0] * down, pixel_mm[1] * across))

    @property
    def block_mm2(self) -> float:
        return self.pixel_mm[0] * self.pixel_mm[1]

    @property
    def _margins(self) -> tuple[int, ...]:
        pairs = zip(self.shape, self.factors, strict=True)
        return tuple(next(m for m in range(factor) if (length + 2 * m) % factor == 0) for length, factor in pairs)

    @property
    def shrunk_shape(self) -> tuple[int, ...]:
        return tuple((n + 2 * m) // f for n, m, f in zip(self.shape, self._margins, self.factors, strict=True))

    def shrink(self, plane: np.ndarray) -> np.ndarray:
        """The mean of each block."""
        top, left = self._margins
        if top or left:
            plane = cv2.copyMakeBorder(plane, top, top, left, left, cv2.BORDER_REPLICATE)
        return cv2.resize(plane, self.shrunk_shape[::-1], interpolation=cv2.INTER_AREA)

    def shrink_mask(self, mask: np.ndarray) -> np.ndarray:
        """The blocks that a bool mask mostly covers."""
        return self.shrink(mask.view(np.uint8) * np.uint8(255)) > 160

    def enlarge(self, blocks: np.ndarray, interpolation: int = cv2.INTER_NEAREST_EXACT) -> np.ndarray:
        top, left = self._margins
        size = (self.shape[1] + 2 * left, self.shape[0] + 2 * top)
        plane = cv2.resize(blocks, size, interpolation=interpolation)
        return plane[top : top + self.shape[0], left : left + self.shape[1]]
