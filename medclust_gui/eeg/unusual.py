"""Ranks the moments that clusters bury: sharp transients, rhythms, and runs far above a channel's usual level."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.events import TAKES_PART
from medclust_gui.eeg.rhythm import RHYTHMIC
from medclust_gui.eeg.runs import RUN_FROM, RhythmicRun
from medclust_gui.eeg.segments import Segments

SHARP, RUN, RHYTHM, EVOLVES = "Sharp transient", "Prominent run", "Rhythmic run", "Evolving rhythm"
LISTED = 200
TRANSIENTS_PER_RUN = 3  # the two scores share no scale, so the lists take turns
BOOST = {RUN: 1.0, RHYTHM: 2.0, EVOLVES: 6.0}  # evolution is what most tells a seizure from an artefact
FOCAL = 2  # channels
CLEAR_SPIKE = 5.0  # the sharpness that background stays under
CANDIDATES = 20_000
COMMON = 0.9  # the quantile of a channel's sharpness that says how common sharp waves are there
ORDINARY = 2.8  # the rarity that the sharpest waves of a background reach
PER_CHANNEL, FAMILIAR = 12, 0.3  # after so many transients on one channel, their excess over that counts for this much
MOST_PER_CHANNEL = LISTED // 3  # one bad electrode must not fill the list


@dataclass(frozen=True)
class Unusual:
    reason: str
    start: float
    end: float
    segment: int  # the one that stands out most
    score: float


def unusual_events(segments: Segments, prominence: np.ndarray, rhythmic: Sequence[RhythmicRun]) -> tuple[Unusual, ...]:
    """The most unusual first, and every rhythmic run. What shows on several channels at once is one event."""
    runs, transients = _runs(segments, prominence, rhythmic), _transients(segments)
    turns = [(rank * TRANSIENTS_PER_RUN - 0.5, event) for rank, event in enumerate(runs)]
    turns += [(float(rank), event) for rank, event in enumerate(transients)]
    ranked = [event for _, event in sorted(turns, key=lambda turn: turn[0])]
    starts, ends = np.array([event.start for event in ranked]), np.array([event.end for event in ranked])
    # A spike on a channel that takes no part in a run is a moment of its own.
    peaks = np.array([event.segment for event in ranked], int)
    is_sharp = np.array([event.reason == SHARP for event in ranked], bool)
    apart = is_sharp & (segments.sharpness[peaks] >= CLEAR_SPIKE) & ~_stands_out(segments, prominence)[peaks]
    is_rhythmic = np.array([event.reason in (RHYTHM, EVOLVES) for event in ranked], bool)
    focal = {run.start: run.traces for run in rhythmic if len(run.traces) <= FOCAL and not run.evolves}
    repeats = np.zeros(len(ranked), bool)
    listed: list[Unusual] = []
    for rank, event in enumerate(ranked):
        if len(listed) >= LISTED:
            if is_rhythmic[rank]:
                listed.append(event)
        elif not repeats[rank]:
            listed.append(event)
            # By its own length, so that a run is listed even if one spike in it came first.
            overlaps = np.minimum(ends, event.end) - np.maximum(starts, event.start) > (ends - starts) / 4
            if event.reason != RUN and (traces := focal.get(event.start)):  # it hides no run on other channels
                overlaps &= is_sharp | np.isin(segments.trace[peaks], traces)
            repeats |= overlaps & ~apart & ~is_rhythmic
            if event.reason == SHARP:  # a wave on a border counts in both segments
                repeats |= is_sharp & (np.abs(peaks - event.segment) == 1)
    return tuple(listed)


def involved(event: Unusual, segments: Segments, prominence: np.ndarray) -> dict[int, float]:
    """A transient's own trace, or all that take part in a run, with the time at which each joins."""
    leading = int(segments.trace[event.segment])
    if event.reason == SHARP:
        return {leading: event.start}
    inside = segments.between(event.start, event.end)
    inside = inside[(prominence >= RUN_FROM if event.reason == RUN else _stands_out(segments, prominence))[inside]]
    seconds = np.bincount(segments.trace[inside], segments.duration[inside], leading + 1)
    traces, firsts = np.unique(segments.trace[inside], return_index=True)
    starts = zip(traces.tolist(), segments.start[inside[firsts]].clip(event.start).tolist(), strict=True)
    joins = {
        trace: start for trace, start in starts if trace == leading or seconds[trace] >= TAKES_PART * seconds.max()
    }
    earliest = min(joins.values(), default=event.start)
    return {leading: event.start} | {trace: event.start if at == earliest else at for trace, at in joins.items()}


def _stands_out(segments: Segments, prominence: np.ndarray) -> np.ndarray:
    rhythm = segments.known_rhythm
    found: np.ndarray = (prominence >= RUN_FROM) | ((rhythm.own >= RHYTHMIC) & rhythm.notable)
    return found


def _runs(segments: Segments, prominence: np.ndarray, rhythmic: Sequence[RhythmicRun]) -> list[Unusual]:
    """Ranked by how much and how long, summed over the channels, and by whether it is rhythmic and evolves."""
    found = [
        (each.amount, EVOLVES if each.evolves else RHYTHM, each.start, each.end, each.segment) for each in rhythmic
    ]
    members = np.flatnonzero(prominence >= RUN_FROM)
    starts, ends, run = merge_spans(segments.start[members], segments.end[members])
    amounts = np.bincount(run, (prominence * segments.duration)[members])
    for index in np.argsort(-amounts)[:LISTED]:
        inside = members[run == index]
        found.append(
            (amounts[index], RUN, float(starts[index]), float(ends[index]), int(inside[prominence[inside].argmax()]))
        )
    found.sort(key=lambda entry: -entry[0] * BOOST[entry[1]])
    return [Unusual(reason, start, end, peak, float(prominence[peak])) for _, reason, start, end, peak in found]


def _transients(segments: Segments) -> list[Unusual]:
    # Where sharp waves are common, as blinks are at the forehead, each is less unusual. The root meets them half way,
    # so that frequent spikes still rank above the background.
    parts = (segments.sharpness[rows] for rows in segments.rows.values())
    rarity = np.concatenate([part / np.sqrt(max(float(np.quantile(part, COMMON)), 1.0)) for part in parts])
    candidates = np.argpartition(-rarity, min(CANDIDATES, len(rarity) - 1))[:CANDIDATES]
    candidates = candidates[np.argsort(-rarity[candidates], kind="stable")]
    candidates = candidates[rarity[candidates] > 0]
    found: list[tuple[float, Unusual]] = []
    seen: Counter[int] = Counter()
    for best in segments.apart_in_time(candidates, 3 * LISTED):  # some will fall inside runs, or be put back
        start, end = float(segments.start[best]), float(segments.end[best])
        seen[trace := segments.trace[best]] += 1
        interest = rarity[best]
        if seen[trace] > PER_CHANNEL:
            excess = FAMILIAR * (interest - ORDINARY) if seen[trace] <= MOST_PER_CHANNEL else -FAMILIAR * ORDINARY
            interest = min(interest, ORDINARY + excess)
        found.append((interest, Unusual(SHARP, start, end, best, float(segments.sharpness[best]))))
    return [event for _, event in sorted(found, key=lambda entry: -entry[0])]
