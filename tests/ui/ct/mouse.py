"""The mouse on a pane of the CT viewer, aimed in voxels."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def drag(driver, *points, button=Qt.MouseButton.LeftButton, pane=None):
    pane = pane or driver.workspace.axial
    places = [pane.place_of(point).toPoint() for point in points]
    QTest.mousePress(pane, button, pos=places[0])
    for place in places[1:]:
        QTest.mouseMove(pane, place)
        QApplication.processEvents()
    QTest.mouseRelease(pane, button, pos=places[-1])
    driver.settle()


def activate(window):
    """As a click on its title does."""
    window.activateWindow()
    QApplication.processEvents()
    assert QApplication.activeWindow() is window


def wheel(pane, notches):
    at, no_keys = QPointF(pane.rect().center()), Qt.KeyboardModifier.NoModifier
    turn = QPoint(0, 120 * notches)
    QApplication.sendEvent(
        pane, QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, no_keys, Qt.ScrollPhase.NoScrollPhase, False)
    )
    QApplication.processEvents()


def colour_at(pane, point):
    return pane.grab().toImage().pixelColor(pane.place_of(point).toPoint())
