"""Finds the waves that are like one chosen wave, in shape and in their field over the head."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.eeg.features import window_spectra
from medclust_gui.eeg.filtering import Band, filtered
from medclust_gui.eeg.montage import Trace, read_traces
from medclust_gui.eeg.recording import Recording, Stretch
from medclust_gui.eeg.transients import SPIKE_S
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

MATCH_BAND, MATCH_RATE = Band(2.0, 30.0, high_order=8), 120.0
BEFORE_S, AFTER_S = 0.06, 0.1  # of the peak
PROBES, PROBE_S, FLOOR = 60, 1.0, 0.05  # from which the background is learnt, and how far it is evened out
FLOOR_HZ = 6.0  # where the background's level is taken for that
SEEDS = 6  # the best first matches, whose average is a cleaner template than the chosen wave
SHOWN_S = (0.4, 0.6)
PEAK_S = 0.04
MOST_TRACES, IN_FIELD = 6, 0.3  # matched on those where the peak is at least this share of the next largest
CANDIDATE, LEAST_MATCH = 0.3, 0.4
# One wave of a rhythm may be as sharp as a spike, but it has an echo: the template fits a cycle away too.
ECHO_S, MOST_ECHO, ECHO_SLACK = (0.06, 0.26), 0.7, 0.15
SIZES = (0.4, 4.0)  # of a match against the chosen wave
MOST_MATCHES, MOST_AVERAGED = 2000, 100
SELECT_ONE = "Select one spike first: click it, or drag across it."
LONGEST_SELECTION_S, BLOCK_S = 10.0, 122.0


@dataclass(frozen=True, eq=False)
class Matches:
    """The best first. The chosen wave is among them."""

    lead: Trace  # on which it was chosen
    traces: tuple[Trace, ...]  # on which they were matched
    times: np.ndarray  # of the peaks
    scores: np.ndarray  # the cosine with the template, over those traces together

    @property
    def beyond_chance(self) -> float:
        """A score that background seldom reaches, which is higher the fewer traces must agree."""
        return 0.5 + 0.35 / len(self.traces)


@dataclass(frozen=True, eq=False)
class _Whitened:
    frequencies: np.ndarray
    background: np.ndarray
    for_spikes: bool = False  # also matched to a spike's shape
    margin_s: float = PROBE_S

    def gain(self, frequencies: np.ndarray) -> np.ndarray:
        usual = np.interp(frequencies, self.frequencies, self.background)
        floor = FLOOR * np.interp(FLOOR_HZ, self.frequencies, self.background) + 1e-12
        gain: np.ndarray = MATCH_BAND.gain(frequencies) * np.sqrt(floor / (usual + floor))
        if self.for_spikes:
            gain *= gain * np.sinc(frequencies * SPIKE_S / 2) ** 2
        return gain


@one_blas_thread()
def find_similar(
    recording: Recording,
    traces: Sequence[Trace],
    rows: Sequence[int],
    start: float,
    end: float,
    progress: Progress = SILENT,
) -> Matches:
    """The chosen wave is the sharpest on these rows of `traces` between these times."""
    if not rows or end - start > LONGEST_SELECTION_S:
        raise UserError(SELECT_ONE)
    rate = traces[rows[0]].rate
    everywhere = [trace for row, trace in enumerate(traces) if (trace.analysed or row in rows) and trace.rate == rate]
    at, stretch, peak, sizes = _sharpest(recording, everywhere, [traces[row] for row in rows], start, end)
    lead, stored = everywhere[at], stretch.samples(rate)
    sizes[at] = np.inf
    strongest = np.argsort(-sizes)[:MOST_TRACES]
    field = [everywhere[row] for row in sorted(strongest) if sizes[row] >= IN_FIELD * sizes[strongest[:2]][-1]]

    read, step = partial(read_traces, recording, field), max(int(rate // MATCH_RATE), 1)
    response, mixing = _whitening(recording, field)
    before, after = (round(seconds * rate / step) * step for seconds in (BEFORE_S, AFTER_S))
    chosen = mixing @ filtered(read, stored, range(peak - before, peak + after), rate, response, step)
    block = int(BLOCK_S * rate / step) * step

    def search(piece: tuple[Stretch, int]) -> tuple[np.ndarray, ...]:
        samples, first = piece[0].samples(rate), piece[1]
        wanted = range(first - before, min(first + block, samples.stop) + after)
        signals = mixing @ filtered(read, samples, wanted, rate, response, step)
        at, echoes = _candidates(signals, chosen, rate / step)
        waves = sliding_window_view(signals, chosen.shape[1], axis=1)[:, at].swapaxes(0, 1).reshape(-1, chosen.size)
        return piece[0].start + (first + at * step - samples.start) / rate, waves, echoes

    # On the chosen wave's own grid of samples, so that it matches itself exactly.
    pieces = [
        (each, first)
        for each in recording.stretches
        for samples in [each.samples(rate)]
        for first in samples[(peak - samples.start) % step :: block]
    ]
    found = thread_map(search, pieces, progress, "Looking for similar waves")
    times, waves, echoes = map(np.concatenate, zip(*found, strict=True))
    own_echo = echoes[np.abs(times - stretch.start - (peak - stored.start) / rate).argmin()]
    single = echoes <= max(MOST_ECHO, own_echo + ECHO_SLACK)
    times, scores = _ranked(times[single], waves[single], chosen.ravel())
    return Matches(lead, tuple(field), times, scores)


def _whitening(recording: Recording, traces: list[Trace]) -> tuple[_Whitened, np.ndarray]:
    """A filter and a mixing of the traces that play down what is usual in them, such as alpha and the reference."""
    rate, seconds = traces[0].rate, min(PROBE_S, max(each.duration for each in recording.stretches))
    firsts, length = [each.samples(rate).start for each in recording.windows(seconds, PROBES)], int(seconds * rate) - 1
    probes = np.stack([read_traces(recording, traces, first, first + length) for first in firsts], axis=1)
    frequencies, power = window_spectra(probes.reshape(-1, length), rate)
    response = _Whitened(frequencies, np.median(power.reshape(*probes.shape[:2], -1).mean(axis=0), axis=0))
    levelled = np.fft.irfft(np.fft.rfft(probes * np.hanning(length)) * response.gain(frequencies))
    covariance = np.median(np.einsum("ipt,jpt->pij", levelled, levelled), axis=0)
    variances, axes = np.linalg.eigh(covariance)
    return response, (axes / np.sqrt(variances.clip(0) + FLOOR * variances.mean() + 1e-12) @ axes.T).astype(np.float32)


def _ranked(times: np.ndarray, waves: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Against the average of the chosen wave and its best matches, each of which is judged without its own share."""
    norms = np.linalg.norm(waves, axis=1)
    first = waves @ chosen / (norms * np.linalg.norm(chosen))
    seeds = np.argsort(-first)[:SEEDS]
    seeds = seeds[first[seeds] >= LEAST_MATCH]
    template = waves[seeds].sum(axis=0)
    scores = waves @ template / (norms * np.linalg.norm(template) + 1e-12)
    rest = template - waves[seeds]
    scores[seeds] = np.einsum("ij,ij->i", waves[seeds], rest) / (norms[seeds] * np.linalg.norm(rest, axis=1) + 1e-12)
    scores[seeds[:1]] = 1  # the chosen wave itself
    best = np.argsort(-scores, kind="stable")[: 2 * MOST_MATCHES]
    best = best[scores[best] >= LEAST_MATCH]
    alone = ~np.tril(np.abs(times[best, None] - times[best]) < BEFORE_S + AFTER_S, -1).any(axis=1)
    return times[best[alone]][:MOST_MATCHES], scores[best[alone]][:MOST_MATCHES].clip(0, 1)


def average_wave(recording: Recording, traces: Sequence[Trace], times: np.ndarray, band: Band) -> np.ndarray:
    """(traces, samples) of one rate, from `SHOWN_S[0]` before the peaks to `SHOWN_S[1]` after them."""
    rate, read = traces[0].rate, partial(read_traces, recording, traces)
    waves = []
    for time in times[:MOST_AVERAGED].tolist():
        stretch = next(recording.between(time, np.inf), recording.stretches[-1])
        peak = stretch.samples(rate).start + round((time - stretch.start) * rate)
        wanted = range(peak - round(SHOWN_S[0] * rate), peak + round(SHOWN_S[1] * rate))
        waves.append(filtered(read, stretch.samples(rate), wanted, rate, replace(band, low=band.low or 0.5)))
    average: np.ndarray = np.mean(waves, axis=0)
    return average


def _sharpest(
    recording: Recording, traces: list[Trace], selected: list[Trace], start: float, end: float
) -> tuple[int, Stretch, int, np.ndarray]:
    """The row, stretch and stored sample of the wave that is most like a spike, and its size on every trace."""
    rate, stretch = (
        traces[0].rate,
        max(recording.between(start, end), key=lambda each: min(each.end, end) - max(each.start, start), default=None),
    )
    if stretch is None:
        raise UserError(SELECT_ONE)
    stored = stretch.samples(rate)
    first = min(max(int((start - stretch.start) * rate), 0), len(stored) - 1)
    wanted = stored[first : max(int((end - stretch.start) * rate), first) + 1]
    response, mixing = _whitening(recording, traces)
    answer = filtered(partial(read_traces, recording, traces), stored, wanted, rate, replace(response, for_spikes=True))
    evidence = np.abs(mixing @ answer) * np.array([[trace in selected] for trace in traces])
    if not evidence.any():
        raise UserError(SELECT_ONE)
    row, sample = np.unravel_index(evidence.argmax(), evidence.shape)
    return int(row), stretch, wanted[sample], np.abs(answer[:, sample])


def _candidates(signals: np.ndarray, template: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Where the template, laid from there on, fits well, and better than one sample either way; and each one's echo."""
    length = template.shape[1]
    products = np.sum([np.correlate(row, wave) for row, wave in zip(signals, template, strict=True)], axis=0)
    running = np.concatenate([[0], np.cumsum(np.einsum("ij,ij->j", signals, signals), dtype=float)])
    own = float(np.square(template).sum())
    scores = np.pad(products / np.sqrt((running[length:] - running[:-length]).clip(1e-9) * own), 1)
    fits = (scores[1:-1] >= CANDIDATE) & (products >= SIZES[0] * own) & (products <= SIZES[1] * own)
    at = np.flatnonzero(fits & (scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:]))
    lags = np.arange(round(ECHO_S[0] * rate), round(ECHO_S[1] * rate))
    before, after = (products[(at[:, None] + way * lags).clip(0, len(products) - 1)].max(axis=1) for way in (-1, 1))
    return at, np.maximum(before, after) / products[at]
