import pytest
from PySide6.QtCore import QPoint, Qt

from medclust_gui.ui.examples.tutorial import Tutorial


def choose(driver, words):
    next(entry for entry in driver.window.menus["Examples"].actions() if words in entry.text()).trigger()
    driver.settle()
    return driver.window.findChild(Tutorial)


def column(tutorial, index):
    return [tutorial.table.item(row, index).text() for row in range(tutorial.table.rowCount())]


def test_the_bias_follows_the_weight_of_sure_items(driver, qtbot):
    tutorial = choose(driver, "Outliers")
    assert column(tutorial, 1) == ["0.786", "0.566", "0.949", "1.016"]
    assert column(tutorial, 2) == ["0 of 3", "0 of 3", "3 of 3", "3 of 3"]
    for _ in range(9):
        qtbot.keyClick(tutorial.sliders["w_low"].slider, Qt.Key.Key_Right)
    driver.settle()
    assert column(tutorial, 1)[3] == "0.109"


def test_a_click_on_an_index_shows_that_clustering(driver, qtbot):
    tutorial = choose(driver, "How many")
    view = tutorial.charts.views[1]
    curve, to = view.chart.layers[0], view.projection
    place = QPoint(int(to.x(curve.x[3])), int(to.y(curve.y[3])))
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    driver.settle()
    assert tutorial.charts.views[0].chart.title == "5 clusters"


def test_denoising_helps_a_noisy_signal_and_harms_a_clean_one(driver):
    tutorial = choose(driver, "fBm")
    untreated, *treated = map(float, column(tutorial, 1))
    assert len(treated) == 5
    assert max(treated) < untreated / 2
    tutorial.sliders["noise"].slider.setValue(1)
    driver.settle()
    untreated, *treated = map(float, column(tutorial, 1))
    assert min(treated) > untreated == pytest.approx(0.01, abs=0.001)


def test_every_lesson_opens_and_a_late_result_is_dropped(driver):
    tutorial = choose(driver, "Outliers")
    for index in range(tutorial.tabs.count()):
        tutorial.tabs.setCurrentIndex(-index % tutorial.tabs.count())
        tutorial.tabs.setCurrentIndex(index)
        driver.settle()
        tutorial.grab()
        assert all(view.chart is not None for view in tutorial.charts.views)
        if tutorial.lesson.clicked:
            assert column(tutorial, 1) == column(tutorial, 2)  # every index finds the true number
