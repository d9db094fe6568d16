"""Reads Persyst's pair of files: a .lay text that describes plain interleaved samples in a .dat.

MNE's reader is not used, because it passes over the channel numbers, the header length and the pauses.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from medclust_gui.eeg.channels import Stated
from medclust_gui.eeg.recording import Annotation
from medclust_gui.formats.eeg.contents import CUT_OFF, Contents, Resumption, joined_timeline
from medclust_gui.formats.eeg.files import companion
from medclust_gui.formats.eeg.limits import MAX_CHANNELS, MAX_SAMPLE, check_limit
from medclust_gui.formats.eeg.text import decimal, entries, read_sections
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.wording import printable

SAMPLE_TYPES: dict[str, np.dtype] = {"0": np.dtype("<i2"), "7": np.dtype("<i4")}
DATE_FORMS = ("%Y.%m.%d", "%m/%d/%Y", "%m/%d/%y", "%d-%m-%Y", "%Y-%m-%d", "%Y/%m/%d")
JITTER_S = 0.05  # of the times that are listed now and then even without a pause


def read_persyst(path: Path) -> Contents:
    sections = read_sections(path)
    facts, patient = entries(sections.get("fileinfo", ())), entries(sections.get("patient", ()))
    if facts.get("filetype", "interleaved").lower() != "interleaved" or facts.get("datatype", "0") not in SAMPLE_TYPES:
        raise FileError(path, "it is a Persyst layout for samples in another format. Open those, or export as EDF.")
    damaged = FileError(path, "it cannot be read as Persyst: its description of the samples is damaged.")
    try:
        rate, gain = decimal(facts["samplingrate"]), decimal(facts["calibration"])
        count, skipped = int(facts["waveformcount"]), int(facts.get("headerlength") or 0)
        names = {int(line.rpartition("=")[2]): line.rpartition("=")[0] for line in sections.get("channelmap", ())}
        times = sorted((int(key), decimal(value)) for key, value in entries(sections.get("sampletimes", ())).items())
    except (KeyError, ValueError) as error:
        raise damaged from error
    if not (rate > 0 and count > 0 and skipped >= 0 and abs(gain) * 2**31 < MAX_SAMPLE * 1e3):
        raise damaged
    check_limit(path, "channels", count, MAX_CHANNELS)
    data = companion(path, facts.get("file", ""), ".dat")
    if data is None:
        raise FileError(path, "the .dat file with its samples is not in the same folder.")
    data = data.resolve()
    sample = SAMPLE_TYPES[facts.get("datatype", "0")]
    length, spare = divmod(max(data.stat().st_size - skipped, 0), count * sample.itemsize)

    def read(channels: Sequence[int], first: int, end: int) -> np.ndarray:
        block = np.memmap(data, sample, "r", skipped + first * count * sample.itemsize, (end - first, count))
        return np.ascontiguousarray(np.asarray(block)[:, list(channels)].T, np.float32) * np.float32(gain or 1)

    annotations, lost = _comments(sections.get("comments", []))
    notes = [CUT_OFF] if spare else []
    if lost:
        notes.append(f"Damaged annotations were left out: {lost:,}.")
    started, date_known = _start(patient)
    return Contents(
        [Stated(names.get(at + 1, f"Ch{at + 1}"), rate, "µV", calibrated=bool(gain)) for at in range(count)],
        joined_timeline(path, length / rate, _resumptions(times, rate), annotations),
        read,
        [path, data],
        started,
        date_known,
        " ".join(patient[key] for key in ("id", "first", "last") if patient.get(key)),
        notes=notes,
    )


def _resumptions(times: list[tuple[int, float]], rate: float) -> list[Resumption]:
    """`times` pairs a sample with its time in seconds."""
    found, paused = [], 0.0
    origin = times[0][1] - times[0][0] / rate if times else 0.0
    for sample, time in times:
        if abs(time - origin - sample / rate - paused) > JITTER_S:
            found.append(Resumption(sample / rate, time - origin))
            paused = time - origin - sample / rate
    return found


def _comments(lines: list[str]) -> tuple[list[Annotation], int]:
    found = []
    for line in lines:
        with suppress(ValueError):
            onset, duration, _, _, text = line.split(",", 4)
            if np.isfinite([float(onset), float(duration)]).all():
                found.append(Annotation(float(onset), float(duration), printable(text)))
    return found, len(lines) - len(found)


def _start(patient: dict[str, str]) -> tuple[datetime | None, bool]:
    try:
        hours, minutes, seconds = map(float, patient.get("testtime", "").split(":"))
        time = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        for form in DATE_FORMS:
            with suppress(ValueError):
                return datetime.strptime(patient.get("testdate", ""), form) + time, True
        return datetime(1985, 1, 1) + time, False
    except (ValueError, OverflowError):
        return None, False
