from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medclust_gui.figures.ct.slices import windowed
from medclust_gui.ui.ct.series_list import SeriesList
from medclust_gui.ui.ct.viewing import Layout
from medclust_gui.workflows.ct.kind import CtKind
from tests.formats.ct.dicom_builder import write_series
from tests.ui.ct.mouse import colour_at, drag, wheel
from tests.workflows.ct.cases import SLICES, phantom, series


def test_the_image_shows_before_the_analysis_ends_and_closing_meanwhile_is_clean(driver, tmp_path, monkeypatch):
    began = Event()

    def endless(self, source, settings, edits, cache, progress):
        began.set()
        while not Event().wait(0.002):
            progress(0.5)

    monkeypatch.setattr(CtKind, "prepare", endless)
    driver.window.opener.open(series(tmp_path / "scan"))
    driver.qtbot.waitUntil(began.is_set, timeout=60_000)
    assert colour_at(driver.workspace.axial, (80, 60)).red() > 20
    driver.press("Esc")
    assert driver.window.case.problem.text() == "Cancelled."
    driver.session.retry()
    assert driver.window.close()


def test_the_patients_left_is_on_the_right_of_the_screen(opened):
    pane, finding = opened.workspace.axial, opened.workspace.viewing.selected
    assert finding.side == "left"
    assert opened.workspace.position == finding.extent.centre[0]
    assert pane.scene.edges == ("R", "L", "A", "P")
    assert pane.place_of(finding.extent.centre[1:]).x() > pane.width() / 2
    assert colour_at(pane, finding.extent.centre[1:]).saturation() == 0, "the scan is seen first"
    opened.press("T")
    tinted = colour_at(pane, finding.extent.centre[1:])
    assert tinted.red() > tinted.blue() + 15
    opened.press("O")
    assert colour_at(pane, finding.extent.centre[1:]).saturation() == 0


def test_scrolling_windowing_zooming_and_panning(opened):
    viewing, pane = opened.workspace.viewing, opened.workspace.axial
    start = viewing.look.index
    wheel(pane, 2)
    opened.press("Down")
    assert viewing.look.index == start + 1
    wheel(pane, 99)
    assert f"Slice {SLICES} / {SLICES}" in pane.scene.corners[2]
    for digit, window in zip("12345", [(80, 40), (40, 40), (8, 32), (200, 75), (2500, 480)], strict=True):
        opened.press(digit)
        assert viewing.look.window == window
    drag(opened, (80, 80), (70, 90))
    assert viewing.look.window[0] > 2500 and viewing.look.window[1] < 480
    before = pane.place_of((40, 40))
    drag(opened, (80, 80), (80, 100), button=Qt.MouseButton.MiddleButton)
    assert pane.place_of((40, 20)).x() == pytest.approx(before.x(), abs=1.5)
    drag(opened, (80, 80), (60, 80), button=Qt.MouseButton.RightButton)
    assert pane.camera.zoom > 1.3
    opened.press("0")
    assert pane.place_of((40, 40)) == before


def test_the_window_follows_the_dicom_formula():
    assert windowed(np.array([-1000, 0, 40, 79, 3000], np.int16), (80, 40)).tolist() == [0, 0, 129, 255, 255]


def test_the_probe_reads_the_voxel_under_the_cursor(opened):
    index, row, column = opened.workspace.viewing.selected.extent.centre
    assert opened.workspace.scenes.probe(row, column) == f"{phantom().volume.voxels[index, row, column]} HU  Infarct"


def test_planes_are_linked_and_true_to_scale(opened):
    opened.press("X")
    coronal, sagittal = opened.workspace.panes[Layout.PLANES]
    assert (coronal.scene.edges, sagittal.scene.edges) == (("R", "L", "S", "I"), ("A", "P", "S", "I"))
    step = coronal.place_of((1, 1)) - coronal.place_of((0, 0))
    assert step.y() / step.x() == pytest.approx(10 / (230 / 160), rel=1e-3)
    drag(opened, (2, 60), pane=coronal)
    assert opened.workspace.viewing.look.voxel[::2] == (SLICES - 3, 60)


def test_the_mirror_view_marks_its_swapped_sides_and_shows_the_difference(opened):
    opened.press("M")
    reflection, difference = opened.workspace.panes[Layout.MIRROR]
    assert reflection.scene.edges[:2] == ("L", "R")
    row, column = opened.workspace.viewing.selected.extent.centre[1:]
    assert colour_at(difference, (row, column)).saturation() > 100
    assert colour_at(difference, (row, 159 - column)).saturation() < 40


def test_each_overlay_changes_the_picture(opened):
    pane, pictures = opened.workspace.axial, []
    for key in ("1", "T", "F", "Y", "U", "Shift+B", "Shift+D", "Q"):
        opened.press(key)
        pictures.append(bytes(pane.grab().toImage().constBits()))
    assert len(set(pictures)) == 8


def test_a_hidden_cluster_shows_the_bare_image(opened):
    opened.press("T")
    pane, index = opened.workspace.axial, opened.workspace.position
    point = tuple(np.argwhere(opened.study.labels[index] == 3)[300].tolist())
    assert pane.scene.image.pixelColor(point[1], point[0]).saturation() > 0
    opened.window.case.clusters.list.topLevelItem(1).setCheckState(0, Qt.CheckState.Unchecked)
    assert pane.scene.image.pixelColor(point[1], point[0]).saturation() == 0


def test_a_setting_reclusters_at_once_and_keeps_the_brain_mask(opened):
    prepared, field = opened.study.run.prepared, opened.window.case.algorithm.form.fields["clusters"].widget
    for _ in range(2):
        QTest.keyClick(field, Qt.Key.Key_Up)
    opened.settle()
    assert opened.window.case.clusters.list.topLevelItemCount() == 5
    assert opened.study.run.prepared is prepared
    opened.session.undo()
    assert (field.value(), len(opened.study.partition.clusters)) == (3, 3)


def test_several_series_are_listed_and_the_plain_one_opens(driver, tmp_path):
    write_series(phantom().volume, tmp_path / "a", "with", SeriesNumber=2, ContrastBolusAgent="Iohexol")
    write_series(phantom().volume, tmp_path / "b", "plain", SeriesNumber=3)
    driver.open(tmp_path)
    listing = driver.window.findChild(SeriesList)
    assert (listing.count(), listing.chosen.number) == (2, 3)
    assert listing.item(1).icon().pixmap(64).toImage().pixelColor(24, 32).red() > 20
    listing.setCurrentRow(1)
    QTest.keyClick(listing, Qt.Key.Key_Return)
    driver.settle()
    assert "CONTRAST" in driver.workspace.axial.scene.warning
    assert "could not be assessed" in driver.workspace.findings.notice.text()


def test_two_patients_are_never_chosen_between(driver, tmp_path):
    write_series(phantom().volume, tmp_path / "a", "one", PatientID="1", PatientName="First")
    write_series(phantom().volume, tmp_path / "b", "two", PatientID="2", PatientName="Second")

    def pick_second(dialog):
        listing = dialog.findChild(SeriesList)
        listing.setCurrentItem(listing.findItems("Second", Qt.MatchFlag.MatchContains)[0])
        dialog.accept()

    driver.answers += ["Open only one", pick_second]
    driver.open(tmp_path)
    assert driver.study.source.volume.identity.name == "Second"


def test_a_scan_with_no_brain_gets_a_message_and_no_labels(driver, real_data):
    driver.open(real_data / "ct" / "philips-phantom")
    assert "brain" in driver.window.case.problem.text()
    assert not driver.session.has_run and not driver.window.case.export.isEnabled()
    for key in "XMYBA":
        driver.press(key)
    drag(driver, (200, 200), (220, 220))
    assert not driver.session.unsaved
