"""Reads EDF, EDF+, BDF and BDF+ (https://www.edfplus.info/specs/).

The samples are read here, a few records at a time, because edfio holds all of a BDF file in memory and joins the
records of a recording with pauses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np

from medclust_gui.eeg.channels import Stated
from medclust_gui.eeg.recording import Stretch
from medclust_gui.formats.eeg.annotations import read_timeline
from medclust_gui.formats.eeg.contents import Contents, Resumption, Timeline, joined_timeline
from medclust_gui.formats.eeg.edf_header import Header, calibration, read_header
from medclust_gui.formats.eeg.files import CHANGED
from medclust_gui.formats.eeg.limits import check_extent
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.wording import printable

SCAN_BYTES = 2**26
NEW_EPOCH = 1 << 16  # in BioSemi's Status channel: high for a while each time that recording starts


@dataclass(frozen=True)
class _Layout:
    """Where each signal lies in the file."""

    path: Path
    header_bytes: int
    sample_bytes: int
    counts: tuple[int, ...]  # samples per record, of every signal
    offsets: tuple[int, ...]  # in bytes, and then the size of a record

    def records(self, first: int, end: int) -> np.ndarray:
        size = self.offsets[-1]
        try:
            mapped = np.memmap(self.path, np.uint8, "r", self.header_bytes + first * size, (end - first, size))
        except (OSError, ValueError) as error:
            raise FileError(self.path, CHANGED) from error
        return np.asarray(mapped)

    def blocks(self, n_records: int) -> Iterator[np.ndarray]:
        step = max(SCAN_BYTES // self.offsets[-1], 1)
        return (self.records(first, min(first + step, n_records)) for first in range(0, n_records, step))

    def bytes_of(self, signal: int, records: np.ndarray) -> np.ndarray:
        return records[:, self.offsets[signal] : self.offsets[signal + 1]]

    def digital(self, signal: int, records: np.ndarray) -> np.ndarray:
        raw = self.bytes_of(signal, records)
        if self.sample_bytes == 2:
            return raw.view("<i2")
        return raw[:, 2::3].view(np.int8).astype(np.int32) << 16 | raw[:, 1::3].astype(np.int32) << 8 | raw[:, ::3]


def read_edf(path: Path, edition: int) -> Contents:
    header = read_header(path, edition)
    counts = tuple(signal.samples_per_data_record for signal in header.signals)
    offsets = (0, *(np.cumsum(counts) * header.sample_bytes).tolist())
    layout = _Layout(path.resolve(), header.size, header.sample_bytes, counts, offsets)
    ordinary = [index for index in range(len(counts)) if index not in header.annotation_signals]
    signals = [header.signals[index] for index in ordinary]
    n_records, notes = _count_records(layout, header.records)
    check_extent(path, [signal.sampling_frequency for signal in signals], n_records * header.record_s)

    timeline, first_onset = _timeline(header, layout, n_records, edition)
    if edition > 1 and len(timeline.stretches) == 1 and (resumed := _biosemi_epochs(header, layout, n_records)):
        joined = joined_timeline(path, timeline.stretches[0].duration, resumed, timeline.annotations)
        timeline = replace(joined, notes=(*timeline.notes, *joined.notes))
    calibrations = [calibration(signal) for signal in signals]
    try:
        started = header.started and header.started + timedelta(seconds=first_onset)
    except OverflowError:
        started = None
    if started is None:
        notes.append("The start time in the file is impossible, so times count from the first sample.")
    channels = [
        Stated(signal.label, signal.sampling_frequency, signal.physical_dimension, calibrated=bool(found))
        for signal, found in zip(signals, calibrations, strict=True)
    ]
    prefilters = [" ".join(printable(signal.prefiltering).split()) for signal in signals]
    return Contents(
        channels,
        timeline,
        partial(_read_samples, layout, ordinary, [found or (1.0, 0.0) for found in calibrations]),
        [path],
        started,
        header.date_known,
        header.patient,
        max(prefilters, key=prefilters.count),
        notes,
    )


def _count_records(layout: _Layout, declared: int) -> tuple[int, list[str]]:
    payload = layout.path.stat().st_size - layout.header_bytes
    found, spare = divmod(payload, layout.offsets[-1])
    if not spare and found and declared in (found, -1):  # -1: written while still recording
        return found, []
    if declared > 0:
        # If the size fits exactly once one signal is as long as another, the header is wrong and not the ending.
        missing = payload / declared / layout.sample_bytes - sum(layout.counts)
        if any(count + missing in layout.counts for count in set(layout.counts)):
            raise FileError(layout.path, "its header is damaged: a signal's length does not fit the file's size.")
    if not found:
        raise FileError(layout.path, "it is cut off before the end of its first data record.")
    if found < declared:
        return found, [f"The file is cut off: it holds {found:,} of {declared:,} data records. These were read."]
    return found, [f"The file's size disagrees with its header. Its {found:,} whole data records were read."]


def _timeline(header: Header, layout: _Layout, n_records: int, edition: int) -> tuple[Timeline, float]:
    """And the time of the first sample after the header's start time."""
    if not header.annotation_signals:
        if header.has_pauses:
            raise FileError(layout.path, "it has pauses, but lacks the annotation signal that gives their times.")
        return Timeline((Stretch(0.0, n_records * header.record_s, 0.0),)), 0.0
    texts = ([layout.bytes_of(at, block) for at in header.annotation_signals] for block in layout.blocks(n_records))
    return read_timeline(layout.path, texts, header.record_s, header.has_pauses, edition)


def _biosemi_epochs(header: Header, layout: _Layout, n_records: int) -> list[Resumption]:
    status = next((at for at, signal in enumerate(header.signals) if signal.label.strip().lower() == "status"), None)
    if status is None or header.sample_bytes == 2:
        return []
    high = np.concatenate([layout.digital(status, block).ravel() & NEW_EPOCH > 0 for block in layout.blocks(n_records)])
    rises = np.flatnonzero(high[1:] & ~high[:-1]) + 1
    # Recording can resume only where a record begins. Other makers' Status channels use the bit for triggers.
    records, within = np.divmod(rises, layout.counts[status])
    return [] if within.any() else [Resumption(record * header.record_s) for record in records.tolist()]


def _read_samples(
    layout: _Layout,
    signals: list[int],
    calibrations: list[tuple[float, float]],
    channels: Sequence[int],
    first: int,
    end: int,
) -> np.ndarray:
    per_record = layout.counts[signals[channels[0]]]
    first_record, skipped = divmod(first, per_record)
    records = layout.records(first_record, -(-end // per_record))
    samples = np.empty((len(channels), len(records), per_record), np.float32)
    for row, channel in zip(samples, channels, strict=True):
        row[:] = layout.digital(signals[channel], records)
    samples = samples.reshape(len(channels), -1)[:, skipped : skipped + end - first]
    gains, offsets = np.array([calibrations[channel] for channel in channels], np.float32).T
    samples *= gains[:, None]
    samples += offsets[:, None]
    return samples
