"""Suggests for each cluster the taught name that most of its items are nearest to, and splits it where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.review.teaching.prototypes import Described, Prototypes

UNNAMED = "Unnamed"  # resembles nothing in the examples
LEAST_SHARED = 0.5  # of an example's features, for it to say anything about a case
# The share of a cluster from which items leave it: those that the example split off, and those like nothing in it.
SPLIT_AS_TAUGHT, SPLIT_UNLIKE = 0.02, 0.1
SAMPLE_ITEMS = 2000  # of a cluster choose its example, so that many examples cost little more than one


@dataclass(frozen=True)
class Suggestion:
    name: str  # empty where the examples left such items unnamed, so that the algorithm's own suggestion stands
    fit: float  # the share of its items that resemble that name's in the example


@dataclass(frozen=True, eq=False)
class Part:
    """Items that leave their clusters, for one that is suggested the same name or else for one of their own."""

    suggestion: Suggestion
    members: np.ndarray  # bool, one for each item


@dataclass(frozen=True)
class ProposedEvent:
    name: str
    start: float  # seconds
    end: float
    fit: float


@dataclass(frozen=True, eq=False)
class Taught:
    """What the examples suggest for one run. Nothing of it counts as confirmed."""

    clusters: tuple[Suggestion, ...]  # one for each cluster of the run, less its parts
    parts: tuple[Part, ...]
    slots: dict[str, int]  # the colour of each name
    n_examples: int
    events: tuple[ProposedEvent, ...] = ()


def applies(example: Prototypes, features: Sequence[str]) -> bool:
    return bool(example.members) and len(example.shared_with(features)[0]) >= LEAST_SHARED * len(example.features)


@dataclass(frozen=True, eq=False)
class _Likeness:
    """How the items of one cluster lie among an example's prototypes."""

    nearest: np.ndarray  # each item's prototype
    remoteness: np.ndarray  # its distance from it, in units of that one's reach
    novel: np.ndarray  # whether it is beyond the reach of every prototype


def match_clusters(
    examples: Sequence[Prototypes], items: Described, clusters: np.ndarray, count: int, mixed: float
) -> tuple[tuple[Suggestion, ...], tuple[Part, ...]]:
    """A suggestion for each cluster, and the parts that are split off, one for each name.

    `mixed` is the share of a cluster from which its items of another name leave it.
    """
    names = list(dict.fromkeys([UNNAMED, *(each.name for example in examples for each in example.members)]))
    codes = np.zeros(len(clusters), np.intp)
    resembles, split_off = np.zeros((2, len(clusters)), bool)
    suggestions = []
    for cluster in range(count):
        own = np.flatnonzero(clusters == cluster)
        if not items.sizes[own].any():
            suggestions.append(Suggestion("", 0.0))
            continue
        some = Described(items.features, items.values[own], items.sizes[own])
        example = _best_example(examples, some, mixed)
        likeness = _likeness(example, some, mixed)
        taught = np.array([names.index(each.name) for each in example.members])[likeness.nearest]
        codes[own], main = _shared_out(example, np.where(likeness.novel, 0, taught), taught, some.sizes, names, mixed)
        resembles[own] = (likeness.remoteness <= 1) & (taught == codes[own])
        split_off[own] = codes[own] != main
        rest = own[~split_off[own]]
        suggestions.append(Suggestion(names[main], _share(resembles[rest], items.sizes[rest])))
    parts = []
    for code in np.unique(codes[split_off]):
        members = split_off & (codes == code)
        parts.append(Part(Suggestion(names[code], _share(resembles[members], items.sizes[members])), members))
    return tuple(suggestions), tuple(parts)


def _best_example(examples: Sequence[Prototypes], items: Described, mixed: float) -> Prototypes:
    """The nearest, preferring those in which such items were named. The latest wins a tie."""
    step = 1 + len(items.sizes) // SAMPLE_ITEMS
    sample = Described(items.features, items.values[::step], items.sizes[::step] + 1e-12)

    def merit(example: Prototypes) -> tuple[bool, float]:
        likeness = _likeness(example, sample, mixed)
        named = np.array([bool(each.name) for each in example.members])[likeness.nearest] & ~likeness.novel
        return _share(named, sample.sizes) > 0.5, -float(np.average(likeness.remoteness, weights=sample.sizes))

    return max(reversed(examples), key=merit) if len(examples) > 1 else examples[0]


def _likeness(example: Prototypes, items: Described, mixed: float) -> _Likeness:
    """As in the example, an item falls into a cluster and then into a part, so a split moves no other border.

    A cluster of the example that few of these items fall into is passed over: borders differ a little between cases.
    """
    to_centres = example.distances(items, example.centres)
    shares = np.bincount(to_centres.argmin(axis=1), items.sizes, len(example.centres)) / items.sizes.sum()
    home = np.where(shares >= min(mixed, shares.max()), to_centres, np.inf).argmin(axis=1)
    to_members = example.distances(items, np.array([each.mean for each in example.members]))
    nearest = np.where(home[:, None] == [each.cluster for each in example.members], to_members, np.inf).argmin(axis=1)
    remoteness = to_members / np.array([each.reach for each in example.members], np.float32)
    return _Likeness(nearest, remoteness[np.arange(len(nearest)), nearest], remoteness.min(axis=1) > 1)


def _shared_out(
    example: Prototypes, codes: np.ndarray, taught: np.ndarray, sizes: np.ndarray, names: list[str], mixed: float
) -> tuple[np.ndarray, int]:
    """Each item's name once the rare ones have gone with the commonest, and that one. Code 0 is UNNAMED."""
    if _share(codes == 0, sizes) < SPLIT_UNLIKE:
        codes = taught
    shares = np.bincount(codes, sizes, len(names)) / sizes.sum()
    carved = {each.name for each in example.members if each.carved and each.name}
    least = np.array([SPLIT_UNLIKE, *(min(SPLIT_AS_TAUGHT, mixed) if name in carved else mixed for name in names[1:])])
    main = int(shares.argmax())
    return np.where((shares >= least)[codes], codes, main), main


def _share(chosen: np.ndarray, sizes: np.ndarray) -> float:
    return round(float(sizes[chosen].sum() / (sizes.sum() or 1)), 3)
