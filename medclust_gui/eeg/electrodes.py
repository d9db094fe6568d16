"""What a channel's label says: the kind of signal, and where on the head it was taken (10-20, 10-10 and 10-5)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from medclust_gui.jobs.wording import printable

EEG, STATUS, OTHER = "EEG", "status", "other"
# EEG inputs that are not clustered: constant, marked bad in the file, without calibration, or equal to another.
FLAT, BAD, UNSCALED, COPY = "flat", "marked bad", "no scale", "copy"
NEWER_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
EARS = frozenset({"A1", "A2", "M1", "M2"})

_POSITION = re.compile(
    r"(AF|F|P|PO)(Z|[1-9]|10)|(FC|C|CP)[Z1-6]|(FT|TP)([7-9]|10)|T([1-9]|10)|(FP|I|CB)[Z12]|O([Z129]|10)|NZ|[AM][12]"
    r"|(F|FT|T|TP|P|PO)1[12]"  # the lowest ring of some caps
    r"|(SP|ZY|NP)[12]"  # sphenoidal, zygomatic and nasopharyngeal
    r"|(AFP|AFF|FFC|FFT|FCC|FTT|CCP|TTP|CPP|TPP|PPO|POO|OI)(Z|([1-9]|10)H?)"
)
_LEAD = re.compile(r"(.+?)(?:\s*[-:/_–−]\s*(.*)|\s+(.*)|(?<=[\dZ])([AM][12]|REF))?")
_NUMBERED = re.compile(r"([A-Z]+'?) ?(\d+)")
_OTHER_NAMES = {
    f"{name}{number}": re.compile(pattern.format(side=f"({word[0]}|{word})", number=number))
    for number, word in ((1, "LEFT"), (2, "RIGHT"))
    for name, pattern in (
        ("SP", "SPH{number}|{side} ?SPH?|SPH? ?{side}"),
        ("M", "{side} ?M|{side} ?MAST(OID)?|MAST(OID)? ?{side}"),
        ("A", "{side}PA|{side} ?EAR(LOBE)?|EAR(LOBE)? ?{side}"),
    )
}
_KINDS = {
    "ECG": re.compile(r"E[CK]G"),
    "EOG": re.compile(r"EOG|\b[LR][OU][CE]\b"),
    "EMG": re.compile(r"EMG|CHIN"),
    STATUS: re.compile(r"STATUS|TRIG|EVENT|MARK|PHOTIC|\bSTI(M|\b)"),
    OTHER: re.compile(
        r"RESP|FLOW|THOR|ABD|SNOR|S[AP]O2|PULSE|PLETH|\bDC ?\d|\bVNS\b"
        r"|^(TEMP|LIGHT|SOUND|ERG|MEG|MCG|EP)([ _:]|$)|^(MEG|MCG|ERG)\d"  # the other signal types of EDF+
        r"|\b(MISC|GSR|EDA|(ET)?CO2|HR|[AIN]?BP|PPG|POSITION|BODY|THERM\w*|TEMPERATURE|MIC|ACCEL\w*|GYRO\w*)\b"
    ),
}
_INTRACRANIAL = re.compile(r"(SEEG|ECOG|IEEG|DBS|DEPTH|GRID|STRIP)\b")
MIN_SHAFT = 4  # contacts numbered from 1 on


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
    numbered = [_NUMBERED.match(label.name.upper()) for label in labels]
    labels = [
        replace(label, electrode="") if found and found[1] in banks else label
        for label, found in zip(labels, numbered, strict=True)
    ]
    # Beside scalp positions or channels that call themselves EEG, a label such as X1 or EXG5 is a spare input.
    typed = [
        bool(raw.strip().upper().startswith("EEG") or _INTRACRANIAL.match(raw.strip().upper())) for raw in raw_labels
    ]
    known = sum(bool(label.electrode or says) for label, says in zip(labels, typed, strict=True) if label.kind == EEG)
    has_spares = 2 * known > sum(label.kind == EEG for label in labels)
    taken: set[str] = set()
    for index, label in enumerate(labels):
        spare = has_spares and label.kind == EEG and not label.electrode and not typed[index]
        name, count = label.name, 1
        while name.casefold() in taken:
            count += 1
            name = f"{label.name} ({count})"
        taken.add(name.casefold())
        labels[index] = replace(label, name=name, kind=OTHER if spare else label.kind)
    return labels


def kind_named(text: str) -> str:
    """The kind of signal that a label, or a file's word for a channel's type, speaks of. EEG unless it says else."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(text.upper())), EEG)


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """One spelling for each electrode: T3 and t7 are both T7, and "left mastoid" is M1."""
    name = name.strip(" .").upper()
    return NEWER_NAMES.get(name) or next(
        (usual for usual, other in _OTHER_NAMES.items() if other.fullmatch(name)), name
    )


def reference_named(text: str) -> str:
    """The electrode in a description such as "placed on the left mastoid", if it names just one."""
    words = re.findall(r"\w+", text.upper())
    named = {canonical(phrase) for phrase in (*words, *map(" ".join, pairwise(words)))}
    electrodes = [each for each in named if is_position(each)]
    is_shared = {"LINKED", "BOTH", "AVERAGE", "AVERAGED", "AND"}.intersection(words)
    return electrodes[0] if len(electrodes) == 1 and not is_shared else canonical(text)


def is_position(electrode: str) -> bool:
    return _POSITION.fullmatch(electrode) is not None


def side(electrode: str) -> str:
    """The patient's "left" or "right"; empty on the midline and for an unknown position."""
    if not is_position(electrode) or electrode.endswith("Z"):
        return ""
    return "left" if int(electrode.rstrip("H")[-1]) % 2 else "right"


def mirrored(electrode: str) -> str:
    """The same position on the other side of the head."""
    if not side(electrode):
        return electrode
    step = 1 if side(electrode) == "left" else -1
    return re.sub(r"\d+", lambda number: str(int(number[0]) + step), electrode)


def row_of(electrode: str) -> str:
    """Its letters: FT of FT9."""
    return re.sub(r"(\d+H?|Z)$", "", electrode)


def _read_label(raw: str) -> ChannelLabel:
    text = " ".join(printable(raw).split())
    # EDF+ puts the type before the name, which gives "EEG Fp1" and "ECG ECG1".
    name = re.sub(r"(?i)^(EEG[ _:]+|(E[CKMO]G) (?=.*\2))", "", text).rstrip(". ") or "unnamed"
    kind = kind_named(name)
    lead = re.sub(r"^POL |^EEG-?(?=[A-Z])|[()\[\]]", " ", name.upper()).strip()
    parts = _LEAD.fullmatch(lead)
    if kind != EEG or not parts:
        return ChannelLabel(name, kind)
    first, second = canonical(parts[1]), canonical(parts[2] or parts[3] or parts[4] or "")
    if is_position(canonical(lead)):
        first, second = canonical(lead), ""
    if not is_position(first):
        return ChannelLabel(name, kind)
    if {first, second} <= EARS:  # the difference between two references
        return ChannelLabel(name, OTHER)
    return ChannelLabel(name, kind, first, second)


def _numbered_banks(labels: Sequence[ChannelLabel]) -> set[str]:
    """Letters that number the contacts of a cap, grid or shaft. Among C1 to C32, C3 says nothing of left and right."""
    found = [match for label in labels if label.kind == EEG and (match := _NUMBERED.match(label.name.upper()))]
    beyond = Counter(match[1] for match in found if not is_position(match[0]))
    banks = {letters for letters, count in beyond.items() if count > 1}
    if any(label.electrode.endswith("Z") or label.electrode.startswith("FP") for label in labels):
        return banks
    # With no midline and no frontal pole this is no scalp set, so F1 to F8 are a shaft too.
    names = {match[0] for match in found}
    return banks | {match[1] for match in found if all(f"{match[1]}{n + 1}" in names for n in range(MIN_SHAFT))}
