"""A study's table as its settings have it, and its clusters row by row. Each is worked out once."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from medclust_gui.cluster.agreement import MatchedAccuracy, count_table
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cohort.choices import configured
from medclust_gui.cohort.doubts import Doubt, find_doubts
from medclust_gui.cohort.experiment import score_against
from medclust_gui.cohort.profile import Trait, profile
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.subgroups import Patients
from medclust_gui.cohort.table import Table, in_prose
from medclust_gui.review.run import Run
from medclust_gui.workflows.study import Study


@dataclass(frozen=True, eq=False)
class Chosen:
    """The table with the user's roles and missing codes."""

    table: Table
    settings: TableSettings

    @cached_property
    def doubts(self) -> list[Doubt]:
        return find_doubts(self.table, self.settings)


@dataclass(frozen=True, eq=False)
class Subgroups:
    """The clusters as the expert has merged and split them. Arrays have one entry per item."""

    run: Run
    labels: np.ndarray
    names: tuple[str, ...]

    @property
    def patients(self) -> Patients:
        return self.run.prepared

    @property
    def titles(self) -> list[str]:
        """Names with their numbers, since two clusters may share a name."""
        return [f"{number}. {name}" for number, name in enumerate(self.names, 1)]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.names))

    @cached_property
    def _homes(self) -> np.ndarray:
        """For each cluster that the algorithm found, the one that now holds most of it."""
        found: Clustering = self.run.clustering
        return count_table(found.labels, self.labels, shape=(found.n_clusters, len(self.names))).argmax(axis=1)

    @cached_property
    def membership(self) -> np.ndarray:
        """In the item's own cluster. A merged cluster adds up its parts; a split one keeps that of the whole."""
        found = self.run.clustering
        counted = (self._homes == self.labels[:, None]) | (np.arange(found.n_clusters) == found.labels[:, None])
        return (found.memberships(self.patients.space) * counted).sum(axis=1, dtype=float).round(4)

    @cached_property
    def rival(self) -> np.ndarray:
        """The other cluster that a doubtful item may belong to; -1 for the sure ones."""
        second = self._homes[self.run.clustering.second]
        return np.where(self.run.clustering.boundary & (second != self.labels), second, -1)

    def by_row(self, n_rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`labels`, `rival` and `membership` for each row of the table; -1 or NaN where it was left out."""
        labels, rivals, memberships = np.full(n_rows, -1), np.full(n_rows, -1), np.full(n_rows, np.nan)
        rows = self.patients.cohort.rows
        labels[rows], rivals[rows], memberships[rows] = self.labels, self.rival, self.membership
        return labels, rivals, memberships

    @cached_property
    def doubtful(self) -> np.ndarray:
        """Per cluster, how many of its items are in doubt."""
        return np.bincount(self.labels[self.rival >= 0], minlength=len(self.names))

    @cached_property
    def traits(self) -> list[Trait]:
        return profile(self.patients.cohort.factors, self.labels, len(self.names))

    @cached_property
    def score(self) -> MatchedAccuracy | None:
        target = self.patients.cohort.target
        return score_against(target, self.labels, len(self.names)) if target else None

    @cached_property
    def untreated_score(self) -> MatchedAccuracy | None:
        """What the same settings score without denoising, which always stands beside a denoised result."""
        target = self.patients.cohort.target
        if target is None or not self.patients.denoised.size:
            return None
        fitted = fit_cmeans(self.patients.untreated, self.run.settings)
        return score_against(target, fitted.labels, fitted.n_clusters)

    @property
    def verdict(self) -> str:
        """How well the clusters match the target; empty without one."""
        score, target = self.score, self.patients.cohort.target
        if score is None or target is None:
            return ""
        untreated = f" ({self.untreated_score.overall:.1%} without denoising)" if self.untreated_score else ""
        n_classes = len(target.classes)
        unequal = f" A full match needs {n_classes} clusters, one for each class." * (n_classes != len(self.names))
        return (
            f"Clusters match {in_prose(target.name)} in {score.overall:.1%} of rows{untreated}; always guessing the "
            f"largest class gives {score.majority:.1%}. "
            f"Adjusted Rand index {score.adjusted_rand:.2f}, where 0 is chance.{unequal}"
        )


_chosen: WeakKeyDictionary[object, Chosen] = WeakKeyDictionary()
_subgroups: WeakKeyDictionary[object, Subgroups] = WeakKeyDictionary()


def chosen_of(study: Study) -> Chosen:
    choices, known = study.state.settings.choices, _chosen.get(study.source)
    if known is None or known.settings != choices:
        known = _chosen[study.source] = Chosen(configured(study.source.table, choices), choices)
    return known


def subgroups_of(study: Study) -> Subgroups:
    partition = study.partition
    if partition not in _subgroups:
        names = tuple(cluster.name for cluster in partition.clusters)
        _subgroups[partition] = Subgroups(study.run, partition.labels, names)
    return _subgroups[partition]
