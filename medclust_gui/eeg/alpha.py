"""Tells a rhythm at the pace of alpha from the normal alpha rhythm.

That is largest behind, alike on both sides, waxes and wanes, and keeps to one pace and roughly one size in a person.
"""

from collections.abc import Sequence

import numpy as np

from medclust_gui.eeg.asymmetry import mirrored_pairs
from medclust_gui.eeg.derivations import Trace
from medclust_gui.eeg.features import BAND_COLUMNS, COLUMN, ratio
from medclust_gui.eeg.rhythm import ALPHA_HZ

PERIOD_S = 10.0  # long enough to even out the waxing and waning of alpha
COLUMNS = slice(COLUMN["theta2"], COLUMN["alpha2"] + 1)  # from 6 Hz, since a rhythm of 8 Hz spills into theta
DOMINATES = 0.5  # of a segment's power, and of a trace's time in a period
BEHIND = ("O", "P", "I", "CB")  # the first letters of the occipital, parietal and posterior temporal sites
GRADIENT = 1.15  # the amplitude behind over that elsewhere: under the least in two adults' alpha
LOPSIDED = 2.5  # times the mirror's amplitude. Clinically, up to twice is normal
ESTABLISHED = 4  # periods of alpha, from which its usual pace and size count as known
OTHER_PACE_HZ = 1.75  # drowsiness slows it by about 1 Hz
OTHER_SIZE, USUAL_SIZE = 1.75, 0.75  # times this quantile of its size
UNVARYING, IN_BURSTS = 0.17, 0.45  # the SD of its logarithm. Normal alpha lies between, and sleep spindles above
LARGER, STEADIER = 1.4, 0.25  # than its median size, and that SD: neither would count alone


def unlike_normal_alpha(
    traces: Sequence[Trace],
    trace: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    features: np.ndarray,
    hertz: np.ndarray,
    waxing: np.ndarray,
    is_own: np.ndarray,
) -> np.ndarray:
    """Whether each segment is mostly such waves, at a time when they are not shown to behave as the normal rhythm does.

    `hertz` is 0 for a segment that has no rhythm, and `is_own` tells a rhythm of its own channel.
    """
    power, seconds = np.square(features[:, COLUMNS]).sum(axis=1), end - start
    peak = features[:, COLUMN["peak_frequency"]]
    power += np.square(features[:, COLUMN["sigma"]]) * ((peak >= ALPHA_HZ[0]) & (peak <= ALPHA_HZ[1]))
    shows = power > DOMINATES * np.square(features[:, BAND_COLUMNS]).sum(axis=1)
    paced = (hertz >= ALPHA_HZ[0]) & (hertz <= ALPHA_HZ[1])
    period = ((start + end) / (2 * PERIOD_S)).astype(int)
    shape = len(traces), period.max() + 1
    cell = np.ravel_multi_index((trace, period), shape)
    whole, shown, energy, rhythmic, cycles = (
        np.bincount(cell, seconds * weights, shape[0] * shape[1]).reshape(shape)
        for weights in (1, shows, power, paced & shows, (paced & shows) * hertz)
    )
    amplitude, lasts = np.sqrt(ratio(energy, whole)), shown > DOMINATES * whole
    is_behind = np.array([any(site.startswith(BEHIND) for site in each.sites) for each in traces])
    behind, elsewhere = amplitude[is_behind].max(axis=0, initial=0), (amplitude * lasts)[~is_behind]
    misplaced = np.tile(behind < GRADIENT * elsewhere.max(axis=0, initial=0), (len(traces), 1))
    for pair in mirrored_pairs(traces):
        for this, other in (map(traces.index, pair), map(traces.index, pair[::-1])):
            misplaced[this] |= lasts[this] & (amplitude[this] > LOPSIDED * amplitude[other])
    normal = is_behind[:, None] & ~misplaced & (rhythmic > DOMINATES * whole)
    found: np.ndarray = misplaced.ravel()[cell]
    if (known := normal.any(axis=0)).sum() >= ESTABLISHED:
        pace = ratio(cycles, rhythmic)
        usual_pace = np.median(pace[np.where(normal, amplitude, 0).argmax(axis=0), np.arange(shape[1])][known])
        is_other = (np.abs(pace - usual_pace) > OTHER_PACE_HZ) | (
            amplitude > OTHER_SIZE * np.quantile(behind[known], USUAL_SIZE)
        )
        found |= (is_other & normal).ravel()[cell]
        is_larger = amplitude > LARGER * np.median(behind[known])
        found |= (is_larger & normal).ravel()[cell] & (waxing < STEADIER)
    return (is_own & (waxing < UNVARYING)) | (shows & found & (waxing < IN_BURSTS))
