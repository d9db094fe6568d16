"""The 24 features of a segment, computed for many segments at once."""

from functools import lru_cache

import numpy as np

BANDS = {
    "delta1": (0.5, 2.0),
    "delta2": (2.0, 4.0),
    "theta1": (4.0, 6.0),
    "theta2": (6.0, 8.0),
    "alpha1": (8.0, 10.5),
    "alpha2": (10.5, 13.0),
    "sigma": (13.0, 18.0),
    "beta": (18.0, 30.0),
}
FEATURES = (
    "variability",
    "positive_peak",
    "negative_peak",
    *BANDS,
    "steepest_slope",
    "sharpest_turn",
    "mean_slope",
    "mean_sharpness",
    "mean_frequency",
    "hjorth_activity",
    "hjorth_mobility",
    "hjorth_complexity",
    "curve_length",
    "nonlinear_energy",
    "zero_crossings",
    "peak_frequency",
    "peak_rate",
)
COLUMN = {name: column for column, name in enumerate(FEATURES)}
BAND_COLUMNS = slice(COLUMN["delta1"], COLUMN["beta"] + 1)
SPECTRUM_HZ = (0.5, 30.0)
PADDED_S = 4.0
BLOCK = 1024  # segments


def segment_features(signal: np.ndarray, borders: np.ndarray, rate: float) -> np.ndarray:
    """float32 (segments, 24) for a signal in µV, whose segment k runs from `borders[k]` to `borders[k + 1]`."""
    features = np.empty((len(borders) - 1, len(FEATURES)), np.float32)
    for first in range(0, len(features), BLOCK):
        edges = borders[first : first + BLOCK + 1]
        starts, lengths = edges[:-1] - edges[0], np.diff(edges)
        samples = signal[edges[0] : edges[-1]]
        samples = samples - np.repeat((np.add.reduceat(samples, starts) / lengths).astype(samples.dtype), lengths)
        found = _shape_features(samples, starts, lengths, rate) | _spectral_features(samples, starts, lengths, rate)
        features[first : first + BLOCK] = np.column_stack([found[name] for name in FEATURES])
    return features


def periodogram(samples: np.ndarray, lengths: np.ndarray, padded: int, bins: slice = slice(None)) -> np.ndarray:
    """One-sided power of segments laid end to end, each under a periodic Hann window and padded with zeros."""
    windows = [_hann(length) for length in lengths.tolist()]
    rows = np.zeros((len(lengths), padded), samples.dtype)
    shifts = np.arange(len(lengths)) * padded - (np.cumsum(lengths) - lengths)
    rows.ravel()[np.arange(len(samples)) + np.repeat(shifts, lengths)] = samples * np.concatenate(windows)
    return np.square(np.abs(np.fft.rfft(rows, norm="forward")[:, bins])) * (2 * padded)


def window_spectra(samples: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and the power in µV² at each, for every row."""
    length = samples.shape[1]
    level = samples - samples.mean(axis=1, keepdims=True)
    level *= _hann(length)
    return np.fft.rfftfreq(length, 1 / rate), np.square(np.abs(np.fft.rfft(level, norm="forward"))) * (2 * length)


def power_about(features: np.ndarray, hertz: np.ndarray | float) -> np.ndarray:
    """µV² of each segment in the band of a frequency, and in the next band if that begins within half a hertz."""
    edges, rows = [low for low, _ in BANDS.values()][1:], np.arange(len(features))
    below, above = (np.searchsorted(edges, hertz + side, "right") + BAND_COLUMNS.start for side in (-0.5, 0.5))
    power: np.ndarray = np.square(features[rows, below]) + np.square(features[rows, above]) * (above > below)
    return power


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where `below` is."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)


@lru_cache(maxsize=2048)
def _hann(length: int) -> np.ndarray:
    """Scaled to unit energy."""
    window = np.hanning(length + 1)[:-1]
    return (window / (np.linalg.norm(window) or 1)).astype(np.float32)


def _shape_features(x: np.ndarray, starts: np.ndarray, lengths: np.ndarray, rate: float) -> dict[str, np.ndarray]:
    ends = starts + lengths
    # Entry n of each series below looks ahead of sample n, so it is void at a segment's last one or two samples.
    last, last_two = ends - 1, np.concatenate([ends - 1, np.maximum(ends - 2, starts)])
    longer = np.concatenate([x, np.zeros(2, x.dtype)])
    after, next_after = longer[1:-1], longer[2:]
    steps = np.diff(longer)
    slope, turn = steps[:-1].copy(), np.diff(steps)
    energy = after * after - x * next_after
    crossing = (x >= 0) != (after >= 0)
    peak = (after > x) & (after >= next_after)
    slope[last] = crossing[last] = turn[last_two] = energy[last_two] = peak[last_two] = 0

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, dtype=x.dtype).astype(float)

    def spread(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(ratio(total(values * values), counts) - ratio(total(values), counts) ** 2, 0))

    variance = total(x * x) / lengths
    slope_sd, turn_sd = spread(slope, lengths - 1) * rate, spread(turn, lengths - 2) * rate**2
    mobility = ratio(slope_sd, np.sqrt(variance))
    slope, turn = np.abs(slope), np.abs(turn)
    curve_length = total(slope)
    return {
        "variability": np.sqrt(variance),
        "positive_peak": np.maximum.reduceat(x, starts),
        "negative_peak": -np.minimum.reduceat(x, starts),
        "steepest_slope": np.maximum.reduceat(slope, starts) * rate,
        "sharpest_turn": np.maximum.reduceat(turn, starts) * rate**2,
        "mean_slope": ratio(curve_length, lengths - 1) * rate,
        "mean_sharpness": ratio(total(turn), lengths - 2) * rate**2,
        "hjorth_activity": variance,
        "hjorth_mobility": mobility,
        "hjorth_complexity": ratio(ratio(turn_sd, slope_sd), mobility),
        "curve_length": curve_length,
        "nonlinear_energy": ratio(total(energy), lengths - 2),
        "zero_crossings": total(crossing) * rate / lengths,
        "peak_rate": total(peak) * rate / lengths,
    }


def _spectral_features(x: np.ndarray, starts: np.ndarray, lengths: np.ndarray, rate: float) -> dict[str, np.ndarray]:
    usual = round(PADDED_S * rate)
    short = lengths <= usual
    found = np.empty((len(lengths), len(BANDS) + 2))
    if short.any():
        samples = x if short.all() else x[np.repeat(short, lengths)]
        found[short] = _summarise(samples, lengths[short], usual, rate)
    for index in np.flatnonzero(~short):
        length = int(lengths[index])
        samples = x[starts[index] : starts[index] + length]
        found[index] = _summarise(samples, lengths[index : index + 1], length, rate)[0]
    return dict(zip((*BANDS, "mean_frequency", "peak_frequency"), found.T, strict=True))


def _summarise(samples: np.ndarray, lengths: np.ndarray, padded: int, rate: float) -> np.ndarray:
    span, frequencies, weights = _bins(padded, rate)
    power = periodogram(samples, lengths, padded, span)
    sums = power @ weights
    whole = sums[:, :-1].sum(axis=1)
    peak = np.where(whole > 0, frequencies[power.argmax(axis=1)], 0)
    return np.column_stack([np.sqrt(sums[:, :-1]), ratio(sums[:, -1], whole), peak])


@lru_cache(maxsize=512)
def _bins(padded: int, rate: float) -> tuple[slice, np.ndarray, np.ndarray]:
    """The bins that count, their frequencies, and a matrix that sums each band and then frequency × power."""
    frequencies = np.arange(padded // 2 + 1) * rate / padded
    span = slice(*np.searchsorted(frequencies, SPECTRUM_HZ))
    frequencies = frequencies[span]
    bands = [(frequencies >= low) & (frequencies < high) for low, high in BANDS.values()]
    return span, frequencies, np.column_stack([*bands, frequencies]).astype(np.float32)
