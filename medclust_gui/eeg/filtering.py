"""Zero-phase filters, applied by FFT a block at a time. No filter reaches across a gap in the recording."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

NOTCH_WIDTH_HZ = 1.6  # either way. Its floor is flat, because the mains wanders by a few tenths of a hertz
MIN_MARGIN_S = 1.0
HUM_FIT_S = 0.1  # whole cycles at 50 and at 60 Hz


class Response(Protocol):
    @property
    def margin_s(self) -> float:
        """How far the answer to one sample reaches."""

    def gain(self, frequencies: np.ndarray) -> np.ndarray: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class Band:
    """The gain is that of Butterworth filters run forward and back: one half at each edge. None turns a part off."""

    low: float | None = None
    high: float | None = None
    notch: float | None = None
    high_order: int = 2  # gentle, because a steep edge rings after every spike

    @property
    def margin_s(self) -> float:
        return max(MIN_MARGIN_S, 1.5 / self.low if self.low else 0)

    def in_words(self, rate: float) -> str:
        """Only what has an effect on a trace of this sampling rate."""
        parts = [f"low-frequency filter {self.low:g} Hz" if self.low else "no low-frequency filter"]
        if self.high and self.high < rate / 2:
            parts.append(f"high-frequency filter {self.high:g} Hz")
        else:
            parts.append(f"nothing above {rate / 2:g} Hz (half the sampling rate)")
        parts.append(f"notch at {self.notch:g} Hz" if self.notch and self.notch <= rate / 2 else "no notch")
        return ", ".join(parts)

    def gain(self, frequencies: np.ndarray) -> np.ndarray:
        gain = np.ones(len(frequencies))
        if self.low:
            gain *= frequencies**4 / (frequencies**4 + self.low**4)
        if self.high:
            gain /= 1 + (frequencies / self.high) ** (2 * self.high_order)
        if self.notch:  # and its harmonics
            nearest = self.notch * np.round(frequencies / self.notch).clip(1)
            gain *= 1 - np.exp(-0.5 * ((frequencies - nearest) / NOTCH_WIDTH_HZ) ** 4)
        return gain


# Steep enough at the top to make dropping samples safe.
ANALYSIS_BAND = Band(0.5, 40.0, high_order=12)


def filtered(
    read: Callable[[int, int], np.ndarray], stretch: range, wanted: range, rate: float, band: Response, step: int = 1
) -> np.ndarray:
    """Every `step`th of the `wanted` samples, filtered as part of their whole `stretch`, whose ends are mirrored.

    `read(first, end)` gives (traces, samples). With a `step`, the band must end below the lower Nyquist frequency.
    The result has no defined offset.
    """
    margin = -(-round(band.margin_s * rate) // step)
    kept = -(-len(wanted) // step)
    length = _quick_length(kept + 2 * margin)
    first = wanted.start - margin * step
    end = first + length * step
    samples = read(max(first, stretch.start), min(end, stretch.stop))
    samples = samples - samples[:, :1]  # an amplifier's offset would use up the precision of float32
    if first < stretch.start or end > stretch.stop:
        before, after = max(stretch.start - first, 0), max(end - stretch.stop, 0)
        samples = np.pad(samples, ((0, 0), (before, after)), "reflect")
        if isinstance(band, Band) and band.notch and len(stretch) > HUM_FIT_S * rate:
            _continue_hum(samples, before, band.notch, rate)
            _continue_hum(samples[:, ::-1], after, band.notch, rate)
    # With any other `norm`, NumPy computes in double precision.
    spectrum = np.fft.rfft(samples, norm="forward")[:, : length // 2 + 1]
    spectrum *= _gains(band, length, rate / step)
    return np.fft.irfft(spectrum, length)[:, margin : margin + kept]


def _continue_hum(samples: np.ndarray, mirrored: int, hertz: float, rate: float) -> None:
    """Mirroring turns the hum's sine part over, and a notch rings at such a break. This turns it back, in place."""
    if mirrored:
        fitted = round(HUM_FIT_S * rate)
        phase = 2 * np.pi * hertz / rate * np.arange(-mirrored, fitted)
        inside = phase[mirrored:]
        terms = np.column_stack([np.sin(inside), np.cos(inside), np.ones(fitted), inside])
        sine = samples[:, mirrored : mirrored + fitted] @ np.linalg.pinv(terms, rtol=1e-6)[0]
        samples[:, :mirrored] += 2 * np.outer(sine, np.sin(phase[:mirrored]))


@lru_cache(maxsize=16)
def _gains(band: Response, length: int, rate: float) -> np.ndarray:
    return (band.gain(np.fft.rfftfreq(length, 1 / rate)) * length).astype(np.float32)


def _quick_length(at_least: int) -> int:
    """A length with only small prime factors."""
    return min(odd << ((at_least - 1) // odd).bit_length() for odd in (1, 3, 5, 9, 15, 25, 45))
