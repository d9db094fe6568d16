import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from medclust_gui.cluster.agreement import adjusted_rand, count_table, jaccard, matched_accuracy


def test_overlaps_of_the_worked_example():
    table = count_table(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 1]))
    assert_allclose(jaccard(table).max(axis=1), [2 / 3, 0.75])
    assert adjusted_rand(table) == pytest.approx(0.3243, abs=5e-5)


def test_matching_is_one_to_one_and_not_greedy():
    found = matched_accuracy(np.array([[5, 4, 0], [4, 0, 0], [0, 1, 6]]))
    assert (found.match.tolist(), found.overall, found.majority) == ([1, 0, 2], 0.7, 0.45)
    assert_allclose(found.per_class, [4 / 9, 1, 6 / 7])


def test_a_class_without_a_cluster_scores_nothing():
    found = matched_accuracy(np.array([[5, 0], [2, 1], [0, 4]]))
    assert (found.match.tolist(), found.overall) == ([0, -1, 1], 0.75)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_adjusted_rand_equals_scikit_learn(pairs):
    first, second = np.array(pairs).T
    assert adjusted_rand(count_table(first, second)) == pytest.approx(adjusted_rand_score(first, second))
