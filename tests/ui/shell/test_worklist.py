"""From a dropped folder to signed and exported reports, and the table that leads through it."""

import json
import os
import shutil
from pathlib import Path

import pypdfium2
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from medclust_gui.figures.case_export import export_study
from medclust_gui.review.project import Headline
from medclust_gui.ui.docks.worklist_model import COLUMNS
from medclust_gui.workflows.batch.worklist import Entry
from tests.exported import read_rows
from tests.workflows.ct.cases import analysed, series

LEFT = Qt.MouseButton.LeftButton


def cells(driver, *names):
    model = driver.window.worklist.model
    rows = [[model.index(row, COLUMNS.index(name)).data() for name in names] for row in range(model.rowCount())]
    return [row[0] for row in rows] if len(names) == 1 else rows


def highlighted(driver):
    return [index.data() for index in driver.window.worklist.table.selectionModel().selectedRows()]


def click_row(driver, patient):
    table = driver.window.worklist.table
    index = table.model().index(cells(driver, "Patient").index(patient), 0)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
    driver.settle()


def click_heading(driver, name):
    header = driver.window.worklist.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(COLUMNS.index(name)) + 12, 8))


def pdf_text(path):
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path.read_bytes()))


def accept_and_sign(driver):
    def type_name(dialog):
        driver.qtbot.waitUntil(lambda: not dialog.page.pixmap().isNull(), timeout=60_000)
        assert dialog.height() <= driver.window.height() and dialog.width() <= driver.window.width()
        assert dialog.suggestions.isVisible() == bool(driver.study.kind.suggestions(driver.study))
        dialog.reviewer.selectAll()
        QTest.keyClicks(dialog.reviewer, "Dr Reader")
        QTest.keyClick(dialog.reviewer, Qt.Key.Key_Return)

    while driver.study.kind.undecided(driver.study):
        driver.press("A")
    driver.answers.append(type_name)
    driver.press("Ctrl+Return")


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_a_dropped_folder_is_read_signed_and_exported(driver, tmp_path, size):
    driver.window.resize(*size)
    for number, case in enumerate(("fresh", "chronic"), 1):
        series(tmp_path / f"ward/bed{number}", case, PatientName=f"Test^{case}", PatientID=str(number))
    (tmp_path / "ward/broken.nii").write_bytes(b"not a scan")
    driver.answers.append("Analyse all")
    driver.drop(tmp_path / "ward")
    driver.qtbot.waitUntil(lambda: "Test chronic · 2" in cells(driver, "Patient") and driver.window.case is not None)
    assert "3 scans" in driver.asked[0] and highlighted(driver) == ["Test fresh · 1"]
    assert sorted(cells(driver, "Patient", "Date", "Status")) == [
        ["Test chronic · 2", "2024-01-02", "draft"],
        ["Test fresh · 1", "2024-01-02", "draft"],
        ["broken", "", "refused"],
    ]
    assert dict(cells(driver, "Patient", "Score"))["Test fresh · 1"].endswith("?")  # proposed
    assert driver.window.size().toTuple() == size and driver.workspace.width() > size[0] / 3
    assert not driver.window.worklist.table.horizontalScrollBar().isVisible()

    accept_and_sign(driver)
    driver.press("Ctrl+N")
    assert driver.study.source.volume.identity.patient_id == "2" and highlighted(driver) == ["Test chronic · 2"]
    accept_and_sign(driver)
    assert sorted(cells(driver, "Status", "Reviewer")) == [["refused", ""], *[["signed", "Dr Reader"]] * 2]

    driver.answers.append("Choose where…")
    driver.paths.append(tmp_path)
    driver.press("Ctrl+Alt+E")
    for folder in ("ward-results", "ward-signed"):
        statuses = {row["case"]: row["status"] for row in read_rows(tmp_path / folder / "medclust-batch.csv")}
        assert statuses == {"bed1": "signed", "bed2": "signed"} | ({"broken": "refused"} if "res" in folder else {})
        for bed, name in (("bed1", "Test fresh"), ("bed2", "Test chronic")):
            report = pdf_text(tmp_path / folder / bed / "report.pdf")
            assert name in report and "Dr Reader" in report and "DRAFT" not in report


@pytest.fixture
def results(driver, tmp_path):
    for case in ("fresh", "chronic"):
        study = analysed(tmp_path / case, case, PatientName=case, PatientID="")
        (tmp_path / "out").mkdir(exist_ok=True)
        export_study(study, tmp_path / "out" / case, study.kind.export_type(report=True, seg=True))
    driver.open(tmp_path / "out")
    driver.qtbot.waitUntil(lambda: all(cells(driver, "Date")))
    click_row(driver, "fresh")
    return tmp_path / "out"


def test_the_highlighted_row_is_always_the_case_on_screen(driver, results):
    driver.press("A")
    driver.answers.append("Cancel")
    click_row(driver, "chronic")
    for key in ("Ctrl+2", "Down", "Up", "Ctrl+A"):
        driver.press(key)
        assert highlighted(driver) == ["fresh"] == [driver.session.project.stem]
    QTest.keyClicks(driver.window.worklist.filter, "chron")
    assert sorted(cells(driver, "Patient")) == ["chronic", "fresh"] and highlighted(driver) == ["fresh"]
    driver.answers.append("Discard")
    click_row(driver, "chronic")
    assert highlighted(driver) == cells(driver, "Patient") == [driver.session.project.stem] == ["chronic"]
    driver.press("Ctrl+W")
    assert highlighted(driver) == []


def test_the_next_case_is_loaded_ahead_and_the_layout_stays(driver, results, tmp_path):
    driver.window.docks.reveal("Clusters")
    before = driver.workspace.size()
    shutil.rmtree(tmp_path / "chronic")  # only what was loaded ahead can open now
    driver.press("Ctrl+N")
    assert driver.session.project.stem == "chronic" and driver.workspace.size() == before
    assert not driver.window.case.clusters.visibleRegion().isEmpty()


def test_the_files_beside_a_project_follow_its_signature_and_edited_ones_are_kept(driver, results):
    folder = results / "fresh"
    (folder / "status.csv").write_text("my notes")
    os.utime(folder / "status.csv", (2e9, 2e9))
    draft_seg = (folder / "seg.dcm").stat().st_mtime_ns
    driver.press("R")
    accept_and_sign(driver)
    summary = json.loads((folder / "summary.json").read_bytes())
    assert summary["status"] == "signed" and summary["findings"] == []
    assert "DRAFT" not in pdf_text(folder / "report.pdf") and (folder / "seg.dcm").stat().st_mtime_ns > draft_seg
    assert [path.read_text() for path in folder.glob("*edited*")] == ["my notes"]
    for key in ("Ctrl+Z", "Ctrl+S"):
        driver.press(key)
    assert "Dr Reader" not in pdf_text(folder / "report.pdf")


def test_rows_are_ordered_by_urgency_and_can_be_sorted_and_filtered(driver):
    headlines = {
        "bleed": Headline("", 0.0, True, "Blood", blood_ml=77.0),
        "small bleed": Headline("", 0.0, True, "Blood", blood_ml=9.0),
        "infarct": Headline("", 120.0, finding="Infarct, left", score="ASPECTS 4"),
        "streak": Headline("", 0.0, True, "Blood", blood_ml=0.6),
        "half a head": Headline("", 0.0, finding="No finding", coverage=0.55),
        "scar": Headline("", 30.0, finding="Old infarct"),
        "clear": Headline("", 0.0, finding="No finding"),
    }
    worklist = driver.window.worklist
    entries = [Entry(Path(name, "x.medclust"), headlines[name], "draft", kind="ct") for name in sorted(headlines)]
    worklist.show_entries(entries)
    driver.window.docks.reveal("Worklist")
    driver.settle()
    assert cells(driver, "Patient") == list(headlines) and "55%" in cells(driver, "Finding")[4]
    click_heading(driver, "mL")
    assert cells(driver, "mL") == ["", "", "0.6", "9.0", "30", "77", "120"]
    QTest.keyClicks(worklist.filter, "BLOOD sm")
    assert cells(driver, "Patient") == ["small bleed"] and "6 hidden" in worklist.count.text()
