"""Writing the report, regrouping findings and looking at the scan, by mouse and keys."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom import make_phantom
from medclust_gui.ct.reading.edits import Gauge, Measurement
from medclust_gui.ct.reading.extent import LOWER
from medclust_gui.ct.symmetry.midline import DrawnMidline
from medclust_gui.figures.ct.labels import placed
from medclust_gui.figures.ct.traces import finding_traces
from medclust_gui.ui.ct.handles import measurements_shown
from medclust_gui.ui.ct.viewing import Layout
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.results import reported_findings
from tests.exported import pdf_text
from tests.formats.ct.dicom_builder import write_series
from tests.ui.ct.mouse import colour_at, drag
from tests.workflows.ct.cases import phantom, series


def test_the_impression_and_what_was_confirmed_head_the_report(opened, tmp_path):
    for key in ("C", "PgUp", "Shift+K", "Ctrl+I"):
        opened.press(key)
    QTest.keyClicks(QApplication.focusWidget(), "Left MCA <b>stroke</b>.")  # its letters are shortcuts too
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    QTest.keyClicks(QApplication.focusWidget(), "Rang the ward.\t14:20")
    opened.sign()
    text = pdf_text(opened.export(tmp_path) / "report.pdf")
    order = [
        "Testperson",
        "Left MCA <b>stroke</b>.",
        "Rang the ward.",
        "14:20",
        "in the left MCA territory (",
        "the reader's pick",
        "Reviewer",
    ]
    assert sorted(order, key=text.index) == order
    assert "Suggested, not confirmed" not in text
    opened.session.undo()
    opened.session.undo()
    assert opened.workspace.impression.onset.text() == ""
    opened.press("Esc")
    assert opened.workspace.axial.hasFocus()


def test_a_line_splits_a_finding_and_j_joins_it_again(opened):
    before, (_, row, column) = opened.study.labels, opened.workspace.viewing.selected.extent.centre
    count, listing = len(reported_findings(opened.study)), opened.workspace.findings.list
    opened.press("Shift+J")
    drag(opened, (row, column - 30), (row, column + 25))
    assert len(reported_findings(opened.study)) == count + 1
    second = listing.visualItemRect(listing.topLevelItem(1)).center()
    QTest.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, second)
    opened.press("J")
    assert len(reported_findings(opened.study)) == count and np.array_equal(opened.study.labels, before)


def test_a_handle_moves_a_ruler_and_undo_puts_it_back(opened):
    opened.press("K")
    drag(opened, (60, 50), (60, 70))
    opened.press("V")
    window = opened.workspace.viewing.look.window
    drag(opened, (60, 70), (70, 60), (90, 50))
    (ruler,) = opened.study.state.edits.measurements
    assert (*ruler.start, *ruler.end) == pytest.approx((60, 50, 90, 50), abs=0.5)
    assert opened.workspace.viewing.look.window == window
    opened.press("Ctrl+Z")
    assert opened.study.state.edits.measurements[0].end == pytest.approx((60, 70), abs=0.5)


def test_each_piece_of_a_finding_is_numbered_but_no_hole(opened):
    levels = np.zeros((60, 60), np.uint8)
    levels[2:30, 2:30] = levels[40:55, 40:55] = levels[2, 50] = LOWER
    levels[8:24, 8:24] = 0
    traces = finding_traces(opened.workspace.viewing.selected, levels, (0, 0), emphasised=False)
    assert [trace.paths[0].min(axis=0).tolist() for trace in traces if trace.text] == [[2, 2], [40, 40]]


def test_crowded_labels_keep_apart_and_in_view():
    rng, area = np.random.default_rng(0), QRectF(0, 0, 500, 500)
    for corner in (0, 240, 480):
        anchors = [QPointF(*each) for each in rng.uniform(corner, corner + 20, (6, 2))]
        boxes = placed([QRectF(0, 0, width, 16) for width in rng.uniform(15, 160, 6)], anchors, area, [])
        assert all(map(area.contains, boxes))
        assert not any(box.intersects(other) for at, box in enumerate(boxes) for other in boxes[:at])


def test_the_brush_keeps_to_a_range_of_density(opened):
    toolbox, index = opened.workspace.toolbox, opened.workspace.position
    opened.press("L")
    toolbox.target.setCurrentText("New blood")
    toolbox.limited.setChecked(True)
    for limit, value in zip(toolbox.limits, (0, 14), strict=True):
        limit.setValue(value)
    drag(opened, (50, 55), (50, 85), (110, 85), (110, 55))
    painted = phantom().volume.voxels[index][opened.study.labels[index] == Label.HYPERDENSE]
    assert 30 < np.count_nonzero(painted <= 14) == np.count_nonzero(painted < 50)


def test_no_tool_or_tab_changes_the_size_of_the_image(opened):
    size = opened.workspace.axial.size()
    for key in ("G", "B", "E", "L", "D", "K", "Shift+A", "V", "Shift+A"):
        opened.press(key)
        assert opened.workspace.axial.size() == size


def test_overlay_window_and_layout_carry_to_the_next_case(opened, tmp_path):
    for key in "T2X":
        opened.press(key)
    opened.open(series(tmp_path / "next", "chronic"))
    look = opened.workspace.viewing.look
    assert (look.tissues, look.window, look.layout) == (True, (40, 40), Layout.PLANES)


def test_the_evidence_lies_on_the_lesion(opened):
    _, row, column = opened.workspace.viewing.selected.extent.centre
    opened.press("Q")
    pane = opened.workspace.axial
    assert colour_at(pane, (row, column)).saturation() > 100 > colour_at(pane, (45, 65)).saturation()


def test_a_turned_head_is_shown_upright_and_paint_lands_on_the_acquired_voxels(opened):
    pane, index = opened.workspace.axial, opened.workspace.position
    front, back = (30.0, 65.0), (130.0, 95.0)
    opened.session.decide("Draw", lambda study: decisions.draw_midline(study, DrawnMidline(index, front, back)))
    opened.press("Shift+U")
    assert pane.place_of(front).x() == pytest.approx(pane.place_of(back).x(), abs=2)
    assert pane.place_of(front).y() < pane.place_of(back).y() and pane.place_of((80, 120)).x() > pane.place_of(back).x()
    opened.press("B")
    opened.workspace.toolbox.target.setCurrentText("New blood")
    drag(opened, (60, 55))
    assert opened.study.labels[index, 60, 55] == Label.HYPERDENSE


def test_a_leaning_falx_does_not_alone_set_the_level_of_the_upright_view(opened, monkeypatch):
    viewing, midline = opened.workspace.viewing, opened.study.run.prepared.midline
    monkeypatch.setattr("medclust_gui.ui.ct.viewing.true_midline", lambda _: replace(midline, roll=midline.roll + 12))
    opened.press("Shift+U")
    assert viewing.upright_by.roll == pytest.approx(midline.roll + 6)


def test_one_key_shows_the_regions_and_a_click_toggles_one(opened):
    opened.press("Shift+A")
    assert {"M2", "M5"} & {trace.text.rstrip("?") for trace in opened.workspace.axial.scene.traces}
    drag(opened, opened.workspace.viewing.selected.extent.centre[1:])
    assert [each.side for each in opened.study.state.edits.aspects] == ["left"]
    assert opened.workspace.findings.scores.text().startswith("ASPECTS")


def test_upright_slabs_show_the_regions_and_the_measurements_of_their_slices(driver, tmp_path):
    driver.open(write_series(make_phantom("fresh", slices=70, size=160).volume, tmp_path / "thin"))
    viewing, pane = driver.workspace.viewing, driver.workspace.axial
    ruler = Measurement(Gauge.RULER, viewing.look.index + 1, (40.0, 60.0), (40.0, 100.0))
    driver.session.decide("Measure", lambda study: decisions.measure(study, ruler))
    driver.press("Shift+U")
    driver.press("Shift+A")
    assert viewing.section.resliced
    assert {"M2", "M5"} & {trace.text.rstrip("?") for trace in pane.scene.traces}
    drag(driver, ruler.end, (50, 100))
    (moved,) = driver.study.state.edits.measurements
    assert (moved.index, moved.start) == (ruler.index, ruler.start) and moved.end == pytest.approx((50, 100), abs=1)
    driver.press("Del")
    assert not driver.study.state.edits.measurements
    driver.press("K")
    drag(driver, (60, 60), (60, 100))
    (drawn,) = driver.study.state.edits.measurements
    assert viewing.section.resliced and drawn in measurements_shown(viewing)
    assert drawn.length_mm(viewing.volume.geometry) == pytest.approx(40 * viewing.volume.geometry.pixel_mm[1], abs=1)


def test_a_confirmed_finding_that_was_rejected_can_be_confirmed_again(opened):
    for key, status in (("C", "accepted"), ("R", "rejected"), ("C", "accepted")):
        opened.workspace.viewing.show_finding(opened.workspace.viewing.listed[0])
        opened.press(key)
        assert opened.workspace.viewing.listed[0].status == status
