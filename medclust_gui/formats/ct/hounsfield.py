"""From the numbers in a file to int16 Hounsfield units."""

import numpy as np

from medclust_gui.ct.volume import AIR_HU

LOWEST_HU = -1024  # nothing is less dense than air, so what lies below is padding
LOWEST_PADDING_EDGE_HU = -8192  # a resampled scan blends its padding with air, down to the padding's own value
HIGHEST_HU = np.iinfo(np.int16).max
STRAY_SHARE = 1 / 200  # metal may overflow this many voxels

# Landmarks on the scale, for telling a misstated sign.
LOWEST_PADDING_HU, AIR_UP_TO_HU, DENSE_PADDING_HU = -3100, -500, 500
COMMON_BONE_HU, DENSEST_BONE_HU, BEYOND_METAL_HU = 1500, 3071, 30_000
NEAR_END = 200  # stored values

WRAPPED = "The file misstates whether its values are signed, so some had wrapped around. They were put back."


def to_hounsfield(stored: np.ndarray, slope: float, intercept: float, out: np.ndarray) -> int:
    """Fill `out` with one plane's HU, padding and NaN as air. Returns how many values no CT could hold."""
    low, high = stored.min().item(), stored.max().item()
    whole = stored.dtype.kind in "iu" and slope == 1 and intercept == round(intercept)
    if whole and max(abs(intercept), -low, high, -low - intercept, high + intercept) <= HIGHEST_HU:
        np.add(stored, np.int16(intercept), out=out, dtype=np.int16, casting="unsafe")
        values = out
    else:
        with np.errstate(all="ignore"):
            values = np.rint(stored * np.float64(slope) + intercept)
        values[~np.isfinite(values)] = AIR_HU
        np.clip(values, LOWEST_HU - 1, HIGHEST_HU, out=out, casting="unsafe")
    impossible = 0 if values is out else int(np.count_nonzero(values > HIGHEST_HU))
    lowest = values.min()
    if lowest < LOWEST_PADDING_EDGE_HU:
        impossible += int(np.count_nonzero((values < LOWEST_PADDING_EDGE_HU) & (values > lowest)))
    if lowest < LOWEST_HU:
        np.copyto(out, AIR_HU, where=out < LOWEST_HU)
    return impossible


def range_problem(impossible: int, voxels: int) -> str:
    """More than a few voxels must not be clipped into something that looks like CT."""
    if impossible <= voxels * STRAY_SHARE:
        return ""
    return f"its values cannot be Hounsfield units: {impossible / voxels:.0%} lie far outside the range of CT."


def unwrapped(stored: np.ndarray, bits: int, slope: float, intercept: float) -> np.ndarray | None:
    """The values that were meant, if this plane's sign is misstated; otherwise None.

    It is misstated where the stated range cannot hold both air and bone, and the missing end turns up at the other.
    """
    if stored.dtype.kind == "f" or not 8 < bits <= 16 or slope <= 0:
        return None
    return (_as_signed if stored.dtype.kind == "u" else _as_unsigned)(stored, 2**bits, slope, intercept)


def _as_signed(stored: np.ndarray, span: int, slope: float, intercept: float) -> np.ndarray | None:
    middle_hu = span // 2 * slope + intercept
    if intercept < AIR_UP_TO_HU and middle_hu < BEYOND_METAL_HU:
        return None
    # Twelve bits leave no room between dense bone and wrapped air, so they are cut just under air.
    narrow = middle_hu < DENSEST_BONE_HU
    first_negative = max(span // 2, int(span + (LOWEST_HU - intercept) / slope)) if narrow else span // 2
    if stored.max() < first_negative:
        return None
    negative = stored >= first_negative
    values = stored.astype(np.int32) - span * negative
    wrapped = values[negative]
    hu = wrapped * slope + intercept
    is_air = (hu < AIR_UP_TO_HU) & ((hu >= LOWEST_PADDING_HU) | (wrapped == values[0, 0]))
    if np.count_nonzero(is_air) <= max(len(wrapped) / 2, stored.size * STRAY_SHARE):
        return None
    if narrow and values[0, 0] * slope + intercept > DENSE_PADDING_HU:  # padding wraps into the range of bone
        values[at_corners(stored == stored[0, 0])] = (AIR_HU - intercept) / slope
    return values


def _as_unsigned(stored: np.ndarray, span: int, slope: float, intercept: float) -> np.ndarray | None:
    top = span // 2
    if top * slope + intercept > COMMON_BONE_HU or stored.max() < top - NEAR_END or stored.min() > NEAR_END - top:
        return None
    wrapped = stored < -NEAR_END  # noise in air may dip a little under zero
    wrapped &= ~at_corners(stored == stored[0, 0]) if wrapped[0, 0] else True
    return stored.astype(np.int32) + span * wrapped if wrapped.any() else None


def at_corners(mask: np.ndarray) -> np.ndarray:
    """The parts of a plane's mask that touch a corner, as padding around the scan circle does."""
    import cv2

    _, regions = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8), connectivity=4)
    corners = regions[[0, 0, -1, -1], [0, -1, 0, -1]]
    return np.isin(regions, corners[corners > 0])
