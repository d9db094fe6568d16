"""Turns the path of the mouse into the pixels of a stroke."""

from collections.abc import Sequence

import cv2
import numpy as np

from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.grids.planes import FRACTION_BITS, PixelMm, fixed_point
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.jobs.boxes import box_around

FINE_PIXEL_MM = 0.8


def brushed(shape: tuple[int, ...], pixel_mm: PixelMm, path: Sequence[Point], radius_mm: float) -> np.ndarray:
    """Every pixel within the radius of the path, round in millimetres whatever the pixels' shape."""
    line = np.zeros(shape, np.uint8)
    cv2.polylines(line, [_vertices([path[0], *path])], False, 1, shift=FRACTION_BITS)
    down, across = (np.arange(-int(radius_mm / mm), int(radius_mm / mm) + 1) * mm for mm in pixel_mm)
    tip = (np.add.outer(down**2, across**2) <= radius_mm**2).view(np.uint8)
    return cv2.dilate(line, tip).view(bool)


def enclosed(shape: tuple[int, ...], path: Sequence[Point]) -> np.ndarray:
    inside = np.zeros(shape, np.uint8)
    cv2.fillPoly(inside, [_vertices(path)], 1, shift=FRACTION_BITS)
    return inside.view(bool)


def within_range(image: np.ndarray, pixel_mm: PixelMm, low: float, high: float) -> np.ndarray:
    """Judged on a median of about a millimetre, or noise would leave a stroke full of holes."""
    steady = cv2.medianBlur(image, 3) if max(pixel_mm) < FINE_PIXEL_MM else image
    return (steady >= low) & (steady <= high)


def stroke_of(index: int, pixels: np.ndarray, inside: bool) -> Stroke | None:
    """Keeps only the box around the pixels. None if there are none."""
    if not pixels.any():
        return None
    box = box_around(pixels)
    return Stroke(index, (int(box[0].start), int(box[1].start)), pixels[box].copy(), inside)


def _vertices(path: Sequence[Point]) -> np.ndarray:
    return fixed_point(np.array(path)[:, ::-1])
