"""Names for clusters: the standard ones, and a description to suggest for each that tells it from the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.eeg.asymmetry import mirrored_pairs
from medclust_gui.eeg.features import COLUMN, ratio
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.profiles import Profile, profile
from medclust_gui.eeg.scaling import PROMINENT
from medclust_gui.eeg.segments import Segments

BACKGROUND = "Background"
STANDARD_NAMES = ("Spike", "Seizure", "Eye", "Muscle", "Alpha", "Slow waves", "Artefact", BACKGROUND)
DETAIL = " · "
FLAT_UV, HIGH_UV = 1.0, 120.0
RUN_SHARE = 0.15  # three channels of twenty
ONE_SIDED = 4.0  # times the other side's amplitude × seconds, channel for channel


@dataclass(frozen=True)
class _Description:
    name: str
    details: tuple[str, ...]  # what may tell it from a namesake, the most telling first


def event_name(name: str) -> str:
    """Without the detail that tells a cluster from its namesakes, so that their events are counted together."""
    return name.partition(DETAIL)[0]


def is_background(name: str) -> bool:
    """Such a name makes no events."""
    return event_name(name).casefold() == BACKGROUND.casefold()


def precedence(name: str) -> int:
    """Seizures and spikes lead every list, and what is usually harmless ends it."""
    ranks = {"seizure": -2, "spike": -1} | dict.fromkeys(("alpha", "eye", "muscle", "artefact"), 1)
    return ranks.get(name.casefold(), 0)


def suggest_names(
    segments: Segments, traces: Sequence[Trace], prominence: np.ndarray, labels: np.ndarray, count: int
) -> tuple[str, ...]:
    """Descriptions only. Whether a cluster is a seizure or a spike is for the expert to say."""
    usual = profile(segments, np.arange(len(segments)))
    found = [_describe(segments, traces, prominence, np.flatnonzero(labels == at), usual) for at in range(count)]
    names = [each.name for each in found]
    for name in set(names):
        alike = [at for at, each in enumerate(found) if each.name == name]
        if len(alike) == 1:
            continue
        choices: list[Sequence[object]] = [
            *zip(*(found[at].details for at in alike), strict=False),
            range(1, len(alike) + 1),
        ]
        if name == BACKGROUND:
            company = _company(segments, labels, [each.name for each in found])
            choices.insert(0, [company[at] for at in alike])
        details = next(each for each in choices if len(set(each)) == len(alike))
        for at, detail in zip(alike, details, strict=True):
            names[at] = f"{name}{DETAIL}{detail}" if detail else name
    return tuple(names)


def _company(segments: Segments, labels: np.ndarray, names: Sequence[str]) -> list[str]:
    """What other channels show in each cluster's seconds. Often nothing else sets one background apart."""
    seconds = segments.middle.astype(int)
    counts = count_table(seconds, labels, shape=(seconds.max() + 1, len(names)))
    together = counts.T.astype(float) @ counts
    shares = ratio(together, together.sum(axis=1, keepdims=True)) * (np.array(names) != BACKGROUND)
    return [f"beside {names[row.argmax()].lower()}" if row.max() >= RUN_SHARE else "" for row in shares]


def _describe(
    segments: Segments, traces: Sequence[Trace], prominence: np.ndarray, members: np.ndarray, usual: Profile
) -> _Description:
    if not len(members):
        return _Description(BACKGROUND, ())
    at_forehead = np.array([any(site.startswith(("FP", "AF")) for site in trace.sites) for trace in traces])
    frontal = at_forehead[segments.trace[members]].mean() >= max(0.4, 2 * at_forehead[segments.trace].mean())
    # A cluster can hold quiet channels of an event's time too, which must not make it pass for background.
    prominent = members[prominence[members] >= PROMINENT]
    is_run = len(prominent) >= RUN_SHARE * len(members) and profile(segments, prominent).amplitude > usual.amplitude
    found = profile(segments, prominent if is_run else members)
    size = found.amplitude / max(usual.amplitude, FLAT_UV)
    rhythm = next((band for band, share in found.shares.items() if share > 0.5), "waves")
    alpha = found.shares["alpha"] > 0.45
    side = _side(segments, traces, members)
    rules = {
        "Flat": found.amplitude < FLAT_UV,
        "Eye": frontal and found.shares["delta"] > 0.5 and size > 1.5,
        "Muscle": found.shares["beta"] > 0.45 and size > 1.2,
        f"{side or 'Prominent'} run": is_run and (size > 3 or not alpha),
        "Alpha": alpha,
        # In µV too, because in a recording that is mostly seizure, seizure is what is usual.
        f"{side or 'Large'} {rhythm}": found.amplitude > HIGH_UV or size > 1.5,
        "Low voltage": size < 0.5,
    }
    name = next((name for name, holds in rules.items() if holds), BACKGROUND)
    listed = profile(segments, members)  # the figures that stand beside the name
    return _Description(name, (f"{listed.frequency:.0f} Hz", f"{listed.amplitude:.0f} µV"))


def _side(segments: Segments, traces: Sequence[Trace], members: np.ndarray) -> str:
    """The side of the patient that holds nearly all of it, if the sides can be compared."""
    amount = segments.features[members, COLUMN["variability"]] * segments.duration[members]
    per_trace = np.bincount(segments.trace[members], amount, len(traces))
    pairs = mirrored_pairs(traces)
    if not pairs:
        return ""
    sides = [[at for at in segments.rows if traces[at].side == side] for side in ("left", "right")]
    left, right = (per_trace[side].mean() for side in sides)
    return "Left" if left > ONE_SIDED * right else "Right" if right > ONE_SIDED * left else ""
