"""From a recording to its segments: filter each trace, cut it, and describe every piece."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.eeg.alpha import unlike_normal_alpha
from medclust_gui.eeg.channels import MIN_EEG_RATE
from medclust_gui.eeg.features import COLUMN, segment_features
from medclust_gui.eeg.filtering import ANALYSIS_BAND, Band, filtered
from medclust_gui.eeg.montage import Trace, read_traces
from medclust_gui.eeg.recording import Recording, by_rate
from medclust_gui.eeg.rhythm import RHYTHMIC, Rhythm, RhythmMeter
from medclust_gui.eeg.segmentation import WINDOW_S, segment_borders
from medclust_gui.eeg.transients import decorrelated, sharpness
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.settings import NONE, DenoiseSettings

MAX_CHANNEL_HOURS = 4000  # a week of 23 channels
ANALYSIS_RATE = 125.0  # faster traces keep every nth sample: the band-pass has left nothing above a third of this
HELD_SAMPLES = 2**26  # of filtered signal at a time
BLOCK_S = 122.0  # with its margins, a power of two at the usual rates
NO_DENOISING = DenoiseSettings()


@dataclass(frozen=True, eq=False)
class Segments:
    """Ordered by trace, then by time. Those of one trace tile its recorded time."""

    trace: np.ndarray  # (n,) position among the montage's traces
    start: np.ndarray  # (n,) seconds
    end: np.ndarray
    features: np.ndarray  # (n, 24)
    sharpness: np.ndarray  # (n,) of its sharpest wave; not clustered
    rhythm: Rhythm | None = None  # None in a project from before it was measured

    def __len__(self) -> int:
        return len(self.trace)

    @cached_property
    def duration(self) -> np.ndarray:
        return self.end - self.start

    @cached_property
    def middle(self) -> np.ndarray:
        return (self.start + self.end) / 2

    @cached_property
    def energy(self) -> np.ndarray:
        """µV²·s, which tells on which channels something is largest."""
        return self.features[:, COLUMN["hjorth_activity"]] * self.duration.astype(np.float32)

    @cached_property
    def rows(self) -> dict[int, slice]:
        """The segments of each trace that has any."""
        edges = [0, *(np.flatnonzero(np.diff(self.trace)) + 1).tolist(), len(self)]
        return {int(self.trace[first]): slice(first, end) for first, end in pairwise(edges)}

    def per_trace(self, values: np.ndarray) -> np.ndarray:
        """The sum over each trace that has segments."""
        return np.add.reduceat(values, [rows.start for rows in self.rows.values()], dtype=float)

    def at(self, trace: int, times: np.ndarray) -> np.ndarray:
        """The segment of this trace at each time, or -1 where nothing was recorded."""
        rows = self.rows[trace]
        found = rows.start + np.searchsorted(self.start[rows], times, "right") - 1
        return np.where((found >= rows.start) & (times <= self.end[found]), found, -1)

    @property
    def known_rhythm(self) -> Rhythm:
        """Where it was never measured, no segment is rhythmic."""
        return self.rhythm or Rhythm.none(len(self))

    def between(self, start: float, end: float, traces: Sequence[int] = ()) -> np.ndarray:
        """Those whose middles lie between these times, on these traces or else on all."""
        parts = (self.rows[trace] for trace in traces or self.rows)
        return np.concatenate(
            [np.arange(*each.start + np.searchsorted(self.middle[each], [start, end])) for each in parts]
        )

    def apart_in_time(self, ranked: np.ndarray, count: int) -> list[int]:
        """The first few, leaving out any that overlaps an earlier choice and so shows the same moment."""
        starts, ends, free = self.start[ranked], self.end[ranked], np.ones(len(ranked), bool)
        chosen: list[int] = []
        while len(chosen) < count and free.any():
            best = free.argmax()
            chosen.append(int(ranked[best]))
            free &= (ends <= starts[best]) | (starts >= ends[best])
        return chosen


@one_blas_thread()
def cut_segments(
    recording: Recording,
    traces: Sequence[Trace],
    window_s: float = WINDOW_S,
    denoising: DenoiseSettings = NO_DENOISING,
    progress: Progress = SILENT,
    band: Band = ANALYSIS_BAND,
) -> Segments:
    analysed = [index for index, trace in enumerate(traces) if trace.analysed]
    if not analysed:
        raise UserError(
            f"No channel is left to cluster: none holds EEG sampled at {MIN_EEG_RATE:g} Hz or more, "
            "or all are flat or left out."
        )
    if (hours := len(analysed) * recording.recorded_seconds / 3600) > MAX_CHANNEL_HOURS:
        raise UserError(
            f"This is {hours:,.0f} channel-hours of EEG, and the limit is {MAX_CHANNEL_HOURS:,}. "
            "Leave out some channels, or split the recording."
        )
    meter = RhythmMeter(np.array([(stretch.start, stretch.end) for stretch in recording.stretches]))
    pieces: dict[int, tuple[np.ndarray, ...]] = {}
    for rate, positions in by_rate([traces[index].rate for index in analysed]).items():
        step = max(int(rate // ANALYSIS_RATE), 1)
        at_once = max(int(HELD_SAMPLES * step / (recording.recorded_seconds * rate)), 1)
        for first in range(0, len(positions), at_once):
            group = [analysed[position] for position in positions[first : first + at_once]]
            share = progress.part(len(pieces) / len(analysed), (len(pieces) + len(group)) / len(analysed))
            chosen = [traces[index] for index in group]
            found = _cut_together(recording, chosen, step, window_s, denoising, band, meter, share)
            pieces.update(zip(group, found, strict=True))
    counts = [len(pieces[index][0]) for index in analysed]
    starts, ends, features, sharp, ridges = zip(*(pieces[index] for index in analysed), strict=True)
    middles = [(start + end) / 2 for start, end in zip(starts, ends, strict=True)]
    own, shared, hertz, evolution, waxing = meter.of_segments(list(ridges), middles, list(features))
    start, end, described, sharpest = map(np.concatenate, (starts, ends, features, sharp))
    trace = np.repeat(np.array(analysed, np.int16), counts)
    pace = hertz * (np.maximum(own, shared) >= RHYTHMIC)
    odd = unlike_normal_alpha(traces, trace, start, end, described, pace, waxing, own >= RHYTHMIC)
    return Segments(trace, start, end, described, sharpest, Rhythm(own, shared, hertz, evolution, odd))


def _cut_together(
    recording: Recording,
    traces: list[Trace],
    step: int,
    window_s: float,
    denoising: DenoiseSettings,
    band: Band,
    meter: RhythmMeter,
    progress: Progress,
) -> list[tuple[np.ndarray, ...]]:
    rate = traces[0].rate / step
    lengths = np.array([-(-len(stretch.samples(traces[0].rate)) // step) for stretch in recording.stretches])
    ends = np.cumsum(lengths)
    true_starts, true_ends = np.array([(stretch.start, stretch.end) for stretch in recording.stretches]).T

    def cut(versions: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, ...]:
        signal = versions[0]
        borders = segment_borders(signal, ends, rate, window_s)
        stretch = np.searchsorted(ends, borders[:-1], "right")
        offset = (ends - lengths)[stretch]
        start, end = (true_starts[stretch] + (edge - offset) / rate for edge in (borders[:-1], borders[1:]))
        end = np.minimum(end, true_ends[stretch])
        # A wave with a wide field stands out better as recorded, and a focal one once the channels are decorrelated.
        sharp = np.mean([sharpness(each, ends, borders, rate) for each in versions], axis=0)
        return start, end, segment_features(signal, borders, rate), sharp, meter.add(*versions, ends, rate)

    signals = _analysis_signals(recording, traces, step, ends, denoising, band, progress.part(0, 0.3))
    pairs = list(zip(signals, decorrelated(signals), strict=True))
    return thread_map(cut, pairs, progress.part(0.3, 1), "Cutting the recording into segments")


def _analysis_signals(
    recording: Recording,
    traces: list[Trace],
    step: int,
    ends: np.ndarray,
    denoising: DenoiseSettings,
    band: Band,
    progress: Progress,
) -> np.ndarray:
    """The band-passed traces, with their stretches laid end to end."""
    rate = traces[0].rate
    signals = np.empty((len(traces), ends[-1]), np.float32)
    block = int(BLOCK_S * rate / step) * step
    read = partial(read_denoised, recording, traces, denoising)

    def fill(piece: tuple[range, int, int]) -> None:
        stretch, first, offset = piece
        part = filtered(read, stretch, stretch[first : first + block], rate, band, step)
        signals[:, offset + first // step :][:, : part.shape[1]] = part

    stretches = [stretch.samples(rate) for stretch in recording.stretches]
    pieces = [
        (stretch, first, offset)
        for stretch, offset in zip(stretches, [0, *ends[:-1].tolist()], strict=True)
        for first in range(0, len(stretch), block)
    ]
    thread_map(fill, pieces, progress, "Filtering")
    return signals


def read_denoised(
    recording: Recording, traces: list[Trace], denoising: DenoiseSettings, first: int, end: int
) -> np.ndarray:
    """Denoising comes before the band-pass, which would hide the noise from its estimate."""
    samples = read_traces(recording, traces, first, end)
    if denoising.denoiser == NONE:
        return samples
    from medclust_gui.wavelets.denoise import denoise_signal

    return denoise_signal(samples, denoising, levels=denoising_levels(traces[0].rate))


def denoising_levels(rate: float) -> int:
    """So many that only about 16 Hz and up is touched."""
    return max(1, int(np.log2(rate / 32)))
