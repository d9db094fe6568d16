"""A study's table as its settings have it, and its clusters row by row. Each is worked out once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medclust_gui.cluster.agreement import MatchedAccuracy, count_table
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cohort.choices import configured
from medclust_gui.cohort.doubts import Doubt, find_doubts
from medclust_gui.cohort.experiment import score_against
from medclust_gui.cohort.outcomes import unclustered_outcomes
from medclust_gui.cohort.patients import PatientInDoubt, number_patients, patient_column
from medclust_gui.cohort.profile import Trait, profile
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.strength import Strength, strength_of
from medclust_gui.cohort.subgroups import Patients
from medclust_gui.cohort.table import Column, Table, in_prose
from medclust_gui.cohort.tree.analysis import clustering_digest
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

    @cached_property
    def outcomes(self) -> list[str]:
        """The columns that stay out of the subgroups for being outcomes."""
        return unclustered_outcomes(self.table, self.settings)

    @cached_property
    def patient(self) -> Column | PatientInDoubt | None:
        """The column that tells whose each row is, or the question that the user must answer first."""
        try:
            return patient_column(self.table, self.settings)
        except PatientInDoubt as doubt:
            return doubt.with_traceback(None)

    @cached_property
    def patients(self) -> np.ndarray:
        """Per row, its patient's number from 0."""
        known = self.patient if isinstance(self.patient, Column) else None
        return number_patients(known, np.arange(self.table.n_rows))

    @property
    def n_patients(self) -> int | None:
        return None if isinstance(self.patient, PatientInDoubt) else int(self.patients.max()) + 1


@dataclass(frozen=True, eq=False)
class Subgroups:
    """The clusters as the expert has merged and split them. Arrays have one entry per item."""

    run: Run
    labels: np.ndarray
    names: tuple[str, ...]
    confirmed: tuple[bool, ...]

    @property
    def patients(self) -> Patients:
        return self.run.prepared

    @property
    def numbered(self) -> list[str]:
        """Names with their numbers, since two clusters may share a name."""
        return [f"{number}. {name}" for number, name in enumerate(self.names, 1)]

    @property
    def titles(self) -> list[str]:
        """As they are shown and printed, where a suggestion has its question mark."""
        return [name if sure else f"{name} ?" for name, sure in zip(self.numbered, self.confirmed, strict=True)]

    @property
    def statuses(self) -> list[str]:
        return ["confirmed" if sure else "suggested" for sure in self.confirmed]

    @property
    def digest(self) -> str:
        """Confirming a name leaves it as it is."""
        return clustering_digest(self.labels, self.numbered)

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
        items = self.patients.cohort.items_by_row(n_rows)
        labels, rivals = (np.append(each, -1)[items] for each in (self.labels, self.rival))
        return labels, rivals, np.append(self.membership, np.nan)[items]

    @cached_property
    def strength(self) -> Strength:
        """Judged on the untreated table, since denoising blends neighbours into groups by itself."""
        return strength_of(self.patients.untreated, self.labels)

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
        verdict = (
            f"Clusters match {in_prose(target.name)} in {score.overall:.1%} of {self.patients.cohort.noun}s"
            f"{untreated}; always guessing the largest class gives {score.majority:.1%}. "
            f"Adjusted Rand index {score.adjusted_rand:.2f}, where 0 is chance."
        )
        if n_classes != len(self.names):
            verdict += f" A full match needs {n_classes} clusters, one for each class."
        return verdict


def chosen_of(study: Study) -> Chosen:
    table, choices = study.source.table, study.state.settings.choices
    return study.views.get("chosen", (table, choices), lambda: Chosen(configured(table, choices), choices))


def subgroups_of(study: Study) -> Subgroups:
    run, partition = study.run, study.partition
    names = tuple(cluster.name for cluster in partition.clusters)
    confirmed = tuple(cluster.confirmed for cluster in partition.clusters)
    return study.views.get("subgroups", partition, lambda: Subgroups(run, partition.labels, names, confirmed))
