"""From features to the space that is clustered. Time is never a coordinate, and context reaches one second."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.pca import principal_components
from medclust_gui.eeg.segments import Segments
from medclust_gui.jobs.parallel import thread_map

CONTEXT, PAPER = "context", "paper"
SCALINGS = {CONTEXT: "Logarithms with context", PAPER: "0 to 1, as in the paper"}
CONTEXT_S = 1.0
LOG_FLOOR = 0.1  # of a feature's median: all that is much quieter than usual is alike
OWN_WEIGHT = 0.8  # of a segment's own features against its context, which is averaged and so less noisy
NOISE_VARIANCE = 0.05  # directions with less than this are not worth stretching
BLOCK = 2**14  # segments
PROMINENT, MOST_PROMINENT = 1.5, 4.5  # prominence from which a segment counts for more, and up to which
EMPHASIS = 6  # the power by which it does
MAX_ADDED_WEIGHT = 0.5  # of the number of segments, so that the background keeps clusters of its own


@dataclass(frozen=True, eq=False)
class Scaled:
    space: np.ndarray  # (n, 48): each segment's own features, then those of its second on all channels
    prominence: np.ndarray  # (n,): how far its own channel is above its usual level in that second, in SD


class Neighbours:
    """Means over the segments whose midpoints lie within a second of each one's, weighted by duration."""

    def __init__(self, middles: np.ndarray, durations: np.ndarray) -> None:
        self._order = np.argsort(middles, kind="stable")
        ordered = middles[self._order]
        self._first = np.searchsorted(ordered, middles - CONTEXT_S, "left")
        self._end = np.searchsorted(ordered, middles + CONTEXT_S, "right")
        self._durations = durations
        self._seconds = self._sums(durations)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._sums(values * self._durations) / self._seconds

    def _sums(self, values: np.ndarray) -> np.ndarray:
        running = np.zeros(len(values) + 1)
        np.cumsum(values.take(self._order), out=running[1:])
        return running.take(self._end) - running.take(self._first)


def min_max(features: np.ndarray) -> np.ndarray:
    span = np.ptp(features, axis=0)
    space = features - features.min(axis=0)
    space /= np.where(span > 0, span, 1)
    return space


def log_feature(values: np.ndarray, floor: float = LOG_FLOOR) -> np.ndarray:
    values = np.maximum(values, 0)
    usual = np.median(values)
    return np.log(values + np.float32(floor * usual if usual > 0 else 1e-12))


def centred(logs: np.ndarray, segments: Segments) -> np.ndarray:
    """Less each channel's own median."""
    return np.concatenate([logs[rows] - np.median(logs[rows]) for rows in segments.rows.values()])


def with_context(segments: Segments) -> Scaled:
    """A segment's own features stay uncentred, so that a rhythm that lives at one place, like alpha, is found there."""
    width = segments.features.shape[1]
    all_channels = Neighbours(segments.middle, segments.duration)
    apart = segments.trace * (segments.end.max() + 4 * CONTEXT_S)
    same_channel = Neighbours(segments.middle + apart, segments.duration)
    space = np.empty((len(segments), 2 * width), np.float32)

    def fill(columns: np.ndarray) -> np.ndarray:
        sums = np.zeros((2, len(segments)), np.float32)
        for column in columns:
            logs = log_feature(segments.features[:, column])
            departure = centred(logs, segments)
            space[:, column] = OWN_WEIGHT * _standardised(logs)
            space[:, width + column] = _standardised(all_channels.mean(departure))
            lasting = same_channel.mean(departure)
            squares = np.square(lasting / _spread(lasting), dtype=np.float32)
            sums[0] += squares * (lasting < 0)
            sums[1] += squares * (lasting > 0)
        return sums

    deficit, prominence = np.sqrt(np.sum(thread_map(fill, np.array_split(np.arange(width), 2)), axis=0) / width)
    context = space[:, width:]
    same_way = np.where(context.sum(axis=1) > 0, prominence, deficit)
    _even_out(context)
    _limit(context, same_way.clip(1))
    return Scaled(space, prominence)


def emphasis(prominence: np.ndarray) -> np.ndarray:
    """How many times each segment counts. Unweighted, 20 s of focal seizure is too little of an hour for a cluster."""
    added = (np.clip(prominence, PROMINENT, MOST_PROMINENT).astype(float) / PROMINENT) ** EMPHASIS - 1
    return 1 + np.round(added * min(1, MAX_ADDED_WEIGHT * len(added) / (added.sum() or 1)))


@one_blas_thread()
def _even_out(columns: np.ndarray) -> None:
    """Half way to uncorrelated, in place. Most features grow with amplitude, which would otherwise drown rhythm."""
    found = principal_components(columns)
    if found.rank:
        variances = found.variances[: found.rank]
        gains = (variances + NOISE_VARIANCE) ** -0.25
        gains *= np.sqrt(variances.sum() / (variances * gains**2).sum())
        mixing = (found.axes.T * gains @ found.axes).astype(columns.dtype)
        for first in range(0, len(columns), BLOCK):
            columns[first : first + BLOCK] = columns[first : first + BLOCK] @ mixing


def _limit(context: np.ndarray, allowed: np.ndarray) -> None:
    """No further from usual than the segment's own channel is, or a focal seizure would draw in the quiet channels."""
    size = np.sqrt(np.einsum("ij,ij->i", context, context) / context.shape[1])
    context *= (allowed / np.maximum(size, allowed))[:, None]


def _spread(values: np.ndarray) -> float:
    """Infinite for a constant, whose rounding errors must not be blown up."""
    spread = float(values.std(dtype=float))
    return spread if spread > 1e-5 else np.inf


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - float(values.mean(dtype=float))) / _spread(values)
