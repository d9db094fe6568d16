import pytest
from PySide6.QtCore import Qt

from medclust_gui.ui.previews.denoise_preview import DenoisePreview


def open_preview(driver, kind):
    driver.open_demo(kind)
    driver.press("Ctrl+D")
    return driver.workspace.findChild(DenoisePreview)


@pytest.mark.parametrize("kind", ["ct", "eeg", "table"])
def test_the_preview_follows_the_slider_and_leaves_the_case_alone(driver, qtbot, kind):
    preview = open_preview(driver, kind)
    state, removed = driver.study.state, []
    for key in (Qt.Key.Key_Home, Qt.Key.Key_PageUp, Qt.Key.Key_End):
        qtbot.keyClick(preview.strength.slider, key)
        driver.settle()
        preview.grab()
        removed.append(preview.effect.removed)
    assert 0 == removed[0] < removed[1] < removed[2]
    assert len(preview.charts.views) == 6
    assert driver.study.state is state


def test_adopting_is_one_step_that_can_be_undone(driver):
    preview = open_preview(driver, "table")
    preview.strength.slider.setValue(10)
    preview.adopt.click()
    driver.settle()
    assert driver.study.run.settings.denoising_key == ("nonlinear-pumping", 0.5, 10)
    assert not preview.adopt.isEnabled()
    driver.session.undo()
    driver.settle()
    assert preview.denoiser.currentData() == driver.study.run.settings.denoiser == "none"


def test_another_case_may_open_while_the_preview_works(driver, qtbot):
    preview = open_preview(driver, "table")
    preview.strength.slider.setValue(30)
    driver.open_demo("table")
    qtbot.waitUntil(lambda: driver.window.findChild(DenoisePreview) is None)
