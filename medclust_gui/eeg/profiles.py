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
from medclust_gui.eeg.scaling import PROMINENT
from medclust_gui.eeg.segments import Segments
from medclust_gui.eeg.unusual import RUN

STANDARD_NAMES = ("Spike", "Seizure", "Eye", "Muscle", "Alpha", "Slow waves", "Artefact", BACKGROUND)
SAMPLE = 2000  # segments of a cluster: enough for a median
SPECTRUM_SAMPLE = 80
SPECTRUM_HZ = np.arange(0.5, 40.01, 0.25)
FLAT_UV, HIGH_UV = 1.0, 120.0
RUN_SHARE = 0.15  # three channels of twenty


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
        # A focal event draws in the quiet channels of its time, which must not make it pass for background.
        prominent = members[prominence[members] >= PROMINENT]
        is_run = len(prominent) >= RUN_SHARE * len(members) and profile(segments, prominent).amplitude > usual.amplitude
        names.append(_name(profile(segments, prominent if is_run else members), usual, frontal, is_run))
    return tuple(names)


def _name(found: Profile, usual: Profile, frontal: bool, is_run: bool) -> str:
    size = found.amplitude / max(usual.amplitude, FLAT_UV)
    rhythm = next((band for band, share in found.shares.items() if share > 0.5), "mixture")
    alpha = found.shares["alpha"] > 0.45
    rules = {
        "Flat": found.amplitude < FLAT_UV,
        "Eye": frontal and found.shares["delta"] > 0.5 and size > 1.5,
        "Muscle": found.shares["beta"] > 0.45 and size > 1.2,
        RUN: is_run and (size > 3 or not alpha),
        "Alpha": alpha,
        # In µV too, because in a recording that is mostly seizure, seizure is what is usual.
        f"High-voltage {rhythm}": found.amplitude > HIGH_UV,
        f"Larger {rhythm}": size > 1.5,
        "Low voltage": size < 0.5,
    }
    return next((name for name, holds in rules.items() if holds), BACKGROUND)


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
        strips = read_page(recording, [trace], segments.start[index], segments.end[index], ANALYSIS_BAND)
        samples = max(strips, key=lambda strip: len(strip.times)).samples[0]
        padded = max(len(samples), round(PADDED_S * trace.rate))
        power = periodogram(samples - samples.mean(), np.array([len(samples)]), padded)[0]
        density = power * padded / trace.rate
        spectra.append(np.interp(SPECTRUM_HZ, np.fft.rfftfreq(padded, 1 / trace.rate), density, right=0))
    return np.mean(spectra, axis=0)
