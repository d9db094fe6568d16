from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medclust_gui.ct.reading.edits import Gauge


def test_the_panel_tells_proposed_from_confirmed_and_questions_the_wrong_side(opened):
    opened.press("Shift+A")
    panel = opened.workspace.regions
    assert "proposed" in panel.scores["left"].text() and panel.regions["left", "M2"].isChecked()
    assert "%" in panel.regions["left", "M2"].text()
    panel.regions["right", "M1"].click()
    assert panel.scores["right"].text() == "Right: 9\nconfirmed"
    assert "the recent infarct is on the left" in panel.notice.text()
    opened.press("Ctrl+Z")
    assert not panel.regions["right", "M1"].isChecked() and not panel.notice.text()
    QTest.mouseClick(panel.confirm, Qt.MouseButton.LeftButton)
    assert {each.side: "M2" in each.affected for each in opened.study.state.edits.aspects} == {
        "left": True,
        "right": False,
    }


def test_the_proposed_shift_is_shown_and_confirmed(opened):
    opened.press("Shift+A")
    panel = opened.workspace.regions
    panel.show_shift.click()
    panel.confirm_shift.click()
    (shift,) = opened.study.state.edits.measurements
    assert (shift.gauge, shift.index) == (Gauge.SHIFT, opened.workspace.position)
    assert panel.shift.text().startswith("Midline shift") and panel.confirm_shift.isHidden()
