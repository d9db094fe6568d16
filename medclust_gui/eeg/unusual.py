"""Ranks the moments that clusters bury: sharp transients, rhythms, and runs far above a channel's usual level."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.events import TAKES_PART
from medclust_gui.eeg.rhythm import EVOLVING, RHYTHMIC, Rhythm
from medclust_gui.eeg.scaling import PROMINENT
from medclust_gui.eeg.segments import Segments

SHARP, RUN, RHYTHM, EVOLVES = "Sharp transient", "Prominent run", "Rhythmic run", "Evolving rhythm"
LISTED = 200
TRANSIENTS_PER_RUN = 3  # the two scores share no scale, so the lists take turns
RUN_FROM = 4 / 3 * PROMINENT
RHYTHM_GAP_S, LEAST_RHYTHM_S = 4.0, 8.0
OWN_RHYTHM = 2 * RHYTHMIC  # what one channel needs to make a run by itself
BOOST = {RUN: 1.0, RHYTHM: 2.0, EVOLVES: 6.0}  # evolution is what most tells a seizure from an artefact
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


def unusual_events(segments: Segments, prominence: np.ndarray) -> tuple[Unusual, ...]:
    """The most unusual first. What shows on several channels at once is one event."""
    runs, transients = _runs(segments, prominence), _transients(segments)
    turns = [(rank * TRANSIENTS_PER_RUN - 0.5, event) for rank, event in enumerate(runs)]
    turns += [(float(rank), event) for rank, event in enumerate(transients)]
    ranked = [event for _, event in sorted(turns, key=lambda turn: turn[0])]
    starts, ends = np.array([event.start for event in ranked]), np.array([event.end for event in ranked])
    # A spike on a channel that takes no part in a run is a moment of its own.
    peaks = np.array([event.segment for event in ranked], int)
    is_sharp = np.array([event.reason == SHARP for event in ranked], bool)
    apart = is_sharp & (segments.sharpness[peaks] >= CLEAR_SPIKE) & ~_stands_out(segments, prominence)[peaks]
    repeats = np.zeros(len(ranked), bool)
    listed: list[Unusual] = []
    for rank, event in enumerate(ranked):
        if not repeats[rank] and len(listed) < LISTED:
            listed.append(event)
            # By its own length, so that a run is listed even if one spike in it came first.
            overlaps = np.minimum(ends, event.end) - np.maximum(starts, event.start) > (ends - starts) / 4
            repeats |= overlaps & ~apart
            if event.reason == SHARP:  # a wave on a border counts in both segments
                repeats |= is_sharp & (np.abs(peaks - event.segment) == 1)
    return tuple(listed)


def traces_involved(event: Unusual, segments: Segments, prominence: np.ndarray) -> list[int]:
    """A transient's own trace, or all that take part in a run."""
    if event.reason == SHARP:
        return [int(segments.trace[event.segment])]
    inside = (segments.start >= event.start) & (segments.end <= event.end)
    stands_out = prominence >= RUN_FROM if event.reason == RUN else _stands_out(segments, prominence)
    seconds = np.bincount(segments.trace[inside], (segments.duration * stands_out)[inside])
    seconds[segments.trace[event.segment]] = seconds.max() + 1e-9  # the list names it
    return np.flatnonzero(seconds >= TAKES_PART * seconds.max()).tolist()


def _stands_out(segments: Segments, prominence: np.ndarray) -> np.ndarray:
    rhythm = segments.rhythm or Rhythm.none(len(segments))
    found: np.ndarray = (prominence >= RUN_FROM) | ((rhythm.own >= RHYTHMIC) & rhythm.notable)
    return found


def _runs(segments: Segments, prominence: np.ndarray) -> list[Unusual]:
    """Ranked by how much and how long, summed over the channels, and by whether it is rhythmic and evolves."""
    rhythm = segments.rhythm or Rhythm.none(len(segments))
    prominent = prominence >= RUN_FROM
    members = np.flatnonzero(prominent | _in_rhythmic_runs(segments, rhythm, prominent))
    starts, ends, run = merge_spans(segments.start[members], segments.end[members])
    seconds, notable = segments.duration[members], rhythm.notable[members]
    size = np.maximum(prominence[members], rhythm.own[members] * notable)
    amount, whole = np.bincount(run, size * seconds), np.bincount(run, seconds)
    is_rhythmic = np.bincount(run, seconds * notable) > whole / 2
    evolves = np.bincount(run, seconds * notable * (rhythm.evolution[members] >= EVOLVING)) > whole / 10
    reasons = np.where(is_rhythmic, np.where(evolves, EVOLVES, RHYTHM), RUN).tolist()
    found = []
    for index in np.argsort(-amount * [BOOST[reason] for reason in reasons])[:LISTED]:
        inside = np.flatnonzero(run == index)
        peak = int(members[inside[size[inside].argmax()]])
        found.append(Unusual(reasons[index], float(starts[index]), float(ends[index]), peak, float(prominence[peak])))
    return found


def _in_rhythmic_runs(segments: Segments, rhythm: Rhythm, prominent: np.ndarray) -> np.ndarray:
    """A rhythm needs no size, since a recording that is mostly seizure has none to spare.

    Its measure is blurred over seconds, so where prominent segments fill most of it, their sharper edges are kept.
    """
    members = np.flatnonzero(rhythm.notable & ((rhythm.shared >= RHYTHMIC) | (rhythm.own >= OWN_RHYTHM)))
    starts, ends, run = merge_spans(segments.start[members], segments.end[members], RHYTHM_GAP_S)
    opened, closed, _ = merge_spans(segments.start[prominent], segments.end[prominent])
    knots = np.column_stack([opened, closed]).ravel(), np.repeat(np.append(0, np.cumsum(closed - opened)), 2)[1:-1]
    filled = np.interp(ends, *knots) - np.interp(starts, *knots) if len(opened) else 0
    found = np.zeros(len(segments), bool)
    found[members] = ((ends - starts >= LEAST_RHYTHM_S) & (filled < (ends - starts) / 2))[run]
    return found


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
