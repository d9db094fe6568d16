"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984), with its strength cross-validated."""

import numpy as np

from medclust_gui.cohort.prediction.folds import stratified_folds
from medclust_gui.cohort.prediction.roc import rank_by_risk
from medclust_gui.cohort.tree.growth import Grower
from medclust_gui.cohort.tree.nodes import Tree

INNER_FOLDS = 5
MOST_TRIED = 200  # pruned trees: every small one, and a spread of the thousands that a deep tree has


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
    """The smallest tree within one standard error of the best, in held-out Brier score and then in AUC.

    The Brier score alone gives up splits that rank patients well; the AUC alone keeps splits that are noise.
    """
    tree = grower.grow(rows)
    if len(tree) == 1 or (patients[rows] == patients[rows[0]]).all():
        return tree
    points = collapse_points(tree)
    steps = np.unique(points)
    costs = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)  # one typical cost for each pruned tree
    tried = np.unique(len(steps) - np.geomspace(1, len(steps), MOST_TRIED).round().astype(int))
    steps, costs = steps[tried], costs[tried]
    folds = stratified_folds(grower.classes[rows], patients[rows], INNER_FOLDS, rng)
    trials = [_held_out(grower, rows[folds != fold], rows[folds == fold], costs) for fold in np.unique(folds)]
    losses = np.sum([loss for loss, _ in trials], axis=0)
    errors = np.concatenate([error for _, error in trials], axis=2)
    fit = _near_best(losses[0], errors[0], np.ones(len(costs), bool))
    if not fit[-1]:  # or no split at all is as good as any
        fit = _near_best(losses[1], errors[1], fit)
    return tree.collapse(points <= steps[np.flatnonzero(fit)[-1]])


def _near_best(losses: np.ndarray, errors: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The error is that of the difference from the best tree, on the same records.

    The error of a score itself is mostly how patients differ, which all trees share. With it, a few hundred patients
    would seldom keep a second split.
    """
    best = np.where(allowed, losses, np.inf).argmin()
    return allowed & (losses - losses[best] <= np.linalg.norm(errors - errors[best], axis=1) + 1e-12)


def _held_out(grower: Grower, train: np.ndarray, test: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Brier score and the negative AUC at each cost, and their errors as parts whose squares add up."""
    tree = grower.grow(train)
    points = collapse_points(tree)
    # Records of one class that end at one node are scored together.
    kinds = np.bincount(tree.apply(grower.records.values, test) * grower.n_classes + grower.classes[test])
    nodes, classes = np.divmod(np.flatnonzero(kinds), grower.n_classes)
    counts, truth = kinds[kinds > 0], np.eye(grower.n_classes)[classes]
    losses, influences = np.zeros((2, len(costs))), np.zeros((2, len(costs), len(counts)))
    for place, cost in enumerate(costs):
        shares = tree.shares[tree.stand_ins(points <= cost)[nodes]]
        brier = ((shares - truth) ** 2).sum(axis=1)
        losses[0, place] = brier @ counts / len(test)
        influences[0, place] = (brier - losses[0, place]) / len(test)
        if ranking := rank_by_risk(shares, classes, counts):
            losses[1, place], influences[1, place] = -ranking.auc, ranking.influence
    return losses, influences * np.sqrt(counts)


def _impurity(counts: np.ndarray) -> np.ndarray:
    """Gini times the number of records."""
    n = counts.sum(axis=1)
    return n - (counts**2).sum(axis=1) / np.maximum(n, 1)


def _subtree_sums(values: np.ndarray, nodes: np.ndarray, end: np.ndarray) -> np.ndarray:
    running = np.concatenate([[0], np.cumsum(values)])
    return running[end[nodes]] - running[nodes]
