"""Decides what each channel of a newly read recording is: its kind, its unit, and whether it holds any signal."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.eeg.electrodes import EEG, FLAT, OTHER, read_labels
from medclust_gui.eeg.recording import Channel, Recording, by_rate
from medclust_gui.jobs.wording import some_of

MICROVOLTS = {"nv": 1e-3, "uv": 1.0, "microv": 1.0, "mv": 1e3, "v": 1e6}
# The micro sign as Latin-1, as Greek, and as UTF-8 or Shift JIS read for Latin-1.
MICRO_SIGNS = ("Âµ", "Î¼", "\x83Ê", "µ", "μ")
NOT_VOLTAGE = {"%", "bpm", "degc", "°c", "boolean", "mmhg", "cmh2o", "ohm", "kohm", "g", "mg", "l/min", "t", "t/m"}
MIN_EEG_RATE = 50.0  # Hz
PLAUSIBLE_UV = (0.2, 3000.0)  # a channel's usual SD, from electrocerebral silence to intracranial EEG
PROBES = 24
SCAN_SAMPLES = 2**22


def describe_channels(labels: Sequence[str], rates: Sequence[float], units: Sequence[str]) -> tuple[Channel, ...]:
    channels = []
    for label, rate, unit in zip(read_labels(labels), rates, units, strict=True):
        spelling = _plain_spelling(unit)
        if label.kind == EEG and (rate < MIN_EEG_RATE or spelling in NOT_VOLTAGE):
            label = replace(label, kind=OTHER)
        channels.append(Channel(label, rate, unit.strip(), MICROVOLTS.get(spelling)))
    return tuple(channels)


def surveyed(recording: Recording) -> Recording:
    """The recording with its flat channels and doubtful units marked, and a note on each."""
    channels = list(recording.channels)
    unknown, implausible = [], []
    for index, spread in _usual_spreads(recording).items():
        channel = channels[index]
        if spread is None:
            channels[index] = replace(channel, label=replace(channel.label, kind=FLAT))
        elif channel.microvolts is None:
            unknown.append(index)
        elif spread and not PLAUSIBLE_UV[0] <= spread * channel.microvolts <= PLAUSIBLE_UV[1]:
            implausible.append(index)
    notes = []
    for indices, trouble in (
        (unknown, "have no known unit and are taken as µV"),
        (implausible, "have an amplitude that is implausible for EEG in the unit that the file states"),
    ):
        for index in indices:
            channels[index] = replace(channels[index], doubtful_unit=True)
        if indices:
            names = some_of((channels[index].label.name for index in indices), 8)
            notes.append(f"These channels {trouble}: {names}. Check the Doubtful unit setting.")
    return replace(recording, channels=tuple(channels), notes=(*recording.notes, *notes))


def _plain_spelling(unit: str) -> str:
    for sign in MICRO_SIGNS:
        unit = unit.replace(sign, "u")
    return unit.strip().lower().removesuffix("olts").removesuffix("olt")


def _usual_spreads(recording: Recording) -> dict[int, float | None]:
    """The median SD of each EEG channel over a few seconds here and there. None if it never changes at all."""
    probes = recording.windows(min(1.0, max(stretch.duration for stretch in recording.stretches)), PROBES)
    spreads: dict[int, float | None] = {}
    for rate, group in by_rate([channel.rate for channel in recording.channels]).items():
        indices = [index for index in group if recording.channels[index].label.kind == EEG]
        if not indices:
            continue
        spans = [probe.samples(rate) for probe in probes]
        pieces = [recording.read(indices, span.start, span.stop).astype(float).std(axis=1) for span in spans if span]
        spreads.update(zip(indices, np.median(pieces, axis=0).tolist(), strict=True))
        spreads.update(dict.fromkeys(_constant(recording, [index for index in indices if not spreads[index]], rate)))
    return spreads


def _constant(recording: Recording, suspects: list[int], rate: float) -> list[int]:
    """An electrode may be connected for one minute only, so every sample is seen before it is called flat."""
    total, step = round(recording.recorded_seconds * rate), SCAN_SAMPLES // max(len(suspects), 1)
    for first in range(0, total, step):
        if not suspects:
            break
        spread = np.ptp(recording.read(suspects, max(first - 1, 0), min(first + step, total)), axis=1)
        suspects = [index for index, varies in zip(suspects, spread, strict=True) if not varies]
    return suspects
