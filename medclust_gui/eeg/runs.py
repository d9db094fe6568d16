"""A rhythmic run: a stretch of time in which a rhythm other than the normal alpha lasts, and what it is like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.asymmetry import mirrored_pairs
from medclust_gui.eeg.derivations import Trace
from medclust_gui.eeg.features import COLUMN, power_about
from medclust_gui.eeg.names import band_of
from medclust_gui.eeg.rhythm import EVOLUTION_REACH, EVOLVING, RHYTHMIC, Rhythm, follows_on
from medclust_gui.eeg.ridges import STEP_S
from medclust_gui.eeg.scaling import PROMINENT
from medclust_gui.eeg.segments import Segments

RUN_FROM = 4 / 3 * PROMINENT
BLUR_S = 5.0  # how far the measure of a rhythm can miss its edge
SMOOTHED = 3  # steps
TAKES_PART, AS_LARGE = 0.3, 0.5  # of the time of the channel that shows it longest, or of the leading one's power
WIDESPREAD = 0.4  # of the traces
OFTEN_EVOLVING = 0.1  # of its rhythmic time
DRIFT_HZ, DRIFT_OCTAVES = 1.0, 0.3  # a slower change than a segment's evolution sees must reach both
SLOWING_HZ = 5.0
WAKE_S = 120.0
WEAKER = 0.3  # of the amount of the run before
LARGER = 1.5  # times the amplitude in its wake
ONE_SIDED = 4.0  # times the power of any channel on the other side


@dataclass(frozen=True)
class RhythmicRun:
    start: float
    end: float
    traces: tuple[int, ...]  # that take part, where it stands out most first
    side: str  # "Left", "Right" or ""
    hertz: float  # the median
    evolves: bool
    segment: int  # the one that stands out most
    amount: float  # size × seconds, summed over the traces

    @property
    def name(self) -> str:
        return rhythm_name(self.side, self.evolves, self.hertz)

    def members(self, segments: Segments) -> np.ndarray:
        """Its segments. One that is widespread has those of every trace, though it is lost in the rest on some."""
        is_widespread = not self.side and len(self.traces) >= WIDESPREAD * len(segments.rows)
        return segments.between(self.start, self.end, () if is_widespread else self.traces)


def rhythm_name(side: str, evolves: bool, hertz: float) -> str:
    return f"{side} {'evolving' if evolves else 'rhythmic'} {band_of(hertz)}".strip().capitalize()


def over_the_background(runs: Sequence[RhythmicRun]) -> list[tuple[float, float]]:
    """When runs could pass for the posterior rhythm, or make the other side look attenuated. Steady slowing cannot."""
    return [(run.start, run.end) for run in runs if run.evolves or run.hertz >= SLOWING_HZ]


def during_and_after(segments: Segments, runs: Sequence[RhythmicRun]) -> tuple[np.ndarray, np.ndarray]:
    """Which segments lie in the time of a run that evolves, and which in the wake of one that evolves or is large.

    A wake takes in later runs that are steady and far weaker, as the rhythmic slowing after a seizure is.
    """
    evolving, after = np.zeros((2, len(segments)), bool)
    spread, leader = segments.features[:, COLUMN["variability"]], None
    for run in runs:
        if leader and not run.evolves and run.start < leader.end + WAKE_S and run.amount < WEAKER * leader.amount:
            continue
        leader, during = run, segments.between(run.start, run.end)
        evolving[during], after[during] = run.evolves, False
        wake = segments.between(run.end, run.end + WAKE_S, run.traces)
        if len(wake) and (run.evolves or np.median(spread[run.members(segments)]) > LARGER * np.median(spread[wake])):
            after[segments.between(run.end + BLUR_S, run.end + WAKE_S)] = True
    return evolving, after


class RunDescriber:
    def __init__(self, segments: Segments, traces: Sequence[Trace], rhythm: Rhythm, prominence: np.ndarray) -> None:
        self._segments, self._traces, self._rhythm = segments, traces, rhythm
        self._has_sides = bool(mirrored_pairs(traces))
        own = rhythm.own * (rhythm.notable & (rhythm.own >= RHYTHMIC))
        self._size = np.maximum(prominence * (prominence >= RUN_FROM), own)

    def described(self, start: float, end: float) -> RhythmicRun:
        segments, rhythm, count = self._segments, self._rhythm, len(self._traces)
        inside = segments.between(start, end)
        trace, seconds, size = segments.trace[inside], segments.duration[inside], self._size[inside]
        if not size.any():  # only what the channels share
            size = rhythm.strength[inside]
        shown, amounts = (np.bincount(trace, seconds * each, count) for each in (size > 0, size))
        takes_part, leading = shown >= TAKES_PART * shown.max(), int(amounts.argmax())
        rhythmic = inside[rhythm.notable[inside] & takes_part[trace]]
        if not len(rhythmic):
            rhythmic = inside
        course = _course(segments.middle[rhythmic], rhythm.hertz[rhythmic])
        hertz = round(float(np.quantile(course, 0.5, method="nearest")), 2)
        is_own = segments.middle[rhythmic] > start + EVOLUTION_REACH * STEP_S  # and not that of a run just before
        evolving = np.average(is_own & (rhythm.evolution[rhythmic] >= EVOLVING), weights=segments.duration[rhythmic])
        power = power_about(segments.features[inside], np.where(rhythm.notable[inside], rhythm.hertz[inside], hertz))
        energy = np.bincount(trace, power * seconds, count)
        takes_part |= (energy >= AS_LARGE * energy[leading]) & (shown > 0)
        return RhythmicRun(
            start,
            end,
            tuple(at for at in np.argsort(-amounts).tolist() if takes_part[at] or at == leading),
            self._side(energy, leading),
            hertz,
            bool(evolving > OFTEN_EVOLVING or _drifts(course)),
            int(inside[(size * (trace == leading)).argmax()]),
            round(float(amounts.sum()), 1),
        )

    def _side(self, energy: np.ndarray, leading: int) -> str:
        """That of the leading trace, if its side is also far the larger in the rhythm's band."""
        side = self._traces[leading].side
        if not self._has_sides or side not in ("left", "right"):
            return ""
        other = "right" if side == "left" else "left"
        this, that = (energy[[each.side == one for each in self._traces]].max() for one in (side, other))
        return side.capitalize() if this > ONE_SIDED * that else ""


def _course(times: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """The median frequency in each step of time that has any."""
    step = (times // STEP_S).astype(int)
    _, first, count = np.unique(np.sort(step), return_index=True, return_counts=True)
    course: np.ndarray = hertz[np.lexsort((hertz, step))][first + count // 2].clip(1)
    return course


def _drifts(course: np.ndarray) -> bool:
    """Whether small steps add up to a change of pace, once a wavering is smoothed away."""
    steps = np.diff([course, np.log2(course)]) * follows_on(course)
    moved = (np.convolve(each, np.ones(SMOOTHED) / SMOOTHED, "valid") for each in np.cumsum(steps, axis=1))
    return len(course) > SMOOTHED and all(
        np.ptp(each) >= least for each, least in zip(moved, (DRIFT_HZ, DRIFT_OCTAVES), strict=True)
    )
