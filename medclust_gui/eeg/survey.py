"""What the samples of a newly read recording tell: flat channels, copies, doubtful units and mains noise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.eeg.electrodes import COPY, EARS, EEG, FLAT, UNSCALED, is_position, side
from medclust_gui.eeg.features import ratio, window_spectra
from medclust_gui.eeg.recording import Channel, Recording, by_rate
from medclust_gui.jobs.wording import some_of

PROBES, SKETCH = 24, 32  # seconds looked at, and the samples of each by which copies are suspected
SCAN_SAMPLES = 2**22
PLAUSIBLE_UV = (0.2, 3000.0)  # a channel's usual SD, from electrocerebral silence to intracranial EEG
OFF_SCALE = 4.0  # times larger or smaller than the channels whose unit is sure
ALIKE, RESIDUE = 0.999, 0.1  # a copy's correlation, and the range of its difference as a share of the usual SD
USUAL_REFERENCES = EARS | {"TP9", "TP10"}  # that lie on one side
MAINS_HZ = (50, 60)
LINE_HZ, BESIDE_HZ = 1.2, (2.5, 6.5)  # from the mains frequency: the line itself, and what it is compared with
MIN_MAINS_UV = 1.0  # RMS
MAINS_CONTRAST, CHANCE_CONTRAST = 4.0, 40.0  # in power density; the second shrinks with the number of probes


@dataclass(frozen=True, eq=False)
class _Probes:
    """Of channels that share a rate."""

    spread: np.ndarray  # (channels,) the median SD
    sketch: np.ndarray  # (channels, samples)
    frequencies: np.ndarray
    power: np.ndarray  # (channels, frequencies), the mean over the probes
    count: int


@one_blas_thread()
def surveyed(recording: Recording) -> Recording:
    """The recording with these marked, and a note on whatever bears on the result."""
    channels = list(recording.channels)
    spreads: dict[int, float] = {}
    hum = dict.fromkeys(MAINS_HZ, 0.0)
    for rate, group in by_rate([channel.rate for channel in channels]).items():
        indices = [index for index in group if channels[index].label.kind == EEG]
        if not indices:
            continue
        probes = _probe(recording, indices, rate)
        scales = np.array([channels[index].microvolts or 1.0 for index in indices])
        spreads.update(zip(indices, (probes.spread * scales).tolist(), strict=True))
        flat = _constant(recording, [index for index in indices if not spreads[index]], rate)
        for kind, found in ((FLAT, flat), (COPY, _copies(recording, indices, probes, scales))):
            for index in found:
                channels[index] = replace(channels[index], label=replace(channels[index].label, kind=kind))
        for hertz in MAINS_HZ:
            hum[hertz] = max(hum[hertz], _hum(probes, scales, hertz))
    notes = [*_find_reference(channels), *_doubt_units(channels, spreads), *_channel_notes(channels)]
    mains = max(hum, key=hum.__getitem__) if any(hum.values()) else None
    return replace(recording, channels=tuple(channels), notes=(*recording.notes, *notes), mains_hz=mains)


def _probe(recording: Recording, indices: list[int], rate: float) -> _Probes:
    seconds = min(1.0, max(stretch.duration for stretch in recording.stretches))
    length = max(int(seconds * rate) - 1, 1) if seconds * rate % 1 else max(int(seconds * rate), 1)
    spreads, sketches, total = [], [], np.zeros((len(indices), length // 2 + 1))
    for window in recording.windows(seconds, PROBES):
        first = window.samples(rate).start
        samples = recording.read(indices, first, first + length).astype(float)
        samples -= samples.mean(axis=1, keepdims=True)
        frequencies, power = window_spectra(samples, rate)
        total += power
        spreads.append(samples.std(axis=1))
        sketches.append(samples[:, :: max(length // SKETCH, 1)])
    return _Probes(np.median(spreads, axis=0), np.hstack(sketches), frequencies, total / len(spreads), len(spreads))


def _hum(probes: _Probes, scales: np.ndarray, hertz: int) -> float:
    """The RMS in µV of the largest line at this frequency on any channel, or 0."""
    distance = np.abs(probes.frequencies - hertz)
    line, beside = distance <= LINE_HZ, (distance >= BESIDE_HZ[0]) & (distance <= BESIDE_HZ[1])
    if not line.any() or not beside.any():
        return 0.0
    # Against the higher side, or the edge of a low-pass filter would pass for a line.
    sides = (beside & (probes.frequencies < hertz), beside & (probes.frequencies > hertz))
    floor = np.max([probes.power[:, bins].mean(axis=1) for bins in sides if bins.any()], axis=0)
    size = np.sqrt(probes.power[:, line].sum(axis=1)) * scales
    stands_out = probes.power[:, line].mean(axis=1) > (MAINS_CONTRAST + CHANCE_CONTRAST / probes.count) * floor
    return float(size[stands_out & (size >= MIN_MAINS_UV)].max(initial=0))


def _blocks(recording: Recording, rate: float, channels: int) -> Iterator[tuple[int, int]]:
    """All of the samples. Each block overlaps the one before, so that a step between them shows."""
    total, step = round(recording.recorded_seconds * rate), SCAN_SAMPLES // max(channels, 1)
    return ((max(first - 1, 0), min(first + step, total)) for first in range(0, total, step))


def _constant(recording: Recording, suspects: list[int], rate: float) -> list[int]:
    """An electrode may be connected for one minute only, so every sample is seen before it is called flat."""
    for first, end in _blocks(recording, rate, len(suspects)):
        if not suspects:
            break
        spread = np.ptp(recording.read(suspects, first, end), axis=1)
        suspects = [index for index, varies in zip(suspects, spread, strict=True) if not varies]
    return suspects


def _copies(recording: Recording, indices: list[int], probes: _Probes, scales: np.ndarray) -> list[int]:
    """The channels that repeat or invert an earlier one. Unless the labels say so too, every sample must agree."""
    norms = np.linalg.norm(probes.sketch, axis=1)
    correlation = ratio(probes.sketch @ probes.sketch.T, np.outer(norms, norms))
    alike = np.tril(np.abs(correlation) >= ALIKE, -1)
    labels = [recording.channels[index].label for index in indices]
    leads = [{label.electrode, label.reference} if label.electrode else None for label in labels]
    pairs = [(int(later), int(alike[later].argmax())) for later in np.flatnonzero(alike.any(axis=1))]
    sure = [later for later, earlier in pairs if leads[later] and leads[later] == leads[earlier]]
    suspects = np.array([pair for pair in pairs if pair[0] not in sure], int).reshape(-1, 2)
    for first, end in _blocks(recording, recording.channels[indices[0]].rate, 2 * len(suspects)):
        if not len(suspects):
            break
        later, earlier = (recording.read(np.take(indices, rows).tolist(), first, end) for rows in suspects.T)
        factor = np.sign(correlation[*suspects.T]) * scales[suspects[:, 1]] / scales[suspects[:, 0]]
        suspects = suspects[
            np.ptp(later - factor[:, None] * earlier, axis=1) <= RESIDUE * probes.spread[suspects[:, 0]]
        ]
    return [indices[row] for row in (*sure, *suspects[:, 0])]


def _find_reference(channels: list[Channel]) -> list[str]:
    """A recording that was referred to one ear often keeps that ear as a flat channel. Marks the channels in place."""
    labels = [channel.label for channel in channels]
    flat = [label for label in labels if label.kind == FLAT and label.electrode in USUAL_REFERENCES]
    if len(flat) != 1 or any(is_position(label.reference) for label in labels):
        return []
    for index, label in enumerate(labels):
        if label.electrode and label is not flat[0]:
            channels[index] = replace(channels[index], label=replace(label, reference=flat[0].electrode))
    return [f"{flat[0].name} is flat, so it is taken for the reference."]


def _doubt_units(channels: list[Channel], spreads: dict[int, float]) -> list[str]:
    """Marks the channels in place."""
    live = {index: spread for index, spread in spreads.items() if channels[index].label.kind != FLAT}
    unknown = [index for index in live if channels[index].microvolts is None]
    implausible = [
        index
        for index, spread in live.items()
        if index not in unknown and spread and not PLAUSIBLE_UV[0] <= spread <= PLAUSIBLE_UV[1]
    ]
    sure = [spread for index, spread in live.items() if spread and index not in (*unknown, *implausible)]
    notes = []
    for indices, trouble in (
        (unknown, "have no known unit and are taken as µV"),
        (implausible, "have an amplitude that is implausible for EEG in the unit that the file states"),
    ):
        for index in indices:
            off_scale = bool(sure) and not 1 / OFF_SCALE <= live[index] / np.median(sure) <= OFF_SCALE
            channels[index] = replace(channels[index], doubtful_unit=True, off_scale=off_scale)
        if indices:
            names = some_of((channels[index].label.name for index in indices), 8)
            notes.append(f"These channels {trouble}: {names}. Check the Doubtful unit setting.")
    return notes


def _channel_notes(channels: list[Channel]) -> list[str]:
    labels, notes = [channel.label for channel in channels], []
    if unscaled := [label.name for label in labels if label.kind == UNSCALED]:
        notes.append(
            f"Without a calibration in the file, these cannot be compared with the rest: {some_of(unscaled, 8)}."
        )
    references = {label.reference for label in labels if label.kind == EEG and label.electrode}
    if len(references) == 1 and side(reference := references.pop()):
        notes.append(
            f"The reference, {reference.title()}, is one-sided: what it picks up shows on the other side. "
            "Left and right are therefore not compared."
        )
    return notes
