"""Reads what one page of traces shows. Its filters are for the eye, and take no part in the analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, floor

import numpy as np

from medclust_gui.eeg.channels import MIN_EEG_RATE
from medclust_gui.eeg.filtering import Band, filtered
from medclust_gui.eeg.montage import Trace, read_traces
from medclust_gui.eeg.recording import Recording, by_rate

DISPLAY_BAND = Band(0.5, 70.0)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Traces of one rate over one unbroken span."""

    rows: list[int]  # among the traces asked for
    times: np.ndarray
    samples: np.ndarray  # (rows, times)


def read_page(recording: Recording, traces: Sequence[Trace], start: float, end: float, band: Band) -> list[Excerpt]:
    """Slow signals and status codes are shown unfiltered."""
    excerpts = []
    keys = [(trace.rate, trace.rate >= MIN_EEG_RATE and trace.kind != "status") for trace in traces]
    for (rate, is_wave), rows in by_rate(keys).items():
        read = partial(read_traces, recording, [traces[row] for row in rows])
        for stretch in recording.between(start, end):
            stored = stretch.samples(rate)
            first = max(floor((start - stretch.start) * rate + 1e-6), 0)
            wanted = stored[first : ceil((end - stretch.start) * rate - 1e-6) + 1]
            if not wanted:
                continue
            samples = filtered(read, stored, wanted, rate, band) if is_wave else read(wanted.start, wanted.stop)
            if is_wave and not band.low:
                samples = samples - samples.mean(axis=1, keepdims=True)
            excerpts.append(Excerpt(rows, stretch.start + (first + np.arange(len(wanted))) / rate, samples))
    return excerpts


def thinned(excerpt: Excerpt, seconds_per_point: float) -> Excerpt:
    """Only the lowest and highest sample of each short run, in their order, so that no spike is lost."""
    step = int(2 * seconds_per_point / (excerpt.times[1] - excerpt.times[0])) if len(excerpt.times) > 1 else 0
    if step < 3:
        return excerpt
    samples = np.pad(excerpt.samples, ((0, 0), (0, -len(excerpt.times) % step)), "edge")
    runs = samples.reshape(len(samples), -1, step)
    extremes = np.sort(np.stack([runs.argmin(axis=2), runs.argmax(axis=2)], axis=2), axis=2)
    kept = np.take_along_axis(runs, extremes, axis=2).reshape(len(samples), -1)
    return Excerpt(excerpt.rows, np.linspace(excerpt.times[0], excerpt.times[-1], kept.shape[1]), kept)
