"""Opens one table in a window that has been up for a moment, scrolls it, and prints the times as JSON."""

import json
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from medclust_gui.ui.shell import app


def wait_until(done):
    """Returns the longest time for which the UI thread was held meanwhile."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=1), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), done() and loop.quit()))
    timer.start()
    loop.exec()
    return max(later - earlier for earlier, later in pairwise(ticks))


def use(window):
    wait_until(lambda: window.workers.idle)
    began = time.perf_counter()
    window.opener.open(Path(sys.argv[1]))
    held = wait_until(lambda: window.case is not None)
    grid = window.case.workspace.rows.grid
    grid.viewport().repaint()
    shown = time.perf_counter() - began
    held = max(held, wait_until(lambda: window.workers.idle))
    bar, pages = grid.verticalScrollBar(), []
    for step in range(1, 60):
        began = time.perf_counter()
        bar.setValue(bar.maximum() * step // 60)
        grid.repaint()
        pages.append(time.perf_counter() - began)
    print(json.dumps({"shown": shown, "held": held, "page": statistics.median(pages)}))
    window.close()


def start_soon(window, _path):
    window.opener.warm_up()
    QTimer.singleShot(1000, lambda: use(window))


if __name__ == "__main__":
    app._begin = start_soon
    app.run_window(None)
