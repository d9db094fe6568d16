from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.widgets.result_table import ResultTable
from tests.cohort.prediction.builders import stroke_columns, write_table
from tests.exported import read_rows

COLUMNS = stroke_columns()
SMOKES, OLD = COLUMNS["smoker"] == "yes", COLUMNS["age"] > 60
COLUMNS["outcome"] = np.where((SMOKES & OLD) ^ (np.arange(300) % 15 == 0), "yes", "no")


@pytest.fixture
def page(driver, tmp_path):
    driver.open(write_table(tmp_path / "cohort.csv", COLUMNS))
    driver.session.change_settings(target="outcome")
    page = driver.workspace.show_page("Tree")
    driver.answers.append("Analyse")
    page.start.click()
    driver.settle()
    return page


def click(view, node):
    (x, y), to = view.diagram.places[node], view.chart.projection
    QTest.mouseClick(view.chart.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(int(to.x(x + 0.3)), int(to.y(y))))


def test_a_node_or_a_rule_picks_its_patients(driver, qtbot, page):
    view, last = page.view("Drawing"), page.shown.model.paths[-1]
    with qtbot.waitSignal(page.rows_selected) as picked:
        click(view, last.node)
    assert picked.args[0].tolist() == np.flatnonzero(SMOKES & OLD).tolist()
    assert view.caption.text().startswith("smoker = yes AND age > 60.5")
    with qtbot.waitSignal(page.rows_selected) as picked:
        page.view("Rules").findChild(ResultTable).setCurrentCell(0, 0)
    assert picked.args[0].tolist() == np.flatnonzero(~SMOKES).tolist()
    rows = driver.workspace.show_page("Rows")
    driver.settle()
    assert rows.grid.model().rowCount() == (~SMOKES).sum()


def test_a_folded_branch_opens_and_the_whole_tree_unfolds(driver, page):
    page.run(replace(page.settings, prune=False, leaf_size=2, repeats=1))
    driver.settle()
    view = page.view("Drawing")
    branch = view.diagram.folded[0]
    click(view, branch)
    assert view.diagram.root == branch
    view.unfolded.click()
    assert list(view.diagram.places) == list(range(len(page.shown.model.tree)))
    driver.settle()
    QTest.keyClick(view.chart, Qt.Key.Key_Right)
    QTest.keyClick(view.chart, Qt.Key.Key_Left)  # from the root round to the last leaf, far below
    (x, y), to = view.diagram.places[len(page.shown.model.tree) - 1], view.chart.projection
    assert view.chart.viewport().visibleRegion().contains(QPoint(int(to.x(x)), int(to.y(y))))
    assert page.view("Scores").findChild(ResultTable).rowCount() == 2
    histogram = page.view("Paths and Haar").findChild(ChartWidget).chart
    assert sum(sum(series.values) for series in histogram.layers[0].series) == 300


def test_rules_for_clusters_go_when_the_clusters_change(driver, page, tmp_path):
    page.explain.click()
    driver.settle()
    assert "for the clusters" in page.verdict.text()
    driver.session.decide("Merge", lambda study: study.merged([0, 1]))
    driver.settle()
    assert page.shown is None
    assert not (driver.export(tmp_path, "PDF report") / "rules.txt").exists()


def test_new_rows_are_scored_by_this_tree_or_a_saved_one(driver, page, tmp_path):
    new = write_table(tmp_path / "new.csv", {"smoker": ["yes", "no"], "age": [80, 80]})
    driver.paths += [new, tmp_path / "scored.csv"]
    driver.answers.append("Save the predictions…")
    page.scoring.other_table.trigger()
    driver.settle()
    assert [row["predicted"] for row in read_rows(tmp_path / "scored.csv")] == ["yes", "no"]

    driver.paths += [tmp_path / "tree.json", tmp_path / "tree.json", tmp_path / "cohort.csv"]
    page.scoring.save.trigger()
    driver.settle()
    driver.answers += ["Save the predictions…", "OK"]
    page.scoring.saved_tree.trigger()
    driver.settle()
    assert driver.asked[-2].startswith(f"300 rows scored for outcome (no: {(~(SMOKES & OLD)).sum()};")
    assert "never overwritten" in driver.asked[-1]
    assert list(read_rows(tmp_path / "cohort.csv")[0]) == list(COLUMNS)
