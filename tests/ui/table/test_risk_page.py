import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QPushButton, QTableWidget

from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.charts.surface import SurfaceWidget
from medclust_gui.ui.table.prediction.baseline_question import Checklist
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.ui.widgets.settings_form import SettingsForm
from tests.cohort.prediction.builders import followed_columns, stroke_columns, write_table


@pytest.fixture
def page(driver, tmp_path):
    columns = stroke_columns(80)
    columns |= {"weight": columns["age"][::-1] + 5, "status": np.where(columns["outcome"] == "yes", "dead", "home")}
    driver.open(write_table(tmp_path / "cohort.csv", columns))
    page = driver.workspace.show_page("Risk factors")
    assert not page.start.isEnabled()
    assert "choose the outcome" in page.verdict.text()
    driver.session.change_settings(target="outcome")
    driver.settle()
    return page


def analyse(driver, page, answer="Analyse"):
    driver.answers.append(answer)
    QTest.mouseClick(page.start, Qt.MouseButton.LeftButton)
    driver.settle()


def factors(page):
    return [each.factor for each in page.shown.comparisons]


def test_the_baseline_question_leaves_a_give_away_unticked_and_remembers_the_answer(driver, page):
    def untick_two(dialog):
        checklist = dialog.findChild(Checklist)
        assert checklist.ticked == ("age", "smoker", "noise", "ward", "weight")
        assert "almost exactly" in checklist.lines[-1].text(1)
        for keys in ([Qt.Key.Key_Down], [Qt.Key.Key_Down], [Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier]):
            QTest.keyClick(checklist, *keys)
        QTest.keyClick(checklist, Qt.Key.Key_Space)
        QTest.keyClick(checklist, Qt.Key.Key_Return)

    analyse(driver, page, "Cancel")
    assert page.shown is None
    analyse(driver, page, untick_two)
    assert factors(page) == ["age", "smoker", "weight"]
    assert not page.warning.isVisible()
    tree = driver.workspace.show_page("Tree")
    analyse(driver, tree)
    assert tree.shown.model.columns == ("age", "smoker", "weight")


def test_a_give_away_that_is_ticked_brings_a_warning(driver, page):
    def tick_all(dialog):
        dialog.findChild(Checklist).lines[-1].setCheckState(0, Qt.CheckState.Checked)
        dialog.accept()

    analyse(driver, page, tick_all)
    assert page.warning.isVisible()
    assert "status" in page.warning.text()


def test_likely_missing_codes_are_settled_before_the_analysis(driver, tmp_path):
    insulin = np.where(np.arange(80) % 4, 60 + np.arange(80) % 37, 0)
    driver.open(write_table(tmp_path / "cohort.csv", stroke_columns(80) | {"insulin": insulin}))
    driver.session.change_settings(target="outcome")
    page = driver.workspace.show_page("Risk factors")
    driver.answers.append("Analyse")
    analyse(driver, page, "Count as missing")
    assert page.shown.comparisons[-1].missing.sum() == 20
    assert "PROVISIONAL" not in page.verdict.text()


def test_every_tab_shows_its_result_and_answers_its_controls(driver, page):
    analyse(driver, page)
    assert page.view("Table 1").findChild(ResultTable).item(0, 0).text() == "age, mean (SD)"
    assert page.view("Models").findChild(ResultTable).item(0, 0).text() == "Majority baseline"
    assert page.view("Single factors").findChild(ChartWidget).chart.y.categories[0] == "age"
    assert page.view("PCA").findChild(ChartWidget).chart.title == "Scree plot"
    correlation = page.view("Correlation")
    QTest.keyClick(correlation.findChild(QComboBox), Qt.Key.Key_Down)
    assert correlation.findChild(ChartWidget).chart.layers[0].values is page.shown.structure.spearman
    normality = page.view("Normality")
    normality.findChild(ResultTable).setCurrentCell(2, 0)
    assert normality.findChild(ChartWidget).chart.y.label == "noise"
    scatter = page.view("3-D")
    assert scatter.findChild(SurfaceWidget).chart.axis_labels[0] == "age"
    scatter.findChild(QComboBox).setCurrentText("weight")
    assert scatter.findChild(SurfaceWidget).chart.axis_labels[0] == "weight"

    menus = [each.menu() for each in page.view("Ratios").findChildren(QPushButton) if each.menu()]
    levels = menus[0].actions()[-1].menu()
    levels.aboutToShow.emit()
    levels.actions()[0].trigger()
    driver.settle()
    assert "ward, vs east" in page.view("Ratios").findChild(ChartWidget).chart.y.categories


def test_a_result_is_kept_exported_and_never_shown_for_other_rows(driver, page, tmp_path):
    def jackknife(dialog):
        dialog.findChild(SettingsForm).fields["validation"].write("jackknife")
        dialog.accept()

    analyse(driver, page)
    driver.answers.append(jackknife)
    page.adjust.click()
    driver.settle()
    assert page.shown.validation == "leave-one-out"
    verdict = page.verdict.text()
    driver.session.change_settings(where=("age>50",))
    driver.settle()
    assert not page.results.isVisible()
    driver.press("Ctrl+Z")
    assert page.verdict.text() == verdict
    folder = driver.export(tmp_path, "PDF report")
    assert json.loads((folder / "summary.json").read_text())["validation"] == "leave-one-out"
    driver.save(tmp_path / "study.medclust")
    driver.open(tmp_path / "study.medclust")
    assert driver.workspace.show_page("Risk factors").verdict.text() == verdict


def press(driver, view, text, answer):
    driver.answers.append(answer)
    next(each for each in view.findChildren(QPushButton) if each.text() == text).click()
    driver.settle()


def typing(name, text):
    def answer(dialog):
        sheet = dialog.findChild(QTableWidget)
        sheet.setCurrentCell(sheet.findItems(name, Qt.MatchFlag.MatchExactly)[0].row(), 1)
        sheet.editItem(sheet.currentItem())
        QTest.keyClicks(sheet.focusWidget(), text)
        dialog.accept()

    return answer


def test_labels_units_and_the_adjustment_set_reach_the_result(driver, page):
    def tick_age(dialog):
        dialog.findChild(Checklist).lines[0].setCheckState(0, Qt.CheckState.Checked)
        dialog.accept()

    analyse(driver, page)
    before = page.shown
    press(driver, page, "Labels…", typing("age", "Age in years"))
    assert page.shown is before
    assert page.view("Table 1").findChild(ResultTable).item(0, 0).text() == "Age in years, mean (SD)"
    press(driver, page.view("Ratios"), "Units…", typing("age", "5"))
    press(driver, page.view("Ratios"), "Adjust for…", tick_age)
    assert page.view("Ratios").findChild(ChartWidget).chart.y.categories[0] == "Age in years, per 5"
    assert page.shown.odds[0].basis.startswith("Adjusted for age,")


def test_the_threshold_moves_by_key_without_a_new_analysis_and_undoes_as_one_step(driver, page):
    analyse(driver, page)
    models, view = page.shown.models, page.view("Threshold")
    before = view.table.item(0, 1).text()
    for _ in range(3):
        QTest.keyClick(view.slider, Qt.Key.Key_PageUp)
    assert page.view("Threshold") is view and page.shown.models is models
    assert driver.session.study.state.edits.risk.settings.threshold == view.slider.value() / 1000
    assert view.table.item(0, 1).text() != before
    driver.press("Ctrl+Z")
    assert page.view("Threshold").table.item(0, 1).text() == before


def test_follow_up_brings_curves_for_factors_and_for_subgroups(driver, tmp_path):
    driver.open(write_table(tmp_path / "cohort.csv", followed_columns(120)))
    driver.session.change_settings(target="died")
    page = driver.workspace.show_page("Risk factors")
    press(driver, page, "Follow-up…", "Apply")
    assert driver.session.study.state.settings.time == ("days",)
    analyse(driver, page)
    assert page.view("Ratios").findChild(ChartWidget).chart.x.label == "Hazard ratio"
    view = page.view("Survival")
    view.findChild(QComboBox).setCurrentText("smoker")
    assert [row.label for row in view.findChild(ChartWidget).chart.rows] == ["no", "yes"]
    view.findChild(QCheckBox).click()
    assert page.shown.settings.curves == ("smoker",)
    subgroups = driver.workspace.show_page("Subtypes")
    driver.settle()
    assert sum(int(row.texts[0]) for row in subgroups.survival.chart.rows) == 120


def test_every_tab_shows_an_analysis_that_the_first_release_stored(driver, tmp_path):
    fixtures = shutil.copytree(Path(__file__).parents[2] / "review" / "fixtures", tmp_path / "fixtures")
    driver.open(fixtures / "table-v1.medclust")
    for title in ("Risk factors", "Tree"):
        page = driver.workspace.show_page(title)
        for place in range(page.results.count()):
            assert page.view(page.results.tabText(place)).isVisible()
        assert "Run it again" in page.view("Threshold").findChild(QLabel).text()
    assert driver.session.study.state.signature is not None
