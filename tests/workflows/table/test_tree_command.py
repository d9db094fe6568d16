import json
import re

import numpy as np
import pytest

from medclust_gui.cli.main import main
from tests.cohort.prediction.builders import stroke_columns, write_table
from tests.exported import pdf_text, read_rows

COLUMNS = stroke_columns(400)
COLUMNS["age"] = np.where(np.arange(400) % 20, COLUMNS["age"].astype(str), "?")


def run(table, folder, *flags):
    assert main(["tree", str(table), "-o", str(folder), "--repeats", "1", *map(str, flags)]) == 0
    made = folder / table.stem
    return made, json.loads((made / "summary.json").read_text(encoding="utf-8"))


@pytest.fixture
def cohort(tmp_path):
    return write_table(tmp_path / "cohort.csv", COLUMNS)


def test_rules_and_summary_account_for_every_row(cohort, tmp_path):
    folder, summary = run(cohort, tmp_path, "--target", "outcome")
    assert summary["majority_accuracy"] < summary["accuracy"] < 0.85
    assert summary["auc_interval"][0] > 0.6
    rules = re.findall(r"^IF .+ THEN \w+ \(\d+ of (\d+)\)$", (folder / "rules.txt").read_text(), re.MULTILINE)
    assert sum(map(int, rules)) == 400
    assert summary["n_stopped_for_missing"] == 20
    rows = read_rows(folder / "tree-rows.csv")
    assert [int(row["row"]) for row in rows if row["rule"].startswith("stopped")] == list(range(1, 400, 20))
    haar = read_rows(folder / "tree-haar.csv")
    assert float(haar[0]["all"]) * len(haar) == 380


def test_a_saved_tree_scores_another_table(cohort, tmp_path):
    fitted, _ = run(cohort, tmp_path, "--target", "outcome")
    new = {name: values[::-1] for name, values in reversed(COLUMNS.items()) if name != "outcome"}
    folder, summary = run(write_table(tmp_path / "new.csv", new), tmp_path, "--model", fitted / "tree.json", "--report")
    ours, theirs = read_rows(folder / "predictions.csv"), read_rows(fitted / "tree-rows.csv")[::-1]
    assert [list(row.values())[1:] for row in ours] == [list(row.values())[1:] for row in theirs]
    assert (summary["n_scored"], summary["n_stopped"]) == (400, 20)


def test_clusters_are_explained_without_a_target(cohort, tmp_path):
    _, summary = run(cohort, tmp_path, "--explain", "--ignore", "outcome")
    assert summary["target"] == "Cluster"
    assert summary["accuracy"] > 0.8


def test_the_report_lists_every_rule_of_a_large_tree(qapp, cohort, tmp_path):
    folder, summary = run(cohort, tmp_path, "--target", "outcome", "--no-prune", "--leaf-size", 3, "--report")
    text = pdf_text(folder / "report.pdf")
    assert summary["n_rules"] > 12
    assert set(re.findall(r"\bR(\d+) (?!to)", text)) == set(map(str, range(1, summary["n_rules"] + 1)))
