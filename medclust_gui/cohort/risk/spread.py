"""The spread of a measurement, undisturbed by a few wild values."""

import numpy as np

IQR_OF_NORMAL = 1.349  # standard deviations


def robust_spread(values: np.ndarray) -> float:
    """What the SD would be if the middle half were normal. 0 only if all values are equal.

    Where most patients share one value, as at a detection limit, it is the typical distance of the others from it.
    """
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    if high > low:
        return float(high - low) / IQR_OF_NORMAL
    others = values[values != median]
    return float(np.quantile(np.abs(others - median), 0.5, method="lower")) if len(others) else 0.0
