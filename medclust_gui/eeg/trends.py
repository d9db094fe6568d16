"""Trends over hours: each side's spectrogram and amplitude-integrated EEG, and their asymmetry."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.eeg.asymmetry import mirrored_pairs
from medclust_gui.eeg.filtering import Band, filtered
from medclust_gui.eeg.montage import Trace, read_traces
from medclust_gui.eeg.recording import Recording, Stretch
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

EPOCH_S = 2.0
TREND_HZ = np.arange(1, 41) / EPOCH_S
MOST_PAIRS = 6
BLOCK_EPOCHS, GLANCE_EPOCHS = 60, 2
MARGINS, MARGIN_S = (0.1, 0.9), 14.0  # the quantiles that bound the aEEG, over at least this time
AEEG_BAND, AEEG_RATE = Band(1.6, 16.0, high_order=8), 100.0


@dataclass(frozen=True, eq=False)
class Trends:
    """Columns divide the time evenly, and are NaN in a pause. There is one side where none is known."""

    sides: tuple[str, ...]
    power: np.ndarray  # (sides, columns, TREND_HZ): the mean of the side's traces, in µV²/Hz
    aeeg: np.ndarray  # (sides, columns, 2): the lower and the upper margin, in µV peak to peak
    aeeg_traces: tuple[str, ...]

    @property
    def asymmetry(self) -> np.ndarray | None:
        """Left less right over their sum, of the amplitude from 1 Hz up: -1 to 1."""
        if len(self.sides) < 2:
            return None
        left, right = np.sqrt(self.power[..., 1:].sum(axis=2)) + 1e-6
        index: np.ndarray = (left - right) / (left + right)
        return index


@dataclass(frozen=True)
class _AeegResponse:
    """That of the cerebral function monitor: 2 to 15 Hz, rising by 12 dB a decade, and 1 at 10 Hz."""

    margin_s: float = 1.0

    def gain(self, frequencies: np.ndarray) -> np.ndarray:
        gain: np.ndarray = AEEG_BAND.gain(frequencies) * (frequencies / 10) ** 0.6
        return gain


def trend_traces(bipolar: Sequence[Trace], recorded: Sequence[Trace]) -> dict[str, list[Trace]]:
    """By side, the centroparietal first. The forehead's are left out where others will do, for their blinks."""
    pairs = mirrored_pairs(bipolar) or mirrored_pairs(recorded)
    pairs = [pair for pair in pairs if not pair[0].sites[0].startswith("FP")] or pairs
    pairs = sorted(pairs, key=lambda pair: -len({"C3", "P3"}.intersection(pair[0].sites)))
    pairs = [pair for pair in pairs if pair[0].rate == pair[1].rate == pairs[0][0].rate][:MOST_PAIRS]
    if pairs:
        return {"Left": [left for left, _ in pairs], "Right": [right for _, right in pairs]}
    analysed = [trace for trace in recorded if trace.analysed]
    alike = [trace for trace in analysed if trace.rate == analysed[0].rate]
    return {"All": alike[:: -(-len(alike) // (2 * MOST_PAIRS))]} if alike else {}


def needs_a_glance(recording: Recording, columns: int) -> bool:
    """Whether reading all of it takes long enough for a first impression to be worth showing."""
    return recording.duration / columns > 4 * GLANCE_EPOCHS * EPOCH_S


@one_blas_thread()
def compute_trends(
    recording: Recording,
    sides: dict[str, list[Trace]],
    columns: int,
    glance: bool = False,
    progress: Progress = SILENT,
    span: tuple[float, float] | None = None,
) -> Trends | None:
    """From every sample, or at a `glance` from a few seconds of each column. None if no stretch holds an epoch.

    They cover the whole recording, or else the `span`, which needs no glance.
    """
    start, end = span or (0, recording.duration)
    step_s = EPOCH_S / 4 if end - start < columns * EPOCH_S else EPOCH_S
    if glance:
        blocks = recording.windows(GLANCE_EPOCHS * EPOCH_S, columns)
    else:
        blocks = [
            Stretch(
                each.start + at, min(BLOCK_EPOCHS * step_s + EPOCH_S - step_s, each.duration - at), each.stored + at
            )
            for each in recording.between(start, end)
            for at in np.arange(
                max(start - each.start, 0), min(each.duration, end - each.start) - EPOCH_S + 1e-6, BLOCK_EPOCHS * step_s
            ).tolist()
        ]
    if not blocks or not sides:
        return None
    measured = thread_map(partial(_measure, recording, sides, step_s), blocks, progress, "Computing the trends")
    times, power, swing = (np.concatenate(part) for part in zip(*measured, strict=True))

    edges = np.linspace(start, end, columns + 1)
    middles, width = (edges[:-1] + edges[1:]) / 2, edges[1] - start
    spectra = np.full((columns, len(sides), len(TREND_HZ)), np.nan, np.float32)
    margins = np.full((columns, len(sides), 2), np.nan, np.float32)
    near, around = (
        np.searchsorted(times, middles[:, None] + np.array([-0.5, 0.5]) * max(width * (1 + glance), least))
        for least in (EPOCH_S, MARGIN_S)
    )
    for column in np.flatnonzero(near[:, 1] > near[:, 0]):
        spectra[column] = power[slice(*near[column])].mean(axis=0)
        swings = np.sort(swing[slice(*around[column])].reshape(-1, len(sides)), axis=0)
        margins[column] = swings[[round(share * (len(swings) - 1)) for share in MARGINS]].T
    names = tuple(traces[0].name for traces in sides.values())
    return Trends(tuple(sides), spectra.swapaxes(0, 1), margins.swapaxes(0, 1), names)


def _measure(
    recording: Recording, sides: dict[str, list[Trace]], step_s: float, block: Stretch
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each epoch's middle, its spectrum (sides, frequencies), and the swing of its two halves (2, sides)."""
    traces = [trace for side in sides.values() for trace in side]
    rate, wanted = traces[0].rate, block.samples(traces[0].rate)
    samples = read_traces(recording, traces, wanted.start, wanted.stop)
    length = min(round(EPOCH_S * rate), len(wanted))
    starts = np.arange(0, len(wanted) - length + 1, round(step_s * rate))
    epochs = sliding_window_view(samples, length, axis=1)[:, starts]
    taper = np.hanning(length).astype(np.float32)
    epochs -= epochs.mean(axis=2, keepdims=True)
    epochs *= taper
    bins = np.round(TREND_HZ * length / rate).astype(int)
    density = np.square(np.abs(np.fft.rfft(epochs, norm="forward")[..., bins])) * (
        2 * length**2 / rate / (taper @ taper)
    )
    power = density.reshape(len(sides), -1, len(starts), len(bins)).mean(axis=1)

    leading, step = samples[:: len(traces) // len(sides)], max(int(rate // AEEG_RATE), 1)
    whole = range(len(wanted))
    waves = filtered(lambda first, end: leading[:, first:end], whole, whole, rate, _AeegResponse(), step)
    half = length // step // 2
    halves = sliding_window_view(waves, half, axis=1)[:, (starts // step)[:, None] + np.array([0, half])]
    return block.start + (starts + length / 2) / rate, power.swapaxes(0, 1), np.ptp(halves, axis=3).transpose(1, 2, 0)
