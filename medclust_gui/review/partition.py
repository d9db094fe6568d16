"""The clusters as the expert sees them: a run, with the expert's groups laid over it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.review.run import Run
from medclust_gui.review.state import Group
from medclust_gui.review.teaching.matching import UNNAMED, Suggestion

# The Jaccard overlap at which a cluster counts as found again, as in bootstrap stability.
FITS = 0.75


@dataclass(frozen=True, eq=False)
class Cluster:
    name: str
    suggested: str  # what the run called most of its items
    size: float
    slot: int  # picks its colour; the number of the run's cluster wherever that is free
    group: Group | None = None
    fit: float | None = None  # of a name that examples suggest: the share of its items that resemble them
    carved: bool = False  # it is part of one of the run's clusters

    @property
    def confirmed(self) -> bool:
        return self.group is not None and self.group.confirmed

    @property
    def title(self) -> str:
        """For wherever the name stands alone."""
        return self.name if self.confirmed else f"{self.name} ?"

    @property
    def unlike_examples(self) -> bool:
        return self.fit is not None and self.name == UNNAMED


@dataclass(frozen=True, eq=False)
class Partition:
    labels: np.ndarray  # for each item, an index into `clusters`
    clusters: tuple[Cluster, ...]
    carried: tuple[Group, ...]  # made on another run, and passed on to the clusters that match them
    misfits: tuple[Group, ...]  # made on another run and matched by no cluster, so kept on their own items

    def members(self, clusters: Sequence[int]) -> np.ndarray:
        chosen = np.zeros(len(self.clusters), bool)
        chosen[list(clusters)] = True
        return chosen[self.labels]


def resolve(run: Run, groups: Sequence[Group], members_of: Callable[[Group], np.ndarray]) -> Partition:
    """`members_of` gives a group's items among those of this run."""
    found = run.clustering.labels
    n_found = len(run.suggested)
    owners: list[Group | None] = [None] * n_found
    part_of = np.arange(n_found, dtype=np.int16)
    kept, carried, misfits = [], [], []
    for group in groups:
        members = members_of(group)
        if group.request == run.request or group.carved:
            kept.append((group, members))
        elif len(matches := _matching_clusters(run, members)):
            carried.append(group)
            for match in matches:
                owners[match] = group
            if group.merged:
                part_of[matches] = matches[0]
        else:
            kept.append((group, members))
            misfits.append(group)
    parts = part_of[found]
    suggestions = _lay_taught(run, parts, owners)
    for group, members in kept:
        parts[members] = len(owners)
        owners.append(group)
    return Partition(*_list_clusters(run, parts, owners, suggestions), tuple(carried), tuple(misfits))


def _lay_taught(run: Run, parts: np.ndarray, owners: list[Group | None]) -> dict[int, Suggestion]:
    """Move the items that examples split off, except from clusters that the expert has named. Changes both lists."""
    if run.taught is None:
        return {}
    suggestions = dict(enumerate(run.taught.clusters))
    unowned = np.array([owner is None for owner in owners])
    homes = {each.name: at for at, each in reversed(suggestions.items()) if each.name and unowned[at]}
    for part in run.taught.parts:
        home = homes.get(part.suggestion.name, len(owners))
        if home == len(owners):
            suggestions[home] = part.suggestion
            owners.append(None)
        parts[part.members & unowned[run.clustering.labels]] = home
    return suggestions


def _matching_clusters(run: Run, members: np.ndarray) -> np.ndarray:
    """The clusters that lie mostly within the members, provided that together they are nearly the same items."""
    labels, sizes = run.clustering.labels, run.prepared.sizes
    whole = np.bincount(labels, sizes, len(run.suggested))
    inside = np.bincount(labels[members], sizes[members], len(run.suggested))
    matches = np.flatnonzero(inside > whole / 2)
    shared = inside[matches].sum()
    return matches if shared >= FITS * (whole[matches].sum() + inside.sum() - shared) else matches[:0]


def _list_clusters(
    run: Run, parts: np.ndarray, owners: list[Group | None], suggestions: dict[int, Suggestion]
) -> tuple[np.ndarray, tuple[Cluster, ...]]:
    """Drop the emptied parts, and order the rest as the run orders its clusters."""
    n_found = len(run.suggested)
    overlap = count_table(parts, run.clustering.labels, run.prepared.sizes, (len(owners), n_found))
    mostly = overlap.argmax(axis=1)
    order = sorted(np.flatnonzero(np.bincount(parts)).tolist(), key=lambda part: mostly[part])
    divided = set(np.nonzero(overlap[[part for part in suggestions if part >= n_found]])[1].tolist())
    clusters = []
    for part in order:
        group, slot, taught = owners[part], int(mostly[part]), suggestions.get(part)
        suggested = run.suggested[slot]
        cluster = Cluster(suggested, suggested, float(overlap[part].sum()), slot, carved=slot in divided)
        if group is not None:
            cluster = replace(cluster, name=group.name, group=group, carved=group.carved)
        elif taught is not None and taught.name:
            cluster = replace(cluster, name=taught.name, fit=taught.fit)
        clusters.append(cluster)
    position = np.zeros(len(owners), np.int16)
    position[order] = np.arange(len(order))
    return position[parts], _coloured(clusters, run.taught.slots if run.taught else {}, n_found)


def _coloured(clusters: list[Cluster], taught: dict[str, int], n_found: int) -> tuple[Cluster, ...]:
    """A taught colour is for its name alone. Each other cluster keeps its own if that is free."""
    names = [each.name for each in clusters]
    slots = {names.index(name): slot for name, slot in taught.items() if name in names}
    taken = set(taught.values())
    for at, each in enumerate(clusters):
        if at not in slots and each.slot not in taken:
            slots[at] = each.slot
            taken.add(each.slot)
    spare = (slot for slot in count(n_found) if slot not in taken)
    return tuple(replace(each, slot=slots[at] if at in slots else next(spare)) for at, each in enumerate(clusters))
