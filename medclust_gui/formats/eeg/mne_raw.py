"""From what MNE has opened to the contents of a recording."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from medclust_gui.eeg.channels import Stated
from medclust_gui.eeg.recording import Annotation
from medclust_gui.formats.eeg.contents import Contents, Resumption, joined_timeline
from medclust_gui.formats.eeg.limits import MAX_ANNOTATIONS, MAX_SAMPLE, check_extent, check_limit
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.wording import printable

BREAKS = ("New Segment", "boundary", "EDGE boundary")  # where recording was paused, or pieces were joined
FIFF_VOLT = 107
PER_VOLT = 1e6


def contents_of(
    path: Path,
    raw: Any,
    resumptions: Sequence[Resumption] | None = None,
    annotations: Sequence[Annotation] | None = None,
    scales: Sequence[float] | None = None,
) -> Contents:
    """The optional parts stand in for MNE's. `scales` turns MNE's numbers into each channel's stated unit."""
    rate = float(raw.info["sfreq"])
    if not rate > 0 or raw.n_times < rate / 2:
        raise FileError(path, "it holds less than half a second of signal.")
    check_extent(path, [rate] * len(raw.ch_names), raw.n_times / rate)
    annotations = annotations_of(path, raw) if annotations is None else annotations
    if resumptions is None:
        resumptions = breaks_in(annotations, rate)
    timeline = joined_timeline(path, raw.n_times / rate, resumptions, annotations)
    channels = [
        Stated(
            name,
            rate,
            "µV" if entry["unit"] == FIFF_VOLT and kind != "stim" else "",
            kind,
            "",
            name in raw.info["bads"],
        )
        for name, entry, kind in zip(raw.ch_names, raw.info["chs"], raw.get_channel_types(), strict=True)
    ]
    raw.filenames = [Path(file).resolve() for file in raw.filenames]  # links to them do not last
    scales = [PER_VOLT if each.unit else 1.0 for each in channels] if scales is None else scales
    read = _Samples(path, raw, np.array(scales), np.array([each.samples(rate).start for each in timeline.stretches]))
    read([0], raw.n_times - 1, raw.n_times)  # a cut-off end shows now, and not in the middle of a review
    subject = raw.info["subject_info"] or {}
    patient = " ".join(
        dict.fromkeys(str(subject[key]) for key in ("his_id", "first_name", "last_name") if subject.get(key))
    )
    return Contents(channels, timeline, read, [path, *raw.filenames], _local_start(raw), patient=patient)


def annotations_of(path: Path, raw: Any) -> list[Annotation]:
    found = raw.annotations
    check_limit(path, "annotations", len(found), MAX_ANNOTATIONS)
    onsets, durations = (found.onset - raw.first_time).tolist(), np.nan_to_num(found.duration).tolist()
    return list(map(Annotation, onsets, durations, (printable(str(text)) for text in found.description)))


def breaks_in(annotations: Sequence[Annotation], rate: float, marks: tuple[str, ...] = BREAKS) -> list[Resumption]:
    # Some formats mark the first sample after a pause, and others the half sample before it.
    return [Resumption(round(each.onset * rate + 0.25) / rate) for each in annotations if each.text.startswith(marks)]


def _local_start(raw: Any) -> datetime | None:
    """MNE calls every time UTC. It is the ward's own, unless the file gives an offset such as "+09:00"."""
    started: datetime | None = raw.info["meas_date"]
    if started is None:
        return None
    if offset := raw.info.get("utc_offset"):
        started += datetime.strptime(offset, "%z").utcoffset() or timedelta()
    return started.replace(tzinfo=None) + timedelta(seconds=raw.first_time)


class _Samples:
    """MNE's readers are not safe to call from two threads, and that for Nihon Kohden fails across a pause."""

    def __init__(self, path: Path, raw: Any, scales: np.ndarray, resumed: np.ndarray) -> None:
        self._path, self._raw, self._scales, self._resumed, self._lock = path, raw, scales, resumed, Lock()

    def __call__(self, channels: Sequence[int], first: int, end: int) -> np.ndarray:
        edges = [first, *self._resumed[(self._resumed > first) & (self._resumed < end)], end]
        try:
            with self._lock, np.errstate(all="ignore"):
                samples = np.hstack(
                    [self._raw.get_data(list(channels), *span, verbose="error") for span in pairwise(edges)]
                )
                samples *= self._scales[list(channels), None]
        except Exception as error:
            raise FileError(self._path, "its samples are cut off or damaged.") from error
        if not (np.abs(samples) < MAX_SAMPLE).all():
            raise FileError(self._path, "some of its samples are missing (NaN) or impossibly large.")
        return samples.astype(np.float32)
