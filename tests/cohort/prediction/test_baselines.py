"""Both analyses against scikit-learn 1.9's logistic regression and depth-4 tree, by 10-fold cross-validation."""

import pytest

from medclust_gui.cohort.risk.analysis import analyse_risk
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.tree.analysis import TreeSettings, analyse_tree
from medclust_gui.formats.table.reader import read_table
from tests.cohort.prediction.builders import IST_BASELINE, IST_OUTCOME

CASES = [
    ("IST.csv", {**IST_OUTCOME, "columns": (IST_BASELINE,)}, 0.629, 0.798, 0.764),
    ("uci-heart/processed.cleveland.data", {"target": "14", "event": ("1,2,3,4",)}, 0.541, 0.910, 0.815),
    ("heart_failure_clinical_records_dataset.csv", {"target": "DEATH_EVENT"}, 0.679, 0.770, 0.653),
    ("pima_diabetes.csv", {"target": "Outcome", "missing": ("likely",)}, 0.651, 0.834, 0.782),
]


@pytest.mark.parametrize(("name", "choices", "majority", "logistic_auc", "tree_auc"), CASES)
def test_published_tables(real_data, name, choices, majority, logistic_auc, tree_auc):
    table, choices = read_table(real_data / "tables" / name).table, TableSettings(**choices)
    logistic = analyse_risk(table, choices, RiskSettings()).models[0].scores
    assert logistic.majority == pytest.approx(majority, abs=5e-4)
    assert logistic.auc.value == pytest.approx(logistic_auc, abs=0.02)
    assert analyse_tree(table, choices, TreeSettings()).scores.auc.value >= tree_auc - 0.02
