"""From what a file states of each channel to what the channel is: its kind, its reference and its unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from medclust_gui.eeg.electrodes import BAD, EEG, OTHER, UNSCALED, kind_named, read_labels, reference_named
from medclust_gui.eeg.recording import Channel

MICROVOLTS = {"nv": 1e-3, "uv": 1.0, "microv": 1.0, "mv": 1e3, "milliv": 1e3, "v": 1e6}
# The micro sign as Latin-1, as Greek, and as UTF-8 or Shift JIS read for Latin-1.
MICRO_SIGNS = ("Âµ", "Î¼", "\x83Ê", "µ", "μ")
NOT_VOLTAGE = {"%", "bpm", "degc", "°c", "c", "boolean", "mmhg", "cmh2o", "ohm", "kohm", "g", "mg", "l/min", "t", "t/m"}
NOT_VOLTAGE |= {"ft", "ft/cm", "s", "us", "aru", "n", "lux", "lx", "db", "dba", "hz", "mbar", "pa"}
MIN_EEG_RATE = 50.0  # Hz
INTRACRANIAL_TYPES = {"seeg", "ecog", "dbs", "ieeg"}
EEG_TYPES = {"", "eeg", "ref", "n/a", *INTRACRANIAL_TYPES}


@dataclass(frozen=True)
class Stated:
    """One channel as its file describes it."""

    label: str
    rate: float
    unit: str
    type: str = ""  # in the file's own word, such as "seeg" or "HEOG"
    reference: str = ""  # where the label does not name it
    bad: bool = False
    calibrated: bool = True


def describe_channels(stated: Sequence[Stated]) -> tuple[Channel, ...]:
    channels = []
    for label, each in zip(read_labels([each.label for each in stated]), stated, strict=True):
        spelling, its_type = _plain_spelling(each.unit), each.type.strip().lower()
        if its_type in INTRACRANIAL_TYPES:  # the number of a contact tells no side
            label = replace(label, kind=EEG if kind_named(label.name) in (EEG, OTHER) else label.kind, electrode="")
        elif its_type not in EEG_TYPES:
            named = next((kind for kind in (kind_named(its_type), label.kind) if kind != EEG), OTHER)
            label = replace(label, kind=named, electrode="")
        if label.reference in ("", "REF") and each.reference:
            label = replace(label, reference=reference_named(each.reference))
        if label.kind == EEG and (each.rate < MIN_EEG_RATE or spelling in NOT_VOLTAGE):
            label = replace(label, kind=OTHER)
        if label.kind == EEG and each.bad:
            label = replace(label, kind=BAD)
        microvolts = MICROVOLTS.get(spelling) if each.calibrated else None
        channels.append(Channel(label, each.rate, each.unit.strip(), microvolts, each.calibrated))
    # Where no EEG channel has a calibration, their numbers are all there is to cluster.
    if any(channel.label.kind == EEG and channel.calibrated for channel in channels):
        for index, channel in enumerate(channels):
            if channel.label.kind == EEG and not channel.calibrated:
                channels[index] = replace(channel, label=replace(channel.label, kind=UNSCALED))
    return tuple(channels)


def _plain_spelling(unit: str) -> str:
    for sign in MICRO_SIGNS:
        unit = unit.replace(sign, "u")
    return unit.strip().lower().removesuffix("olts").removesuffix("olt")
