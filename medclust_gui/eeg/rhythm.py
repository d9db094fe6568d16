"""How rhythmic the EEG is around each segment, and whether that rhythm evolves.

A rhythm is a narrow ridge in the spectrogram, whatever its size. These measures reach over several seconds, so they are
not clustered: they go into the suggested names and the order of the unusual moments.
"""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medclust_gui.eeg.features import BAND_COLUMNS, BANDS

WORKING_RATE = 50.0  # Hz, at least
WINDOW_S, STEP_S = 4.0, 2.0
RIDGE_HZ = np.arange(1.25, 14.1, 1 / WINDOW_S)
SIDE_BINS = 3  # from a ridge to the valleys that it is compared with
REACH = 2  # windows on either side through which a ridge is followed, by one bin a step at most
BLOCK = 2**11  # windows
# Tuned on four children's seizures and two resting adults. Noise reaches CHANCE[0] + CHANCE[1] / √channels, and a
# rhythm exceeds that by the larger of MARGIN[0] and MARGIN[1] / √channels.
CHANCE, MARGIN = (0.10, 0.54), (0.16, 0.45)
VALLEY_FLOOR = 0.002  # of the window's power: an emptied band makes no ridge
VISIBLE = 0.2  # of a segment's power must lie in its rhythm's band, or a faint line from an instrument would count
FUNDAMENTAL = 0.6  # a ridge at half the frequency that is this high is the rhythm, and the other its harmonic
EVOLUTION_REACH, LARGEST_STEP_HZ = 4, 1.0  # windows on either side; a larger step is a change to another rhythm
RHYTHMIC, EVOLVING = 1.0, 0.35
ALPHA_HZ = (7.75, 14.5)  # with mu and spindles


@dataclass(frozen=True, eq=False)
class Rhythm:
    """One value for each segment. A strength is 0 for noise, and `RHYTHMIC` or more for a clear rhythm."""

    own: np.ndarray  # the strength on its own channel
    shared: np.ndarray  # and of what the channels have in common in those seconds
    hertz: np.ndarray  # of the stronger of the two
    evolution: np.ndarray  # the octaves by which that moves steadily within 8 s on either side
    misplaced: np.ndarray  # whether it has the pace of alpha, but not its place on the head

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
        is_alpha = (self.hertz >= ALPHA_HZ[0]) & (self.hertz <= ALPHA_HZ[1]) & (self.evolution < EVOLVING)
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

    def add(self, signal: np.ndarray, stretch_ends: np.ndarray, rate: float) -> np.ndarray:
        """The trace's own strength, frequency and evolution: (3, windows)."""
        pieces = zip(np.split(signal, stretch_ends[:-1]), self._counts, strict=True)
        ridges = np.hstack(
            [self._total[:, :0], *(_ridges(piece, rate, count) for piece, count in pieces if count)],
            dtype=np.float32,
            casting="unsafe",
        )
        with self._lock:
            self._total += (ridges * 1000).astype(np.int32)
            self._traces += 1
        return self._followed(ridges, 1)

    def of_segments(self, own: list[np.ndarray], middles: list[np.ndarray], features: list[np.ndarray]) -> np.ndarray:
        """A `Rhythm`'s first four rows, from each trace's result of `add` and its segments' middles and features."""
        shared = self._followed(self._total.astype(np.float32) / (1000 * self._traces), self._traces)
        shared, columns = np.pad(shared, ((0, 0), (0, 1))), []
        for measured, times, described in zip(own, middles, features, strict=True):
            stretch = np.searchsorted(self._starts, times, "right") - 1
            nearest = np.round((times - self._starts[stretch] - WINDOW_S / 2) / STEP_S).astype(int)
            counts = self._counts[stretch]
            window = np.where(counts > 0, self._firsts[stretch] + nearest.clip(0, counts - 1), -1)
            mine, theirs = np.pad(measured, ((0, 0), (0, 1)))[:, window], shared[:, window]
            power = np.square(described[:, BAND_COLUMNS])
            band = np.searchsorted([low for low, _ in BANDS.values()], mine[1], "right").clip(1) - 1
            mine[0] *= power[np.arange(len(band)), band] >= VISIBLE * power.sum(axis=1)
            columns.append(np.vstack([mine[0], theirs[0], np.where(mine[0] > theirs[0], mine[1:], theirs[1:])]))
        return np.hstack(columns)

    def _followed(self, ridges: np.ndarray, traces: int) -> np.ndarray:
        found = np.zeros((3, ridges.shape[1]), np.float32)
        chance, margin = CHANCE[0] + CHANCE[1] / traces**0.5, max(MARGIN[0], MARGIN[1] / traces**0.5)
        for first, count in zip(self._firsts[self._counts > 0], self._counts[self._counts > 0], strict=True):
            height, hertz = _best_ridge(ridges[:, first : first + count])
            strength = ((height - chance) / margin).clip(0)
            found[:, first : first + count] = strength, hertz, _evolution(strength, hertz)
        return found


def _ridges(signal: np.ndarray, rate: float, count: int) -> np.ndarray:
    """(frequencies, windows): the logarithm of each frequency's power over the higher valley beside it, at least 0."""
    pooled = max(int(rate // WORKING_RATE), 1)
    coarse = np.sum([signal[offset : len(signal) // pooled * pooled : pooled] for offset in range(pooled)], axis=0)
    length = round(WINDOW_S * rate / pooled)
    windows = sliding_window_view(np.diff(coarse), length)  # slopes, to level the spectrum
    starts = np.round(np.arange(count) * STEP_S * rate / pooled).astype(int).clip(0, len(windows) - 1)
    taper = np.sin(np.pi / 2 * (4 * np.minimum(*(np.linspace(0, 1, length)[::way] for way in (1, -1)))).clip(0, 1)) ** 2
    lowest, bins = round(RIDGE_HZ[0] * WINDOW_S), len(RIDGE_HZ)
    found = np.empty((bins, count), np.float32)
    for first in range(0, count, BLOCK):
        spectra = np.fft.rfft(windows[starts[first : first + BLOCK]] * taper.astype(np.float32), norm="forward")
        power = np.square(np.abs(np.ascontiguousarray(spectra[:, : lowest + bins + 6 * SIDE_BINS].T)))
        pairs = power[:-1] + power[1:]  # row k is bins k and k + 1
        threes = pairs[:-1] + power[2:]
        below, above = (threes[lowest - 1 + side :][:bins] for side in (-SIDE_BINS, SIDE_BINS))
        valley = np.maximum(below, above) / 3 + VALLEY_FLOOR * power[lowest - 1 :].sum(axis=0) + 1e-30
        found[:, first : first + BLOCK] = np.log(np.maximum(pairs[lowest - 1 :][:bins] / 2 / valley, 1))
    return found


def _best_ridge(ridges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean height and the frequency of the highest path through each window and those around it."""
    count = ridges.shape[1]
    # Beyond the ends, the mean of what is there: mirrored windows would count one chance peak twice.
    padded = np.pad(ridges, ((0, 0), (REACH, REACH)), "mean", stat_length=REACH + 1)
    total = ridges.copy()
    for direction in (-1, 1):
        path = np.zeros_like(ridges)
        for distance in range(REACH, 0, -1):
            reached = path + padded[:, REACH + direction * distance :][:, :count]
            np.maximum(reached[:-1], reached[1:], out=path[:-1])
            path[-1] = reached[-1]
            np.maximum(path[1:], reached[:-1], out=path[1:])
        total += path
    best, windows = total.argmax(axis=0), np.arange(count)
    height = total[best, windows]
    half = np.searchsorted(RIDGE_HZ, RIDGE_HZ[best] / 2)
    is_harmonic = (half > 0) & (total[half, windows] >= FUNDAMENTAL * height) & (RIDGE_HZ[best] < ALPHA_HZ[0])
    return height / (2 * REACH + 1), RIDGE_HZ[np.where(is_harmonic, half, best)] - 0.5 / WINDOW_S


def _evolution(strength: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    steady = (np.abs(np.diff(hertz)) <= LARGEST_STEP_HZ) & (np.minimum(strength[:-1], strength[1:]) >= RHYTHMIC)
    moved = np.pad(np.concatenate([[0], np.cumsum(np.diff(np.log2(hertz)) * steady)]), EVOLUTION_REACH, "edge")
    evolution: np.ndarray = np.abs(moved[2 * EVOLUTION_REACH :] - moved[: len(hertz)]) * (strength >= RHYTHMIC)
    return evolution
