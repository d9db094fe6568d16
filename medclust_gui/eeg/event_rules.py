"""How close two pieces of one name must lie to be one event, and how long an event must last."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.eeg.names import event_name

BURST_GAP_S = 1.0  # what one segment misses


@dataclass(frozen=True)
class EventRule:
    least_s: float
    gap_s: float


PLAIN_RULE = EventRule(0.0, BURST_GAP_S)
# By a word in the name; the first that fits holds. These are MedClust's choices, from how long such things last.
RULES = (
    (("spike-wave", "spike and wave", "absence"), EventRule(1.0, BURST_GAP_S)),
    (("post-ictal", "postictal"), EventRule(5.0, 10.0)),
    (("spike", "sharp", "interictal", "blink"), EventRule(0.0, 0.2)),  # each is counted
    (("seizure", "ictal"), EventRule(3.0, 10.0)),  # a brief absence lasts 3 s
    (("alpha", "slow", "delta", "theta", "rhythmic", "voltage", "suppress"), EventRule(2.0, 3.0)),
    (("muscle",), EventRule(0.0, 2.0)),
)


def event_rule(name: str) -> EventRule:
    name = event_name(name).casefold()
    return next((rule for words, rule in RULES if any(word in name for word in words)), PLAIN_RULE)


def merge_spans(starts: np.ndarray, ends: np.ndarray, within: float = BURST_GAP_S) -> tuple[np.ndarray, ...]:
    """Join spans that lie no further apart than this: the joined starts and ends, and which each span fell into."""
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order])
    opens = starts[order] > np.concatenate([[-np.inf], reach[:-1]]) + within
    joined = np.empty(len(starts), int)
    joined[order] = np.cumsum(opens) - 1
    return starts[order][opens], reach[np.roll(opens, -1)], joined


def group_spans(starts: np.ndarray, ends: np.ndarray, rule: EventRule, sure: np.ndarray | None = None) -> np.ndarray:
    """The event of each span, numbered in order of time, or -1 for a stray. A `sure` span is never a stray.

    Spans first join into bursts. An event needs one burst of the least duration, and runs from the first such burst to
    the last, so that a chain of strays can neither make an event nor draw one out.
    """
    opened, closed, burst = merge_spans(starts, ends, min(BURST_GAP_S, rule.gap_s))
    solid = closed - opened >= rule.least_s
    if sure is not None:
        solid[burst[sure]] = True
    if not solid.any():
        return np.full(len(starts), -1)
    onsets, offsets, _ = merge_spans(opened[solid], closed[solid], rule.gap_s)
    event = np.searchsorted(onsets, opened, "right") - 1
    return np.where((event >= 0) & (closed <= offsets[event]), event, -1)[burst]


def event_spans(name: str, starts: np.ndarray, ends: np.ndarray) -> list[tuple[float, float]]:
    """The start and end of each event that these spans of one name make."""
    event = group_spans(starts, ends, event_rule(name))
    onsets, offsets = extents(event[event >= 0], starts[event >= 0], ends[event >= 0])
    return list(zip(onsets.tolist(), offsets.tolist(), strict=True))


def extents(event: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = event.max(initial=-1) + 1
    onsets, offsets = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(onsets, event, starts)
    np.maximum.at(offsets, event, ends)
    return onsets, offsets
