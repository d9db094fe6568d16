"""Reads EDF, EDF+, BDF and BDF+ (https://www.edfplus.info/specs/).

edfio parses the header. The samples are read here, a few records at a time, because edfio holds all of a BDF file in
memory and joins the records of a recording with pauses.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from medclust_gui.eeg.channels import describe_channels, surveyed
from medclust_gui.eeg.recording import Recording, Stretch
from medclust_gui.formats.eeg.annotations import Timeline, read_timeline
from medclust_gui.formats.eeg.limits import MAX_CHANNELS, MAX_SAMPLE, check_extent, check_limit
from medclust_gui.jobs.errors import FileError

HEADER_BLOCK = 256  # bytes: one for the file, and one for each signal
EDF_MARK, BDF_MARK = b"0       ", b"\xffBIOSEMI"
HEADER_SIZE, RECORD_COUNT, SIGNAL_COUNT = slice(184, 192), slice(236, 244), slice(252, 256)
SCAN_BYTES = 2**26
ANY_DATE = date(1985, 1, 1)  # what EDF+ writes for a date that is withheld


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
            raise FileError(self.path, "it was moved or cut short after it was opened. Open it again.") from error
        return np.asarray(mapped)

    def bytes_of(self, signal: int, records: np.ndarray) -> np.ndarray:
        return records[:, self.offsets[signal] : self.offsets[signal + 1]]

    def digital(self, signal: int, records: np.ndarray) -> np.ndarray:
        raw = self.bytes_of(signal, records)
        if self.sample_bytes == 2:
            return raw.view("<i2")
        return raw[:, 2::3].view(np.int8).astype(np.int32) << 16 | raw[:, 1::3].astype(np.int32) << 8 | raw[:, ::3]


def read_edf(path: Path) -> Recording:
    header, layout, declared = _read_header(path)
    everything = header._signals  # `signals` leaves out the annotations, which also take room in each record
    ordinary = [index for index, signal in enumerate(everything) if not signal._is_annotation_signal]
    if not ordinary:
        raise FileError(path, "it holds only annotations and no signals. Open the recording that they belong to.")
    signals = [everything[index] for index in ordinary]
    n_records, notes = _count_records(layout, declared)
    rates = [signal.sampling_frequency for signal in signals]
    check_extent(path, rates, n_records * header.data_record_duration)
    if n_records * header.data_record_duration < 0.5:
        raise FileError(path, "it holds less than half a second of signal.")

    timeline = _timeline(header, layout, n_records, sorted(set(range(len(everything))) - set(ordinary)))
    check_extent(path, rates, timeline.stretches[-1].end)
    calibrations = [_calibration(signal) for signal in signals]
    # EDF+ allows a signal with no calibration. With no unit either, it is pointed out to the user.
    units = [signal.physical_dimension if found else "" for signal, found in zip(signals, calibrations, strict=True)]
    started, date_known = _start(header, timeline.first_onset)
    if started is None:
        notes.append("The start time in the file is impossible, so times count from the first sample.")
    recording = Recording(
        describe_channels([signal.label for signal in signals], rates, units),
        timeline.stretches,
        partial(_read_samples, layout, ordinary, [found or (1.0, 0.0) for found in calibrations]),
        timeline.annotations,
        started,
        date_known,
        " ".join(field.replace("_", " ") for field in header.local_patient_identification.split() if field != "X"),
        (path,),
        (*notes, *timeline.notes),
    )
    return surveyed(recording)


def _read_header(path: Path) -> tuple[Any, _Layout, int]:
    try:
        with path.open("rb") as file:
            raw = bytearray(file.read(HEADER_BLOCK * (MAX_CHANNELS + 2)))
    except OSError as error:
        raise FileError(path, f"it cannot be read ({error.strerror}).") from error
    if not raw.startswith((EDF_MARK[:1], BDF_MARK)):
        raise FileError(path, "it is not an EDF or BDF file." if raw else "it is empty.")
    cut_off, damaged = (FileError(path, f"its header is {trouble}.") for trouble in ("cut off", "damaged"))
    if len(raw) < HEADER_BLOCK:
        raise cut_off
    try:
        size, declared, n_signals = (int(raw[field]) for field in (HEADER_SIZE, RECORD_COUNT, SIGNAL_COUNT))
    except ValueError as error:
        raise damaged from error
    check_limit(path, "channels", n_signals - 1, MAX_CHANNELS)
    if n_signals < 1:
        raise FileError(path, "it holds no signals.")
    if size != HEADER_BLOCK * (n_signals + 1):
        raise damaged
    if len(raw) < size:
        raise cut_off
    raw[RECORD_COUNT] = b"0".ljust(8)  # as many as edfio is given
    is_bdf = raw.startswith(BDF_MARK)
    try:
        read = edfio.read_bdf if is_bdf else edfio.read_edf
        header: Any = read(bytes(raw[:size].replace(b"\0", b" ")), header_encoding="latin-1")
        counts = tuple(signal.samples_per_data_record for signal in header._signals)
        sound = min(counts) > 0 and (not header.signals or header.data_record_duration > 0)
    except Exception as error:  # edfio lets through whatever a bad field raises
        raise damaged from error
    if not sound:
        raise damaged
    width = 3 if is_bdf else 2
    return header, _Layout(path, size, width, counts, (0, *(np.cumsum(counts) * width).tolist())), declared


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


def _timeline(header: Any, layout: _Layout, n_records: int, annotation_signals: list[int]) -> Timeline:
    has_pauses = header.reserved[3:5] == "+D"
    if not annotation_signals:
        if has_pauses:
            raise FileError(layout.path, "it has pauses, but lacks the annotation signal that gives their times.")
        return Timeline((Stretch(0.0, n_records * header.data_record_duration, 0.0),))
    step = max(SCAN_BYTES // layout.offsets[-1], 1)
    blocks = (layout.records(first, min(first + step, n_records)) for first in range(0, n_records, step))
    texts = ([layout.bytes_of(signal, block) for signal in annotation_signals] for block in blocks)
    return read_timeline(layout.path, texts, header.data_record_duration, has_pauses)


def _calibration(signal: Any) -> tuple[float, float] | None:
    """Gain and offset from digital to physical values, unless the header's ranges make no sense."""
    with suppress(ValueError, ZeroDivisionError):
        gain = (signal.physical_max - signal.physical_min) / (signal.digital_max - signal.digital_min)
        offset = signal.physical_min - gain * signal.digital_min
        if gain and abs(gain) * 2**23 + abs(offset) < MAX_SAMPLE:
            return gain, offset
    return None


def _start(header: Any, first_onset: float) -> tuple[datetime | None, bool]:
    try:
        time = edfio._header_field.decode_time(header._starttime)
    except ValueError:
        return None, False
    day = None
    try:
        day = header.recording.startdate
    except edfio.AnonymizedDateError:
        pass
    except ValueError:  # plain EDF has only the two-digit year
        with suppress(ValueError):
            day = edfio._header_field.decode_date(header._startdate)
    try:
        return datetime.combine(day or ANY_DATE, time) + timedelta(seconds=first_onset), day is not None
    except OverflowError:
        return None, False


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
