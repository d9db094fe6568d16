"""The averaging Haar transform of the MMDBM paper. It divides by 2, not √2, so it is not PyWavelets' `haar`."""

from collections.abc import Sequence

import numpy as np


def haar_transform(counts: np.ndarray | Sequence[float]) -> np.ndarray:
    """The overall mean, then the details from coarse to fine, along the last axis.

    That axis is first padded with zeros to a power of two.
    """
    means = np.asarray(counts, float)
    length = means.shape[-1]
    padding = (1 << max(length - 1, 0).bit_length()) - length
    means = np.pad(means, [(0, 0)] * (means.ndim - 1) + [(0, padding)])
    details: list[np.ndarray] = []
    while means.shape[-1] > 1:
        first, second = means[..., ::2], means[..., 1::2]
        details.insert(0, (first - second) / 2)
        means = (first + second) / 2
    return np.concatenate([means, *details], axis=-1)


def inverse_haar_transform(coefficients: np.ndarray, length: int) -> np.ndarray:
    """The `length` counts that `haar_transform` was given."""
    means = coefficients[..., :1]
    while (known := means.shape[-1]) < coefficients.shape[-1]:
        details = coefficients[..., known : 2 * known]
        means = np.stack([means + details, means - details], axis=-1).reshape(*means.shape[:-1], -1)
    return means[..., :length]
