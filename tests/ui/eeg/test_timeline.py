import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.eeg.builders import noise, sine, write_edf


def test_the_timeline_zooms_about_the_page_and_follows_it(driver, tmp_path):
    samples = noise(2, 900)
    samples[0, 500 * 128 : 530 * 128] += sine(80, 6, 30)
    driver.open(write_edf(tmp_path / "long.edf", samples, ["C3", "C4"]))
    viewer, timeline = driver.workspace.viewer, driver.workspace.timeline
    viewer.change_page(start=500)
    driver.press(".")
    driver.settle()
    assert timeline.shown.span == (380, 620)
    assert timeline.shown.trends.asymmetry.argmax() == pytest.approx(338, abs=40)  # of 600 columns

    QTest.mouseClick(timeline, Qt.MouseButton.LeftButton, pos=QPoint(timeline.width() - 7, 20))
    assert viewer.page.start == pytest.approx(615, abs=2)
    viewer.change_page(start=0)
    driver.settle()
    assert timeline.shown.span == (0, 240)
    driver.press(",")
    assert timeline.shown.span == (0, 900)
