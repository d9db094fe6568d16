"""Narrow ridges in the spectrogram of one trace, every 2 s: those of any rhythm, and those of one that is new to it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WINDOW_S, STEP_S = 4.0, 2.0
WORKING_RATE = 50.0  # Hz, at least
RIDGE_HZ = np.arange(1.25, 14.1, 1 / WINDOW_S)
SIDE_BINS = 3  # from a ridge to the valleys that it is compared with
VALLEY_FLOOR = 0.002  # of the window's power: an emptied band makes no ridge
REACH = 2  # windows on either side through which a ridge is followed, by one bin a step at most
BLOCK = 2**11  # windows
FRAMES = 3  # of 1 s in each step. They follow a rhythm that is too fast, or changes too quickly, for a window
NEW_HZ = np.arange(5, 27)
NEW_SIDE_HZ = 4
FRAME_BINS = NEW_HZ[-1] + NEW_SIDE_HZ + 2
USUAL, USUAL_FRAMES = 0.4, 1500  # the quantile of a trace's frames, of which so many are enough
FAST_HZ = 14
FLAT_POWER, FAINT_POWER = 1e-3, 5.0  # µV²


def steady_ridges(signal: np.ndarray, rate: float, count: int) -> np.ndarray:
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


def frame_powers(signal: np.ndarray, rate: float, count: int) -> np.ndarray:
    """(`FRAME_BINS`, frames): µV² at each whole hertz from 0, in the frames about the middle of each window."""
    length = round(rate)
    middles = (WINDOW_S - STEP_S) / 2 + (np.arange(count * FRAMES) + 0.5) * STEP_S / FRAMES
    starts, frames = np.round((middles - 0.5) * rate).astype(int), sliding_window_view(signal, length)
    # A product with the few sines that are wanted is quicker than an FFT.
    waves = np.exp(2j * np.pi * np.outer(np.arange(FRAME_BINS), np.arange(length) / rate)) * np.hanning(length)
    waves *= (np.arange(FRAME_BINS) < rate / 2)[:, None] * 2.3 / length
    basis = np.vstack([waves.real, waves.imag]).astype(np.float32)
    found = np.empty((FRAME_BINS, len(starts)), np.float32)
    for first in range(0, len(starts), BLOCK):
        squares = np.square(basis @ frames[starts[first : first + BLOCK]].T)
        np.add(squares[:FRAME_BINS], squares[FRAME_BINS:], out=found[:, first : first + BLOCK])
    return found


def new_ridges(powers: np.ndarray) -> np.ndarray:
    """(`NEW_HZ`, windows): the logarithm of the power over the trace's usual, less any rise beside it, as of muscle."""
    some = powers[:, :: -(-powers.shape[1] // USUAL_FRAMES)]
    live = some[:, some.sum(axis=0) > FLAT_POWER]
    usual = np.quantile(live, USUAL, axis=1, keepdims=True) if live.size else np.zeros((len(powers), 1))
    # A large line above alpha is never usual, though it last throughout.
    fast = np.arange(FAST_HZ, NEW_HZ[-1] + 1)
    beside = np.maximum(usual[fast - NEW_SIDE_HZ], usual[fast + NEW_SIDE_HZ])
    usual[fast] = np.minimum(usual[fast], np.maximum(2 * beside, FAINT_POWER))
    scale = (0.5 / (usual + VALLEY_FLOOR / 10 * usual.sum() + FLAT_POWER)).astype(np.float32)
    found = np.empty((len(NEW_HZ), powers.shape[1] // FRAMES), np.float32)
    for first in range(0, found.shape[1], BLOCK):
        rise = powers[:, FRAMES * first : FRAMES * (first + BLOCK)] * scale
        threes = rise[:-2] + rise[1:-1] + rise[2:]  # row k is about k + 1 Hz
        peak, below, above = (threes[NEW_HZ[0] - 1 + side :][: len(NEW_HZ)] for side in (0, -NEW_SIDE_HZ, NEW_SIDE_HZ))
        height = np.log(np.maximum(peak / np.maximum((below + above) / 2, 3), 1))
        found[:, first : first + BLOCK] = sum(height[:, at::FRAMES] for at in range(FRAMES)) / FRAMES
    return found


def followed(ridges: np.ndarray) -> np.ndarray:
    """The mean height of the highest path through each frequency of each window, and the windows around it."""
    count = ridges.shape[1]
    # Beyond the ends, the mean of what is there: mirrored windows would count one chance peak twice.
    before, after = (part.mean(axis=1, keepdims=True) for part in (ridges[:, : REACH + 1], ridges[:, -REACH - 1 :]))
    padded = np.hstack([*[before] * REACH, ridges, *[after] * REACH])
    total = ridges.copy()
    for direction in (-1, 1):
        path = np.zeros_like(ridges)
        for distance in range(REACH, 0, -1):
            reached = path + padded[:, REACH + direction * distance :][:, :count]
            np.maximum(reached[:-1], reached[1:], out=path[:-1])
            path[-1] = reached[-1]
            np.maximum(path[1:], reached[:-1], out=path[1:])
        total += path
    total /= 2 * REACH + 1
    return total
