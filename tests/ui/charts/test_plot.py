import numpy as np
import pytest
from matplotlib.path import Path as Loop
from PIL import ImageQt
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QShortcut, QTextDocument
from PySide6.QtWidgets import QApplication, QDialog, QToolTip

from medclust_gui.figures.charts.chart import Axis, Chart, Line, Rule, scatters_by_group
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.charts.surface import SurfaceWidget
from tests.figures.builders import MARKUP, blobs, gallery, scatter_chart

LEFT = Qt.MouseButton.LeftButton
CURVE = Chart([Rule(y=1), Line([2, 3, 4], [5, 1, 3], MARKUP, markers=True)], x=Axis("Clusters"))


@pytest.fixture
def show(qtbot):
    def show(chart, widget=None):
        widget = widget or ChartWidget()
        qtbot.addWidget(widget)
        widget.resize(500, 400)
        widget.show_chart(chart)
        with qtbot.waitExposed(widget):
            widget.show()
        widget.grab()
        return widget

    return show


def pixel(widget, x, y):
    return QPoint(round(float(widget.projection.x(x))), round(float(widget.projection.y(y))))


def drag(qtbot, target, corners, modifier=Qt.KeyboardModifier.NoModifier):
    qtbot.mousePress(target, LEFT, modifier, QPoint(*corners[0]))
    for corner in corners[1:]:
        qtbot.wait(15)  # pyqtgraph drops moves that come faster
        qtbot.mouseMove(target, QPoint(*corner))
    qtbot.mouseRelease(target, LEFT, modifier, QPoint(*corners[-1]))


def test_a_point_is_clicked_by_mouse_or_keys(qtbot, show):
    widget, clicks = show(CURVE), []
    widget.point_clicked.connect(lambda *point: clicks.append(point))
    qtbot.mouseClick(widget.viewport(), LEFT, pos=pixel(widget, 3, 1))
    qtbot.mouseClick(widget.viewport(), LEFT, pos=pixel(widget, 3, 4))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Return):
        qtbot.keyClick(widget, key)
    assert clicks == [(1, 1), (1, 2)]


def test_a_lasso_gives_the_ids_inside_it(qtbot, show):
    points, groups = blobs(20_000)
    widget = show(Chart(scatters_by_group(points, groups, list("abc"))), ChartWidget(lasso=True))
    pixels = np.column_stack([widget.projection.x(points[:, 0]), widget.projection.y(points[:, 1])])
    concave, corner = [(100, 80), (420, 90), (260, 200), (400, 330), (120, 300)], [(300, 150), (450, 150), (450, 250)]
    before = widget.grab().toImage()
    with qtbot.waitSignal(widget.lassoed) as first:
        drag(qtbot, widget.viewport(), concave)
    expected = Loop(concave).contains_points(pixels)
    assert 1000 < expected.sum() < 19_000
    assert np.array_equal(first.args[0], np.flatnonzero(expected))
    assert widget.grab().toImage() != before

    drag(qtbot, widget.viewport(), corner, Qt.KeyboardModifier.ShiftModifier)
    assert np.array_equal(widget.selection, np.flatnonzero(expected | Loop(corner).contains_points(pixels)))
    with qtbot.waitSignal(widget.lassoed) as cleared:
        qtbot.keyClick(widget, Qt.Key.Key_Escape)
    assert not cleared.args[0].size


def test_linked_charts_zoom_pan_and_return_together(qtbot, show):
    first, second = show(scatter_chart(300)), show(scatter_chart(300))
    second.follow(first)
    whole = first.projection.x_span
    qtbot.keyClick(first, Qt.Key.Key_Plus)
    first.grab()
    zoomed = second.projection.x_span
    assert np.ptp(zoomed) == pytest.approx(np.ptp(whole) / 1.4, rel=0.03)
    drag(qtbot, first.viewport(), [(250, 200), (265, 200), (280, 200)])
    assert second.projection.x_span == first.projection.x_span < zoomed
    qtbot.keyClick(second, Qt.Key.Key_Home)
    assert first.projection.x_span == whole


def test_equal_aspect(show):
    to = show(scatter_chart(30)).projection
    assert to.x(1) - to.x(0) == pytest.approx(to.y(0) - to.y(1))


def test_hovering_tells_the_values_as_plain_text(show):
    widget = show(CURVE)
    place = pixel(widget, 4, 3)
    QApplication.sendEvent(widget.viewport(), QHelpEvent(QEvent.Type.ToolTip, place, widget.mapToGlobal(place)))
    shown = QTextDocument()
    shown.setHtml(QToolTip.text())
    assert shown.toPlainText().splitlines() == [MARKUP, "Clusters: 4", "3"]


def save_through_menu(driver, widget, path):
    driver.paths.append(path)
    next(action for action in widget.actions() if "SVG" in action.text()).trigger()
    driver.qtbot.waitUntil(lambda: not driver.paths)
    driver.settle()


@pytest.mark.parametrize(("kind", "name"), [(ChartWidget, "lines"), (SurfaceWidget, "mesh")])
def test_the_menu_saves_or_says_why_not(driver, tmp_path, kind, name):
    widget = kind(parent=QDialog(driver.window))
    widget.show_chart(gallery()[name])
    driver.answers.append("OK")
    save_through_menu(driver, widget, tmp_path / "absent" / "chart.svg")
    assert "chart.svg: could not be written" in driver.asked[0]
    save_through_menu(driver, widget, tmp_path / "chart.svg")
    assert b"</svg>" in (tmp_path / "chart.svg").read_bytes()
    widget.show_message("Open a file.")
    assert not any(action.isEnabled() for action in widget.actions() if "Save" in action.text())


def shows_orange_points(widget):
    pixels = np.array(ImageQt.fromqpixmap(widget.grab()).convert("RGB"), int)
    return (pixels[..., 0] - pixels[..., 2] > 100).any()


def test_a_surface_turns_by_mouse_and_keys(qtbot, show):
    widget = show(gallery()["space"], SurfaceWidget())
    qtbot.waitUntil(lambda: shows_orange_points(widget), timeout=30_000)
    before, start = widget.grab().toImage(), widget.angle
    drag(qtbot, widget, [(100, 100), (160, 120)])
    qtbot.keyClick(widget, Qt.Key.Key_Down)
    assert (widget.angle.azimuth, widget.angle.elevation) == (start.azimuth - 30, start.elevation + 20)
    qtbot.waitUntil(lambda: widget.grab().toImage() != before, timeout=30_000)


def test_a_card_is_clicked_anywhere_and_shows_when_selected(qtbot, show):
    widget = show(gallery()["cards"])
    with qtbot.waitSignal(widget.point_clicked) as click:
        qtbot.mouseClick(widget.viewport(), LEFT, pos=pixel(widget, 1.35, -0.2))
    assert click.args == [1, 9]
    before = widget.grab().toImage()
    widget.select([9])
    assert widget.grab().toImage() != before


def test_a_focused_chart_takes_its_own_keys_and_leaves_the_others(qtbot, show):
    widget, fired = show(CURVE), []
    for key in ("+", "Ctrl+Return", "A"):
        QShortcut(key, widget, lambda key=key: fired.append(key))
    with qtbot.waitActive(widget):
        widget.activateWindow()
    before = widget.projection
    for key in ("Right", "+", "Ctrl+Return", "A"):
        qtbot.keySequence(widget, key)
    assert fired == ["Ctrl+Return", "A"]
    assert np.ptp(widget.projection.x_span) < np.ptp(before.x_span)
    assert widget.projection.y_span == before.y_span
