"""Traces, and how the voltage between two electrodes is made from the channels that were recorded."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from medclust_gui.eeg.electrodes import BAD, COPY, EARS, EEG, FLAT, NEWER_NAMES, canonical, side
from medclust_gui.eeg.recording import Recording

ON_EEG_SCALE = (EEG, FLAT, BAD, COPY)


@dataclass(frozen=True)
class Trace:
    name: str
    kind: str
    rate: float
    channels: tuple[int, ...]
    weights: tuple[float, ...]  # these also turn each channel's unit into µV, where it is a voltage
    sites: tuple[str, ...]  # where its activity may arise: one electrode, or both of a bipolar pair
    analysed: bool
    reference: str = ""  # of a referential trace, if it is known
    chain: int = 0  # a gap is drawn where this changes

    @property
    def title(self) -> str:
        """With its kind, unless that is EEG or the name says it."""
        return self.name if self.kind == EEG or self.kind.lower() in self.name.lower() else f"{self.name} ({self.kind})"

    @property
    def side(self) -> str:
        sides = {side(site) for site in self.sites} - {""}
        return sides.pop() if len(sides) == 1 else ""


Terms = list[tuple[Trace, float]]


def mixed(name: str, sites: tuple[str, ...], terms: Terms, reference: str = "", chain: int = 0) -> Trace:
    """A weighted sum of recorded traces, which is clustered only if all of them are."""
    weights: dict[int, float] = {}
    for trace, factor in terms:
        weights[trace.channels[0]] = weights.get(trace.channels[0], 0.0) + factor * trace.weights[0]
    analysed = all(trace.analysed for trace, _ in terms)
    rate = terms[0][0].rate
    return Trace(name, EEG, rate, tuple(weights), tuple(weights.values()), sites, analysed, reference, chain)


class Wiring:
    """Each channel joins an electrode to its reference. Two electrodes can be subtracted if channels connect them."""

    def __init__(self, recording: Recording, recorded: Sequence[Trace]) -> None:
        self._links: dict[str, list[tuple[str, Trace, float]]] = {}
        pairs = sorted(zip(recording.channels, recorded, strict=True), key=lambda pair: pair[1].kind == COPY)
        for channel, trace in pairs:
            first, _, second = (canonical(part) for part in trace.name.partition("-"))
            if trace.kind in ON_EEG_SCALE or {first, second} <= EARS:
                ends = channel.label.electrode or first, channel.label.reference or second
                self._links.setdefault(ends[0], []).append((ends[1], trace, 1.0))
                self._links.setdefault(ends[1], []).append((ends[0], trace, -1.0))
        in_file = {part for trace in recorded for part in trace.name.upper().split("-")}
        self._older = {new: old for old, new in NEWER_NAMES.items() if old in in_file}

    def between(self, front: str, back: str, chain: int = 0) -> Trace | None:
        """Named in the file's own style. Against an ear, it speaks for its scalp electrode alone."""
        start, goal = canonical(front), canonical(back)
        terms = self._path(start, goal)
        if not terms:
            return None
        name = "-".join(self._older.get(each.upper(), each) for each in (front, back))
        if goal in EARS:
            return mixed(name, (start,), terms, goal, chain)
        return mixed(name, (start, goal), terms, chain=chain)

    def _path(self, start: str, goal: str) -> Terms:
        """Through the fewest channels, all of one rate."""
        paths: dict[str, Terms] = {start: []}
        waiting = deque([start])
        while waiting and goal not in paths:
            here = waiting.popleft()
            for there, trace, sign in self._links.get(here, ()):
                if there not in paths and all(trace.rate == before.rate for before, _ in paths[here]):
                    paths[there] = [*paths[here], (trace, sign)]
                    waiting.append(there)
        return paths.get(goal, [])
