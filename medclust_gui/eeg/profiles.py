"""What each cluster is like: its usual features, where it occurs, its spectrum, examples, and a name to suggest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.eeg.events import BACKGROUND
from medclust_gui.eeg.features import BAND_COLUMNS, COLUMN, PADDED_S, periodogram, ratio
from medclust_gui.eeg.filtering import ANALYSIS_BAND
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.pages import read_page
from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.segments import Segments
from medclust_gui.eeg.unusual import RUN, RUN_FROM

STANDARD_NAMES = ("Spike", "Seizure", "Eye", "Muscle", "Alpha", "Slow waves", "Artefact", BACKGROUND)
SAMPLE = 2000  # segments of a cluster: enough for a median
SPECTRUM_SAMPLE = 80
SPECTRUM_HZ = np.arange(0.5, 40.01, 0.25)
FLAT_UV = 1.0


@dataclass(frozen=True)
class Profile:
    amplitude: float  # median peak to peak, µV
    frequency: float  # median of the mean frequency, Hz
    slow: float  # median shares of the power: below 4 Hz, 8 to 13 Hz, above 18 Hz
    alpha: float
    fast: float


def spread_sample(members: np.ndarray, at_most: int = SAMPLE) -> np.ndarray:
    """Seeded, and not evenly stepped, which could fall in with a rhythm of the recording."""
    if len(members) <= at_most:
        return members
    return members[np.sort(np.random.default_rng(0).choice(len(members), at_most, replace=False))]


def profile(segments: Segments, members: np.ndarray) -> Profile:
    features = segments.features[spread_sample(members)]
    power = features[:, BAND_COLUMNS].astype(float) ** 2
    shares = [ratio(power[:, bands].sum(axis=1), power.sum(axis=1)) for bands in ([0, 1], [4, 5], [7])]
    swing = features[:, COLUMN["positive_peak"]] + features[:, COLUMN["negative_peak"]]
    return Profile(*np.median([swing, features[:, COLUMN["mean_frequency"]], *shares], axis=1).tolist())


def suggest_names(
    segments: Segments, traces: Sequence[Trace], prominence: np.ndarray, labels: np.ndarray, count: int
) -> tuple[str, ...]:
    """Descriptions only. Whether a cluster is a seizure or a spike is for the expert to say."""
    usual = profile(segments, np.arange(len(segments)))
    at_forehead = np.array([any(site.startswith(("FP", "AF")) for site in trace.sites) for trace in traces])
    is_frontal = at_forehead[segments.trace]
    names = []
    for cluster in range(count):
        members = np.flatnonzero(labels == cluster)
        if not len(members):
            names.append(BACKGROUND)
            continue
        frontal = is_frontal[members].mean() >= max(0.4, 2 * is_frontal.mean())
        names.append(_name(profile(segments, members), usual, frontal, float(np.median(prominence[members]))))
    return tuple(names)


def _name(found: Profile, usual: Profile, frontal: bool, prominence: float) -> str:
    size = found.amplitude / max(usual.amplitude, FLAT_UV)
    rules = {
        "Flat": found.amplitude < FLAT_UV,
        "Eye": frontal and found.slow > 0.5 and size > 1.5,
        "Muscle": found.fast > 0.4 and size > 1.2,
        RUN: prominence >= RUN_FROM,
        "Alpha": found.alpha > 0.45,
        "Slow waves": found.slow > 0.6 and size > 1.5,
        "High voltage": size > 2,
        "Low voltage": size < 0.5,
    }
    return next((name for name, holds in rules.items() if holds), BACKGROUND)


def channel_shares(segments: Segments, members: np.ndarray) -> dict[int, float]:
    """For each analysed trace, the share of its time that the members take."""
    taken = np.bincount(segments.trace[members], segments.duration[members], max(segments.rows) + 1)
    return {trace: float(taken[trace] / segments.duration[rows].sum()) for trace, rows in segments.rows.items()}


def examples(
    segments: Segments, space: np.ndarray, clustering: Clustering, members: np.ndarray, count: int
) -> tuple[list[int], list[int]]:
    """The typical segments, nearest the members' mean, and the doubtful ones, nearest a tie with another cluster."""
    members = spread_sample(members)
    points = space[members]
    typical = segments.apart_in_time(members[np.square(points - points.mean(axis=0)).sum(axis=1).argsort()], count)
    if clustering.n_clusters == 1:
        return typical, []
    distances = np.sort([np.linalg.norm(points - centre, axis=1) for centre in clustering.centres], axis=0)
    by_doubt = members[np.argsort(-ratio(distances[0], distances[1]))]
    return typical, segments.apart_in_time(by_doubt[~np.isin(by_doubt, typical)], count)


def mean_spectrum(recording: Recording, traces: Sequence[Trace], segments: Segments, members: np.ndarray) -> np.ndarray:
    """µV²/Hz at `SPECTRUM_HZ`, over a sample of the members."""
    spectra = []
    for index in spread_sample(members, SPECTRUM_SAMPLE):
        trace = traces[segments.trace[index]]
        strips = read_page(recording, [trace], segments.start[index], segments.end[index], ANALYSIS_BAND)
        samples = max(strips, key=lambda strip: len(strip.times)).samples[0]
        padded = max(len(samples), round(PADDED_S * trace.rate))
        power = periodogram(samples - samples.mean(), np.array([len(samples)]), padded)[0]
        density = power * padded / trace.rate
        spectra.append(np.interp(SPECTRUM_HZ, np.fft.rfftfreq(padded, 1 / trace.rate), density, right=0))
    return np.mean(spectra, axis=0)
