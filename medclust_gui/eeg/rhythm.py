"""How rhythmic the EEG is around each segment, and whether that rhythm evolves.

A rhythm is a narrow ridge in the spectrogram, whatever its size. These measures reach over several seconds, so they are
not clustered: they go into the suggested names and the order of the unusual moments.
"""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np

from medclust_gui.eeg.features import BAND_COLUMNS, power_about, ratio
from medclust_gui.eeg.ridges import (
    FRAME_BINS,
    FRAMES,
    NEW_HZ,
    RIDGE_HZ,
    STEP_S,
    WINDOW_S,
    followed,
    frame_powers,
    new_ridges,
    steady_ridges,
)

# Tuned on four children's seizures and two resting adults. Noise reaches CHANCE[0] + CHANCE[1] / √channels, and a
# rhythm exceeds that by the larger of MARGIN[0] and MARGIN[1] / √channels.
CHANCE, MARGIN = (0.10, 0.54), (0.16, 0.45)
NEW_CHANCE, NEW_MARGIN = 0.5, 0.55  # the same for a new ridge
EDGE = 2.0  # times a window's own height, above which its neighbours cannot lift it: they would blur an onset
# A faint line, as from an instrument or the pulse, is no rhythm.
VISIBLE, FAINT_UV = 0.2, 10.0  # the least share of a segment's power in its band, and the least RMS there below alpha
FUNDAMENTAL = 0.6  # a ridge at half the frequency that is this high is the rhythm, and the other its harmonic
EVOLUTION_REACH = 4  # windows on either side
LARGEST_STEP_HZ, LARGEST_STEP = 1.0, 0.15  # a step larger than both, the second a share, is a change to another rhythm
RHYTHMIC, EVOLVING = 1.0, 0.35
ALPHA_HZ = (7.75, 14.5)  # with mu and spindles
ALPHA_BINS = slice(7, 16)
WAXING_SPANS = ((4, 1.45), (9, 1.0))  # windows, and what makes up for the smaller SD of a shorter span
UNKNOWN_WAXING = 0.3  # as of normal alpha


@dataclass(frozen=True, eq=False)
class Rhythm:
    """One value for each segment. A strength is 0 for noise, and `RHYTHMIC` or more for a clear rhythm."""

    own: np.ndarray  # the strength on its own channel
    shared: np.ndarray  # and of what the channels have in common in those seconds
    hertz: np.ndarray  # of the clearest, taking any other before one at the pace of alpha
    evolution: np.ndarray  # the octaves by which that moves steadily within 8 s on either side
    misplaced: np.ndarray  # whether it has the pace of alpha, but is otherwise unlike the normal rhythm

    @classmethod
    def none(cls, count: int) -> "Rhythm":
        zeros = np.zeros(count, np.float32)
        return cls(zeros, zeros, zeros, zeros, np.zeros(count, bool))

    @cached_property
    def strength(self) -> np.ndarray:
        strength: np.ndarray = np.maximum(self.own, self.shared)
        return strength

    @cached_property
    def notable(self) -> np.ndarray:
        """Rhythmic, other than as the normal alpha rhythm is."""
        is_alpha = _at_alpha_pace(self.hertz, self.evolution)
        notable: np.ndarray = (self.strength >= RHYTHMIC) & (self.misplaced | ~is_alpha)
        return notable


class RhythmMeter:
    """Takes the traces one by one, from any thread, and then knows what they share."""

    def __init__(self, stretches: np.ndarray) -> None:
        """`stretches` has a row of true start and end for each."""
        self._starts = stretches[:, 0]
        # A little less, so that no trace's rounded samples fall short of a window.
        self._counts = ((np.diff(stretches).ravel() - 0.1 - WINDOW_S) // STEP_S + 1).clip(0).astype(int)
        self._firsts = np.cumsum(self._counts) - self._counts
        self._total = np.zeros((len(RIDGE_HZ), self._counts.sum()), np.int32)  # whole, so that order cannot matter
        self._traces, self._lock = 0, Lock()

    def add(self, signal: np.ndarray, decorrelated: np.ndarray, stretch_ends: np.ndarray, rate: float) -> np.ndarray:
        """Rows over the windows: the strength, frequency and evolution of the trace's steady ridge, the same of its
        new ridge, and how much its alpha waxes and wanes.
        """
        if not self._counts.any():
            return np.zeros((7, 0), np.float32)
        ridges, powers = (
            np.hstack(
                [
                    measure(piece, rate, count)
                    for piece, count in zip(np.split(samples, stretch_ends[:-1]), self._counts, strict=True)
                    if count
                ]
            )
            for measure, samples in ((steady_ridges, decorrelated), (frame_powers, signal))
        )
        with self._lock:
            self._total += (ridges * 1000).astype(np.int32)
            self._traces += 1
        new, powers = new_ridges(powers), powers.reshape(FRAME_BINS, -1, FRAMES)
        return np.hstack(
            [
                np.vstack([_steady(ridges[:, at], 1), _new(new[:, at], powers[:, at]), _waxing(powers[:, at])])
                for at in self._stretches
            ]
        )

    def of_segments(self, own: list[np.ndarray], middles: list[np.ndarray], features: list[np.ndarray]) -> np.ndarray:
        """A `Rhythm`'s first four rows, and how much alpha waxes and wanes.

        From each trace's result of `add`, and its segments' middles and features.
        """
        mean = self._total.astype(np.float32) / (1000 * self._traces)
        # The last column is for segments whose stretch is shorter than a window.
        shared = np.hstack([*(_steady(mean[:, at], self._traces) for at in self._stretches), np.zeros((3, 1), "f4")])
        columns = []
        for measured, times, described in zip(own, middles, features, strict=True):
            stretch = np.searchsorted(self._starts, times, "right") - 1
            nearest = np.round((times - self._starts[stretch] - WINDOW_S / 2) / STEP_S).astype(int)
            counts = self._counts[stretch]
            window = np.where(counts > 0, self._firsts[stretch] + nearest.clip(0, counts - 1), -1)
            steady, new, waxing = np.split(np.pad(measured, ((0, 0), (0, 1)))[:, window], [3, 6])
            theirs, whole = shared[:, window], np.square(described[:, BAND_COLUMNS]).sum(axis=1)
            for ridge, least in ((steady, VISIBLE * whole), (theirs, 0)):
                ridge[0] *= power_about(described, ridge[1]) >= np.maximum(
                    least, FAINT_UV**2 * (ridge[1] < ALPHA_HZ[0])
                )
            columns.append(np.vstack([_clearest(np.array([steady, new, theirs])), waxing]))
        return np.hstack(columns)

    @property
    def _stretches(self) -> list[slice]:
        """The windows of each that has any."""
        return [slice(first, first + count) for first, count in zip(self._firsts, self._counts, strict=True) if count]


def _at_alpha_pace(hertz: np.ndarray, evolution: np.ndarray) -> np.ndarray:
    return (hertz >= ALPHA_HZ[0]) & (hertz <= ALPHA_HZ[1]) & (evolution < EVOLVING)


def _clearest(rhythms: np.ndarray) -> np.ndarray:
    """A `Rhythm`'s first four rows, from the steady, new and shared ridges: (3, 3, segments).

    Alpha must not hide another rhythm, nor a harmonic the slow one that it belongs to.
    """
    strength, hertz, evolution = rhythms.swapaxes(0, 1)
    is_clear, is_alpha = strength >= RHYTHMIC, _at_alpha_pace(hertz, evolution)
    rank = is_clear * (1 + ~is_alpha + (hertz < NEW_HZ[0]))
    best = (rank + strength / (1 + strength)).argmax(axis=0)[None]
    strength = strength * ~(is_alpha & (is_clear & ~is_alpha).any(axis=0))
    return np.vstack(
        [strength[:2].max(axis=0), strength[2], *(np.take_along_axis(each, best, 0) for each in (hertz, evolution))]
    )


def _steady(ridges: np.ndarray, traces: int) -> np.ndarray:
    total = followed(ridges)
    best, windows = total.argmax(axis=0), np.arange(total.shape[1])
    height = total[best, windows]
    half = np.searchsorted(RIDGE_HZ, RIDGE_HZ[best] / 2)
    is_harmonic = (half > 0) & (total[half, windows] >= FUNDAMENTAL * height) & (RIDGE_HZ[best] < ALPHA_HZ[0])
    chance, margin = CHANCE[0] + CHANCE[1] / traces**0.5, max(MARGIN[0], MARGIN[1] / traces**0.5)
    return _with_evolution((height - chance) / margin, RIDGE_HZ[np.where(is_harmonic, half, best)] - 0.5 / WINDOW_S)


def _new(ridges: np.ndarray, powers: np.ndarray) -> np.ndarray:
    total = np.minimum(followed(ridges), EDGE * ridges)
    best, windows = total.argmax(axis=0), np.arange(total.shape[1])
    near = NEW_HZ[best] + np.arange(-2, 3)[:, None]
    weights = np.square(powers[near, windows].sum(axis=2), dtype=float)
    hertz = ratio((weights * near).sum(axis=0), weights.sum(axis=0)).clip(near[0])
    return _with_evolution((total[best, windows] - NEW_CHANCE) / NEW_MARGIN, hertz)


def _with_evolution(strength: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    steady = follows_on(hertz) & (np.minimum(strength[:-1], strength[1:]) >= RHYTHMIC)
    moved = np.pad(np.concatenate([[0], np.cumsum(np.diff(np.log2(hertz)) * steady)]), EVOLUTION_REACH, "edge")
    evolution = np.abs(moved[2 * EVOLUTION_REACH :] - moved[: len(hertz)]) * (strength >= RHYTHMIC)
    return np.array([strength.clip(0), hertz, evolution], np.float32)


def follows_on(hertz: np.ndarray) -> np.ndarray:
    """Whether each step, from one window to the next, is small enough for one rhythm to make."""
    return np.abs(np.diff(hertz)) <= np.maximum(LARGEST_STEP_HZ, LARGEST_STEP * hertz[1:])


def _waxing(powers: np.ndarray) -> np.ndarray:
    """The SD of the logarithm of the alpha band's amplitude, over the steadiest span that each window lies in."""
    size = np.log(powers[ALPHA_BINS].sum(axis=0, dtype=float) + 1e-9) / 2
    moments, found = (size.mean(axis=1), np.square(size).mean(axis=1)), np.full(len(size), UNKNOWN_WAXING)
    spreads = []
    for windows, factor in WAXING_SPANS:
        if len(size) >= windows:
            mean, square = (np.convolve(each, np.ones(windows) / windows, "valid") for each in moments)
            spread = np.pad(factor * np.sqrt((square - mean**2).clip(0)), windows - 1, "edge")
            spreads += [spread[first:][: len(size)] for first in range(windows)]
    return np.min(spreads, axis=0) if spreads else found
