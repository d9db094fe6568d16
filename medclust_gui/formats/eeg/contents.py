"""What a reader found in a file, and how the pauses in it are laid out in time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from medclust_gui.eeg.channels import Stated
from medclust_gui.eeg.recording import Annotation, ReadSamples, Stretch
from medclust_gui.formats.eeg.limits import MAX_STRETCHES, check_limit

CUT_OFF = "The file may be cut off: it ends before its header or its markers say. What it holds was read."


@dataclass(frozen=True)
class Timeline:
    stretches: tuple[Stretch, ...]
    annotations: tuple[Annotation, ...] = ()
    clock_known: bool = True  # false after a pause of unknown length
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contents:
    channels: Sequence[Stated]
    timeline: Timeline
    read: ReadSamples
    files: Sequence[Path]
    started: datetime | None = None
    date_known: bool = True
    patient: str = ""
    prefilter: str = ""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Resumption:
    """Where recording went on after a pause."""

    stored: float  # seconds of signal before it
    at: float | None = None  # true seconds from the first sample, if the file says


def joined_timeline(
    path: Path, seconds: float, resumptions: Sequence[Resumption], annotations: Sequence[Annotation]
) -> Timeline:
    """For formats that store their pieces end to end, and time their annotations as if there were no pause."""
    inside = {each.stored: each.at for each in resumptions if 0 < each.stored < seconds}
    check_limit(path, "pauses", len(inside), MAX_STRETCHES)
    stored = np.array([0.0, *sorted(inside)])
    lengths = np.diff(stored, append=seconds)
    paused = np.array([0.0, *(np.nan if (at := inside[edge]) is None else at - edge for edge in stored[1:])])
    # Some vendors keep these times in whole seconds only, so a pause may seem to be slightly negative.
    known = bool((np.diff(paused) > -1).all())
    paused = np.maximum.accumulate(paused) if known else np.zeros(len(stored))
    stretches = tuple(map(Stretch, (stored + paused).tolist(), lengths.tolist(), stored.tolist()))

    def moved(each: Annotation) -> Annotation:
        first = max(int(np.searchsorted(stored, each.onset + 1e-9, "right")) - 1, 0)
        last = max(int(np.searchsorted(stored, each.onset + each.duration - 1e-9)) - 1, first)
        return Annotation(each.onset + paused[first], each.duration + paused[last] - paused[first], each.text)

    if paused.any():
        annotations = [moved(each) for each in annotations]
    timeline = Timeline(stretches, tuple(sorted(annotations, key=lambda each: each.onset)), known)
    return replace(timeline, notes=pause_notes(timeline))


def pause_notes(timeline: Timeline) -> tuple[str, ...]:
    count, last = len(timeline.stretches), timeline.stretches[-1]
    if count == 1:
        return ()
    if not timeline.clock_known:
        return (f"The recording is joined from {count:,} pieces. Times leave out the pauses between them.",)
    pauses = "a pause" if count == 2 else f"{count - 1:,} pauses"
    return (f"The recording has {pauses}, {last.start - last.stored:,.1f} s in all. Times include the pauses.",)
