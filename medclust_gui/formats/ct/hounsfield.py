"""From the numbers in a file to int16 Hounsfield units."""

import numpy as np

from medclust_gui.ct.volume import AIR_HU

LOWEST_HU = -1024  # nothing is less dense than air, so what lies below is padding
LOWEST_PADDING_EDGE_HU = -8192  # a resampled scan blends its padding with air, down to the padding's own value
HIGHEST_HU = np.iinfo(np.int16).max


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
    """Metal may overflow a few voxels. More than that must not be clipped into something that looks like CT."""
    if impossible <= voxels / 200:
        return ""
    return f"its values cannot be Hounsfield units: {impossible / voxels:.0%} lie far outside the range of CT."
