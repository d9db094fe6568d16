"""A recording: its channels, the stretches between its gaps, and samples that are read when they are needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from medclust_gui.eeg.electrodes import ChannelLabel

# (channels of one rate, first sample, end sample) -> float32 (channels, samples), each in its own unit.
# Samples are counted as stored, with no room left for the gaps.
ReadSamples = Callable[[Sequence[int], int, int], np.ndarray]
Rate = TypeVar("Rate")


@dataclass(frozen=True)
class Channel:
    label: ChannelLabel
    rate: float
    unit: str
    microvolts: float | None  # in one of its units; None if that is no known voltage
    calibrated: bool = True
    doubtful_unit: bool = False  # unknown, or giving an amplitude that no EEG has
    off_scale: bool = False  # doubtful, and of quite another size than the channels whose unit is sure


@dataclass(frozen=True)
class Stretch:
    """Signal recorded without a pause. `start` is its true time; `stored` is the seconds of signal before it."""

    start: float
    duration: float
    stored: float

    @property
    def end(self) -> float:
        return self.start + self.duration

    def samples(self, rate: float) -> range:
        return range(round(self.stored * rate), round((self.stored + self.duration) * rate))


@dataclass(frozen=True)
class Annotation:
    onset: float
    duration: float
    text: str


@dataclass(frozen=True, eq=False)
class Recording:
    """Times are seconds from the first sample, pauses included."""

    channels: tuple[Channel, ...]
    stretches: tuple[Stretch, ...]
    read: ReadSamples
    annotations: tuple[Annotation, ...] = ()
    started: datetime | None = None
    date_known: bool = True  # an anonymised file keeps only the time of day
    patient: str = ""
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    synthetic: bool = False
    clock_known: bool = True  # false if a pause of unknown length puts the time of day in doubt
    prefilter: str = ""  # the amplifier's filters, in the file's words
    mains_hz: int | None = None  # of the mains noise in it
    digest: Callable[[], str] = str  # of its files; raises a FileError if they have changed since they were opened

    def __repr__(self) -> str:
        """Without the patient's name, which a log or a notebook would keep."""
        return f"<Recording: {len(self.channels)} channels, {self.duration:g} s>"

    @property
    def duration(self) -> float:
        return self.stretches[-1].end

    @property
    def recorded_seconds(self) -> float:
        return self.stretches[-1].stored + self.stretches[-1].duration

    @cached_property
    def _ends(self) -> np.ndarray:
        return np.array([stretch.end for stretch in self.stretches])

    @cached_property
    def annotated(self) -> np.ndarray:
        """The start and end of each annotation."""
        return np.array([(each.onset, each.onset + each.duration) for each in self.annotations]).reshape(-1, 2)

    def same_as(self, other: "Recording") -> bool:
        """In its channels, its times and the size of its first second."""
        facts = [(each.channels, each.stretches, each.started, each.annotations) for each in (self, other)]
        if facts[0] != facts[1]:
            return False
        for rate, group in by_rate([channel.rate for channel in self.channels]).items():
            end = max(min(round(rate), round(self.recorded_seconds * rate)), 1)
            if not np.allclose(self.read(group, 0, end), other.read(group, 0, end), rtol=1e-3, atol=0.1):
                return False
        return True

    def annotations_between(self, start: float, end: float) -> list[Annotation]:
        found = np.flatnonzero((self.annotated[:, 0] < end) & (self.annotated[:, 1] >= start))
        return [self.annotations[index] for index in found]

    def between(self, start: float, end: float) -> Iterator[Stretch]:
        for stretch in self.stretches[int(np.searchsorted(self._ends, start, "right")) :]:
            if stretch.start >= end:
                return
            yield stretch

    def windows(self, seconds: float, at_most: int, avoided: ArrayLike = ()) -> list[Stretch]:
        """Windows of this length, spread evenly. None crosses a gap, or touches a start and end that is `avoided`."""
        starts, stops = np.reshape(avoided, (-1, 2)).T
        counts = np.array([int(stretch.duration / seconds + 1e-9) for stretch in self.stretches])
        ends = np.cumsum(counts)
        found = []
        for number in np.linspace(0, ends[-1] - 1, min(at_most, int(ends[-1]))).round().astype(int):
            index = int(np.searchsorted(ends, number, "right"))
            stretch, offset = self.stretches[index], float(number - ends[index] + counts[index]) * seconds
            found.append(Stretch(stretch.start + offset, seconds, stretch.stored + offset))
        return [each for each in found if not ((starts < each.end) & (stops > each.start)).any()]

    def clock(self, seconds: float, decimals: int = 0) -> str:
        """The time of day, or the time elapsed where that is unknown."""
        if self.started is None or not self.clock_known:
            return "+" + hours_minutes_seconds(seconds, decimals)
        midnight = self.started.replace(hour=0, minute=0, second=0, microsecond=0)
        return hours_minutes_seconds(((self.started - midnight).total_seconds() + seconds) % 86_400, decimals)


def hours_minutes_seconds(seconds: float, decimals: int = 0) -> str:
    whole, fraction = divmod(int(max(seconds, 0) * 10**decimals + 1e-6), 10**decimals)
    text = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def by_rate(rates: Sequence[Rate]) -> dict[Rate, list[int]]:
    """The positions that share each sampling rate, and so can be read together."""
    groups: dict[Rate, list[int]] = {}
    for index, rate in enumerate(rates):
        groups.setdefault(rate, []).append(index)
    return groups
