"""The tree of a patient table: fitted on every row, and scored on rows that each fit never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import numpy as np

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.baseline import baseline_cohort, missing_codes
from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.scores import Prediction, Scorer, Scores
from medclust_gui.cohort.prediction.settings import PredictionSettings
from medclust_gui.cohort.prediction.validation import plan_validation
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import EDITION, Column, Role, Table
from medclust_gui.cohort.target import Cohort
from medclust_gui.cohort.tree.growth import Grower, usual_leaf_size
from medclust_gui.cohort.tree.nodes import Tree
from medclust_gui.cohort.tree.pruning import grow_pruned
from medclust_gui.cohort.tree.ranks import rank_records
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import setting
from medclust_gui.jobs.wording import counted
from medclust_gui.wavelets.haar import haar_transform


@dataclass(frozen=True)
class TreeSettings(PredictionSettings):
    depth: int = setting(5, "Depth", "The most questions that one rule may ask.", within=(1, 12), metavar="N")
    leaf_size: int | None = setting(
        None,
        "Smallest leaf",
        "The fewest rows that a rule may cover. Automatic is 5 in small tables, rising to 10.",
        within=(1, 100_000),
        metavar="N",
    )
    prune: bool = setting(True, "Prune", "Cut back the branches that do not help with held-out patients.")


@dataclass(frozen=True, eq=False)
class TreeAnalysis:
    settings: TreeSettings
    model: NamedTree
    rows: np.ndarray  # the rows of the table that it was fitted on
    reached: np.ndarray  # the node at which each of them ends
    scores: Scores
    validation: str
    caveats: Caveats
    notes: tuple[str, ...]
    clusters: str = ""  # if it explains a clustering: a digest of that clustering

    @property
    def explains_clusters(self) -> bool:
        return bool(self.clusters)

    def rows_at(self, node: int) -> np.ndarray:
        """The rows of the table that came by this node."""
        return np.sort(self.rows[self.model.tree.passes_through(node, self.reached)])

    @cached_property
    def haar(self) -> np.ndarray:
        """The transform of the paths' counts: first of all rows, then of each class."""
        counts = np.transpose([path.counts for path in self.model.paths])
        return haar_transform(np.vstack([counts.sum(axis=0), counts]))


def analyse_tree(
    table: Table, choices: TableSettings, settings: TreeSettings, progress: Progress = SILENT
) -> TreeAnalysis:
    cohort, target, caveats = baseline_cohort(table, choices, settings.baseline)
    return replace(_fit(cohort, target, settings, table.edition, progress), caveats=caveats)


def explain_clusters(
    cohort: Cohort,
    labels: np.ndarray,
    names: Sequence[str],
    settings: TreeSettings,
    progress: Progress = SILENT,
    edition: int = EDITION,
) -> TreeAnalysis:
    """Rules for a clustering. `labels` holds an index into `names` for each of the cohort's rows."""
    digest = clustering_digest(labels, names)
    sizes = np.array([len(np.unique(cohort.patients[labels == code])) for code in range(len(names))])
    kept, usable = sizes[labels] > 1, np.flatnonzero(sizes > 1)
    if len(usable) < 2:
        raise UserError("Rules need at least two clusters of two patients or more.")
    notes = cohort.notes
    if not kept.all():
        notes += (f"{counted(int((~kept).sum()), 'row')} left out: a cluster of one patient has no rule.",)
    target = Target("Cluster", tuple(names[code] for code in usable.tolist()), np.searchsorted(usable, labels[kept]))
    patients = np.unique(cohort.patients[kept], return_inverse=True)[1]
    cohort = Cohort(cohort.rows[kept], tuple(column.take(kept) for column in cohort.factors), target, patients, notes)
    return replace(_fit(cohort, target, settings, edition, progress), clusters=digest)


def clustering_digest(labels: np.ndarray, names: Sequence[str]) -> str:
    return sha256(repr(list(names)).encode() + labels.astype("<u2").tobytes()).hexdigest()


def _fit(cohort: Cohort, target: Target, settings: TreeSettings, edition: int, progress: Progress) -> TreeAnalysis:
    validation = plan_validation(target, cohort.patients, settings, len(cohort.factors))
    levels = tuple(column.levels if column.role is Role.CATEGORY else () for column in cohort.factors)
    values = np.array([_numbers(column) for column in cohort.factors]).T
    records = rank_records(values, np.array([bool(each) for each in levels]))
    grower = Grower(records, target.codes, settings.depth, settings.leaf_size or usual_leaf_size(len(values)))
    n_trials = len(validation.held_out)

    def fit(trial: int) -> Tree:
        rows = validation.training(trial) if trial < n_trials else np.arange(len(values))
        if not settings.prune:
            return grower.grow(rows)
        return grow_pruned(grower, rows, cohort.patients, np.random.default_rng([settings.fold_seed, trial]))

    *tested, tree = thread_map(fit, range(n_trials + 1), progress, "Growing and testing trees")
    predictions = [
        Prediction.of_likeliest(each.shares[each.apply(values, rows)])
        for each, rows in zip(tested, validation.held_out, strict=True)
    ]
    names, codes = tuple(column.name for column in cohort.factors), tuple(map(missing_codes, cohort.factors))
    model = NamedTree(tree, target.name, target.classes, names, levels, codes, edition)
    scores = Scorer(validation, settings.fold_seed)(predictions)
    return TreeAnalysis(
        settings, model, cohort.rows, tree.apply(values), scores, validation.description, Caveats(), cohort.notes
    )


def _numbers(column: Column) -> np.ndarray:
    return column.values if column.role is Role.MEASURED else np.where(column.known, column.codes, np.nan)
