"""Ranks the moments that clusters bury: sharp transients, and runs far above a channel's usual level."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.events import TAKES_PART
from medclust_gui.eeg.scaling import PROMINENT
from medclust_gui.eeg.segments import Segments

SHARP, RUN = "Sharp transient", "Prominent run"
LISTED = 200
TRANSIENTS_PER_RUN = 3  # the two scores share no scale, so the lists take turns
RUN_FROM = 4 / 3 * PROMINENT
CANDIDATES = 20_000
PER_CHANNEL, FAMILIAR = 12, 0.6  # after so many transients on one channel, the next count for this much


@dataclass(frozen=True)
class Unusual:
    reason: str
    start: float
    end: float
    segment: int  # the one that stands out most
    score: float


def unusual_events(segments: Segments, prominence: np.ndarray) -> tuple[Unusual, ...]:
    """The most unusual first. What shows on several channels at once is one event."""
    runs, transients = _runs(segments, prominence), _transients(segments)
    turns = [(rank * TRANSIENTS_PER_RUN - 0.5, event) for rank, event in enumerate(runs)]
    turns += [(float(rank), event) for rank, event in enumerate(transients)]
    ranked = [event for _, event in sorted(turns, key=lambda turn: turn[0])]
    starts, ends = np.array([event.start for event in ranked]), np.array([event.end for event in ranked])
    repeats = np.zeros(len(ranked), bool)
    listed: list[Unusual] = []
    for rank, event in enumerate(ranked):
        if not repeats[rank] and len(listed) < LISTED:
            listed.append(event)
            # By its own length, so that a run is listed even if one spike in it came first.
            repeats |= np.minimum(ends, event.end) - np.maximum(starts, event.start) > (ends - starts) / 4
    return tuple(listed)


def traces_involved(event: Unusual, segments: Segments, prominence: np.ndarray) -> list[int]:
    """A transient's own trace, or all that take part in a run."""
    if event.reason == SHARP:
        return [int(segments.trace[event.segment])]
    inside = (prominence >= RUN_FROM) & (segments.start >= event.start) & (segments.end <= event.end)
    seconds = np.bincount(segments.trace[inside], segments.duration[inside])
    seconds[segments.trace[event.segment]] = seconds.max()  # the list names it
    return np.flatnonzero(seconds >= TAKES_PART * seconds.max()).tolist()


def _runs(segments: Segments, prominence: np.ndarray) -> list[Unusual]:
    """Ranked by how much and how long, summed over the channels."""
    members = np.flatnonzero(prominence >= RUN_FROM)
    starts, ends, run = merge_spans(segments.start[members], segments.end[members])
    amount = np.bincount(run, prominence[members] * segments.duration[members])
    found = []
    for index in np.argsort(-amount)[:LISTED]:
        inside = members[run == index]
        peak = int(inside[prominence[inside].argmax()])
        found.append(Unusual(RUN, float(starts[index]), float(ends[index]), peak, float(prominence[peak])))
    return found


def _transients(segments: Segments) -> list[Unusual]:
    # Where sharp waves are common, as blinks are at the forehead, each is less unusual. The root meets them half way,
    # so that frequent spikes still rank above the background.
    parts = (segments.sharpness[rows] for rows in segments.rows.values())
    rarity = np.concatenate([part / np.sqrt(max(float(np.quantile(part, 0.99)), 1.0)) for part in parts])
    candidates = np.argpartition(-rarity, min(CANDIDATES, len(rarity) - 1))[:CANDIDATES]
    candidates = candidates[np.argsort(-rarity[candidates], kind="stable")]
    candidates = candidates[rarity[candidates] > 0]
    found: list[tuple[float, Unusual]] = []
    seen: Counter[int] = Counter()
    for best in segments.apart_in_time(candidates, 3 * LISTED):  # some will fall inside runs, or be put back
        start, end = float(segments.start[best]), float(segments.end[best])
        seen[trace := segments.trace[best]] += 1
        interest = rarity[best] * (FAMILIAR if seen[trace] > PER_CHANNEL else 1)  # one bad electrode must not fill it
        found.append((interest, Unusual(SHARP, start, end, best, float(segments.sharpness[best]))))
    return [event for _, event in sorted(found, key=lambda entry: -entry[0])]
