"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984), with its strength cross-validated."""

import numpy as np

from medclust_gui.cohort.prediction.folds import stratified_folds
from medclust_gui.cohort.prediction.roc import rank_by_risk
from medclust_gui.cohort.tree.growth import Grower
from medclust_gui.cohort.tree.nodes import Tree

INNER_FOLDS = 5
ERRORS_TO_SPLIT = 2  # by which the best tree must beat no tree at all, or noise would often yield rules


def collapse_points(tree: Tree) -> np.ndarray:
    """For each node, the cost per leaf from which it is a leaf or gone. 0 for a leaf."""
    n_records = tree.counts[0].sum()
    as_leaf, ended = _impurity(tree.counts) / n_records, _impurity(tree.ended) / n_records
    leaves, inner = tree.is_leaf.astype(float), ~tree.is_leaf
    points, cost = np.zeros(len(tree)), 0.0
    while inner.any():
        nodes = np.flatnonzero(inner)
        saving = as_leaf[nodes] - _subtree_sums(ended, nodes, tree.end)
        per_leaf = saving / (_subtree_sums(leaves, nodes, tree.end) - 1)
        node, cost = nodes[per_leaf.argmin()], max(cost, per_leaf.min())
        subtree = slice(node, tree.end[node])
        points[subtree][inner[subtree]] = cost
        inner[subtree], ended[subtree], leaves[subtree] = False, 0, 0
        ended[node], leaves[node] = as_leaf[node], 1
    return points


def grow_pruned(grower: Grower, rows: np.ndarray, patients: np.ndarray, rng: np.random.Generator) -> Tree:
    """The smallest tree whose held-out AUC is within one standard error of the best.

    The error is that of the difference from the best tree on the same records. The error of the score itself is
    mostly how patients differ, which all trees share, and with it a few hundred patients seldom keep two splits.
    """
    tree = grower.grow(rows)
    if len(tree) == 1 or (patients[rows] == patients[rows[0]]).all():
        return tree
    points = collapse_points(tree)
    steps = np.unique(points)
    costs = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)  # one typical cost for each pruned tree
    folds = stratified_folds(grower.classes[rows], patients[rows], INNER_FOLDS, rng)
    trials = [_held_out(grower, rows[folds != fold], rows[folds == fold], costs) for fold in np.unique(folds)]
    scored = [trial for trial in trials if trial is not None]
    if not scored:
        return tree.collapse(points >= 0)
    areas = np.mean([area for area, _ in scored], axis=0)
    influences = np.hstack([influence for _, influence in scored]) / len(scored)
    errors = np.linalg.norm(influences - influences[areas.argmax()], axis=1)
    errors[-1] *= ERRORS_TO_SPLIT
    return tree.collapse(points <= steps[np.flatnonzero(areas.max() - areas <= errors + 1e-12)[-1]])


def _held_out(
    grower: Grower, train: np.ndarray, test: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The AUC at each cost, and its error as parts whose squares add up. None if one class alone was held out."""
    tree = grower.grow(train)
    points = collapse_points(tree)
    kinds = np.bincount(tree.apply(grower.records.values[test]) * grower.n_classes + grower.classes[test])
    nodes, classes = np.divmod(np.flatnonzero(kinds), grower.n_classes)
    counts = kinds[kinds > 0]
    areas, influences = [], []
    for cost in costs:
        ranking = rank_by_risk(tree.shares[tree.stand_ins(points <= cost)[nodes]], classes, counts)
        if ranking is None:
            return None
        areas.append(ranking.auc)
        influences.append(ranking.influence)
    return np.array(areas), np.array(influences) * np.sqrt(counts)


def _impurity(counts: np.ndarray) -> np.ndarray:
    """Gini times the number of records."""
    n = counts.sum(axis=1)
    return n - (counts**2).sum(axis=1) / np.maximum(n, 1)


def _subtree_sums(values: np.ndarray, nodes: np.ndarray, end: np.ndarray) -> np.ndarray:
    running = np.concatenate([[0], np.cumsum(values)])
    return running[end[nodes]] - running[nodes]
