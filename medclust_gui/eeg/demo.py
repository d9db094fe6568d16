"""A generated recording whose every event is known. It comes from no person."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.eeg.channels import Stated, describe_channels
from medclust_gui.eeg.recording import Annotation, Recording, Stretch

RATE = 256.0
# Seen from above, nose up: x to the patient's right, y to the front, in head radii.
POSITIONS = {
    **{"Fp1": (-0.31, 0.95), "F7": (-0.81, 0.59), "T3": (-1.0, 0.0), "T5": (-0.81, -0.59), "O1": (-0.31, -0.95)},
    **{"F3": (-0.41, 0.51), "C3": (-0.5, 0.0), "P3": (-0.41, -0.51), "Fz": (0.0, 0.5), "Cz": (0.0, 0.0)},
    **{"Pz": (0.0, -0.5), "F4": (0.41, 0.51), "C4": (0.5, 0.0), "P4": (0.41, -0.51), "Fp2": (0.31, 0.95)},
    **{"F8": (0.81, 0.59), "T4": (1.0, 0.0), "T6": (0.81, -0.59), "O2": (0.31, -0.95)},
}
SECONDS = 600
SEIZURE = (372.0, 30.0)  # onset and duration, over the left temporal region
SPIKES = (6.3, 47.8, 133.1, 188.6, 251.4, 318.9, 471.2, 566.7)  # at the left front of the temple
EYES_CLOSED = ((60.0, 110.0), (220.0, 80.0), (480.0, 70.0))
CHEWING = ((28.0, 5.0), (196.0, 7.0), (335.0, 4.0), (440.0, 6.0))
LEFT_TEMPLE = (-0.95, 0.25)


@one_blas_thread()
def demo_recording() -> Recording:
    """Ten minutes with a focal seizure, spikes, steady slowing in the same place, alpha, blinks and chewing."""
    rng = np.random.default_rng(0)
    time = np.arange(int(SECONDS * RATE)) / RATE
    closed = _during(time, EYES_CLOSED)
    blinks = [at for at in np.cumsum(rng.uniform(2, 8, SECONDS // 6)) if not closed[int(at * RATE)]]
    alpha = closed * (1 + 0.3 * _noise(rng, 0.05, 0.6)) * np.sin(2 * np.pi * 10 * time + _noise(rng, 0.05, 0.5))
    sources = [
        *((7 * _noise(rng, 0.5, 45, slope=0.6), place, 0.3) for place in POSITIONS.values()),
        (45 * alpha, (0.0, -1.0), 0.5),
        (20 * _noise(rng, 1.5, 3.5), LEFT_TEMPLE, 0.4),
        (190 * _pulses(time, blinks, 0.09), (0.0, 1.15), 0.42),
        (-130 * _pulses(time, SPIKES, 0.016) - 45 * _pulses(time, np.add(SPIKES, 0.19), 0.07), LEFT_TEMPLE, 0.4),
        (_seizure(time), LEFT_TEMPLE, 0.65),
        *((45 * _during(time, CHEWING) * _noise(rng, 18, 90), (side, 0.2), 0.45) for side in (-1, 1)),
    ]
    places = np.array(list(POSITIONS.values()))
    fields = [np.exp(-0.5 * np.square((places - centre) / reach).sum(axis=1)) for _, centre, reach in sources]
    scalp = np.array(fields, np.float32).T @ np.array([wave for wave, _, _ in sources], np.float32)
    beats = np.arange(0.4, SECONDS, 0.85)
    heart = -900 * _pulses(time, beats, 0.012) - 200 * _pulses(time, beats + 0.27, 0.05)
    samples = np.vstack([scalp, heart], dtype=np.float32)
    truth = [
        Annotation(*SEIZURE, "Generated: seizure"),
        *(Annotation(at, 0.0, "Generated: spike") for at in SPIKES),
        *(Annotation(*span, "Generated: eyes closed") for span in EYES_CLOSED),
        *(Annotation(*span, "Generated: chewing") for span in CHEWING),
    ]
    return Recording(
        describe_channels([Stated(label, RATE, "uV") for label in (*POSITIONS, "ECG")]),
        (Stretch(0.0, float(SECONDS), 0.0),),
        lambda channels, first, end: samples[list(channels), first:end],
        tuple(sorted(truth, key=lambda annotation: annotation.onset)),
        datetime(2000, 1, 1, 9),
        date_known=False,
        patient="SYNTHETIC DEMO",
        synthetic=True,
    )


def _noise(rng: np.random.Generator, low: float, high: float, slope: float = 0.0) -> np.ndarray:
    """Of SD 1, between two frequencies, its amplitude falling as frequency to the power of `slope`."""
    frequencies = np.fft.rfftfreq(int(SECONDS * RATE), 1 / RATE)
    band = (frequencies >= low) & (frequencies <= high)
    spectrum = np.zeros(len(frequencies), np.complex64)
    spectrum[band] = rng.standard_normal(2 * band.sum()).view(complex) / frequencies[band] ** slope
    noise = np.fft.irfft(spectrum)
    return noise / noise.std()


def _during(time: np.ndarray, spans: tuple[tuple[float, float], ...]) -> np.ndarray:
    """1 within the spans and 0 outside, with edges of half a second."""
    return np.max([np.clip(2 * np.minimum(time - onset, onset + length - time), 0, 1) for onset, length in spans], 0)


def _pulses(time: np.ndarray, centres: Iterable[float], width: float) -> np.ndarray:
    wave = np.zeros(len(time))
    for centre in centres:
        near = slice(*np.searchsorted(time, [centre - 5 * width, centre + 5 * width]))
        wave[near] += np.exp(-0.5 * ((time[near] - centre) / width) ** 2)
    return wave


def _seizure(time: np.ndarray) -> np.ndarray:
    """A sharp rhythm that grows as it slows from 7 to 3 Hz."""
    onset, duration = SEIZURE
    done = np.clip((time - onset) / duration, 0, 1)
    phase = 2 * np.pi * duration * (7 * done - 2 * done**2)
    wave = 0.38 - 1.7 * np.exp(3.5 * (np.cos(phase) - 1)) + 0.3 * np.sin(phase)
    return _during(time, (SEIZURE,)) * (70 + 50 * done) * wave
