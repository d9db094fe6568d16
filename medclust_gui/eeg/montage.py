"""Montages: the traces that are shown and analysed, each a weighted sum of recorded channels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from medclust_gui.eeg.channels import MICROVOLTS, MIN_EEG_RATE
from medclust_gui.eeg.derivations import Trace as Trace
from medclust_gui.eeg.derivations import Wiring, mixed
from medclust_gui.eeg.electrodes import COPY, EARS, EEG, canonical, is_position, side
from medclust_gui.eeg.recording import Recording
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import some_of

RECORDED, BIPOLAR, AVERAGE, TRANSVERSE, EAR = "recorded", "bipolar", "average", "transverse", "ear"
MONTAGES = {
    RECORDED: "As recorded",
    BIPOLAR: "Longitudinal bipolar",
    AVERAGE: "Average reference",
    TRANSVERSE: "Transverse bipolar",
    EAR: "Ear reference",
}
AS_STATED = "stated"
CHAINS = {
    BIPOLAR: ("Fp1 F7 T7 P7 O1", "Fp2 F8 T8 P8 O2", "Fp1 F3 C3 P3 O1", "Fp2 F4 C4 P4 O2", "Fz Cz Pz"),
    TRANSVERSE: ("F7 Fp1 Fp2 F8", "F7 F3 Fz F4 F8", "T7 C3 Cz C4 T8", "P7 P3 Pz P4 P8", "P7 O1 O2 P8"),
    EAR: ("F7 T7 P7", "F8 T8 P8", "Fp1 F3 C3 P3 O1", "Fp2 F4 C4 P4 O2", "Fz Cz Pz"),
}
MIN_AVERAGED = 3  # channels
MAX_OWN_TRACES = 1024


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
    # A name among the settings may be of a trace of any montage. Most are of the recorded one, which comes first.
    unknown = wanted | unwanted
    for each in MONTAGES:
        unknown -= {_spelling(trace.name) for trace in _derived(recording, recorded, each)} if unknown else set()
    if strangers := [entry for entry in (*include, *exclude) if _spelling(entry) in unknown]:
        names = some_of((trace.name for trace in recorded), 40)
        raise UserError(f"This recording has no channel {some_of(strangers, 8)}. Its channels are {names}.")

    notes, derived = [], _derived(recording, recorded, name)
    if not derived:
        cause = "is already bipolar" if name == AVERAGE and is_bipolar(recording) else "lacks the electrodes for it"
        notes.append(f"{MONTAGES[name]} cannot be made, because the file {cause}. It is used as recorded.")
        name, derived = RECORDED, recorded
    traces = [replace(trace, analysed=False) if _spelling(trace.name) in unwanted else trace for trace in derived]
    if name != RECORDED:
        used = {index for trace in traces for index in trace.channels}
        rest = [trace for trace in recorded if trace.channels[0] not in used]
        others = (trace for trace in rest if trace.kind not in (EEG, COPY) or _spelling(trace.name) in wanted)
        traces += [replace(trace, chain=-1) for trace in others]
    if left_out := [trace.title for trace in traces if not trace.analysed]:
        notes.append(f"Shown but not clustered: {some_of(left_out, 8)}.")
    return Montage(name, tuple(traces), tuple(notes))


def own_montage(recording: Recording, name: str, text: str, doubtful_unit: str = AS_STATED) -> Montage:
    """A line is a chain, such as "Fp1-F7-T3", or a list, such as "T3-Cz, T4-Avg, ECG". What is lacking gets a note."""
    recorded = _as_recorded(recording, set(), set(), doubtful_unit)
    wiring = Wiring(recording, recorded)
    ready = {_spelling(trace.name): trace for trace in reversed([*recorded, *_average(recording, recorded)])}
    ready = {trace.sites[0]: trace for trace in reversed(recorded) if len(trace.sites) == 1} | ready
    traces, lacking = [], []
    for chain, line in enumerate(re.split(r"[\n;]", text)):
        for entry in filter(None, map(str.strip, line.split(","))):
            parts = [part.strip() for part in entry.split("-")]
            for pair in pairwise(parts) if len(parts) > 2 else [parts]:
                found = ready.get(_spelling("-".join(pair))) or (wiring.between(*pair) if len(pair) == 2 else None)
                if found:
                    traces.append(replace(found, chain=chain))
                else:
                    lacking.append("-".join(pair))
    if not 0 < len(traces) <= MAX_OWN_TRACES:
        names = some_of((trace.name for trace in recorded), 40)
        raise UserError(f"A montage needs 1 to {MAX_OWN_TRACES:,} traces made from these channels: {names}.")
    notes = (f"This recording cannot give {some_of(lacking, 8)}.",) if lacking else ()
    return Montage(name, tuple(traces), notes)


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
    traces: list[Trace] = []
    for index, channel in enumerate(recording.channels):
        label, scale = channel.label, channel.microvolts or 1.0
        if channel.doubtful_unit and doubtful_unit != AS_STATED:
            scale = MICROVOLTS[doubtful_unit.lower()]
        # A depth contact or a cap's input may be named like a scalp position, and must not pass for one.
        sites: tuple[str, ...] = (label.electrode or (f"#{label.name}" if is_position(label.name) else label.name),)
        if bipolar and label.electrode and is_position(label.reference):
            sites += (label.reference,)
        spelling = _spelling(label.name)
        if spelling in wanted and channel.rate < MIN_EEG_RATE:
            raise UserError(f"{label.name} is sampled at {channel.rate:g} Hz; clustering needs {MIN_EEG_RATE:g} Hz.")
        usable = label.kind == EEG and not (channel.off_scale and doubtful_unit == AS_STATED)
        analysed = (usable or spelling in wanted) and spelling not in unwanted
        # In a bipolar file, a chain goes on while each channel starts where the last one ended.
        goes_on = not bipolar or not traces or traces[-1].sites[-1] == sites[0]
        chain = (traces[-1].chain if traces else 0) + (not goes_on)
        reference = label.reference if len(sites) == 1 else ""
        traces.append(
            Trace(label.name, label.kind, channel.rate, (index,), (scale,), sites, analysed, reference, chain)
        )
    return traces


def _derived(recording: Recording, recorded: list[Trace], name: str) -> list[Trace]:
    if name == RECORDED:
        return recorded
    if name == AVERAGE:
        return _average(recording, recorded)
    wiring = Wiring(recording, recorded)
    return _against_ears(wiring) if name == EAR else _chained(wiring, CHAINS[name])


def _chained(wiring: Wiring, chains: Sequence[str]) -> list[Trace]:
    pairs = [(pair, chain) for chain, electrodes in enumerate(chains) for pair in pairwise(electrodes.split())]
    return [trace for pair, chain in pairs if (trace := wiring.between(*pair, chain))]


def _against_ears(wiring: Wiring) -> list[Trace]:
    """Each electrode against the ear, or else the mastoid, of its own side. The midline takes the left one."""
    traces = []
    for chain, electrodes in enumerate(CHAINS[EAR]):
        for electrode in electrodes.split():
            number = 2 if side(canonical(electrode)) == "right" else 1
            if found := wiring.between(electrode, f"A{number}", chain) or wiring.between(
                electrode, f"M{number}", chain
            ):
                traces.append(found)
    return traces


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
    return [mixed(_against_average(trace.name), trace.sites, [(trace, 1.0), *mean]) for trace in members]


def _against_average(name: str) -> str:
    stem, bracket, repeat = name.partition(" (")
    return f"{stem.partition('-')[0]}-Avg{bracket}{repeat}"
