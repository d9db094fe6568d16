"""What a channel's label says: the kind of signal, and where on the head it was taken (10-20 and 10-10 systems)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from medclust_gui.jobs.wording import printable

EEG, FLAT, OTHER = "EEG", "flat", "other"
NEWER_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
EARS = frozenset({"A1", "A2", "M1", "M2"})

_POSITION = re.compile(r"(FP|AF|F|FC|FT|C|T|CP|TP|P|PO|O|I)(Z|[1-9]|10)|[AM][12]")
_NUMBERED = re.compile(r"([A-Z]+)(\d+)")
_KINDS = {
    "ECG": re.compile(r"E[CK]G"),
    "EOG": re.compile(r"EOG|\b[LR][OU][CE]\b"),
    "EMG": re.compile(r"EMG|CHIN"),
    "status": re.compile(r"STATUS|TRIG|EVENT|MARK|PHOTIC|\bSTI(M|\b)"),
    OTHER: re.compile(r"RESP|FLOW|THOR|ABD|SNOR|S[AP]O2|PULSE|PLETH|\bDC ?\d|\bVNS\b"),
}


@dataclass(frozen=True)
class ChannelLabel:
    name: str  # as shown, and unique in its recording
    kind: str
    electrode: str = ""  # in capitals and by its newer name; empty if it is no known position
    reference: str = ""


def read_labels(raw_labels: Sequence[str]) -> list[ChannelLabel]:
    """Tidy the labels of one recording, and number the repeats."""
    labels = [_read_label(raw) for raw in raw_labels]
    banks = _numbered_banks(labels)
    labels = [replace(label, electrode="") if _row(label.electrode) in banks else label for label in labels]
    # Among scalp positions, a label such as X1 or EXG5 is a spare input unless it calls itself EEG.
    on_scalp = 2 * sum(bool(label.electrode) for label in labels) > sum(label.kind == EEG for label in labels)
    taken: set[str] = set()
    for index, (label, raw) in enumerate(zip(labels, raw_labels, strict=True)):
        spare = on_scalp and label.kind == EEG and not label.electrode and not raw.upper().startswith("EEG")
        name, count = label.name, 1
        while name.casefold() in taken:
            count += 1
            name = f"{label.name} ({count})"
        taken.add(name.casefold())
        labels[index] = replace(label, name=name, kind=OTHER if spare else label.kind)
    return labels


def canonical(name: str) -> str:
    """One spelling for each electrode: T3 and t7 are both T7."""
    name = name.strip(" .").upper()
    return NEWER_NAMES.get(name, name)


def is_position(electrode: str) -> bool:
    return _POSITION.fullmatch(electrode) is not None


def side(electrode: str) -> str:
    """The patient's "left" or "right"; empty on the midline and for an unknown position."""
    if not is_position(electrode) or electrode.endswith("Z"):
        return ""
    return "left" if int(electrode[-1]) % 2 else "right"


def mirrored(electrode: str) -> str:
    """The same position on the other side of the head."""
    if not side(electrode):
        return electrode
    row = _row(electrode)
    return f"{row}{int(electrode[len(row) :]) + (1 if side(electrode) == 'left' else -1)}"


def _row(electrode: str) -> str:
    return electrode.rstrip("0123456789Z")


def _read_label(raw: str) -> ChannelLabel:
    text = " ".join(printable(raw).split())
    # EDF+ puts the type before the name, which gives "EEG Fp1" and "ECG ECG1".
    name = re.sub(r"(?i)^(EEG[ _:]+|(E[CKMO]G) (?=.*\2))", "", text).rstrip(". ") or "unnamed"
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(name.upper())), EEG)
    first, _, second = re.sub(r"(?i)^POL ", "", name).replace(":", "-").partition("-")
    if kind != EEG or not is_position(canonical(first)):
        return ChannelLabel(name, kind)
    if {canonical(first), canonical(second)} <= EARS:  # the difference between two references
        return ChannelLabel(name, OTHER)
    return ChannelLabel(name, kind, canonical(first), canonical(second))


def _numbered_banks(labels: Sequence[ChannelLabel]) -> set[str]:
    """Letters that number a cap's or a grid's contacts. Among C1 to C32, C3 says nothing of left and right."""
    numbers = (_NUMBERED.match(label.name.upper()) for label in labels)
    beyond = Counter(found[1] for found in numbers if found and not is_position(found[0]))
    return {letters for letters, count in beyond.items() if count > 1}
