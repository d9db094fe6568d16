"""The header of EDF and BDF (https://www.edfplus.info/specs/). edfio parses it, once its usual flaws are mended."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import edfio

from medclust_gui.formats.eeg.limits import MAX_CHANNELS, MAX_SAMPLE, check_limit
from medclust_gui.jobs.errors import FileError

BLOCK = 256  # bytes: one for the file, and one for each signal
EDF_MARK, BDF_MARK, MICROMED_MARK = b"0", b"\xffBIOSEMI", b"* MICROMED"
START_DATE, START_TIME, HEADER_SIZE = slice(168, 176), slice(176, 184), slice(184, 192)
RECORD_COUNT, RECORD_SECONDS, SIGNAL_COUNT = slice(236, 244), slice(244, 252), slice(252, 256)
LABEL_BYTES, RANGES = 16, (104, 136)  # of each signal: where its physical and digital ranges begin and end
ANY_DATE = date(1985, 1, 1)  # what EDF+ writes for a date that is withheld


@dataclass(frozen=True)
class Header:
    size: int
    sample_bytes: int
    records: int  # as declared
    record_s: float
    has_pauses: bool
    signals: tuple[Any, ...]  # edfio's, with those that hold annotations
    annotation_signals: tuple[int, ...]
    started: datetime | None
    date_known: bool
    patient: str


def read_header(path: Path, edition: int) -> Header:
    with path.open("rb") as file:
        raw = bytearray(file.read(BLOCK * (MAX_CHANNELS + 2)))
    size, declared, count = _sizes(path, raw)
    raw = raw[:size].replace(b"\0", b" ")
    raw[RECORD_COUNT] = b"0".ljust(8)  # as many as edfio is given
    if edition > 1:
        for numbers in (RECORD_SECONDS, slice(BLOCK + count * RANGES[0], BLOCK + count * RANGES[1])):
            raw[numbers] = raw[numbers].replace(b",", b".")
    is_bdf = raw.startswith(BDF_MARK)
    labels = [slice(BLOCK + at * LABEL_BYTES, BLOCK + (at + 1) * LABEL_BYTES) for at in range(count)]
    marked = (b"BDF" if is_bdf else b"EDF") + b" Annotations"
    annotation_signals = tuple(at for at, label in enumerate(labels) if raw[label].rstrip() == marked)
    if len(annotation_signals) == count:
        raise FileError(path, "it holds only annotations and no signals. Open the recording that they belong to.")
    for at in annotation_signals:  # edfio hides signals of that name, and they take room in each record too
        raw[labels[at]] = b"annotations".ljust(LABEL_BYTES)
    try:
        parsed: Any = (edfio.read_bdf if is_bdf else edfio.read_edf)(bytes(raw), header_encoding="latin-1")
        sound = min(signal.samples_per_data_record for signal in parsed.signals) > 0 and parsed.data_record_duration > 0
    except Exception as error:  # edfio lets through whatever a bad field raises
        raise FileError(path, "its header is damaged.") from error
    if not sound:
        raise FileError(path, "its header is damaged.")
    day, time_of_day = _day(parsed, raw), _time(raw)
    return Header(
        size,
        3 if is_bdf else 2,
        declared,
        parsed.data_record_duration,
        parsed.reserved[3:5] == "+D",
        tuple(parsed.signals),
        annotation_signals,
        None if time_of_day is None else datetime.combine(day or ANY_DATE, time_of_day),
        day is not None,
        " ".join(field.replace("_", " ") for field in parsed.local_patient_identification.split() if field != "X"),
    )


def calibration(signal: Any) -> tuple[float, float] | None:
    """Gain and offset from digital to physical values, unless the header's ranges make no sense."""
    with suppress(ValueError, ZeroDivisionError):
        gain = (signal.physical_max - signal.physical_min) / (signal.digital_max - signal.digital_min)
        offset = signal.physical_min - gain * signal.digital_min
        if gain and abs(gain) * 2**23 + abs(offset) < MAX_SAMPLE:
            return gain, offset
    return None


def _sizes(path: Path, raw: bytearray) -> tuple[int, int, int]:
    """The header's bytes, and the numbers of records and of signals."""
    if raw.startswith(MICROMED_MARK):
        raise FileError(path, "it is in Micromed's own format. Export it as EDF from the Micromed software.")
    if not raw.startswith((EDF_MARK, BDF_MARK)):
        raise FileError(path, "it is not an EDF or BDF file." if raw else "it is empty.")
    cut_off, damaged = (FileError(path, f"its header is {trouble}.") for trouble in ("cut off", "damaged"))
    if len(raw) < BLOCK:
        raise cut_off
    try:
        size, declared, count = (int(raw[field]) for field in (HEADER_SIZE, RECORD_COUNT, SIGNAL_COUNT))
    except ValueError as error:
        raise damaged from error
    check_limit(path, "channels", count - 1, MAX_CHANNELS)
    if count < 1:
        raise FileError(path, "it holds no signals.")
    if size != BLOCK * (count + 1):
        raise damaged
    if len(raw) < size:
        raise cut_off
    return size, declared, count


def _three_numbers(field: bytearray) -> list[int]:
    return [int(number) for number in re.split(rb"[.:/-]", bytes(field))]


def _time(raw: bytearray) -> time | None:
    with suppress(ValueError):
        hour, minute, second = _three_numbers(raw[START_TIME])
        return time(hour, minute, second)
    return None


def _day(parsed: Any, raw: bytearray) -> date | None:
    try:
        stated: date = parsed.recording.startdate
        return stated
    except edfio.AnonymizedDateError:
        return None
    except ValueError:  # plain EDF has only two digits of the year, which stand for 1985 to 2084
        with suppress(ValueError):
            day, month, year = _three_numbers(raw[START_DATE])
            return date(ANY_DATE.year + (year - ANY_DATE.year) % 100, month, day)
    return None
