"""The Validity panel and the comparison window, driven in the real window."""

from threading import Event

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from medclust_gui.cluster import sweep as sweep_module
from medclust_gui.figures.charts.chart import Scatter
from medclust_gui.ui.previews.comparison import ONE_RUN_ONLY


def opened(driver, kind):
    driver.open_demo(kind)
    driver.window.docks.reveal("Validity")
    driver.settle()
    return driver.window.case.validity


def choose(driver, panel, name):
    panel.choice.setCurrentText(name)
    driver.settle()
    return panel.plots[0].chart


def click(driver, button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    driver.settle()


def points_of(plot):
    return next(layer for layer in plot.chart.layers if isinstance(layer, Scatter))


def click_count(driver, plot, count):
    points, to = points_of(plot), plot.projection
    place = list(points.ids).index(count)
    where = QPoint(round(float(to.x(points.x[place]))), round(float(to.y(points.y[place]))))
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=where)
    driver.settle()


@pytest.mark.parametrize("kind", ["ct", "eeg", "table"])
def test_a_click_on_the_sweep_shows_that_clustering_and_undoes(driver, kind, monkeypatch):
    panel = opened(driver, kind)
    before = driver.study.run
    driver.press("Ctrl+J")
    assert panel.words.text().startswith("3 clusters" if kind == "ct" else "The indices")
    monkeypatch.setattr("medclust_gui.workflows.study.fit_cmeans", None)  # nothing may be clustered again
    choose(driver, panel, "Silhouette")
    click_count(driver, panel.plots[0], 6)
    assert len(driver.study.partition.clusters) == driver.study.state.settings.clusters == 6
    assert list(points_of(panel.plots[0]).ids) == list(range(2, 13))
    driver.press("Ctrl+Z")
    assert driver.study.run is before


def test_points_appear_one_by_one_and_a_cancel_keeps_them(driver, qtbot, monkeypatch):
    panel, go_on, begin = opened(driver, "table"), Event(), sweep_module.begin

    def held_at_five(cloud, settings, progress):
        if settings.clusters == 5:
            go_on.wait(60)
        return begin(cloud, settings, progress=progress)

    monkeypatch.setattr(sweep_module, "begin", held_at_five)
    panel.sweep.trigger()
    qtbot.waitUntil(lambda: panel.plots[0].chart is not None and len(points_of(panel.plots[0]).ids) == 3)
    driver.window.workers.cancel()
    go_on.set()
    driver.settle()
    assert panel.words.text() == "The sweep did not finish. Cancelled."
    assert list(points_of(panel.plots[0]).ids) == [2, 3, 4]


def test_a_sweep_goes_when_the_settings_that_it_was_made_with_do(driver):
    panel = opened(driver, "table")
    driver.press("Ctrl+J")
    driver.session.change_settings(algorithm="hcm")
    driver.settle()
    assert panel.plots[0].chart is None
    assert "Try 2–12" in panel.plots[0].message


def test_the_plots_of_the_result_follow_names_and_merges(driver):
    panel = opened(driver, "table")
    driver.session.decide("Name", lambda study: study.named({0: "<b>Mine</b>"}))
    assert choose(driver, panel, "Stability").y.categories[0] == "<b>Mine</b>"
    before = choose(driver, panel, "Per cluster").title
    driver.session.decide("Merge", lambda study: study.merged([1, 2, 3]))
    driver.settle()
    assert panel.plots[0].chart.title != before
    assert len(choose(driver, panel, "Histogram").layers) == 2
    driver.session.change_settings(clusters=1)
    driver.session.decide("Release", lambda study: study.released([0, 1]))
    driver.settle()
    assert choose(driver, panel, "Per cluster").title == "Silhouette n/a"


def test_nothing_is_measured_behind_another_panel(driver):
    panel = opened(driver, "table")
    before = choose(driver, panel, "Stability")
    driver.window.docks.reveal("Clusters")
    driver.session.change_settings(clusters=4)
    driver.settle()
    assert panel.plots[0].chart is before
    driver.window.docks.reveal("Validity")
    driver.qtbot.waitUntil(lambda: panel.plots[0].chart is not None and len(panel.plots[0].chart.y.categories) == 4)


def test_the_large_panel_shows_four_plots_and_docks_again(driver):
    panel = opened(driver, "table")
    driver.press("Ctrl+J")
    click(driver, panel.enlarge)
    assert [plot.chart.title.split()[0] for plot in panel.plots] == [
        "Davies-Bouldin",
        "Xie-Beni",
        "Silhouette",
        "Elbow",
    ]
    click(driver, panel.enlarge)
    assert not driver.window.docks.docks["Validity"].isFloating()
    assert [plot.isVisible() for plot in panel.plots] == [True, False, False, False]


@pytest.mark.parametrize("kind", ["ct", "eeg", "table"])
def test_four_linked_views_and_one_click_adopts(driver, kind):
    panel = opened(driver, kind)
    driver.press("Ctrl+L")
    window = panel.comparison
    assert [view.adopt.text() for view in window.views].count("In use") == 1
    assert window.verdict.text().startswith("The results disagree on")
    QTest.keyClick(window.views[2].plot, Qt.Key.Key_Plus)
    assert window.disagreement.view_box.viewRange() == window.views[2].plot.view_box.viewRange() != [[0, 1], [0, 1]]
    expected = driver.study.with_settings(algorithm="rcm").analysed().labels
    click(driver, window.views[2].adopt)
    assert_array_equal(driver.study.labels, expected)
    assert window.views[2].adopt.text() == "In use"


def test_the_comparison_opens_on_the_readers_slice_and_pages(driver):
    panel = opened(driver, "ct")
    driver.press("Ctrl+L")
    window, shown = panel.comparison, driver.workspace.position + 1
    assert window.place.text().startswith(f"Slice {shown} of")
    before = window.views[0].plot.chart.layers[0].pixels
    assert QTest.qWaitForWindowActive(window)
    QTest.keyClick(window, Qt.Key.Key_Up)
    driver.settle()
    assert window.place.text().startswith(f"Slice {shown + 1} of")
    assert not np.array_equal(window.views[0].plot.chart.layers[0].pixels, before)
    assert window.views[0].plot.chart.sides == ("R", "L")


def test_two_runs_are_compared_exported_and_the_earlier_taken_back(driver, tmp_path):
    panel = opened(driver, "table")
    first = driver.study.run
    driver.press("Ctrl+Shift+L")
    window = panel.comparison
    assert window.views[0].plot.message == ONE_RUN_ONLY
    driver.session.change_settings(clusters=5)
    driver.settle()
    driver.press("Ctrl+Shift+L")
    assert [view.title.text().splitlines()[0] for view in window.views if view.isVisible()] == [
        "Run 1: RFCM, 4 clusters",
        "Run 2: RFCM, 5 clusters",
    ]
    for _ in range(2):
        driver.paths.append(tmp_path)
        click(driver, window.export)
    assert sorted(found.parent.name for found in tmp_path.glob("*/results.svg")) == ["comparison", "comparison-2"]
    click(driver, window.views[0].adopt)
    assert driver.study.run.clustering is first.clustering


def test_the_case_can_be_closed_in_the_middle_of_a_comparison(driver):
    panel = opened(driver, "eeg")
    panel.sweep.trigger()
    panel.compare.trigger()
    driver.press("Ctrl+W")
    assert driver.window.case is None
