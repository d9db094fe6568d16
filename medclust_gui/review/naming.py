"""Naming, merging and splitting. Each takes the groups as they are and returns them as they become."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.partition import Partition
from medclust_gui.review.run import Run
from medclust_gui.review.state import Group

MAX_NAME_LENGTH = 64  # what a DICOM segment label holds


def clean_name(text: str) -> str:
    name = " ".join(text.split())
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


@dataclass(frozen=True)
class Naming:
    run: Run
    partition: Partition
    groups: tuple[Group, ...]

    def name(self, names: Mapping[int, str]) -> tuple[Group, ...]:
        """Confirm a name for each of these clusters."""
        self._check(names)
        return self._replace(list(names), [self._restate(at, clean_name(name), True) for at, name in names.items()])

    def merge(self, clusters: Sequence[int]) -> tuple[Group, ...]:
        """The merged cluster takes the name of its largest part, confirmed parts first."""
        self._check(clusters)
        if len(set(clusters)) < 2:
            raise UserError("Select at least two clusters to merge.")
        parts = [self.partition.clusters[at] for at in clusters]
        lead = max(parts, key=lambda part: (part.confirmed, part.size))
        carved = any(part.carved for part in parts)
        merged = self._group(lead.name, lead.confirmed, self.partition.members(clusters))
        return self._replace(clusters, [replace(merged, merged=True, carved=carved)])

    def split(self, cluster: int, progress: Progress = SILENT) -> tuple[Group, ...]:
        """Cluster only this cluster's items again, in two. Both halves await confirmation."""
        self._check([cluster])
        items = np.flatnonzero(self.partition.labels == cluster)
        space, weights = self.run.prepared.space, self.run.prepared.weights
        settings = replace(self.run.settings, clusters=2)
        halves = fit_cmeans(space[items], settings, None if weights is None else weights[items], progress=progress)
        made = []
        for half in range(2):
            members = np.zeros(len(space), bool)
            members[items[halves.labels == half]] = True
            made.append(replace(self._group(self.partition.clusters[cluster].name, False, members), carved=True))
        return self._replace([cluster], made)

    def release(self, clusters: Sequence[int]) -> tuple[Group, ...]:
        """Hand these clusters' items back to the algorithm."""
        self._check(clusters)
        return self._replace(clusters, [])

    def _check(self, clusters: Iterable[int]) -> None:
        count = len(self.partition.clusters)
        if wrong := [at for at in clusters if at not in range(count)]:
            raise UserError(f"There is no cluster {wrong[0]!r}. In Python they are numbered from 0 to {count - 1}.")

    def _group(self, name: str, confirmed: bool, members: np.ndarray) -> Group:
        return Group(name, confirmed, self.run.prepared, members, self.run.request)

    def _restate(self, cluster: int, name: str, confirmed: bool) -> Group:
        group = self._group(name, confirmed, self.partition.members([cluster]))
        earlier = self.partition.clusters[cluster]
        return replace(group, merged=earlier.group is not None and earlier.group.merged, carved=earlier.carved)

    def _replace(self, clusters: Sequence[int], made: list[Group]) -> tuple[Group, ...]:
        ended = {self.partition.clusters[at].group for at in clusters}
        # One carried name can lie on several clusters, and those left alone keep it.
        siblings = [
            self._restate(at, other.name, other.confirmed)
            for at, other in enumerate(self.partition.clusters)
            if other.group is not None and other.group in ended and at not in clusters
        ]
        return (*(group for group in self.groups if group not in ended), *siblings, *made)
