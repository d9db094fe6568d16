import edfio
import mne
import numpy as np
import pytest
from PySide6.QtCore import QItemSelectionModel, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit

from medclust_gui.eeg.labelling import Span
from medclust_gui.workflows.eeg.review import labelled, review_of
from tests.eeg.builders import TEN_TWENTY, noise, sine, with_pause, write_edf
from tests.exported import read_rows

LEFT_BUTTON, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SELECT_ROW = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
T3 = TEN_TWENTY.index("T3")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """A left temporal rhythm from 40 to 50 s and from 90 to 96 s, and a negative spike on T3 at 5 s."""
    samples = noise(20, 120)
    for onset, length in ((40, 10), (90, 6)):
        samples[[T3 - 2, T3, T3 + 4], onset * 128 : (onset + length) * 128] += sine(200, 5, length)
    samples[T3, 636:645] -= 250 * np.bartlett(9)
    notes = [edfio.EdfAnnotation(70, None, "<b>button</b>")]
    return write_edf(tmp_path_factory.mktemp("eeg") / "case.edf", samples, [*TEN_TWENTY, "ECG"], annotations=notes)


@pytest.fixture
def eeg(driver, path):
    driver.open(path)
    return driver.workspace


def point(eeg, row, time):
    layout = eeg.traces.page_layout
    return QPoint(round(layout.x_of(time)), round(layout.y_of(row)))


def drag(widget, points, keys=NO_KEY):
    QTest.mousePress(widget, LEFT_BUTTON, keys, points[0])
    for each in points[1:]:
        QTest.mouseMove(widget, each)
    QTest.mouseRelease(widget, LEFT_BUTTON, keys, points[-1])


def events(driver):
    return [(event.name, round(event.onset), round(event.duration)) for event in review_of(driver.study).events]


def rhythm_cluster(driver):
    return int(driver.study.partition.labels[driver.study.run.prepared.segments.at(T3, np.array([45.0]))[0]])


def test_open_name_relabel_change_montage_undo_sign_save_reopen_and_export(driver, eeg, tmp_path):
    driver.session.change_settings(clusters=3)
    driver.settle()
    driver.session.select([rhythm_cluster(driver)])
    driver.press("F2")
    QTest.keyClicks(driver.window.case.clusters.name, "Seizure")
    driver.press("Return")
    (_, *first), (_, *second) = seizures = events(driver)
    np.testing.assert_allclose([first, second], [(40, 10), (90, 6)], atol=1)

    QTest.mouseClick(eeg.traces, LEFT_BUTTON, NO_KEY, point(eeg, T3, 5.0))
    driver.press("1")
    drag(eeg.traces, [point(eeg, 0, 1.0), point(eeg, 1, 3.0)])
    driver.answers.append(lambda dialog: (dialog.findChild(QLineEdit).setText("Flutter"), dialog.accept()))
    driver.press("A")
    flutter, spike, *_ = review_of(driver.study).events
    assert (flutter.name, set(flutter.channels)) == ("Flutter", {"Fp1", "Fp2"})
    assert (flutter.onset, flutter.duration) == pytest.approx((1, 2), abs=0.03)
    assert (spike.name, spike.channels) == ("Spike", ("T3",))
    assert "Seizure: 2 ×" in eeg.review.events.caption.text()

    reviewed = events(driver)
    driver.session.change_settings(montage="bipolar")
    driver.settle()
    assert eeg.bar.montage.currentText() == "Longitudinal bipolar"
    assert [name for name, *_ in events(driver)] == ["Flutter", "Spike", "Seizure", "Seizure"]
    driver.press("Ctrl+Z")
    driver.press("Ctrl+Z")
    assert events(driver) == reviewed[1:]
    assert reviewed[2:] == seizures

    driver.sign()
    driver.save(tmp_path / "case.medclust")
    signed = driver.study.labels
    driver.open(tmp_path / "case.medclust")
    assert driver.workspace is not eeg
    assert (driver.study.state.signature.reviewer, events(driver)) == ("Test reader", reviewed[1:])
    np.testing.assert_array_equal(driver.study.labels, signed)
    folder = driver.export(tmp_path)
    assert list(mne.read_annotations(folder / "events.edf").description) == ["Spike", "Seizure", "Seizure"]
    assert [row["channel"] for row in read_rows(folder / "segments.csv") if row["name"] == "Spike"] == ["T3"]
    assert (folder / "report.pdf").stat().st_size > 10_000


def test_negative_is_up_at_the_stated_sensitivity(driver, eeg):
    eeg.viewer.show_rows(T3, 1)
    eeg.viewer.change_page(start=4.5, seconds=1, sensitivity=10)
    driver.press("C")
    image, layout = eeg.traces.grab().toImage(), eeg.traces.page_layout
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., 1]
    near = pixels[30:-30, round(layout.x_of(5.0)) - 8 :][:, :16]
    tip = 30 + np.flatnonzero((near > 90).any(axis=1))[0]
    recorded = driver.study.source.read([T3], 640, 641)[0, 0]
    assert (tip - layout.y_of(T3)) / layout.pixels_per_mm * 10 == pytest.approx(recorded, rel=0.1)
    assert recorded < -200


def test_the_keys_of_mnes_browser(driver, eeg):
    viewer, run = eeg.viewer, driver.study.run
    for keys, holds in (
        ("Right", lambda: viewer.page.start == 2.5),
        ("Shift+Right", lambda: viewer.page.start == 12.5),
        ("Left", lambda: viewer.page.start == 10),
        ("End", lambda: viewer.page.seconds == 15),
        ("Home", lambda: viewer.page.seconds == 10),
        ("+", lambda: viewer.page.sensitivity == 7),
        ("-", lambda: viewer.page.sensitivity == 10),
        ("PgDown", lambda: viewer.rows == range(19)),
        ("Down", lambda: viewer.rows == range(1, 20)),
        ("Ctrl+End", lambda: viewer.page.end == 120),
        ("M", lambda: viewer.traces[1].name == "F7-T3"),
    ):
        driver.press(keys)
        assert holds(), keys
    eeg.bar.filters["notch"].step(1)
    assert viewer.page.band.notch == 50
    assert driver.study.run is run
    assert not driver.session.unsaved


def test_the_view_keys_each_change_the_picture_and_change_it_back(driver, eeg):
    eeg.viewer.change_page(start=65)
    driver.qtbot.waitUntil(lambda: eeg.timeline.trends is not None, timeout=60_000)
    before = eeg.grab().toImage()
    for key in ("B", "T", "Shift+A", "S", "Z", "Y"):
        driver.press(key)
        assert eeg.grab().toImage() != before, key
        driver.press(key)
        assert eeg.grab().toImage() == before, key


def test_a_drag_in_the_butterfly_selects_one_side(driver, eeg):
    driver.press("B")
    assert [lane.name for lane in eeg.traces.page_layout.lanes] == ["Left", "Midline", "Right"]
    drag(eeg.traces, [point(eeg, T3, 1.0), point(eeg, T3, 3.0)])
    (span,) = eeg.viewer.selection
    assert {place.name for place in span.places} == {"Fp1", "F3", "F7", "T3", "C3", "T5", "P3", "O1"}


def test_labelling_an_unusual_run_takes_all_its_channels(driver, eeg):
    driver.press("U")
    driver.press("2")
    (seizure,) = review_of(driver.study).events
    assert set(seizure.channels) == {"F7", "T3", "T5"}


def test_keys_step_through_a_cluster_and_the_unusual_and_select_segments(driver, eeg):
    driver.session.change_settings(clusters=3)
    driver.settle()
    driver.session.select([rhythm_cluster(driver)])
    onsets = []
    for keys in ["N"] * 5 + ["Shift+N"] * 5:
        driver.press(keys)
        onsets.append(min(span.start for span in eeg.viewer.selection))
        assert eeg.viewer.page.shows(onsets[-1], onsets[-1])
    assert onsets[0] == pytest.approx(40, abs=1)
    assert any(abs(onset - 90) < 1 for onset in onsets[:5])
    assert onsets[-1] < 45

    driver.press("U")
    driver.press("U")
    (spike,) = eeg.viewer.selection
    assert spike.start <= 5 <= spike.end
    eeg.traces.setFocus()
    driver.press("Ctrl+Shift+Right")
    driver.press("Ctrl+Shift+Down")
    (wider,) = eeg.viewer.selection
    assert (wider.start, [place.name for place in wider.places]) == (spike.start, ["T3", "T4"])
    assert wider.end > spike.end


def test_timeline_gallery_lasso_and_annotations_lead_to_the_traces(driver, eeg):
    viewer, segments = eeg.viewer, driver.study.run.prepared.segments
    QTest.mouseClick(eeg.timeline, LEFT_BUTTON, NO_KEY, QPoint((eeg.timeline.width() + 78) // 2, 30))
    assert viewer.page.start == 55
    cluster = rhythm_cluster(driver)
    assert cluster in eeg.timeline.codes[T3, 205:245]

    driver.press("G")
    eeg.gallery.table.setCurrentCell(cluster, 0)
    driver.settle()
    assert driver.session.selected == (cluster,)
    spectrum = eeg.gallery.spectrum.chart.layers[0]
    assert spectrum.x[spectrum.y.argmax()] == pytest.approx(5, abs=0.3)
    assert not eeg.gallery.grab().isNull()
    driver.press("Return")
    assert eeg.traces.isVisible()
    assert 39 < viewer.selection[0].start < 96

    eeg.review.setCurrentWidget(eeg.review.scatter)
    driver.settle()
    plane, scatter = driver.study.run.prepared.plane, eeg.review.scatter
    area = scatter.projection.area.toRect()
    left = area.center().x() + area.width() // 4
    drag(
        scatter.viewport(), [QPoint(left, 0), QPoint(area.right(), 0), area.bottomRight(), QPoint(left, area.bottom())]
    )
    assert plane[scatter.selection, 0].min() > np.median(plane[:, 0])
    assert sum(span.end - span.start for span in viewer.selection) == pytest.approx(
        segments.duration[scatter.selection].sum()
    )
    assert viewer.page.shows(40, 42)

    eeg.review.notes.step(1)
    assert viewer.selection == (Span(70, 70),)
    assert viewer.page.shows(70, 70)


def test_ticking_channels_changes_what_is_clustered_and_undoes(driver, eeg):
    for row, state in ((19, Qt.CheckState.Checked), (0, Qt.CheckState.Unchecked)):
        eeg.channels.list.item(row).setCheckState(state)
    driver.settle()
    assert driver.study.run.prepared.channel_names == [*TEN_TWENTY[1:], "ECG"]
    driver.press("Ctrl+Z")
    assert eeg.channels.list.item(0).checkState() == Qt.CheckState.Checked


def test_events_are_joined_trimmed_and_deleted_in_the_list(driver, eeg):
    driver.session.decide("Label", lambda study: labelled(study, [Span(2, 8), Span(30, 36), Span(60, 61)], "Seizure"))
    driver.settle()
    page = eeg.review.events
    page.table.selectRow(0)
    page.table.selectionModel().select(page.rows.index(1, 0), SELECT_ROW)
    driver.press("J")
    assert events(driver) == [("Seizure", 2, 34), ("Seizure", 60, 1)]
    drag(eeg.traces, [point(eeg, 0, 5.0), point(eeg, 0, 6.0)])
    driver.press("[")
    assert events(driver)[0] == ("Seizure", 5, 31)
    for row, time in ((0, 8.4), (19, 7.3)):  # the ECG has no segments
        drag(eeg.traces, [point(eeg, row, time)])
        driver.press("]")
        assert review_of(driver.study).events[0].end == pytest.approx(time, abs=0.03)
    driver.press("Del")
    assert events(driver) == [("Seizure", 60, 1)]
    driver.press("Ctrl+Z")
    assert events(driver)[0] == ("Seizure", 5, 2)


def test_more_like_this_shows_the_average_and_labels_the_matches(driver, eeg):
    driver.press("L")
    assert eeg.similar.isHidden()
    QTest.mouseClick(eeg.traces, LEFT_BUTTON, NO_KEY, point(eeg, T3, 5.0))
    driver.press("L")
    found = eeg.similar.view.average.peak
    assert found.names[found.at_electrodes.argmin()] == "T3"
    assert not eeg.similar.grab().isNull()
    eeg.similar.label_all.click()
    assert events(driver) == [("Spike", 5, 0)]


def test_an_own_montage_is_drawn_with_gaps_and_offered_for_the_next_recording(driver, eeg, path):
    def write(text):
        return lambda dialog: (dialog.findChild(QPlainTextEdit).setPlainText(text), dialog.accept())

    driver.answers += [write("nonsense"), write("F7-T3-T5\nF8-T4")]
    driver.press("Shift+M")
    assert [trace.name for trace in eeg.viewer.traces] == ["F7-T3", "T3-T5", "F8-T4"]
    within, between = np.diff([eeg.traces.page_layout.y_of(row) for row in range(3)])
    assert between > 1.4 * within
    driver.open(path)
    assert driver.workspace.bar.montage.findText("My montage") > 0
    driver.workspace.viewer.show_montage("My montage")
    driver.answers.append(write(""))
    driver.press("Shift+M")
    assert driver.workspace.bar.montage.findText("My montage") == -1


def test_every_control_explains_itself(eeg):
    controls = [*eeg.bar.findChildren(QComboBox), *eeg.bar.findChildren(QAbstractButton), eeg.timeline]
    assert len(controls) > 6
    assert all(each.toolTip() for each in [*controls, eeg.gallery.table, eeg.channels.list, eeg.review.events.table])


def test_a_recording_with_a_pause_or_without_eeg_still_shows(driver, tmp_path):
    driver.open(with_pause(tmp_path / "pause.edf", noise(3, 9), ["ECG", "EMG", "Status"]))
    assert "No channel is left to cluster" in driver.session.problem
    eeg = driver.workspace
    for keys in ("U", "N", "G", "G", "M", "Ctrl+Right", "1"):
        driver.press(keys)
    eeg.channels.list.item(1).setCheckState(Qt.CheckState.Checked)
    driver.settle()
    assert driver.study.run.prepared.channel_names == ["EMG"]
    eeg.viewer.change_page(seconds=1, start=3.2)
    eeg.viewer.turn(0.8)
    assert eeg.viewer.page.start == 5
    (tmp_path / "pause.edf").unlink()
    assert not eeg.grab().isNull()
