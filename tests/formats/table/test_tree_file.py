import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.tree.analysis import TreeSettings, analyse_tree
from medclust_gui.formats.table.tree_file import read_tree, tree_json
from medclust_gui.jobs.errors import FileError, UserError
from tests.cohort.prediction.builders import OUTCOME, stroke_table


@pytest.fixture(scope="module")
def model():
    return analyse_tree(stroke_table(), OUTCOME, TreeSettings(repeats=1, prune=False)).model


def test_a_saved_tree_reads_and_scores_alike(model, tmp_path):
    (tmp_path / "tree.json").write_text(tree_json(model))
    read, new = read_tree(tmp_path / "tree.json"), stroke_table(seed=5)
    assert read.rules_text() == model.rules_text()
    assert read.apply(new).tolist() == model.apply(new).tolist()


def test_a_tree_that_the_first_release_saved_opens_whole():
    """Grown on the demo table. Never remake it."""
    path = Path(__file__).parent / "fixtures" / "demo-tree-v1.json"
    read = read_tree(path)
    assert json.loads(tree_json(read)) == json.loads(path.read_text())
    assert read.paths[3].rule == "IF NIHSS > 10.5 AND Age > 75.5 THEN Yes (97 of 107)"
    reached = read.apply(table_from({"Age": [50, 80, 75, 76], "NIHSS": [5, 6, 11, 11]}))
    assert read.tree.shares[reached, 1] == pytest.approx([21 / 179, 58 / 159, 96 / 155, 97 / 107])


def test_a_first_release_tree_scores_percent_cells_as_the_fractions_it_was_grown_on(tmp_path):
    nodes = [{"counts": [5, 5], "column": "stenosis", "at_most": 0.7}, {"counts": [5, 0]}, {"counts": [0, 5]}]
    file = {"format": "medclust-tree", "target": "y", "classes": ["no", "yes"], "columns": [{"name": "stenosis"}]}
    table = replace(table_from({"stenosis": [41, 93]}), percentages=("stenosis",))
    for version, reached in ((1, [1, 2]), (2, [2, 2])):
        (tmp_path / "tree.json").write_text(json.dumps(file | {"version": version, "nodes": nodes}))
        assert read_tree(tmp_path / "tree.json").apply(table).tolist() == reached


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file["nodes"].pop(),
        lambda file: file["nodes"].clear(),
        lambda file: file["nodes"].append(file["nodes"][-1]),
        lambda file: file["nodes"][0].pop("at_most"),
        lambda file: file["nodes"][0].update(column="other"),
        lambda file: file["nodes"][0].update(counts=[1, 1]),
        lambda file: file["classes"].pop(),
        lambda file: file.update(version=3),
    ],
)
def test_a_tree_that_does_not_hold_together_is_refused(model, tmp_path, damage):
    file = json.loads(tree_json(model))
    damage(file)
    (tmp_path / "tree.json").write_text(json.dumps(file))
    with pytest.raises(FileError, match=r"tree\.json: is damaged"):
        read_tree(tmp_path / "tree.json")


def test_seeded_damage_ends_in_a_message_or_a_tree_that_works(model, tmp_path):
    content, rng, table = tree_json(model).encode(), np.random.default_rng(0), stroke_table(20)
    refused = 0
    for trial in range(200):
        at = rng.integers(len(content) - 2)
        (tmp_path / "tree.json").write_bytes(content[:at] + (rng.bytes(1) + content[at + 1 :]) * (trial % 2))
        try:
            assert len(read_tree(tmp_path / "tree.json").apply(table)) == 20
        except UserError:
            refused += 1
    assert refused > 180
