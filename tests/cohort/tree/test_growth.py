from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from medclust_gui.cohort.tree.growth import Grower
from medclust_gui.cohort.tree.nodes import LEFT
from medclust_gui.cohort.tree.pruning import collapse_points
from medclust_gui.cohort.tree.ranks import rank_records
from medclust_gui.cohort.tree.splits import gini_gain

AGES, AGE_CLASSES = np.array([[30, 40, 45, 50, 60, 70]], float).T, np.array([0, 0, 0, 1, 0, 1])


def grown(values, classes, categories=(), depth=5, leaf=1):
    records = rank_records(values, np.isin(np.arange(values.shape[1]), categories))
    return Grower(records, classes, depth, leaf).grow(np.arange(len(classes)))


def impurity(classes):
    return len(classes) - (np.bincount(classes) ** 2).sum() / max(len(classes), 1)


def split_scores(left, total):
    left, total = np.array(left, float).T, np.array(total, float)
    gini = 1 - ((total / total.sum()) ** 2).sum()
    return round(gini, 4), (gini - gini_gain(left, total[:, None], 1) / total.sum()).round(4).tolist()


def test_midpoints_worked_example():
    left = np.cumsum(np.eye(2)[AGE_CLASSES], axis=0)[:-1]
    assert split_scores(left, [4, 2]) == (0.4444, [0.4, 0.3333, 0.2222, 0.4167, 0.2667])
    assert grown(AGES, AGE_CLASSES).threshold[0] == 47.5


def test_categories_worked_example():
    counts = [[4, 1], [1, 4], [3, 1]]
    assert split_scores(counts, [8, 6]) == (0.4898, [0.4317, 0.3365, 0.4643])
    codes, classes = np.divmod(np.repeat(np.arange(6), np.ravel(counts)), 2)
    smoker, non_smoker, tobacco = grown(codes[:, None] * 1.0, classes, [0], depth=1).sides[0]
    assert smoker == tobacco != non_smoker


def test_pruning_worked_example():
    tree = grown(AGES, AGE_CLASSES)
    points = collapse_points(tree)
    assert np.unique(points).round(4).tolist() == [0, 0.1111, 0.2222]
    assert tree.collapse(points < 0.2).counts.tolist() == [[4, 2], [3, 0], [1, 2]]


def test_ties_go_to_the_earlier_column_then_the_lower_threshold():
    tree = grown(np.array([[1, 2, 3, 4], [4, 3, 2, 1]], float).T, np.array([0, 1, 1, 0]), depth=1)
    assert (tree.column[0], tree.threshold[0]) == (0, 1.5)


@pytest.mark.parametrize("pair", [(0.1, 0.2), (1.0, np.nextafter(1, 2)), (-1e308, 1e308), (1e15, 1e15 + 1)])
def test_a_threshold_parts_its_neighbours_however_close_or_far(pair):
    values = np.array(pair)[:, None]
    assert grown(values, np.array([0, 1])).apply(values).tolist() == [1, 2]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_measured_columns_give_the_tree_and_pruning_path_of_scikit_learn(n_classes):
    rng = np.random.default_rng(n_classes)
    values = rng.normal(size=(3000, 4)).astype(np.float32).astype(float)
    values[:, 1] = (4 * values[:, 1]).round()
    classes = np.digitize(
        values[:, 0] + values[:, 1] / 4 * values[:, 2] + rng.normal(size=3000), [0, 1][: n_classes - 1]
    )
    ours, peer = grown(values, classes, depth=4, leaf=30), DecisionTreeClassifier(max_depth=4, min_samples_leaf=30)
    assert ours.shares[ours.apply(values)] == pytest.approx(peer.fit(values, classes).predict_proba(values))
    assert np.unique(collapse_points(ours)) == pytest.approx(
        peer.cost_complexity_pruning_path(values, classes).ccp_alphas
    )


def mixed(seed, n_classes):
    rng = np.random.default_rng(seed)
    values = np.column_stack([rng.normal(size=60).round(1), rng.integers(-3, 4, 60), rng.integers(0, [5, 2], (60, 2))])
    values[rng.random(values.shape) < [0.3, 0.1, 0.15, 0]] = np.nan
    return values, rng.permutation(np.arange(60) % n_classes)


def best_gain(values, classes):
    """By trying every threshold and every subset."""
    gains = [0]
    for place, column in enumerate(values.T):
        own, column = classes[~np.isnan(column)], column[~np.isnan(column)]
        distinct = np.unique(column)
        subsets = (each for size in range(1, len(distinct)) for each in combinations(distinct, size))
        sides = [column <= bound for bound in distinct] if place < 2 else [np.isin(column, each) for each in subsets]
        gains += [impurity(own) - impurity(own[left]) - impurity(own[~left]) for left in sides]
    return max(gains)


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_every_node_has_the_best_split_of_its_known_values(seed, n_classes):
    values, classes = mixed(seed, n_classes)
    tree = grown(values, classes, [2, 3], depth=3)
    reached = tree.apply(values)
    for node in np.flatnonzero(~tree.is_leaf):
        here, left, right = (tree.passes_through(each, reached) for each in (node, *tree.children(node)))
        gain = impurity(classes[left | right]) - impurity(classes[left]) - impurity(classes[right])
        assert gain == pytest.approx(best_gain(values[here], classes[here]))


@given(st.integers(0, 10_000), st.integers(2, 4), st.integers(1, 6))
def test_leaf_and_missing_counts_add_up_to_the_rows_however_it_is_pruned(seed, n_classes, leaf):
    values, classes = mixed(seed, n_classes)
    whole = grown(values, classes, [2, 3], leaf=leaf)
    points = collapse_points(whole)
    for tree in (whole.collapse(points <= cost) for cost in np.unique(points)):
        ended = np.zeros_like(tree.counts)
        np.add.at(ended, (tree.apply(values), classes), 1)
        assert (tree.ended == ended).all()
        assert tree.counts.sum(axis=1).min() >= leaf


def test_many_categories_and_classes_are_split_greedily():
    codes = np.repeat(np.arange(15), 10)
    classes = np.where(codes % 3 == 0, 0, 1 + np.arange(150) % 2)
    goes_left = grown(codes[:, None] * 1.0, classes, [0], depth=1).sides[0] == LEFT
    assert ((goes_left == goes_left[0]) == (np.arange(15) % 3 == 0)).all()


def test_an_empty_or_constant_column_gives_no_split():
    assert len(grown(np.array([[np.nan] * 4, [7] * 4]).T, np.array([0, 1, 0, 1]))) == 1
    assert len(grown(np.full((4, 1), np.nan), np.array([0, 1, 0, 1]), [0])) == 1
