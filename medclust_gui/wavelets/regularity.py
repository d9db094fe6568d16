"""Pointwise Hölder exponents and the multifractal spectrum, from the local maxima of a Mexican-hat transform."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.jobs.errors import UserError

SIGMAS = (4, 8, 16, 32)  # samples
SHORTEST = 64
SMOOTHEST = 2.0  # the Mexican hat has two vanishing moments, and sees no exponent above that
FLAT = 1e-7  # of the data's range; a response below this is rounding or a far edge's tail
MOMENTS = np.linspace(-2, 2, 17)  # higher ones rest on a handful of points

_OCTAVES = np.log2(SIGMAS) - np.log2(SIGMAS).mean()
_SLOPE = _OCTAVES / (_OCTAVES @ _OCTAVES)  # least squares as one dot product


@dataclass(frozen=True, eq=False)
class Regularity:
    """The spectrum is `dimensions` against `spectrum_exponents`; both are empty where no exponent is defined."""

    exponents: np.ndarray  # of the data's shape; low is rough, and NaN is flat, masked out or too short
    spectrum_exponents: np.ndarray
    dimensions: np.ndarray  # of the set of points that have that exponent

    @property
    def median(self) -> float:
        known = self.exponents[~np.isnan(self.exponents)]
        return float(np.median(known)) if known.size else np.nan


def holder_exponents(data: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """How smooth a signal or image is at each sample: about 0 at a step, H on fBm, −d/2 on white noise.

    It is the slope of the transform's local maxima against scale, both in logarithms, and is valid below 2.
    """
    return np.tensordot(_SLOPE, _log_maxima(data, mask, None), 1)


def measure_regularity(data: np.ndarray, mask: np.ndarray | None = None, axis: int | None = None) -> Regularity:
    """Exponents and spectrum. With `axis`, the data is taken as many signals along that axis.

    The spectrum is Chhabra and Jensen's direct Legendre estimate, with the local maxima as wavelet leaders.
    """
    maxima = _log_maxima(data, mask, axis)
    exponents = np.tensordot(_SLOPE, maxima, 1)
    known = maxima[:, ~np.isnan(exponents)]
    if not known.size:
        return Regularity(exponents, np.empty(0), np.empty(0))
    known = known[:, :: known.shape[1] // 20_000 + 1]  # neighbours share their maxima
    mean_logs, entropies = [], []
    for moment in MOMENTS:
        powers = moment * known
        powers -= powers.max(axis=1, keepdims=True)
        weights = np.exp2(powers)
        total = weights.sum(axis=1)
        mean_logs.append((weights * known).sum(axis=1) / total)
        entropies.append(np.log2(total) - (weights * powers).sum(axis=1) / total)
    support = exponents.ndim if axis is None else 1
    dimensions = np.minimum(support - np.array(entropies) @ _SLOPE, support)  # no set has more
    typical = np.array(mean_logs) @ _SLOPE
    valid = (dimensions >= 0) & (typical < SMOOTHEST)
    return Regularity(exponents, typical[valid], dimensions[valid])


def _log_maxima(data: np.ndarray, mask: np.ndarray | None, axis: int | None) -> np.ndarray:
    """For each σ, log2 of the largest |σ²∇²(Gaussian * data)| within 2σ along each axis."""
    from scipy import fft, ndimage  # here, so that a worker and not the window waits for them

    values = np.asarray(data, float)
    inside = np.ones(values.shape, bool) if mask is None else np.asarray(mask, bool)
    if values.ndim not in (1, 2) or inside.shape != values.shape:
        raise UserError("Hölder exponents need a signal or an image, and a mask of the same shape.")
    if not np.isfinite(values[inside]).all():
        raise UserError("Hölder exponents cannot be found with missing or infinite values. Fill them in first.")
    axes = tuple(range(values.ndim)) if axis is None else (axis % values.ndim,)
    logs = np.full((len(SIGMAS), *values.shape), np.nan)
    if min(values.shape[each] for each in axes) < SHORTEST or not inside.any():
        return logs
    values = np.where(inside, values - np.median(values[inside]), 0)

    # In the cosine basis, filtering with mirrored borders is a product, however wide the Gaussian.
    cosines = fft.dctn(values, axes=axes)
    indices = np.indices(values.shape, sparse=True)
    squared_frequency = sum((np.pi * indices[each] / values.shape[each]) ** 2 for each in axes)
    for sigma, log in zip(SIGMAS, logs, strict=True):
        scaled = sigma**2 * squared_frequency
        response = np.abs(fft.idctn(cosines * (scaled * np.exp(-np.minimum(scaled / 2, 100))), axes=axes))
        largest = ndimage.maximum_filter(response, 4 * sigma + 1, axes=axes)
        np.log2(largest, out=log, where=inside & (largest > FLAT * np.ptp(values)))
    return logs
