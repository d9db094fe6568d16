"""How far the sharpest wave of each segment stands out from what surrounds it.

The 24 features average over a segment, so a spike of 70 ms barely moves them. This is a matched filter for such a
wave, weighted against the channel's own spectrum so that its usual rhythms count for little. `decorrelated` does the
same across the head, for what the channels usually share: blinks, pulse and the noise of the reference.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medclust_gui.eeg.features import ratio, window_spectra

SPIKE_S = 0.07  # where spikes end and sharp waves begin; the filter answers to both
PASSED_HZ = (1.0, 40.0)
SPECTRUM_S, SPECTRUM_WINDOWS = 0.5, 400
STEP_S = 0.125  # the surroundings are measured in steps of this length
NEAR, FAR = 1, 8  # steps: from beyond the wave itself out to a second
ROW, ROWS = 2**11, 32  # samples, and rows at a time: many short FFTs are three times as quick as a long one
SHARED_SAMPLES = 20_000  # from which to learn what the channels share
FLOOR = 0.1  # of the usual power: keeps an emptied band, or the difference of two equal channels, from being blown up


@dataclass(frozen=True, eq=False)
class _Matched:
    frequencies: np.ndarray
    background: np.ndarray

    def gain(self, frequencies: np.ndarray) -> np.ndarray:
        triangle = np.sinc(self.frequencies * SPIKE_S / 2) ** 2
        passed = (self.frequencies > PASSED_HZ[0]) & (self.frequencies < PASSED_HZ[1])
        background = self.background + FLOOR * np.median(self.background[passed])
        gain = ratio(triangle * passed, background)
        return np.interp(frequencies, self.frequencies, gain / (gain.max() or 1))


def decorrelated(signals: np.ndarray) -> np.ndarray:
    """Mixed so that their slopes are usually uncorrelated, with each as near to its own channel as can be (ZCA)."""
    at = np.linspace(1, signals.shape[1] - 1, SHARED_SAMPLES).astype(int)
    slopes = (signals[:, at] - signals[:, at - 1]).astype(float)
    size = np.square(slopes).sum(axis=0)
    slopes = slopes[:, size <= np.quantile(size, 0.99)]  # one jolt of a cable must not decide what is usual
    scales = ratio(np.ones(len(slopes)), np.linalg.norm(slopes, axis=1))
    variances, axes = np.linalg.eigh(slopes @ slopes.T * np.outer(scales, scales))
    return (axes / np.sqrt(variances + FLOOR) @ axes.T * scales).astype(signals.dtype) @ signals


def sharpness(signal: np.ndarray, stretch_ends: np.ndarray, borders: np.ndarray, rate: float) -> np.ndarray:
    """Per segment, the filter's largest answer over its RMS in the second on either side. Background stays under 5."""
    found = np.zeros(len(borders) - 1, np.float32)
    step = round(STEP_S * rate)
    stretches = [range(first, end) for first, end in zip([0, *stretch_ends[:-1]], stretch_ends, strict=True)]
    stretches = [stretch[: len(stretch) // step * step] for stretch in stretches if len(stretch) > FAR * step]
    if not stretches:
        return found
    response = _Matched(*_background(signal, rate))
    measured = [_measure(signal, stretch, response, rate, step) for stretch in stretches]
    place, height, surroundings = map(np.concatenate, zip(*measured, strict=True))
    # A lull makes no spike of an ordinary wave. Time with no signal at all says nothing of what is usual.
    usual = np.median(surroundings[surroundings >= 1e-3 * np.quantile(surroundings, 0.95)])
    contrast = ratio(height, np.sqrt(np.maximum(surroundings, usual))).astype(np.float32)
    np.maximum.at(found, np.searchsorted(borders, place, "right") - 1, contrast)
    return found


def _background(signal: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    length = round(SPECTRUM_S * rate)
    windows = signal[: len(signal) // length * length].reshape(-1, length)
    frequencies, power = window_spectra(windows[:: -(-len(windows) // SPECTRUM_WINDOWS)], rate)
    total = power.sum(axis=1)
    return frequencies, power[total <= np.quantile(total, 0.95)].mean(axis=0)


def _measure(signal: np.ndarray, stretch: range, response: _Matched, rate: float, step: int) -> tuple[np.ndarray, ...]:
    """For each step of the stretch: where the answer peaks, how high, and its mean square round about."""
    margin = round(SPECTRUM_S * rate)
    kept = (ROW - 2 * margin) // step * step
    padded = np.pad(signal[stretch.start : stretch.stop], (margin, ROW), "reflect")
    rows = sliding_window_view(padded, ROW)[: len(stretch) : kept]
    gain, parts = (response.gain(np.fft.rfftfreq(ROW, 1 / rate)) * ROW).astype(np.float32), []
    for first in range(0, len(rows), ROWS):
        # With any other `norm`, NumPy computes in double precision.
        waves = np.fft.irfft(np.fft.rfft(rows[first : first + ROWS], norm="forward") * gain)
        answer = np.abs(waves[:, margin : margin + kept]).reshape(-1, step)[: (len(stretch) - first * kept) // step]
        peak = answer.argmax(axis=1) + np.arange(len(answer)) * step
        place = stretch.start + first * kept + peak
        parts.append((place, answer.ravel()[peak], np.einsum("ij,ij->i", answer, answer) / step))
    place, height, energy = map(np.concatenate, zip(*parts, strict=True))
    ring = (np.abs(np.arange(-FAR, FAR + 1)) > NEAR) / (2 * (FAR - NEAR))
    height[: NEAR + 1] = height[-NEAR - 1 :] = 0  # a mirrored end is a cusp
    return place, height, np.convolve(np.pad(energy, FAR, "reflect"), ring, "valid")
