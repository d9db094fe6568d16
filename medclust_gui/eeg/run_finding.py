"""Where each rhythmic run begins and ends. Its constants were tuned on seizures of seven children, and generated ones.

A run is found whatever the clusters are, so one that is too small for a cluster of its own is still seen.
"""

from collections.abc import Sequence

import numpy as np

from medclust_gui.eeg.derivations import Trace
from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.features import COLUMN
from medclust_gui.eeg.rhythm import ALPHA_HZ, RHYTHMIC, Rhythm
from medclust_gui.eeg.ridges import STEP_S
from medclust_gui.eeg.runs import BLUR_S, RUN_FROM, RhythmicRun, RunDescriber
from medclust_gui.eeg.segments import Segments

OWN_RHYTHM = 2 * RHYTHMIC  # what one channel needs to make a run by itself
SHARED_ALPHA = 2.5 * RHYTHMIC  # and all channels at the pace of alpha, where the normal rhythm alone gives 1 or 2
CLEAR = 1.25 * RHYTHMIC  # a run ends where it last reaches this: the slowing after a seizure hovers about 1
SUSTAINED_S, GAP_S, LEAST_S = 4.0, 6.0, 8.0  # on one trace; between such pieces; and of them together
JOINED_S = 10.0  # between runs, as between the pieces of a seizure
HABITUAL, HABITUAL_HZ = 0.25, 1.0  # the share of a channel's time, at one pace to within this
EDGE = 0.4  # of the greatest strength near it
QUIET, RAISED = 0.15, 1.8  # a quantile of a trace's amplitude, and times that
LONGEST_LOSS_S = 60.0
COLLAPSE, ABRUPT = 1.8, 0.75  # the amplitude before over that after, and the most that one step of it leaves
SMALLER = 0.85  # than nearly all of the run before
BEFORE, LONGEST_TAIL = 5, 60  # steps


def rhythmic_runs(segments: Segments, traces: Sequence[Trace], prominence: np.ndarray) -> tuple[RhythmicRun, ...]:
    """In order of time. A rhythm needs no size, since a recording that is mostly seizure has none to spare."""
    rhythm = segments.known_rhythm
    least = np.where(rhythm.misplaced & (rhythm.hertz >= ALPHA_HZ[0]), SHARED_ALPHA, RHYTHMIC)
    shared, own = (
        _sustained(segments, rhythm.notable & holds) for holds in (rhythm.shared >= least, rhythm.own >= OWN_RHYTHM)
    )
    # What one channel shows for much of the time would join all other runs into one, so it fills what they leave.
    habitual = _habitual(segments, rhythm, own & ~shared)
    describer = RunDescriber(segments, traces, rhythm, prominence)
    edges = _Edges(segments, prominence, describer)
    spans = [edges.drawn_out(*edges.sharpened(*each)) for each in _spans(segments, rhythm, (shared | own) & ~habitual)]
    opened, closed = np.reshape(spans, (-1, 2)).T
    starts, ends, _ = merge_spans(opened, closed, JOINED_S)
    later = np.searchsorted(starts - GAP_S / 2, segments.end)  # the first run that begins after each segment
    is_free = segments.start > np.append(-np.inf, ends + GAP_S / 2)[later]
    found = [part for each in zip(starts.tolist(), ends.tolist(), strict=True) for part in edges.parted(*each)]
    found += _spans(segments, rhythm, habitual & is_free)
    return tuple(describer.described(*each) for each in sorted(found))


def _sustained(segments: Segments, holds: np.ndarray) -> np.ndarray:
    """Only where it holds for some seconds on end on one trace."""
    members, found = np.flatnonzero(holds), np.zeros(len(segments), bool)
    apart = segments.trace[members] * (segments.end.max() + GAP_S)
    starts, ends, piece = merge_spans(segments.start[members] + apart, segments.end[members] + apart, 0.01)
    found[members] = (ends - starts >= SUSTAINED_S)[piece]
    return found


def _habitual(segments: Segments, rhythm: Rhythm, lone: np.ndarray) -> np.ndarray:
    found = np.zeros(len(segments), bool)
    for rows in segments.rows.values():
        if lone[rows].any():
            alike = lone[rows] & (np.abs(rhythm.hertz[rows] - np.median(rhythm.hertz[rows][lone[rows]])) <= HABITUAL_HZ)
            found[rows] = alike & (np.average(alike, weights=segments.duration[rows]) >= HABITUAL)
    return found


def _spans(segments: Segments, rhythm: Rhythm, seeds: np.ndarray) -> list[tuple[float, float]]:
    opened, closed, piece = merge_spans(segments.start[seeds], segments.end[seeds], 0)
    starts, _, run = merge_spans(opened, closed, GAP_S)
    clear, ends = ((rhythm.shared >= CLEAR) | (rhythm.own >= OWN_RHYTHM))[seeds], starts.copy()
    np.maximum.at(ends, run[piece[clear]], segments.end[seeds][clear])
    lasts = np.bincount(run, (np.minimum(closed, ends[run]) - opened).clip(0), len(starts)) >= LEAST_S
    found = []
    for start, end in zip(starts[lasts].tolist(), ends[lasts].tolist(), strict=True):
        # The measure is blurred over seconds, and has about half its height at a true edge.
        first, last = (
            near[seeds[near] & (rhythm.strength[near] >= EDGE * (rhythm.strength[near] * seeds[near]).max(initial=0))]
            for near in (segments.between(start, start + LEAST_S), segments.between(end - LEAST_S, end))
        )
        found.append((float(segments.start[first].min(initial=end)), float(segments.end[last].max(initial=start))))
    return [(start, end) for start, end in found if start < end]


class _Edges:
    """Moves the edges of a rhythm by what the size of the waves shows."""

    def __init__(self, segments: Segments, prominence: np.ndarray, describer: RunDescriber) -> None:
        self._segments, self._described, prominent = segments, describer.described, prominence >= RUN_FROM
        self._bursts = merge_spans(segments.start[prominent], segments.end[prominent])[:2]
        self._logs = np.log(segments.features[:, COLUMN["variability"]] + 1)
        self._quiet = {trace: np.quantile(self._logs[rows], QUIET) for trace, rows in segments.rows.items()}

    def sharpened(self, start: float, end: float) -> tuple[float, float]:
        """Where prominent segments fill most of it, their edges are kept, unless they lie well inside."""
        opened, closed = self._bursts
        touching = slice(np.searchsorted(closed, start, "right"), np.searchsorted(opened, end))
        opened, closed = opened[touching], closed[touching]
        if (np.minimum(closed, end) - np.maximum(opened, start)).sum() < (end - start) / 2:
            return start, end
        return (
            opened[0] if opened[0] < start + BLUR_S else start,
            closed[-1] if closed[-1] > end - BLUR_S else end,
        )

    def drawn_out(self, start: float, end: float) -> tuple[float, float]:
        """A seizure can lose its rhythm under muscle. It goes on while its traces stay larger than they were in it."""
        traces = self._described(start, end).traces
        times, level = self._level(start, end + LONGEST_LOSS_S, traces)
        quiet = np.mean([self._quiet[at] for at in traces]) + np.log(RAISED)
        falls = (times > end) & (level < max(np.median(level[times <= end]), quiet))
        return start, max(end, float(times[falls][0] - STEP_S if falls.any() else times[-1]))

    def parted(self, start: float, end: float) -> list[tuple[float, float]]:
        """It ends where its size collapses for good. A rhythm that outlasts that is a run of its own."""
        times, level = self._level(start, end, self._described(start, end).traces)
        later_half = np.arange(max(len(level) // 2, len(level) - LONGEST_TAIL, 1), len(level))
        falls = {}
        for at in later_half[level[later_half] - level[later_half - 1] < np.log(ABRUPT)].tolist():
            after = np.quantile(level[at:], 0.75)
            if after < np.quantile(level[:at], 0.25) + np.log(SMALLER):  # or else it may be muscle that ends
                falls[at] = np.median(level[max(at - BEFORE, 0) : at]) - after
        if max(falls.values(), default=0) < np.log(COLLAPSE):
            return [(start, end)]
        at = max(falls, key=falls.__getitem__)
        last = float(times[at] - STEP_S / 2)
        return [(start, last), (last, end)] if end - last >= LEAST_S else [(start, last)]

    def _level(self, start: float, end: float, traces: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The middle of each recorded step, and the traces' mean logarithm of amplitude there."""
        times = np.arange(start + STEP_S / 2, max(end, start + STEP_S), STEP_S)
        found = np.array([self._segments.at(trace, times) for trace in traces])
        recorded = (found.min(axis=0) >= 0) | (times == times[0])
        return times[recorded], self._logs[found[:, recorded]].mean(axis=0)
