"""Reads BrainVision: MNE gets a header that describes only the layout of the samples, and the rest is read here.

MNE itself passes over the reference, the byte order and the times of pauses, and fails on files that were renamed.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from medclust_gui.eeg.channels import Stated
from medclust_gui.eeg.recording import Annotation, ReadSamples
from medclust_gui.formats.eeg.contents import CUT_OFF, Contents, Resumption
from medclust_gui.formats.eeg.files import companion
from medclust_gui.formats.eeg.limits import MAX_CHANNELS, check_limit
from medclust_gui.formats.eeg.mne_raw import contents_of
from medclust_gui.formats.eeg.text import decimal, entries, read_sections
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.wording import printable

SAMPLE_BYTES = {"INT_16": 2, "INT_32": 4, "IEEE_FLOAT_32": 4}
NEW_SEGMENT = "New Segment"
EXPORT = "Export it again with the usual settings, or as EDF."


def read_brainvision(path: Path, scratch: Path) -> Contents:
    import mne

    sections = read_sections(path)
    common, binary = entries(sections["common infos"]), entries(sections.get("binary infos", ()))
    count, rate = int(common["numberofchannels"]), 1e6 / decimal(common["samplinginterval"])
    check_limit(path, "channels", count, MAX_CHANNELS)
    big_endian = _check_layout(path, common, binary)
    data = companion(path, common.get("datafile", "").replace("$b", path.stem), ".eeg", ".dat")
    if data is None:
        raise FileError(path, "the .eeg file with its samples is not in the same folder.")
    marker_file = companion(path, common.get("markerfile", "").replace("$b", path.stem), ".vmrk", ".amrk")
    channels, resolutions = _channels(sections, count, rate)

    raw = mne.io.read_raw_brainvision(_layout_header(path, sections, data, scratch), verbose="warning")
    annotations, dates, lost = _markers(marker_file, rate)
    started = dates.get(0.0)
    resumptions = [
        Resumption(stored, (date - started).total_seconds() if date and started else None)
        for stored, date in dates.items()
    ]
    seconds = raw.n_times / rate
    contents = contents_of(
        path, raw, resumptions, [each for each in annotations if each.onset <= seconds], [1.0] * count
    )
    notes = [f"Damaged annotations were left out: {lost:,}."] if lost else []
    if any(each.onset > seconds for each in annotations) or int(common.get("datapoints") or 0) > raw.n_times:
        notes.append(CUT_OFF)
    if marker_file is None and common.get("markerfile"):
        notes.append("Its marker file is not in the same folder, so its annotations and pauses are unknown.")
    read = _calibrated(contents.read, resolutions, big_endian)
    files = [path, data, *filter(None, [marker_file])]
    return replace(contents, channels=channels, read=read, files=files, started=started, notes=notes)


def _check_layout(path: Path, common: dict[str, str], binary: dict[str, str]) -> bool:
    """Whether the samples have their high byte first."""
    is_binary, sample = common["dataformat"].upper() == "BINARY", binary.get("binaryformat", "INT_16").upper()
    big_endian = is_binary and binary.get("usebigendianorder", "").upper() == "YES"
    if common.get("datatype", "TIMEDOMAIN").upper() != "TIMEDOMAIN":
        raise FileError(path, "it holds spectra or complex numbers, and not a recording.")
    if big_endian and sample != "INT_16":
        raise FileError(path, f"its {sample} samples are in big-endian byte order, which is not read. {EXPORT}")
    if is_binary and sample not in SAMPLE_BYTES:
        raise FileError(path, f"its samples are of the type {sample}, which is not read. {EXPORT}")
    if any(int(binary.get(key) or 0) for key in ("dataoffset", "channeloffset", "segmentheadersize", "trailersize")):
        raise FileError(path, f"its samples lie among other data, which is not read. {EXPORT}")
    return big_endian


def _channels(sections: dict[str, list[str]], count: int, rate: float) -> tuple[list[Stated], np.ndarray]:
    """And the size of one step of each."""
    lines = entries(sections["channel infos"])
    shared = entries(sections.get("comment", ())).get("reference channel name", "")
    channels, resolutions = [], []
    for number in range(1, count + 1):
        line = re.sub(r"^([^,]*,[^,]*,\d+),(\d+)", r"\1.\2", lines[f"ch{number}"])  # a decimal comma
        name, reference, step, unit = (field.replace(r"\1", ",").strip() for field in f"{line},,,".split(",")[:4])
        resolution = float(step or 1)
        calibrated = bool(resolution and np.isfinite(resolution))
        its_type = "" if not unit or "v" in unit.lower() else "misc"
        channels.append(Stated(name, rate, unit or "µV", its_type, reference or shared, calibrated=calibrated))
        resolutions.append(resolution if calibrated else 1.0)
    if len({each.reference for each in channels if each.reference}) > 1:  # the name alone would hide what it is
        channels = [
            replace(each, label=f"{each.label}-{each.reference}") if each.reference else each for each in channels
        ]
    return channels, np.array(resolutions, np.float32)


def _layout_header(path: Path, sections: dict[str, list[str]], data: Path, scratch: Path) -> Path:
    """With channels in steps of 1 V, so that MNE hands over the stored numbers."""
    common, binary = entries(sections["common infos"]), entries(sections.get("binary infos", ()))
    count, sample = int(common["numberofchannels"]), binary.get("binaryformat", "INT_16").upper()
    stored = count + (path.suffix.lower() == ".ahdr")  # V-Amp stores one channel more than it lists
    lines = [
        "Brain Vision Data Exchange Header File Version 1.0",
        "[Common Infos]",
        "Codepage=UTF-8",
        f"DataFile={data.resolve()}",
        f"DataFormat={common['dataformat'].upper()}",
        f"DataOrientation={common['dataorientation'].upper()}",
        f"NumberOfChannels={count}",
        f"SamplingInterval={decimal(common['samplinginterval'])}",
        f"DataPoints={common.get('datapoints') or data.stat().st_size // SAMPLE_BYTES.get(sample, 2) // stored}",
        f"[Binary Infos]\nBinaryFormat={sample}\n[ASCII Infos]",
        *sections.get("ascii infos", ()),
        "[Channel Infos]",
        *(f"Ch{number}={number},,1,V" for number in range(1, count + 1)),
    ]
    declared = int(common.get("datapoints") or 0) * stored * SAMPLE_BYTES.get(sample, 2)
    if common["dataorientation"].upper() == "VECTORIZED" and declared not in (0, data.stat().st_size):
        raise FileError(path, "its samples are cut off or damaged: their number is not what the header says.")
    header = scratch / f"layout{path.suffix.lower()}"
    header.write_text("\n".join(lines) + "\n", "utf-8")
    return header


def _markers(path: Path | None, rate: float) -> tuple[list[Annotation], dict[float, datetime | None], int]:
    """The annotations, the date at each second of signal where a piece begins, and how many markers were damaged."""
    lines = entries(read_sections(path).get("marker infos", ())).values() if path else ()
    annotations, lost = [], 0
    dates: dict[float, datetime | None] = {}
    for line in lines:
        kind, text, position, length, _, date = (field.replace(r"\1", ",") for field in f"{line},,,,,".split(",")[:6])
        if not position.strip().isdecimal():
            lost += 1
            continue
        onset = max(int(position) - 1, 0) / rate
        if kind == NEW_SEGMENT:
            dates[onset] = None
            with suppress(ValueError):
                dates[onset] = datetime.strptime(date.strip(), "%Y%m%d%H%M%S%f")
        if onset or kind != NEW_SEGMENT:
            duration = int(length) / rate if length.isdecimal() else 0.0
            annotations.append(Annotation(onset, duration, printable(f"{kind}/{text}")))
    return annotations, dates, lost


def _calibrated(stored: ReadSamples, resolutions: np.ndarray, big_endian: bool) -> ReadSamples:
    def read(channels: Sequence[int], first: int, end: int) -> np.ndarray:
        numbers = stored(channels, first, end)
        if big_endian:
            numbers = numbers.astype(np.int16).byteswap()
        samples: np.ndarray = numbers * resolutions[list(channels), None]
        return samples

    return read
