from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.cohort.tree.analysis import TreeSettings, analyse_tree, explain_clusters
from medclust_gui.cohort.tree.scoring import score_rows
from medclust_gui.jobs.errors import UserError
from medclust_gui.wavelets.haar import inverse_haar_transform
from tests.cohort.prediction.builders import OUTCOME, stroke_columns, stroke_table

QUICK = TreeSettings(repeats=1)


def planted(n=800, wrong=0.1):
    columns = stroke_columns(n)
    event = (columns["age"] > 60) & (columns["smoker"] == "yes")
    return columns | {"outcome": np.where(event ^ (np.random.default_rng(1).random(n) < wrong), "yes", "no")}


@pytest.mark.parametrize("wrong", [0, 0.1])
def test_pruning_leaves_the_planted_rule_alone(wrong):
    found = analyse_tree(table_from(planted(wrong=wrong)), OUTCOME, QUICK)
    assert [(path.conditions, path.outcome) for path in found.model.paths] == [
        (("smoker = no",), "no"),
        (("smoker = yes", "age <= 60.5"), "no"),
        (("smoker = yes", "age > 60.5"), "yes"),
    ]
    assert found.scores.accuracy.value == pytest.approx(1 - wrong, abs=0.03)


def test_shuffled_targets_score_at_chance_and_seldom_give_a_rule():
    columns = stroke_columns(200)
    outcomes = (np.random.default_rng(seed).permutation(columns["outcome"]) for seed in range(20))
    tables = [table_from(columns | {"outcome": outcome}) for outcome in outcomes]
    pruned = [analyse_tree(table, OUTCOME, QUICK) for table in tables]
    unpruned = [analyse_tree(table, OUTCOME, replace(QUICK, prune=False)) for table in tables]
    for found in (pruned, unpruned):
        assert np.mean([each.scores.auc.value for each in found]) == pytest.approx(0.5, abs=0.03)
    assert sum(len(each.model.tree) > 1 for each in pruned) <= 4


def test_the_order_of_rows_changes_nothing():
    columns = stroke_columns()
    by_class = np.argsort(columns["outcome"], kind="stable")
    usual = analyse_tree(table_from(columns), OUTCOME, QUICK)
    ordered = analyse_tree(table_from({name: values[by_class] for name, values in columns.items()}), OUTCOME, QUICK)
    assert (ordered.model.rules_text(), ordered.scores.auc) == (usual.model.rules_text(), usual.scores.auc)


def test_a_node_holds_the_rows_of_the_table_that_meet_its_conditions():
    columns = planted()
    columns["age"][:50] = np.nan
    found = analyse_tree(table_from(columns), OUTCOME, QUICK)
    smokers, last = columns["smoker"] == "yes", found.model.paths[-1]
    assert found.rows_at(last.node).tolist() == np.flatnonzero(smokers & (columns["age"] > 60)).tolist()
    (stopped,) = found.model.missing_paths
    assert stopped.conditions == ("smoker = yes", "age is missing")
    assert stopped.counts.sum() == found.model.missing_on_the_way(last.node) == smokers[:50].sum()
    assert found.model.missing_on_the_way(found.model.paths[0].node) == 0


def test_the_haar_transform_rewrites_the_counts_without_loss():
    found = analyse_tree(table_from(planted()), OUTCOME, QUICK)
    counts = np.transpose([path.counts for path in found.model.paths])
    assert inverse_haar_transform(found.haar, 3).tolist() == [counts.sum(axis=0).tolist(), *counts.tolist()]


def test_new_rows_are_matched_by_name_and_keep_the_missing_codes():
    columns = planted()
    columns["age"][:9] = 999
    model = analyse_tree(table_from(columns), replace(OUTCOME, missing=("age=999",)), QUICK).model
    new = table_from({"Smoker": ["YES", "yes", "yes", "quit", "no"], "AGE": [70, 50, 999, 70, None]})
    scoring = score_rows(model, new, TableSettings())
    assert [model.conditions(node) for node in scoring.reached] == [
        ("smoker = yes", "age > 60.5"),
        ("smoker = yes", "age <= 60.5"),
        ("smoker = yes",),
        (),
        ("smoker = no",),
    ]
    assert scoring.n_stopped == 2
    assert score_rows(model, new, TableSettings(where=("AGE<60",))).rows.tolist() == [1]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"age": [50, 60]}, 'no column "smoker"'),
        ({"age": [50, 60], "smoker": [0, 1]}, "expects the categories no, yes"),
    ],
)
def test_a_table_that_the_tree_cannot_read_is_refused(columns, cause):
    model = analyse_tree(table_from(planted()), OUTCOME, QUICK).model
    with pytest.raises(UserError, match=cause):
        model.apply(table_from(columns))


def test_clusters_are_retold_as_rules_without_a_lone_patient():
    cohort = choose_cohort(stroke_table(), OUTCOME)
    labels = 2 * (cohort.factors[0].values > 65)
    labels[0] = 1
    found = explain_clusters(cohort, labels, ("young", "odd", "old"), QUICK)
    assert [(path.conditions, path.outcome) for path in found.model.paths] == [
        (("age <= 65.5",), "young"),
        (("age > 65.5",), "old"),
    ]
    assert "1 row left out" in found.notes[-1]
