import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from medclust_gui.cohort import MMDBMClassifier
from tests.cohort.prediction.builders import stroke_columns


def unpruned(**more):
    return MMDBMClassifier(min_samples_leaf=1, prune=False, **more)


@parametrize_with_checks([MMDBMClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_rules_worked_example():
    ages, classes = pd.DataFrame({"age": [30, 40, 45, 50, 60, 70]}), [0, 0, 0, 1, 0, 1]
    stump = unpruned(max_depth=1).fit(ages, classes)
    assert stump.rules() == ["IF age <= 47.5 THEN 0 (3 of 3)", "IF age > 47.5 THEN 1 (2 of 3)"]
    assert unpruned().fit(ages, classes).rules()[1:] == [
        "IF 47.5 < age <= 55 THEN 1 (1 of 1)",
        "IF 55 < age <= 65 THEN 0 (1 of 1)",
        "IF age > 65 THEN 1 (1 of 1)",
    ]


def test_a_missing_value_or_an_unseen_category_gets_the_shares_of_its_node():
    rows = [["a", 1], ["a", 2], ["b", 1], ["b", 2], ["c", 1], [None, 2]]
    model = unpruned().fit(rows, ["no", "no", "yes", "yes", "no", "no"])
    shares = model.predict_proba([["b", None], ["z", 1], [None, 1], [np.nan, 1]])
    assert shares[:, 1] == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3])
    assert [path.rule for path in model.tree_.missing_paths] == ["IF x0 is missing THEN no (1 of 1)"]


def test_codes_are_categories_only_when_declared():
    codes, classes = np.tile([10, 20, 30], 4)[:, None], np.tile([0, 1, 0], 4)
    assert unpruned(max_depth=1).fit(codes, classes).score(codes, classes) < 1
    declared = unpruned(max_depth=1, categorical_features=[0]).fit(codes, classes)
    assert "IF x0 in {10, 30} THEN 0 (8 of 8)" in declared.rules()
    assert declared.predict(codes * 1.0).tolist() == classes.tolist()


def test_a_data_frame_of_mixed_columns():
    frame = pd.DataFrame(stroke_columns(1500)).astype({"ward": "category", "age": "Int64"})
    frame.loc[:20, ["age", "smoker", "ward"]] = None
    classes = frame.pop("outcome")
    model = MMDBMClassifier().fit(frame[:1000], classes[:1000])
    assert model.score(frame[1000:], classes[1000:]) > 0.68
    assert any("smoker = yes" in rule for rule in model.rules())


@pytest.mark.parametrize(
    "wrong",
    [{"max_depth": 0}, {"min_samples_leaf": 0}, {"categorical_features": ["b"]}, {"categorical_features": [True]}],
)
def test_a_bad_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        MMDBMClassifier(**wrong).fit([[1, 2], [2, 1]], [0, 1])
