"""Reads EEGLAB, FIF, GDF and CNT through MNE, and adds what MNE leaves out of each."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.eeg.channels import INTRACRANIAL_TYPES
from medclust_gui.eeg.electrodes import EEG, kind_named
from medclust_gui.eeg.recording import Annotation
from medclust_gui.formats.eeg.contents import Contents, Resumption, joined_timeline
from medclust_gui.formats.eeg.files import beside, linked
from medclust_gui.formats.eeg.mne_raw import annotations_of, breaks_in, contents_of
from medclust_gui.jobs.errors import FileError

EPOCHED = "it is cut into epochs. Open the continuous recording that they were cut from."
SKIP = "BAD_ACQ_SKIP"  # MNE fills such a pause with zeros
OFF_MIDLINE_M = 0.02
GDF_BREAK = "32766"
GDF_UNITS = {4256: "V", 4274: "mV", 4275: "uV", 4276: "nV"}  # codes of ISO 11073
GDF_BLOCK = 256


def read_eeglab(path: Path, scratch: Path) -> Contents:
    import mne
    from pymatreader import read_mat

    found = read_mat(path, ["EEG", "trials", "ref", "chanlocs"])
    facts = found.get("EEG", found)
    if int(facts.get("trials", 1)) > 1:
        raise FileError(path, EPOCHED)
    samples = beside(path, ".fdt")
    link = linked(scratch, {"a.set": path, "a.fdt": samples}) if samples and samples.suffix != ".fdt" else None
    try:
        contents = contents_of(path, mne.io.read_raw_eeglab(link or path, verbose="warning"))
    except FileNotFoundError as error:
        raise FileError(path, "the .fdt file with its samples is not in the same folder.") from error
    places = facts.get("chanlocs")
    types, references = (_words(places, key, len(contents.channels)) for key in ("type", "ref"))
    (shared,) = _words(facts, "ref", 1)
    channels = [
        # The type is free text, which may also name a cap or a group of electrodes.
        replace(each, type=its_type if _is_a_type(its_type) else each.type, reference=reference or shared)
        for each, its_type, reference in zip(contents.channels, types, references, strict=True)
    ]
    return replace(contents, channels=channels)


def _words(struct: Any, key: str, count: int) -> list[str]:
    values = struct.get(key) if isinstance(struct, dict) else None
    values = values if isinstance(values, list) and len(values) == count else [values] * count
    return [value if isinstance(value, str) else "" for value in values]


def _is_a_type(word: str) -> bool:
    return kind_named(word) != EEG or word.lower() in INTRACRANIAL_TYPES


def read_fif(path: Path, scratch: Path) -> Contents:
    import mne

    ending = ".fif.gz" if path.suffix.lower() == ".gz" else ".fif"
    source = (None if path.name.endswith(ending) else linked(scratch, {f"a_raw{ending}": path})) or path
    try:
        raw = mne.io.read_raw_fif(source, preload=source != path, verbose="warning")
    except ValueError as error:
        if mne.what(source) in ("epochs", "evoked"):
            raise FileError(path, EPOCHED) from error
        raise
    contents = _without_skips(path, contents_of(path, raw), annotations_of(path, raw), int(raw.n_times))
    # FIF gives the place of each channel's reference, and no name. x points to the patient's right.
    across = [0.0 if raw.info["custom_ref_applied"] else entry["loc"][3] for entry in raw.info["chs"]]
    channels = [
        replace(each, reference="A2" if x > 0 else "A1") if each.type == "eeg" and abs(x) > OFF_MIDLINE_M else each
        for each, x in zip(contents.channels, across, strict=True)
    ]
    return replace(contents, channels=channels)


def _without_skips(path: Path, contents: Contents, annotations: list[Annotation], total: int) -> Contents:
    rate = contents.channels[0].rate
    skips = [(each.onset, each.onset + each.duration) for each in annotations if each.text == SKIP and each.duration]
    if not skips:
        return contents
    edges = np.clip([0, *np.round(np.ravel(skips) * rate).astype(int), total], 0, total)
    pieces = [(first, end) for first, end in np.maximum.accumulate(edges).reshape(-1, 2).tolist() if end > first]
    firsts, ends = np.array(pieces).T
    stored = np.concatenate([[0], np.cumsum(ends - firsts)])

    def read(channels: Sequence[int], first: int, end: int) -> np.ndarray:
        inside = np.flatnonzero((stored[:-1] < end) & (stored[1:] > first))
        spans = [(max(first, stored[at]), min(end, stored[at + 1]), firsts[at] - stored[at]) for at in inside]
        return np.hstack([contents.read(channels, int(a + shift), int(b + shift)) for a, b, shift in spans])

    lead = firsts[0] / rate
    resumptions = [
        Resumption(before / rate, first / rate - lead) for before, first in zip(stored, firsts, strict=False)
    ]
    timeline = joined_timeline(path, stored[-1] / rate, resumptions, [])
    marks = tuple(replace(each, onset=each.onset - lead) for each in annotations if each.text != SKIP)
    started = contents.started and contents.started + timedelta(seconds=lead)
    return replace(contents, read=read, timeline=replace(timeline, annotations=marks), started=started)


def read_gdf(path: Path, scratch: Path) -> Contents:
    """MNE takes every unit but those it knows for volts, and a channel without a range for calibrated."""
    import mne

    with path.open("rb") as file:
        fixed = file.read(GDF_BLOCK)
        is_old = float(fixed[4:8]) < 1.9
        count = int.from_bytes(fixed[252 : 256 if is_old else 254], "little")
        if GDF_BLOCK * (count + 1) > path.stat().st_size:  # MNE would read on for minutes
            raise FileError(path, f"it is damaged: its header lists {count:,} channels, more than the file can hold.")
        header = file.read(GDF_BLOCK * count)
    raw = mne.io.read_raw_gdf(path, verbose="warning")

    def field(offset: int, dtype: str) -> np.ndarray:
        return np.frombuffer(header, dtype, count, offset * count)

    if is_old:
        units = [unit.decode("latin-1").strip() for unit in field(96, "S8")]
        scales = [1e6 if unit.startswith("uV") else 1.0 for unit in units]
    else:
        units = [GDF_UNITS.get(code, "") for code in field(102, "<u2").tolist()]
        scales = [{"uV": 1e6, "mV": 1e3}.get(unit, 1.0) for unit in units]
    ranged = (field(104, "<f8") != field(112, "<f8")) & (field(120, "<i8") != field(128, "<i8"))
    annotations = annotations_of(path, raw)
    contents = contents_of(path, raw, breaks_in(annotations, raw.info["sfreq"], (GDF_BREAK,)), annotations, scales)
    channels = [
        replace(each, unit=unit, calibrated=bool(has_range))
        for each, unit, has_range in zip(contents.channels, units, ranged, strict=True)
    ]
    return replace(contents, channels=channels)


def read_cnt(path: Path, scratch: Path) -> Contents:
    """Neuroscan and ANT Neuro share the ending."""
    import mne

    with path.open("rb") as file:
        is_ant = file.read(4) in (b"RIFF", b"RF64")
    contents = contents_of(path, (mne.io.read_raw_ant if is_ant else mne.io.read_raw_cnt)(path, verbose="warning"))
    # Neuroscan writes the day and the month in the order of the ward's computer.
    is_clear = (
        is_ant or not contents.started or contents.started.day > 12 or contents.started.day == contents.started.month
    )
    return replace(contents, date_known=is_clear)


def read_other(path: Path, scratch: Path) -> Contents:
    import mne

    return contents_of(path, mne.io.read_raw(path, verbose="warning"))
