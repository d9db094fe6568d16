import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.jobs.errors import UserError
from tests.cohort.prediction.builders import validation_of


def test_the_default_is_five_stratified_folds_ten_times():
    classes = np.repeat([0, 1], [70, 30])
    plan = validation_of(classes)
    assert len(plan.held_out) == 50
    assert {tuple(np.bincount(classes[rows])) for rows in plan.held_out} == {(14, 6)}
    assert (np.bincount(np.concatenate(plan.held_out)) == 10).all()
    assert len({rows.tobytes() for rows in plan.held_out}) == 50


def test_a_small_class_means_fewer_folds_and_a_long_table_fewer_repeats():
    assert "3-fold" in validation_of(np.repeat([0, 1], [40, 3])).description
    assert len(validation_of(np.arange(19_000) % 2).held_out) == 5


def test_a_class_of_one_patient_is_refused_by_name():
    with pytest.raises(UserError, match='Only one patient has outcome = "1"'):
        validation_of(np.array([0, 0, 0, 1, 1]), patients=np.array([0, 1, 2, 3, 3]))


@given(st.integers(0, 10_000), st.sampled_from(["folds", "jackknife", "draws"]))
def test_no_patient_is_on_both_sides(seed, method):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.repeat(np.arange(30), rng.integers(1, 5, 30)))
    plan = validation_of(rng.integers(0, 3, len(patients)), patients, validation=method, repeats=2, fold_seed=seed)
    for trial, test in enumerate(plan.held_out):
        train = plan.training(trial)
        assert len(test) > 0
        assert len(train) + len(test) == len(patients)
        assert not set(patients[train]) & set(patients[test])


def test_each_draw_is_ten_patients_with_a_rare_class_among_them():
    classes = np.repeat([0, 1], [97, 3])
    plan = validation_of(classes, validation="draws")
    assert [np.bincount(classes[rows]).tolist() for rows in plan.held_out] == [[9, 1]] * 5


@pytest.mark.parametrize(("method", "n"), [("jackknife", 1_001), ("draws", 19)])
def test_a_jackknife_that_does_not_suit_the_table_is_refused(method, n):
    with pytest.raises(UserError, match="Choose cross-validation"):
        validation_of(np.arange(n) % 2, validation=method)
