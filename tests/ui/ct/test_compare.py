import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medclust_gui.ct.labels import Label
from medclust_gui.ui.ct.viewing import Layout
from tests.ct.comparison.moved import rescanned
from tests.formats.ct.dicom_builder import write_series
from tests.ui.ct.mouse import colour_at, wheel
from tests.workflows.ct.cases import phantom


def compare(driver, folder, **tags):
    """With a scan of the day before, on which the infarct is not yet dark."""
    now = phantom()
    voxels = now.volume.voxels + 12 * (now.truth == Label.INFARCT)
    driver.paths.append(
        write_series(rescanned(now.volume, voxels=voxels)[0], folder, "before", StudyDate="20240101", **tags)
    )
    driver.press("Z")
    driver.settle()
    return driver.workspace.panes[Layout.COMPARE][0]


def test_the_other_scan_is_linked_outlined_subtracted_and_nudged(opened, tmp_path):
    pane, own, viewing = compare(opened, tmp_path / "before"), opened.workspace.axial, opened.workspace.viewing
    _, row, column = viewing.selected.extent.centre
    assert pane.isVisible() and "PRIOR CT" in pane.scene.warning and pane.scene.corners[2] == "1 day earlier"
    assert (
        [each.text for each in pane.scene.traces if each.strong]
        == [each.text for each in own.scene.traces if each.strong]
        != []
    )
    assert colour_at(pane, (row, column)).red() > colour_at(own, (row, column)).red() + 15

    still = pane.grab().toImage()
    QTest.mouseMove(own, own.place_of((60, 60)).toPoint())
    assert pane.grab().toImage() != still
    index = viewing.look.index
    wheel(pane, 1)
    assert viewing.look.index == index + 1
    wheel(own, -1)

    opened.press("Shift+Z")
    darker = colour_at(pane, (row, column))
    assert darker.blue() > darker.red() + 40
    opened.press("Shift+Z")

    fitted = opened.study.state.edits.prior
    start, shift = pane.place_of((80, 80)).toPoint(), Qt.KeyboardModifier.ShiftModifier
    skull = [at for at in range(80) if colour_at(pane, (80, at)).red() > 250][-1]
    QTest.mousePress(pane, Qt.MouseButton.LeftButton, shift, start)
    QTest.mouseMove(pane, pane.place_of((80, 90)).toPoint())
    QTest.mouseRelease(pane, Qt.MouseButton.LeftButton, shift, start)
    opened.press("Alt+Right")
    assert [at for at in range(80) if colour_at(pane, (80, at)).red() > 250][-1] == pytest.approx(skull + 10.7, abs=1)
    assert "aligned by hand" in opened.workspace.compare.words.text()
    opened.press("Ctrl+Z")
    assert opened.workspace.comparer.prior is fitted
    opened.press("Ctrl+Z")
    assert viewing.look.layout == Layout.AXIAL and opened.study.state.edits.prior is None


def test_another_patient_is_shown_only_by_consent(opened, tmp_path):
    opened.answers.append(lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Return))
    assert not compare(opened, tmp_path / "a", PatientID="2", PatientName="Else").isVisible()
    assert "another patient" in opened.asked[-1]
    opened.answers.append("Compare all the same")
    assert "ANOTHER PATIENT" in compare(opened, tmp_path / "b", PatientID="2", PatientName="Else").scene.warning


def test_looking_at_another_scan_leaves_a_signature_standing(opened, tmp_path):
    opened.press("A")
    opened.sign()
    assert compare(opened, tmp_path / "before").isVisible()
    opened.press("Alt+Left")
    assert opened.workspace.comparer.prior.nudged and opened.study.state.signature


def test_two_scans_are_stacked_in_a_narrow_space(opened, tmp_path):
    pane, own = compare(opened, tmp_path / "before"), opened.workspace.axial
    own.parentWidget().setFixedSize(300, 500)
    opened.settle()
    assert pane.x() == own.x() and pane.y() > own.y()
    own.parentWidget().setFixedSize(600, 500)
    opened.settle()
    assert pane.y() == own.y() and pane.x() > own.x()
