import json

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from medclust_gui.ct.labels import Label
from medclust_gui.ct.lesion import Lesion
from medclust_gui.ct.reading.edits import Finding, Verdict
from medclust_gui.workflows.ct.results import findings_of
from tests.ui.ct.mouse import drag
from tests.workflows.ct.cases import SIZE

PIXEL_MM = 230 / SIZE
NO_KEYS = Qt.KeyboardModifier.NoModifier


def infarct(driver):
    return driver.study.labels == Label.INFARCT


def test_open_accept_paint_undo_sign_save_reopen_export(opened, tmp_path):
    opened.answers.append("OK")
    opened.press("Ctrl+Return")
    assert "Accept or reject every finding" in opened.asked[0]
    opened.press("A")
    as_accepted = infarct(opened)
    opened.press("B")
    drag(opened, (60, 55), (70, 55))
    as_painted = infarct(opened)
    assert as_painted[opened.workspace.position, 65, 55] and not as_accepted[opened.workspace.position, 65, 55]
    drag(opened, (100, 55), (110, 55))
    opened.press("Ctrl+Z")
    assert np.array_equal(infarct(opened), as_painted)
    opened.sign("A reader")
    opened.save(tmp_path / "review")
    opened.press("Ctrl+W")
    assert opened.window.case is None

    opened.open(tmp_path / "review.medclust")
    assert opened.window.status_bar.status.text().startswith("Signed by A reader")
    assert np.array_equal(infarct(opened), as_painted)
    folder = opened.export(tmp_path, "DICOM SEG")
    assert {"report.pdf", "seg.dcm", "labels.nii.gz", "ct.nii"} <= {path.name for path in folder.iterdir()}
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    assert summary["status"] == "signed"
    assert [each["side"] for each in summary["findings"]] == ["left", "right"], "a stroke on the other side is apart"
    total = sum(each["volume_ml"] for each in summary["findings"])
    assert total == pytest.approx(as_painted.sum() * PIXEL_MM**2 * 10 / 1000, rel=1e-3)

    opened.press("R")
    assert opened.window.status_bar.status.text().startswith("DRAFT")
    opened.press("Ctrl+Z")
    assert opened.window.status_bar.status.text().startswith("Signed")


def test_keys_resize_and_a_click_grows_a_new_finding(opened):
    before, centre = infarct(opened).sum(), opened.workspace.viewing.selected.extent.centre
    for key in "..":
        opened.press(key)
    assert infarct(opened).sum() > before
    opened.press("Ctrl+Z")
    assert infarct(opened).sum() == before
    opened.press("R")
    assert not infarct(opened).any()
    opened.press("G")
    drag(opened, centre[1:])
    assert opened.workspace.viewing.selected.finding.by_reader
    assert infarct(opened)[centre]
    assert "HU on the mirror side" in opened.workspace.findings.detail.text()


def test_the_brush_keeps_to_the_brain_unless_told_otherwise(opened):
    index, toolbox = opened.workspace.position, opened.workspace.toolbox
    outside = ~opened.study.run.prepared.brain_mask(index)
    opened.press("B")
    drag(opened, (80, 50), (80, 15))
    assert infarct(opened)[index, 80, 48] and not (infarct(opened)[index] & outside).any()
    toolbox.within.setChecked(False)
    drag(opened, (80, 50), (80, 15))
    assert infarct(opened)[index, 80, 16]
    opened.press("E")
    drag(opened, (80, 50), (80, 15))
    assert not infarct(opened)[index, 80, 15:50].any()


def test_the_lasso_paints_a_tissue_and_the_eraser_corrects_the_brain_mask(opened):
    index, toolbox = opened.workspace.position, opened.workspace.toolbox
    opened.press("L")
    drag(opened, (60, 50))
    assert not opened.session.unsaved
    toolbox.target.setCurrentText("CSF")
    drag(opened, (60, 50), (60, 65), (75, 65), (75, 50))
    assert (opened.study.labels[index, 62:74, 52:64] == Label.CSF).all()
    opened.press("E")
    toolbox.target.setCurrentText("Brain mask")
    drag(opened, (100, 55), (104, 55))
    assert not opened.study.state.stale
    assert not opened.study.run.prepared.brain_mask(index)[102, 55]
    opened.press("Ctrl+Z")
    assert opened.study.run.prepared.brain_mask(index)[102, 55]


def test_midline_measurements_territory_and_aspects_reach_the_dictation_text(opened):
    opened.press("D")
    drag(opened, (30, 80), (130, 80))
    assert opened.study.run.prepared.midline.turns[opened.workspace.position] == pytest.approx(0, abs=0.3)
    opened.press("S")
    drag(opened, (80, 80), (80, 70))
    panel = opened.workspace.findings
    for choice in (panel.facts.choices["territory"], panel.facts.choices["age"]):
        QTest.keyClick(choice, Qt.Key.Key_Down)
        QTest.keyClick(choice, Qt.Key.Key_Down)
    opened.press("Shift+A")
    for (side, region), box in opened.workspace.regions.regions.items():
        if side == "left" and box.isChecked() != (region in ("I", "M2", "M5")):
            box.click()
    opened.press("Ctrl+Shift+C")
    text = QApplication.clipboard().text()
    assert "Old infarct candidate in the left MCA territory" in text and "ASPECTS 7, left (I, M2, M5)" in text
    assert float(text.split("Midline shift ")[1].split()[0]) == pytest.approx(10 * PIXEL_MM, abs=0.4)
    assert "Testperson" not in text


def test_naming_looks_different_once_confirmed_and_a_misfit_is_told(opened):
    panel = opened.window.case.clusters
    assert (panel.list.topLevelItem(1).text(0), panel.list.topLevelItem(1).font(0).italic()) == ("White matter ?", True)
    panel.list.setCurrentItem(panel.list.topLevelItem(1))
    opened.press("F2")
    QTest.keyClicks(QApplication.focusWidget(), "<b>Area</b>")  # its letters are shortcuts too
    opened.press("Return")
    assert (panel.list.topLevelItem(1).text(0), panel.list.topLevelItem(1).font(0).italic()) == ("<b>Area</b> ✓", False)
    assert not opened.study.state.edits.findings
    opened.session.change_settings(clusters=1)
    opened.settle()
    assert "No longer fits a cluster, and stays where you put it: <b>Area</b>" in panel.notice.text()
    panel.forget.click()
    assert panel.list.topLevelItemCount() == 1
    opened.session.select([0])
    opened.press("Ctrl+T")
    assert panel.list.topLevelItemCount() == 2
    panel.list.selectAll()
    opened.press("Ctrl+M")
    assert panel.list.topLevelItemCount() == 1


def test_a_second_reader_is_compared_live(opened, tmp_path):
    opened.save(tmp_path / "first.medclust")
    opened.paths.append(tmp_path / "first.medclust")
    opened.workspace.second.load.trigger()
    opened.settle()
    dialog = opened.workspace.second
    assert dialog.table.topLevelItem(0).text(1) == "1.00"
    assert "only theirs" in opened.workspace.axial.scene.warning
    volume = findings_of(opened.study)[0].volume_ml
    opened.press("R")
    assert [dialog.table.topLevelItem(0).text(at) for at in (1, 4)] == ["0.00", f"+{volume:.1f}"]
    dialog.clear.click()
    assert opened.workspace.viewing.look.difference is None


def verdicts(driver):
    return [each.finding.verdict for each in findings_of(driver.study) if not each.finding.weak]


@pytest.fixture
def two_open(opened):
    """The demo's finding, and a second open one on another slice."""
    second = Finding("second", Lesion((3, 70, 50), np.full((1, 8, 8), 255, np.uint8), "right", 1.0))
    opened.session.decide("Add", lambda study: study.edited(findings=(second,)))
    return opened


def test_a_held_key_decides_one_finding(two_open):
    QTest.keyPress(two_open.workspace.axial, Qt.Key.Key_A)
    for _ in range(3):
        QApplication.sendEvent(
            two_open.workspace.axial, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, NO_KEYS, "a", True)
        )
    QTest.keyRelease(two_open.workspace.axial, Qt.Key.Key_A)
    assert verdicts(two_open) == [Verdict.ACCEPTED, Verdict.OPEN]


def test_a_held_key_decides_one_finding_where_repeats_come_as_release_and_press(two_open):
    def key(kind, milliseconds):
        event = QKeyEvent(kind, Qt.Key.Key_A, NO_KEYS, "a")
        event.setTimestamp(milliseconds)
        event.ignore()
        QApplication.sendEvent(two_open.workspace.axial, event)
        return event.isAccepted()

    key(QEvent.Type.KeyRelease, 5000)
    assert key(QEvent.Type.ShortcutOverride, 5001), "kept from the shortcut"
    assert not key(QEvent.Type.ShortcutOverride, 5100)


def test_only_enter_or_a_click_confirms_a_name(opened):
    name = opened.window.case.clusters.name
    for key in ("F2", "Down", "Down", "Ctrl+0"):
        opened.press(key)
    assert not opened.study.state.groups
    name.showPopup()
    place = name.view().visualRect(name.model().index(2, 0)).center()
    QTest.mouseClick(name.view().viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert [group.name for group in opened.study.state.groups] == ["Grey matter"]


def test_a_finding_that_was_never_on_screen_is_shown_before_it_can_be_accepted(two_open):
    two_open.workspace.viewing.set(finding="second")
    two_open.press("A")
    assert verdicts(two_open) == [Verdict.OPEN, Verdict.OPEN] and two_open.workspace.position == 3
    two_open.press("A")
    assert verdicts(two_open) == [Verdict.OPEN, Verdict.ACCEPTED]


def test_after_undo_the_next_key_acts_on_the_finding_that_was_reopened(two_open):
    for key in ("A", "Ctrl+Z", "R"):
        two_open.press(key)
    assert verdicts(two_open) == [Verdict.REJECTED, Verdict.OPEN]


def test_no_tool_brings_a_rejected_finding_back(opened):
    _, row, column = opened.workspace.viewing.selected.extent.centre
    for key in "R.E":
        opened.press(key)
    drag(opened, (row, column))
    assert not infarct(opened).any()
    opened.press("B")
    drag(opened, (row, column))
    assert verdicts(opened) == [Verdict.REJECTED, Verdict.ACCEPTED] and 0 < infarct(opened).sum() < 40


def test_letters_typed_into_a_list_pick_from_it(opened):
    panel = opened.workspace.findings
    for choice, letter in ((panel.facts.choices["territory"], "A"), (panel.facts.choices["age"], "R")):
        choice.setFocus(Qt.FocusReason.TabFocusReason)
        opened.press(letter)
    finding = findings_of(opened.study)[0].finding
    assert (finding.territory, finding.age, finding.verdict) == ("ACA", "recent", Verdict.OPEN)
    opened.window.case.algorithm.form.fields["clusters"].widget.setFocus()
    opened.press("A")
    assert verdicts(opened) == [Verdict.ACCEPTED], "a number box lets them through"


def test_every_tool_works_without_a_mouse(opened):
    pane, (index, row, column) = opened.workspace.axial, opened.workspace.viewing.selected.extent.centre
    away = (pane.place_of((row, column)).toPoint() - pane.rect().center()) / 8
    walk = ["Ctrl+Right"] * away.x() + ["Ctrl+Down" if away.y() > 0 else "Ctrl+Up"] * abs(away.y())
    for key in ("R", "G", *walk, "Return"):
        opened.press(key)
    assert infarct(opened)[index, row, column]
    for key in ("K", "Space", "Ctrl+Left", "Esc", "Space", "Ctrl+Left", "Ctrl+Left", "Space"):
        opened.press(key)
    (ruler,) = opened.study.state.edits.measurements
    assert (pane.place_of(ruler.start) - pane.place_of(ruler.end)).x() == pytest.approx(16)


def test_f2_reaches_a_panel_behind_a_tab_or_closed(opened):
    docks, name = opened.window.docks.docks, opened.window.case.clusters.name
    for hide in (docks["Validity"].raise_, docks["Clusters"].close):
        hide()
        opened.press("Ctrl+0")
        opened.press("F2")
        assert name.hasFocus() and not name.visibleRegion().isEmpty()


def test_blood_is_listed_first_and_weak_candidates_are_one_key_away(driver, real_data):
    driver.open(real_data / "ct" / "cq500-1")
    panel = driver.workspace.findings
    assert panel.list.topLevelItem(0).text(0) == "1 Blood ?" and panel.list.shown[0].side == "right"
    assert "never excluded" in panel.notice.text()
    listed = panel.list.topLevelItemCount()
    driver.press("W")
    assert panel.list.topLevelItemCount() > listed
    assert driver.workspace.viewing.selected.finding.weak
