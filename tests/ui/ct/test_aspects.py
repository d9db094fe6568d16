from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medclust_gui.ct.reading.edits import Gauge
from medclust_gui.workflows.ct import anatomy, anatomy_scoring


def test_the_panel_tells_proposed_from_confirmed_and_questions_the_wrong_side(opened):
    opened.press("Shift+A")
    panel = opened.workspace.regions
    assert "proposed" in panel.scores["left"].text() and panel.regions["left", "M2"].isChecked()
    assert "%" in panel.regions["left", "M2"].text()
    panel.regions["right", "M1"].click()
    assert panel.scores["right"].text() == "Right: 9\nconfirmed"
    assert "the infarct is on the left" in panel.notice.text()
    opened.press("Ctrl+Z")
    assert not panel.regions["right", "M1"].isChecked() and not panel.notice.text()
    QTest.mouseClick(panel.confirm, Qt.MouseButton.LeftButton)
    assert {each.side: "M2" in each.affected for each in opened.study.state.edits.aspects} == {
        "left": True,
        "right": False,
    }


def test_the_regions_open_on_a_slice_that_has_some(opened):
    viewing = opened.workspace.viewing
    opened.qtbot.waitUntil(lambda: anatomy.is_ready(opened.study), timeout=60_000)
    level = anatomy_scoring.slice_of(opened.study, "L")
    for start, wanted in ((0, level), (level + 1, level + 1)):
        viewing.step(start - viewing.look.index)
        opened.press("Shift+A")
        assert viewing.look.index == wanted
        opened.press("Shift+A")


def test_the_proposed_shift_is_shown_and_confirmed(opened):
    opened.press("Shift+A")
    panel = opened.workspace.regions
    panel.show_shift.click()
    panel.confirm_shift.click()
    (shift,) = opened.study.state.edits.measurements
    assert (shift.gauge, shift.index) == (Gauge.SHIFT, opened.workspace.position)
    assert panel.shift.text().startswith("Midline shift") and panel.confirm_shift.isHidden()
    opened.workspace.viewing.step(3)
    panel.show_shift.click()
    assert opened.workspace.position == shift.index


def test_a_score_on_the_wrong_side_is_not_signed_by_enter_alone(opened):
    def sign(dialog):
        opened.qtbot.waitUntil(lambda: not dialog.page.pixmap().isNull(), timeout=60_000)
        dialog.reviewer.setText("Dr Reader")
        QTest.keyClick(dialog.reviewer, Qt.Key.Key_Return)
        assert dialog.isVisible() and "the infarct is on the left" in dialog.question.text()
        dialog.insist.click()
        QTest.keyClick(dialog.reviewer, Qt.Key.Key_Return)

    while opened.study.kind.undecided(opened.study):
        opened.press("A")
    opened.workspace.regions.regions["right", "M1"].click()
    opened.answers.append(sign)
    opened.press("Ctrl+Return")
    assert opened.study.state.signature
