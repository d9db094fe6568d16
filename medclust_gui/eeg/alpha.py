"""Tells a rhythm at the pace of alpha from the normal alpha rhythm, which is largest behind and alike on both sides."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.eeg.asymmetry import mirrored_pairs
from medclust_gui.eeg.derivations import Trace
from medclust_gui.eeg.features import BAND_COLUMNS, COLUMN, ratio

PERIOD_S = 10.0  # long enough to even out the waxing and waning of alpha
COLUMNS = slice(COLUMN["theta2"], COLUMN["alpha2"] + 1)  # from 6 Hz, since a rhythm of 8 Hz spills into theta
DOMINATES = 0.5  # of a segment's power, and of a trace's time in a period
BEHIND = ("O", "P", "I", "CB")  # the first letters of the occipital, parietal and posterior temporal sites
GRADIENT = 1.15  # the amplitude behind over that elsewhere: under the least in two adults' alpha
LOPSIDED = 2.5  # times the mirror's amplitude. Clinically, up to twice is normal


def misplaced_alpha(
    traces: Sequence[Trace], trace: np.ndarray, start: np.ndarray, end: np.ndarray, features: np.ndarray
) -> np.ndarray:
    """Whether each segment is mostly such waves, at a time when they are not shown to lie as the normal rhythm does."""
    power, seconds = np.square(features[:, COLUMNS]).sum(axis=1), end - start
    shows = power > DOMINATES * np.square(features[:, BAND_COLUMNS]).sum(axis=1)
    period = ((start + end) / (2 * PERIOD_S)).astype(int)
    shape = len(traces), period.max() + 1
    cell = np.ravel_multi_index((trace, period), shape)
    whole, shown, energy = (
        np.bincount(cell, seconds * weights, shape[0] * shape[1]).reshape(shape) for weights in (1, shows, power)
    )
    amplitude, lasts = np.sqrt(ratio(energy, whole)), shown > DOMINATES * whole
    is_behind = np.array([any(site.startswith(BEHIND) for site in each.sites) for each in traces])
    behind, elsewhere = amplitude[is_behind].max(axis=0, initial=0), (amplitude * lasts)[~is_behind]
    misplaced = np.tile(behind < GRADIENT * elsewhere.max(axis=0, initial=0), (len(traces), 1))
    for pair in mirrored_pairs(traces):
        for this, other in (map(traces.index, pair), map(traces.index, pair[::-1])):
            misplaced[this] |= lasts[this] & (amplitude[this] > LOPSIDED * amplitude[other])
    found: np.ndarray = shows & misplaced.ravel()[cell]
    return found
