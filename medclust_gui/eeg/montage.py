"""Montages: the traces that are shown and analysed, each a weighted sum of recorded channels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from medclust_gui.eeg.channels import MICROVOLTS, MIN_EEG_RATE
from medclust_gui.eeg.electrodes import EARS, EEG, FLAT, NEWER_NAMES, canonical, is_position, side
from medclust_gui.eeg.recording import Recording
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import some_of

RECORDED, BIPOLAR, AVERAGE = "recorded", "bipolar", "average"
MONTAGES = {RECORDED: "As recorded", BIPOLAR: "Longitudinal bipolar", AVERAGE: "Average reference"}
AS_STATED = "stated"
CHAINS = ("Fp1 F7 T7 P7 O1", "Fp2 F8 T8 P8 O2", "Fp1 F3 C3 P3 O1", "Fp2 F4 C4 P4 O2", "Fz Cz Pz")
MIN_AVERAGED = 3  # channels


@dataclass(frozen=True)
class Trace:
    name: str
    kind: str
    rate: float
    channels: tuple[int, ...]
    weights: tuple[float, ...]  # these also turn each channel's unit into µV, where it is a voltage
    sites: tuple[str, ...]  # where its activity may arise: one electrode, or both of a bipolar pair
    analysed: bool

    @property
    def title(self) -> str:
        """With its kind, unless that is EEG or the name says it."""
        return self.name if self.kind == EEG or self.kind.lower() in self.name.lower() else f"{self.name} ({self.kind})"

    @property
    def side(self) -> str:
        sides = {side(site) for site in self.sites} - {""}
        return sides.pop() if len(sides) == 1 else ""


@dataclass(frozen=True)
class Montage:
    name: str  # the one in use, which is "recorded" where the one asked for cannot be made
    traces: tuple[Trace, ...]
    notes: tuple[str, ...] = ()


def build_montage(
    recording: Recording,
    name: str = RECORDED,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    doubtful_unit: str = AS_STATED,
) -> Montage:
    """`include` and `exclude` name channels or traces. Whatever is derived from an excluded channel is left out too."""
    wanted, unwanted = ({_spelling(entry) for entry in entries} for entries in (include, exclude))
    recorded = _as_recorded(recording, wanted, unwanted, doubtful_unit)
    derived = {BIPOLAR: _bipolar(recording, recorded), AVERAGE: _average(recording, recorded), RECORDED: recorded}
    known = {_spelling(trace.name) for traces in derived.values() for trace in traces}
    if strangers := [entry for entry in (*include, *exclude) if _spelling(entry) not in known]:
        names = some_of((trace.name for trace in recorded), 40)
        raise UserError(f"This recording has no channel {some_of(strangers, 8)}. Its channels are {names}.")

    notes = []
    if not derived[name]:
        cause = "is already bipolar" if is_bipolar(recording) else "lacks the electrodes for it"
        notes.append(f"{MONTAGES[name]} cannot be made, because the file {cause}. It is used as recorded.")
        name = RECORDED
    traces = [replace(trace, analysed=False) if _spelling(trace.name) in unwanted else trace for trace in derived[name]]
    if name != RECORDED:
        used = {index for trace in traces for index in trace.channels}
        rest = [trace for trace in recorded if trace.channels[0] not in used]
        traces += [trace for trace in rest if trace.kind != EEG or _spelling(trace.name) in wanted]
    if left_out := [trace.title for trace in traces if not trace.analysed]:
        notes.append(f"Shown but not clustered: {some_of(left_out, 8)}.")
    return Montage(name, tuple(traces), tuple(notes))


def is_bipolar(recording: Recording) -> bool:
    """Most channels lie between two scalp electrodes, with no reference in common."""
    references = [channel.label.reference for channel in recording.channels if channel.label.electrode]
    on_scalp = [reference for reference in references if is_position(reference) and reference not in EARS]
    return 2 * len(on_scalp) > len(references) and 2 * max(Counter(on_scalp).values()) <= len(on_scalp)


def read_traces(recording: Recording, traces: Sequence[Trace], first: int, end: int) -> np.ndarray:
    """Stored samples `first` to `end` of traces that share a rate: float32 (traces, samples)."""
    used = sorted({index for trace in traces for index in trace.channels})
    samples = recording.read(used, first, end)
    if all(len(trace.channels) == 1 for trace in traces):
        samples = samples[np.searchsorted(used, [trace.channels[0] for trace in traces])]
        samples *= np.array([trace.weights for trace in traces], np.float32)
        return samples
    mixing = np.zeros((len(traces), len(used)), np.float32)
    for row, trace in zip(mixing, traces, strict=True):
        row[np.searchsorted(used, trace.channels)] = trace.weights
    return mixing @ samples


def _spelling(name: str) -> str:
    return "-".join(canonical(part) for part in name.upper().removeprefix("EEG ").split("-"))


def _as_recorded(recording: Recording, wanted: set[str], unwanted: set[str], doubtful_unit: str) -> list[Trace]:
    bipolar = is_bipolar(recording)
    traces = []
    for index, channel in enumerate(recording.channels):
        label, scale = channel.label, channel.microvolts or 1.0
        if channel.doubtful_unit and doubtful_unit != AS_STATED:
            scale = MICROVOLTS[doubtful_unit.lower()]
        sites: tuple[str, ...] = (label.electrode or label.name,)
        if bipolar and is_position(label.reference):
            sites += (label.reference,)
        spelling = _spelling(label.name)
        if spelling in wanted and channel.rate < MIN_EEG_RATE:
            raise UserError(f"{label.name} is sampled at {channel.rate:g} Hz; clustering needs {MIN_EEG_RATE:g} Hz.")
        analysed = (label.kind == EEG or spelling in wanted) and spelling not in unwanted
        traces.append(Trace(label.name, label.kind, channel.rate, (index,), (scale,), sites, analysed))
    return traces


def _bipolar(recording: Recording, recorded: list[Trace]) -> list[Trace]:
    leads: dict[str, dict[str, Trace]] = {}  # electrode -> reference -> trace; the first of any repeats
    for channel, trace in zip(recording.channels, recorded, strict=True):
        if channel.label.electrode and trace.kind in (EEG, FLAT):
            leads.setdefault(channel.label.electrode, {}).setdefault(channel.label.reference, trace)
    in_file = {part for trace in recorded for part in trace.name.upper().split("-")}
    older = {new: old for old, new in NEWER_NAMES.items() if old in in_file}
    traces = []
    for pair in (pair for chain in CHAINS for pair in pairwise(chain.split())):
        front, back = (canonical(name) for name in pair)
        if terms := _difference(leads.get(front, {}), leads.get(back, {}), front, back):
            traces.append(_mixed("-".join(older.get(name, name) for name in pair), (front, back), terms))
    return traces


def _difference(fronts: dict[str, Trace], backs: dict[str, Trace], front: str, back: str) -> list[tuple[Trace, float]]:
    if back in fronts:
        return [(fronts[back], 1.0)]
    if front in backs:
        return [(backs[front], -1.0)]
    for reference, trace in fronts.items():
        if reference in backs and backs[reference].rate == trace.rate:
            return [(trace, 1.0), (backs[reference], -1.0)]
    return []


def _average(recording: Recording, recorded: list[Trace]) -> list[Trace]:
    """Only channels with one reference and one rate can be averaged. Ear electrodes stay out, as is usual."""
    groups: dict[tuple[str, float], list[Trace]] = {}
    for channel, trace in zip(recording.channels, recorded, strict=True):
        if trace.kind == EEG and channel.label.electrode not in EARS:
            reference = channel.label.reference or trace.name.upper().partition("-")[2]
            groups.setdefault((reference, trace.rate), []).append(trace)
    members = max(groups.values(), key=len, default=[])
    averaged = [trace for trace in members if trace.analysed]
    if len(averaged) < MIN_AVERAGED or is_bipolar(recording):
        return []
    mean = [(trace, -1 / len(averaged)) for trace in averaged]
    return [_mixed(_against_average(trace.name), trace.sites, [(trace, 1.0), *mean]) for trace in members]


def _against_average(name: str) -> str:
    stem, bracket, repeat = name.partition(" (")
    return f"{stem.partition('-')[0]}-Avg{bracket}{repeat}"


def _mixed(name: str, sites: tuple[str, ...], terms: list[tuple[Trace, float]]) -> Trace:
    weights: dict[int, float] = {}
    for trace, factor in terms:
        weights[trace.channels[0]] = weights.get(trace.channels[0], 0.0) + factor * trace.weights[0]
    analysed = all(trace.analysed for trace, _ in terms)
    return Trace(name, EEG, terms[0][0].rate, tuple(weights), tuple(weights.values()), sites, analysed)
