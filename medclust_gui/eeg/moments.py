"""A recording every half second, with all its channels taken together."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.features import BANDS, COLUMN
from medclust_gui.eeg.segments import Segments

STEP_S = 0.5
# Added before taking logarithms: about a tenth of each feature in resting EEG. They are fixed, unlike those for
# clustering, so that a feature means the same in every recording. Schemes rest on them, so they never change.
_FLOORS = {
    **dict.fromkeys(BANDS, 0.3),
    **{"variability": 1, "positive_peak": 2.5, "negative_peak": 2.5, "hjorth_activity": 10, "nonlinear_energy": 5},
    **{"steepest_slope": 200, "sharpest_turn": 20_000, "mean_slope": 60, "mean_sharpness": 7000},
    **{"mean_frequency": 1, "peak_frequency": 0.4, "zero_crossings": 2, "peak_rate": 2},
    **{"hjorth_mobility": 7, "hjorth_complexity": 0.2},
}
# Curve length is left out: it grows with a segment's length, which follows from all else in the recording.
LOG_FEATURES = tuple(_FLOORS)


@dataclass(frozen=True, eq=False)
class Moments:
    times: np.ndarray  # (moments,): the middle of each, in recorded time only
    segments: np.ndarray  # (channels, moments): the segment at each
    segment_logs: np.ndarray  # (segments, features)
    logs: np.ndarray  # (moments, features): the mean over the channels

    def nearest(self, times: np.ndarray) -> np.ndarray:
        return np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times)

    def between(self, start: float, end: float) -> slice:
        return slice(*np.searchsorted(self.times, [start, end]))

    def spans(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.times[chosen] - STEP_S / 2, self.times[chosen] + STEP_S / 2

    def smoothed(self, values: np.ndarray, seconds: float) -> np.ndarray:
        """The mean of each column over a window of this length, centred on each moment."""
        first = np.searchsorted(self.times, self.times - seconds / 2, "left")
        end = np.searchsorted(self.times, self.times + seconds / 2, "right")
        running = np.concatenate([np.zeros((1, values.shape[1])), np.cumsum(values, axis=0, dtype=float)])
        return (running[end] - running[first]) / (end - first)[:, None]

    def tally(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(moments, codes): the weights of the segments that bear each code, averaged over the channels."""
        totals = np.zeros((len(self.times), int(codes.max()) + 1))
        for channel in self.segments:
            totals[np.arange(len(channel)), codes[channel]] += weights[channel]
        return totals / len(self.segments)


def moments_of(segments: Segments) -> Moments:
    first = next(iter(segments.rows.values()))
    # Laid out from the segments, so that a pause of any length costs nothing.
    steps = np.ceil(np.array([segments.start[first], segments.end[first]]) / STEP_S - 0.5).astype(int)
    counts = steps[1] - steps[0]
    times = (np.repeat(steps[1] - np.cumsum(counts), counts) + np.arange(counts.sum()) + 0.5) * STEP_S
    times = times if len(times) else segments.middle[:1]
    found = np.array([_segment_at(segments, rows, times) for rows in segments.rows.values()], np.int32)
    logs = segments.features.take([COLUMN[name] for name in LOG_FEATURES], axis=1)
    np.maximum(logs, 0, out=logs)
    logs += np.array(list(_FLOORS.values()), np.float32)
    np.log(logs, out=logs)
    total = sum((logs.take(channel, axis=0) for channel in found[1:]), logs[found[0]])
    return Moments(times, found, logs, total / len(found))


def _segment_at(segments: Segments, rows: slice, times: np.ndarray) -> np.ndarray:
    return rows.start + (np.searchsorted(segments.start[rows], times, "right") - 1).clip(0)
