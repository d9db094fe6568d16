"""What each cluster is like: its usual features, its spectrum, and examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.eeg.features import BAND_COLUMNS, COLUMN, PADDED_S, periodogram, ratio
from medclust_gui.eeg.filtering import ANALYSIS_BAND
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.pages import read_page
from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.segments import Segments

SAMPLE = 2000  # segments of a cluster: enough for a median
SPECTRUM_SAMPLE = 80
SPECTRUM_HZ = np.arange(0.5, 40.01, 0.25)


@dataclass(frozen=True)
class Profile:
    amplitude: float  # median peak to peak, µV
    frequency: float  # median of the mean frequency, Hz
    shares: dict[str, float]  # of the power, in each band


def spread_sample(members: np.ndarray, at_most: int = SAMPLE) -> np.ndarray:
    """Seeded, and not evenly stepped, which could fall in with a rhythm of the recording."""
    if len(members) <= at_most:
        return members
    return members[np.sort(np.random.default_rng(0).choice(len(members), at_most, replace=False))]


def profile(segments: Segments, members: np.ndarray) -> Profile:
    features = segments.features[spread_sample(members)]
    power = np.square(features[:, BAND_COLUMNS], dtype=float).reshape(-1, 4, 2).sum(axis=2)
    shares = np.median(ratio(power, power.sum(axis=1, keepdims=True)), axis=0).tolist()
    swing = features[:, COLUMN["positive_peak"]] + features[:, COLUMN["negative_peak"]]
    amplitude, frequency = np.median([swing, features[:, COLUMN["mean_frequency"]]], axis=1).tolist()
    return Profile(amplitude, frequency, dict(zip(("delta", "theta", "alpha", "beta"), shares, strict=True)))


def examples(
    segments: Segments,
    space: np.ndarray,
    weights: np.ndarray | None,
    clustering: Clustering,
    members: np.ndarray,
    count: int,
) -> tuple[list[int], list[int]]:
    """The typical segments, nearest the members' mean, and the doubtful ones, nearest a tie with another cluster."""
    members = spread_sample(members)
    points = space[members]
    centre = np.average(points, axis=0, weights=None if weights is None else weights[members])
    typical = segments.apart_in_time(members[np.square(points - centre).sum(axis=1).argsort()], count)
    if clustering.n_clusters == 1:
        return typical, []
    distances = np.sort([np.linalg.norm(points - each, axis=1) for each in clustering.centres], axis=0)
    by_doubt = members[np.argsort(-ratio(distances[0], distances[1]))]
    return typical, segments.apart_in_time(by_doubt[~np.isin(by_doubt, typical)], count)


def mean_spectrum(recording: Recording, traces: Sequence[Trace], segments: Segments, members: np.ndarray) -> np.ndarray:
    """µV²/Hz at `SPECTRUM_HZ`, over a sample of the members."""
    spectra = []
    for index in spread_sample(members, SPECTRUM_SAMPLE):
        trace = traces[segments.trace[index]]
        excerpts = read_page(recording, [trace], segments.start[index], segments.end[index], ANALYSIS_BAND)
        samples = max(excerpts, key=lambda excerpt: len(excerpt.times)).samples[0]
        padded = max(len(samples), round(PADDED_S * trace.rate))
        power = periodogram(samples - samples.mean(), np.array([len(samples)]), padded)[0]
        density = power * padded / trace.rate
        spectra.append(np.interp(SPECTRUM_HZ, np.fft.rfftfreq(padded, 1 / trace.rate), density, right=0))
    return np.mean(spectra, axis=0)
