import csv
import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QTableWidget

from medclust_gui.cohort.demo import SUBTYPE, demo_table
from medclust_gui.cohort.table import Role
from medclust_gui.ui.table.cohort_dialogs import EVENT, GROUP, USED
from medclust_gui.ui.table.reading_preview import ReadingPreview
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from tests.exported import read_rows


@pytest.fixture
def register(tmp_path):
    table, path = demo_table(), tmp_path / "register.csv"
    with path.open("w", newline="") as file:
        columns = ([column.texts[cell] for cell in column.cells] for column in table.columns)
        csv.writer(file, delimiter=";").writerows([["Stroke register"], table.names, *zip(*columns, strict=True)])
    return path


def factors(driver):
    return {column.name: column for column in driver.study.run.prepared.cohort.factors}


def pick(driver, combo, text):
    combo.setCurrentText(text)
    combo.activated.emit(combo.currentIndex())
    driver.settle()


def give_role(driver, name, role):
    panel = driver.workspace.columns
    panel.list.clearSelection()
    panel.list.setCurrentItem(panel.list.findItems(name, Qt.MatchFlag.MatchExactly)[0])
    pick(driver, panel.role, role)


def test_a_table_from_opening_to_a_signed_export(driver, register, tmp_path):
    driver.open(register)
    assert driver.workspace.rows.cells.rowCount() == 600
    assert "Patient ID" not in factors(driver)

    give_role(driver, SUBTYPE, "Target")
    give_role(driver, "Sex", "Ignored")
    assert not {SUBTYPE, "Sex"} & set(factors(driver))
    assert driver.workspace.bar.target.currentText() == SUBTYPE

    assert "BMI: 99" in driver.workspace.columns.question.text()
    driver.press("Alt+K")
    assert np.nanmax(factors(driver)["BMI"].values) == 99
    driver.press("Ctrl+Z")
    driver.press("Alt+M")
    assert np.nanmax(factors(driver)["BMI"].values) < 50
    assert not driver.workspace.columns.question.isVisible()

    driver.press("F2")
    QTest.keyClicks(QApplication.focusWidget(), "=Group 1")
    driver.press("Return")
    driver.sign()
    signed = driver.study.labels
    driver.save(tmp_path / "review.medclust")
    driver.press("Ctrl+W")
    driver.open(tmp_path / "review.medclust")
    assert driver.study.status.startswith("Signed")
    np.testing.assert_array_equal(driver.study.labels, signed)
    assert chosen_of(driver.study).table.column("Sex").role is Role.IGNORED

    folder = driver.export(tmp_path)
    rows = read_rows(folder / "clusters.csv")
    cells = driver.workspace.rows.cells
    assert [row["cluster"] for row in rows] == [cells.cell(line, 0).text.split(".")[0] for line in range(600)]
    assert {row["cluster_name"] for row in rows if row["cluster"] == "1"} == {"'=Group 1"}
    assert json.loads((folder / "summary.json").read_text())["status"] == "signed"
    assert (folder / "report.pdf").stat().st_size > 0


def test_plot_grid_and_cluster_list_follow_each_other(driver):
    driver.open_demo("table")
    page, subgroups = driver.workspace.rows, subgroups_of(driver.study)
    rows, (x, y) = subgroups.patients.cohort.rows, subgroups.patients.plane[0].T
    area, plot = page.scatter.projection.area, page.scatter.viewport()
    left = int(page.scatter.projection.x(0.0))
    loop = [QPoint(left, int(area.top()) + 1), area.topRight().toPoint(), area.bottomRight().toPoint()]
    QTest.mousePress(plot, Qt.MouseButton.LeftButton, pos=loop[0])
    for corner in [*loop[1:], QPoint(left, int(area.bottom()))]:
        QTest.mouseMove(plot, corner)
    QTest.mouseRelease(plot, Qt.MouseButton.LeftButton, pos=QPoint(left, int(area.bottom())))
    assert set(rows[x > 0.05]) <= set(page.cells.rows) <= set(rows[x > -0.05])

    page.grid.selectRow(2)
    assert page.scatter.selection.tolist() == [page.cells.rows[2]]
    leftmost = x.argmin()
    at = QPoint(int(page.scatter.projection.x(x[leftmost])), int(page.scatter.projection.y(y[leftmost])))
    QTest.mouseClick(plot, Qt.MouseButton.LeftButton, pos=at)
    assert page.grid.selected_rows.tolist() == [rows[leftmost]]

    driver.session.select([1])
    assert set(page.cells.rows) == set(rows[subgroups.labels == 1])
    driver.press("Alt+D")
    assert set(page.cells.rows) == set(rows[(subgroups.labels == 1) & (subgroups.rival >= 0)])
    driver.press("Alt+L")
    page.grid.sortByColumn(page.cells.first + 2, Qt.SortOrder.DescendingOrder)
    assert demo_table().column("Age").values[page.cells.rows].tolist() == sorted(factors(driver)["Age"].values)[::-1]


def test_rows_are_filtered_and_classes_grouped_in_dialogs(driver):
    driver.open_demo("table")

    def diabetics(dialog):
        name, _, value = dialog.findChildren(QComboBox)
        name.setCurrentText("Diabetes")
        value.setCurrentText("Yes")
        dialog.accept()

    def embolic_against_vessels(dialog):
        sheet = dialog.findChild(QTableWidget)
        sheet.item(0, EVENT).setCheckState(Qt.CheckState.Checked)
        sheet.item(1, USED).setCheckState(Qt.CheckState.Unchecked)
        for line in (2, 3):
            sheet.item(line, GROUP).setText("Vessel")
        dialog.accept()

    driver.answers += [diabetics, embolic_against_vessels, "Apply"]
    driver.press("Ctrl+F")
    pick(driver, driver.workspace.bar.target, SUBTYPE)
    driver.press("Alt+C")
    settings = driver.study.state.settings
    driver.press("Alt+C")
    assert driver.study.state.settings == settings
    table, cohort = demo_table(), driver.study.run.prepared.cohort
    wanted = (table.column("Diabetes").codes == 1) & (table.column(SUBTYPE).codes != 1)
    assert sorted(cohort.rows) == np.flatnonzero(wanted).tolist()
    assert driver.workspace.bar.event_text.text() == "Event: Cardioembolic against Vessel"


def test_a_choice_that_does_not_fit_is_refused_and_changes_nothing(driver):
    driver.open_demo("table")
    before = driver.study.state
    driver.answers.append("OK")
    give_role(driver, "Sex", "Measured")
    assert "holds no numbers" in driver.asked[-1]
    assert driver.study.state is before


def test_a_cells_menu_marks_its_value_as_missing(driver):
    driver.open_demo("table")
    page, age = driver.workspace.rows, demo_table().column("Age").values
    page.cell_menu(0, page.cells.first + 2).actions()[0].trigger()
    driver.settle()
    assert factors(driver)["Age"].n_unknown == np.count_nonzero(age == age[0])
    page.cell_menu(0, page.cells.first + 2).actions()[0].trigger()
    driver.settle()
    assert factors(driver)["Age"].n_unknown == 0


def test_a_measured_target_is_split_at_its_median_unless_the_user_says_otherwise(driver):
    driver.open_demo("table")
    pick(driver, driver.workspace.bar.target, "Age")
    driver.answers.append("Apply")
    driver.press("Alt+C")
    median = np.median(demo_table().column("Age").values)
    assert driver.workspace.bar.event_text.text() == f"Event: at least {median:g} against under {median:g}"


def test_profile_subtypes_and_experiment_show_their_results(driver):
    driver.open_demo("table")
    pick(driver, driver.workspace.bar.target, SUBTYPE)
    driver.press("2")
    table = driver.workspace.page("Profile").table
    (age,) = table.findItems("Age", Qt.MatchFlag.MatchExactly)
    assert float(table.item(age.row(), 1).text()) == pytest.approx(demo_table().column("Age").values.mean(), abs=0.05)
    driver.press("3")
    assert "largest class gives 30.8%" in driver.workspace.page("Subtypes").verdict.text()
    driver.press("4")
    driver.press("Space")
    page = driver.workspace.page("Experiment")
    assert (page.results.isVisible(), page.table.rowCount()) == (True, 8)
    give_role(driver, "Age", "Ignored")
    assert not page.results.isVisible()


def test_the_preview_reads_the_file_another_way(driver, register):
    driver.open(register)

    def move_header(dialog):
        preview = dialog.findChild(ReadingPreview)
        assert preview.form.values()["separator"] == "semicolon"
        preview.form.fields["header_row"].write(3)
        driver.qtbot.waitUntil(lambda: preview.grid.cells.rowCount() == 599)
        dialog.accept()

    driver.answers.append(move_header)
    driver.workspace.reading.trigger()
    driver.settle()
    assert driver.study.source.table.names[0] == "SYNTHETIC-0001"


def test_the_window_asks_who_the_patient_is_and_settles_cells_by_a_click(driver, tmp_path):
    rng = np.random.default_rng(0)
    lines = [f"{100 + at // 2},{rng.integers(60, 90) if at else 7},{rng.integers(11, 19)}" for at in range(120)]
    (tmp_path / "draws.csv").write_text("\n".join(["hospital_id,pulse,abo", *lines]))
    driver.open(tmp_path / "draws.csv")
    question = driver.workspace.patient_question
    assert [answer.text() for answer in question.answers] == ["hospital_id (60)", "Each row is a patient (120)"]
    question.answers[0].click()
    driver.settle()
    assert (question.isVisible(), len(driver.study.labels), factors(driver)["pulse"].n_unknown) == (False, 60, 0)
    assert driver.study.kind.headline(driver.study).text.startswith("PROVISIONAL")

    page = driver.workspace.show_page("Check")
    for text in ("Real", "Categories"):
        next(answer for answer in page.answers if answer.text() == text).click()
        driver.settle()
    assert (factors(driver)["pulse"].values.min(), factors(driver)["abo"].role) == (7, Role.CATEGORY)
    assert page.verdict.text() == "Nothing is in question."
    assert not driver.study.kind.headline(driver.study).text.startswith("PROVISIONAL")
