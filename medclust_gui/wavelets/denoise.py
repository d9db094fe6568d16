"""Wavelet denoising of signals and images.

The three multifractal rules are those that Karaca et al. (2018) apply, after Lévy Véhel and Legrand. Hard and soft
thresholding are the baselines. Levels count from j = 1, the coarsest one treated, so that a rule's effect does not
change with the size of the input.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pywt

from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.settings import NONE, DenoiseSettings

LEVELS = 3
BAYESIAN_REGULARITY = 2.0  # the α of strength 1
MEDIAN_OF_NORMAL = 0.6745  # of its magnitude, in standard deviations


@dataclass(frozen=True)
class _Scale:
    """What a rule knows of the whole transform."""

    strength: float
    threshold: float  # T = σ·sqrt(2 ln N)
    largest: float  # K, the largest magnitude among all details


def _bayesian(details: np.ndarray, level: int, scale: _Scale) -> np.ndarray:
    limit = scale.largest * 2 ** (-BAYESIAN_REGULARITY * scale.strength * level)
    return np.clip(details, -limit, limit)


def _pumping(details: np.ndarray, level: int, scale: _Scale) -> np.ndarray:
    return details * 2 ** (-scale.strength * level)


def _nonlinear_pumping(details: np.ndarray, level: int, scale: _Scale) -> np.ndarray:
    return np.where(np.abs(details) < scale.threshold, _pumping(details, level, scale), details)


def _hard(details: np.ndarray, _level: int, scale: _Scale) -> np.ndarray:
    return details * (np.abs(details) >= scale.threshold * scale.strength)


def _soft(details: np.ndarray, _level: int, scale: _Scale) -> np.ndarray:
    limit = scale.threshold * scale.strength
    return details - np.clip(details, -limit, limit)


_RULES: dict[str, Callable[[np.ndarray, int, _Scale], np.ndarray]] = {
    "bayesian": _bayesian,
    "pumping": _pumping,
    "nonlinear-pumping": _nonlinear_pumping,
    "hard": _hard,
    "soft": _soft,
}


def denoise_signal(
    signals: np.ndarray,
    settings: DenoiseSettings,
    mask: np.ndarray | None = None,
    levels: int = LEVELS,
    progress: Progress = SILENT,
) -> np.ndarray:
    """Denoise a signal (n,), or each row of (channels, n) by itself. See `denoise_image` for the rest."""
    return _denoise_each(signals, 1, settings, mask, levels, progress)


def denoise_image(
    images: np.ndarray,
    settings: DenoiseSettings,
    mask: np.ndarray | None = None,
    levels: int = LEVELS,
    progress: Progress = SILENT,
) -> np.ndarray:
    """Denoise an image (rows, columns), or each slice of (slices, rows, columns) by itself.

    With a `mask` of the same shape, only the values inside it are read and changed: the rest, such as bone, would
    swamp the noise estimate and ring into the brain. The result is a new array, float32 where that holds the input.
    """
    return _denoise_each(images, 2, settings, mask, levels, progress)


def _denoise_each(
    data: np.ndarray, ndim: int, settings: DenoiseSettings, mask: np.ndarray | None, levels: int, progress: Progress
) -> np.ndarray:
    data = np.asarray(data)
    if data.ndim < ndim or (mask is not None and np.shape(mask) != data.shape):
        raise UserError(f"Denoising needs at least {ndim} axes, and a mask of the data's shape {data.shape}.")
    if levels < 1:
        raise UserError(f"Denoising needs at least one level, not {levels}.")
    result = data.astype(np.result_type(data, np.float32), order="C")
    if settings.denoiser == NONE or settings.strength == 0 or not result.size:
        return result

    def treat(index: tuple[int, ...]) -> None:
        if mask is None:
            result[index] = _shrink(result[index], settings, levels)
        else:
            _shrink_inside(result[index], np.asarray(mask[index], bool), settings, levels)

    thread_map(treat, list(np.ndindex(data.shape[:-ndim])), progress, "Denoising")
    return result


def _shrink_inside(values: np.ndarray, mask: np.ndarray, settings: DenoiseSettings, levels: int) -> None:
    if not mask.any():
        return
    box = box_around(mask)
    values, mask = values[box], mask[box]
    filled = np.where(mask, values, _median(values[mask]))
    np.copyto(values, _shrink(filled, settings, levels, mask), where=mask)


def _shrink(values: np.ndarray, settings: DenoiseSettings, levels: int, mask: np.ndarray | None = None) -> np.ndarray:
    if not np.isfinite(values).all():
        raise UserError("Denoising cannot work on missing or infinite values. Fill them in first.")
    if values.min() == values.max():
        return values
    wavelet = pywt.Wavelet(f"db{settings.filter_length // 2}")
    shapes, details = [], []
    for _ in range(levels):
        shapes.append(values.shape)
        values, *bands = _split(values, wavelet)
        details.append(bands)

    count = np.prod(shapes[0]) if mask is None else np.count_nonzero(mask)
    scale = _Scale(
        settings.strength,
        threshold=_noise_level(details[0][-1].T, wavelet, mask) * float(np.sqrt(2 * np.log(count))),
        largest=max(float(max(band.max(), -band.min())) for bands in details for band in bands),
    )
    rule = _RULES[settings.denoiser]
    for level in range(1, levels + 1):
        values = _join([values, *(rule(band, level, scale) for band in details.pop())], wavelet)
        values = values[tuple(slice(length) for length in shapes.pop())]
    return values


def _split(values: np.ndarray, wavelet: pywt.Wavelet) -> list[np.ndarray]:
    """One level with mirrored borders: the approximation first and the diagonal details last, all transposed.

    PyWavelets is twice as fast along rows as down columns, even with the cost of turning the image.
    """
    halves = pywt.dwt(values, wavelet)
    if values.ndim == 1:
        return list(halves)
    return [band for half in halves for band in pywt.dwt(half.T.copy(), wavelet)]


def _join(bands: list[np.ndarray], wavelet: pywt.Wavelet) -> np.ndarray:
    if len(bands) == 4:
        bands = [pywt.idwt(*pair, wavelet).T.copy() for pair in (bands[:2], bands[2:])]
    return pywt.idwt(*bands, wavelet)


def _noise_level(finest: np.ndarray, wavelet: pywt.Wavelet, mask: np.ndarray | None) -> float:
    """σ from the median of the finest details (Donoho and Johnstone, 1994)."""
    if mask is not None:
        # Coefficient k speaks mostly of the sample under its filter's largest tap.
        delay = int(np.argmax(np.abs(wavelet.dec_hi)))
        for axis, length in enumerate(finest.shape):
            mask = mask.take(2 * np.arange(length) + 1 - delay, axis, mode="clip")
        finest = finest[mask]
    return _median(np.abs(finest)) / MEDIAN_OF_NORMAL if finest.size else 0.0


def _median(values: np.ndarray) -> float:
    """Several times faster than `np.median`, whose partition at two places is not vectorised."""
    middle = values.size // 2
    split = np.partition(values, middle, axis=None)
    return float(split[middle] + split[: values.size - middle].max()) / 2
