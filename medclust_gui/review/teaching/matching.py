"""Suggests for each cluster the taught name that most of its items are nearest to, and splits it where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.review.teaching.prototypes import MEAN_REACH, SAMPLE_ITEMS, Described, Prototypes

UNNAMED = "Unnamed"  # resembles nothing in the examples
LEAST_SHARED = 0.5  # of an example's features, for it to say anything about a case
# The share of a cluster from which items leave it: those that the example split off, and those like nothing in it.
SPLIT_AS_TAUGHT, SPLIT_UNLIKE = 0.02, 0.1
LEAST_FOR_A_MEAN = 10  # items
_UNLIKE, _LEFT_UNNAMED = 0, 1  # the codes before those of the taught names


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
    shared = len(example.shared_with(features)[0])
    return bool(example.members) and shared >= max(LEAST_SHARED * len(example.features), 1)


@dataclass(frozen=True, eq=False)
class _Likeness:
    """How the items of one cluster lie among prototypes."""

    codes: np.ndarray  # the name of each item's prototype, as an index into all the taught names
    remoteness: np.ndarray  # its distance from it, in units of that one's reach
    novel: np.ndarray  # whether it is beyond the reach of every prototype


def match_clusters(
    examples: Sequence[Prototypes], items: Described, clusters: np.ndarray, count: int, mixed: float
) -> tuple[tuple[Suggestion, ...], tuple[Part, ...]]:
    """A suggestion for each cluster, and the parts that are split off, one for each name.

    `mixed` is the share of a cluster from which its items of another name leave it. At 0 the clusters' own borders
    count for nothing, so each name gathers in the first cluster that has it.
    """
    members = [each for example in examples for each in example.members]
    names = list(dict.fromkeys([UNNAMED, "", *(each.name for each in members)]))
    carved = {each.name for each in members if each.carved}
    least = np.array(
        [SPLIT_UNLIKE, mixed, *(min(SPLIT_AS_TAUGHT, mixed) if name in carved else mixed for name in names[2:])]
    )
    codes = np.zeros(len(clusters), np.intp)
    resembles, split_off = np.zeros((2, len(clusters)), bool)
    suggestions: list[Suggestion] = []
    for cluster in range(count):
        own = np.flatnonzero(clusters == cluster)
        if not items.sizes[own].any():
            suggestions.append(Suggestion("", 0.0))
            continue
        some = items.take(own)
        likeness = _likeness_among(examples, some, names, mixed)
        codes[own], main = _shared_out(likeness, some.sizes, least)
        resembles[own] = (likeness.remoteness <= 1) & (likeness.codes == codes[own])
        split_off[own] = codes[own] != main
        rest = own[~split_off[own]]
        suggestions.append(Suggestion(names[main], _share(resembles[rest], items.sizes[rest])))
    if not mixed:
        named = [each.name for each in suggestions]
        for cluster, name in enumerate(named):
            if name not in ("", UNNAMED):
                own = codes == names.index(name)
                suggestions[cluster] = Suggestion(name, _share(resembles[own], items.sizes[own]))
                split_off |= own & (clusters != named.index(name))
    parts = []
    for code in np.unique(codes[split_off]):
        leaving = split_off & (codes == code)
        parts.append(Part(Suggestion(names[code], _share(resembles[leaving], items.sizes[leaving])), leaving))
    return tuple(suggestions), tuple(parts)


def _likeness_among(examples: Sequence[Prototypes], items: Described, names: list[str], mixed: float) -> _Likeness:
    """The nearest example speaks first. What it has no name for, the next ones may name."""
    sample = items.take(slice(None, None, 1 + len(items.sizes) // SAMPLE_ITEMS))

    def remoteness(example: Prototypes) -> float:
        return float(_likeness(example, sample, names, mixed).remoteness @ sample.sizes)

    first, *others = sorted(examples, key=remoteness) if len(examples) > 1 else examples
    found = _likeness(first, items, names, mixed)
    for example in others:
        wanting = found.novel | (found.codes == _LEFT_UNNAMED)
        if _share(wanting, items.sizes) < min(SPLIT_AS_TAUGHT, mixed) or not wanting.any():
            break
        at = np.flatnonzero(wanting)
        other = _likeness(example, items.take(at), names, mixed)
        taken = ~other.novel & ((other.codes != _LEFT_UNNAMED) | found.novel[at])
        found.codes[at[taken]], found.remoteness[at[taken]] = other.codes[taken], other.remoteness[taken]
        found.novel[at[taken]] = False
    return found


def _likeness(example: Prototypes, items: Described, names: list[str], mixed: float) -> _Likeness:
    """As in the example, an item falls into a cluster and then into a part, so a split moves no other border.

    A cluster of the example that few of these items fall into is passed over: borders differ a little between cases.
    """
    distances = example.distances(items, np.vstack([example.centres, *(each.mean for each in example.members)]))
    to_centres, to_members = np.hsplit(distances, [len(example.centres)])
    amounts = np.bincount(to_centres.argmin(axis=1), items.sizes, len(example.centres))
    home = np.where(amounts >= min(mixed * amounts.sum(), amounts.max()), to_centres, np.inf).argmin(axis=1)
    remoteness = to_members / np.array([each.reach for each in example.members], np.float32)
    to_members = np.square(to_members) - 2 * np.log([each.prior for each in example.members], dtype=np.float32)
    nearest = np.where(home[:, None] == [each.cluster for each in example.members], to_members, np.inf).argmin(axis=1)
    codes = np.array([names.index(each.name) for each in example.members])[nearest]
    novel = remoteness.min(axis=1) > 1
    # Items that all lean the same way are another thing, although each by itself is within reach.
    most = nearest == np.bincount(nearest, items.sizes).argmax()
    if most.sum() >= LEAST_FOR_A_MEAN and example.remoteness(items.take(most).mean()).min() > MEAN_REACH:
        novel |= most
    return _Likeness(codes, remoteness[np.arange(len(nearest)), nearest], novel)


def _shared_out(likeness: _Likeness, sizes: np.ndarray, least: np.ndarray) -> tuple[np.ndarray, int]:
    """Each item's name once the rare ones have gone with the commonest, and that one."""
    codes = likeness.codes
    if _share(likeness.novel, sizes) >= SPLIT_UNLIKE:
        codes = np.where(likeness.novel, _UNLIKE, codes)
    shares = np.bincount(codes, sizes, len(least)) / sizes.sum()
    main = int(shares.argmax())
    return np.where((shares >= least)[codes], codes, main), main


def _share(chosen: np.ndarray, sizes: np.ndarray) -> float:
    return round(float(sizes[chosen].sum() / (sizes.sum() or 1)), 3)
