"""Reads BrainVision, Nihon Kohden, EEGLAB and FIF recordings through MNE, which is an optional extra."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from glob import escape
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from medclust_gui.eeg.channels import describe_channels, surveyed
from medclust_gui.eeg.electrodes import EEG, OTHER
from medclust_gui.eeg.recording import Annotation, Channel, Recording, Stretch
from medclust_gui.formats.eeg.limits import (
    MAX_ANNOTATIONS,
    MAX_CHANNELS,
    MAX_SAMPLE,
    MAX_STRETCHES,
    check_extent,
    check_limit,
)
from medclust_gui.jobs.errors import FileError

# Ending -> the format's name, and MNE's reader.
FORMATS = {
    ".vhdr": ("BrainVision", "read_raw_brainvision"),
    ".eeg": ("Nihon Kohden", "read_raw_nihon"),
    ".set": ("EEGLAB", "read_raw_eeglab"),
    ".fif": ("FIF", "read_raw_fif"),
    ".fif.gz": ("FIF", "read_raw_fif"),
}
KINDS = {"eeg": EEG, "seeg": EEG, "ecog": EEG, "dbs": EEG, "ecg": "ECG", "eog": "EOG", "emg": "EMG", "stim": "status"}
SIDECARS = {"BrainVision": (".vmrk",), "Nihon Kohden": (".21e", ".log", ".pnt")}  # markers, labels and start time
MAX_HEADER_BYTES = 2**22
BREAKS = ("New Segment", "boundary", "EDGE boundary")  # where recording was paused, or pieces were joined


def read_vendor_file(path: Path) -> Recording:
    if path.suffix.lower() == ".eeg" and path.with_suffix(".vhdr").exists():
        path = path.with_suffix(".vhdr")  # BrainVision keeps its samples under the same ending as Nihon Kohden
    name, reader = next(entry for ending, entry in FORMATS.items() if path.name.lower().endswith(ending))
    if name == "BrainVision":
        _check_declared_channels(path)
    try:
        import mne
    except ImportError as error:
        advice = 'Install it from the checkout with: pip install ".[mne]". Or export the recording as EDF'
        raise FileError(path, f"{name} files are read through MNE, which is not installed. {advice}.") from error
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            raw = getattr(mne.io, reader)(path, preload=False, verbose="warning")
    except Exception as error:  # MNE lets through whatever its parsers raise
        raise FileError(path, f"it cannot be read as {name} ({error or type(error).__name__}).") from error

    rate = float(raw.info["sfreq"])
    if not rate > 0 or raw.n_times < rate / 2:
        raise FileError(path, "it holds less than half a second of signal.")
    check_extent(path, [rate] * len(raw.ch_names), raw.n_times / rate)
    check_limit(path, "annotations", len(raw.annotations), MAX_ANNOTATIONS)
    annotations = tuple(
        Annotation(float(entry["onset"] - raw.first_time), float(entry["duration"]), str(entry["description"]))
        for entry in raw.annotations
    )
    stretches = _stretches(path, annotations, int(raw.n_times), rate)
    notes = []
    started = raw.info["meas_date"]
    if len(stretches) > 1:
        started = None  # the time of day would be wrong after the first join
        notes.append(
            f"The recording is joined from {len(stretches):,} pieces. Times leave out the pauses between them."
        )
    if any(word in str(entry.message) for entry in caught for word in ("Invalid tag", "outside", "truncated")):
        notes.append("The file may be cut off: it ends before its header or its markers say. What it holds was read.")
    # MNE gives every Nihon Kohden channel in volts, yet calls those with a Z in their name "misc" and unitless.
    channels = _channels(raw, mne.io.constants.FIFF.FIFF_UNIT_V, by_label=name == "Nihon Kohden")
    scales = np.array([1e6 if channel.microvolts else 1.0 for channel in channels])
    read = _Samples(path, raw, scales, np.array([stretch.samples(rate).start for stretch in stretches]))
    read([0], raw.n_times - 1, raw.n_times)  # a cut-off end shows now, and not in the middle of a review
    subject = raw.info["subject_info"] or {}
    recording = Recording(
        channels,
        stretches,
        read,
        annotations,
        started and started.replace(tzinfo=None) + timedelta(seconds=raw.first_time),
        patient=" ".join(str(subject[key]) for key in ("his_id", "first_name", "last_name") if subject.get(key)),
        files=tuple(
            dict.fromkeys(Path(file).resolve() for file in (path, *raw.filenames, *_sidecars(path, name)) if file)
        ),
        notes=tuple(notes),
    )
    return surveyed(recording)


def _sidecars(path: Path, format_name: str) -> list[Path]:
    """MNE reads these too, but lists only the files that hold samples."""
    namesakes = path.parent.glob(f"{escape(path.stem)}.*")
    found = (
        each for each in namesakes if each.stem == path.stem and each.suffix.lower() in SIDECARS.get(format_name, ())
    )
    return sorted(found, key=lambda each: each.suffix.lower())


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


def _channels(raw: Any, volt: int, by_label: bool) -> tuple[Channel, ...]:
    kinds = [EEG if by_label else KINDS.get(kind, OTHER) for kind in raw.get_channel_types()]
    stated = [entry["unit"] == volt and kind != "status" for entry, kind in zip(raw.info["chs"], kinds, strict=True)]
    units = ["µV" if by_label or in_volts else "" for in_volts in stated]
    described = describe_channels(raw.ch_names, [float(raw.info["sfreq"])] * len(units), units)
    return tuple(
        channel if kind == EEG else replace(channel, label=replace(channel.label, kind=kind))
        for channel, kind in zip(described, kinds, strict=True)
    )


def _check_declared_channels(header: Path) -> None:
    """MNE makes room for as many channels as a BrainVision header claims."""
    with header.open("rb") as file:
        for declared in re.findall(rb"(?i)NumberOfChannels\s*[=:]\s*\+?(\d{1,30})", file.read(MAX_HEADER_BYTES)):
            check_limit(header, "channels", int(declared), MAX_CHANNELS)
    check_limit(header, "bytes", header.stat().st_size, MAX_HEADER_BYTES)


def _stretches(path: Path, annotations: Sequence[Annotation], n_samples: int, rate: float) -> tuple[Stretch, ...]:
    # Some formats mark the first sample after a pause, and others the half sample before it.
    breaks = {round(entry.onset * rate + 0.25) for entry in annotations if entry.text.startswith(BREAKS)}
    edges = [0, *sorted(sample for sample in breaks if 0 < sample < n_samples), n_samples]
    check_limit(path, "pauses", len(edges) - 2, MAX_STRETCHES)
    return tuple(Stretch(first / rate, (end - first) / rate, first / rate) for first, end in pairwise(edges))
