"""The window: start-up, the pace of the CT viewer on a usual and a very large scan, and memory over many cases."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.harness import Ratio, seconds

FRAME = 1 / 60
UP_AND_OUT = """
import os
from medclust_gui.ui.shell import app
app._begin = lambda window, path: (window.repaint(), os._exit(0))
from medclust_gui.cli.main import main
main([])
"""


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(MEDCLUST_HOME=scratch, QT_QPA_PLATFORM=os.environ.get("QT_QPA_PLATFORM", "offscreen"))
        yield _start_up()
        desk = Desk()
        for slices in (28, 300):
            yield from _viewer(desk, _series(Path(scratch), slices), slices)
        yield _memory(desk, Path(scratch) / "28")
        desk.close()


def _start_up():
    def python(code):
        return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True, capture_output=True), 7)

    bare = python("import os, PySide6.QtWidgets, pyqtgraph; os._exit(0)")
    return Ratio("Window up and drawn", "1.5 × importing PySide6 and pyqtgraph", python(UP_AND_OUT), 1.5 * bare, 1)


def _series(folder, slices):
    from medclust_gui.ct.phantom.head import make_phantom
    from tests.formats.ct.dicom_builder import write_series

    return write_series(make_phantom(slices=slices, seed=5).volume, folder / str(slices))


class Desk:
    """The real window at 1366 × 768, with a watch on how long its thread goes without answering."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer
        from PySide6.QtWidgets import QApplication

        from medclust_gui.ui.shell.app import prepared_window

        self.application = QApplication.instance() or QApplication([])
        self.window = prepared_window(self.application)
        self.window.resize(1366, 768)
        self.beats = []
        self._pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        self._pulse.start()

    def timed(self, act):
        """Seconds until `act`, all the work it started and the drawing have ended."""
        from PySide6.QtCore import QEvent, QEventLoop

        began = time.perf_counter()
        self.beats = [began]
        act()
        while not self.window.workers.idle:
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.application.processEvents()
        self.beats.append(time.perf_counter())
        return self.beats[-1] - began

    def held(self, act):
        self.timed(act)
        return float(np.diff(self.beats).max())

    def open(self, path):
        if self.window.case is not None:
            self.window.case.session.saved_serial = self.window.case.session.history.serial
        return self.held(lambda: self.window.opener.open(path))

    def close(self):
        self.window.close()


def _viewer(desk, path, slices):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    def row(job, limit, times, budget):
        return Ratio(f"{job}, {slices} slices", limit, float(np.quantile(times, 0.9)), budget, 1)

    holds = [desk.open(path), desk.open(path)]  # the second also closes a case
    case = desk.window.case
    workspace, session, left = case.workspace, case.session, Qt.MouseButton.LeftButton
    pane, viewing = workspace.axial, workspace.viewing
    keys = [Qt.Key.Key_Up] * 10 + [Qt.Key.Key_Down] * 10
    yield row("Slice step", "one frame", [desk.timed(lambda key=key: QTest.keyClick(pane, key)) for key in keys], FRAME)
    counts = (4, 5, 6, 3) * 2
    times = [desk.timed(lambda count=count: session.change_settings(clusters=count)) for count in counts]
    yield row("Re-cluster in the window", "200 ms", times, 0.2)

    next(choice for choice in workspace.toolbox.choices if choice.text() == "Brush").trigger()
    _, top, column = viewing.selected.extent.centre
    places = [pane.place_of((top + step, column - 2 * step)).toPoint() for step in range(40)]
    QTest.mousePress(pane, left, pos=places[0])
    yield row(
        "Brush stroke drawn", "one frame", [desk.timed(lambda at=at: QTest.mouseMove(pane, at)) for at in places], FRAME
    )
    holds.append(desk.held(lambda: QTest.mouseRelease(pane, left, pos=places[-1])))
    panel, layouts = workspace.findings, workspace.view_actions.layouts.values()
    acts = [lambda: panel.slider.setValue(170), panel.accept.trigger, case.clusters.confirm_all.trigger, session.undo]
    acts += [*(each.trigger for each in layouts), case.autosave.write, lambda: session.change_settings(strength=1.5)]
    holds += map(desk.held, acts)
    yield Ratio(f"Longest hold of the window's thread, {slices} slices", "100 ms", max(holds), 0.1, 1)


def _memory(desk, path):
    sizes = []
    for _ in range(50):
        desk.open(path)
        gc.collect()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return Ratio(
        "Memory over cases 41 to 50",
        "cases 6 to 15, plus 5%",
        np.mean(sizes[40:]),
        1.05 * np.mean(sizes[5:15]),
        1,
        "MB",
    )
