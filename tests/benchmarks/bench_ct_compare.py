"""A second scan beside a head CT: the wait for it, and the pace of two viewports."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.bench_window import FRAME, Desk
from tests.benchmarks.harness import Ratio


def measure():
    from medclust_gui.ct.phantom.head import make_phantom
    from tests.ct.comparison.moved import rescanned
    from tests.formats.ct.dicom_builder import write_series

    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(MEDCLUST_HOME=scratch, QT_QPA_PLATFORM=os.environ.get("QT_QPA_PLATFORM", "offscreen"))
        desk = Desk()
        desk.window.resize(1920, 1080)
        for slices in (28, 300):
            volume, folder = make_phantom(slices=slices, seed=5).volume, Path(scratch) / str(slices)
            desk.open(write_series(volume, folder / "now"))
            yield from _beside(desk, write_series(rescanned(volume, size=512)[0], folder / "before", "before"), slices)
        desk.window.case.session.saved_serial = desk.window.case.session.history.serial
        desk.close()


def _beside(desk, path, slices):
    workspace, shown = desk.window.case.workspace, []
    comparer = workspace.comparer
    comparer.changed.connect(lambda: shown.append(time.perf_counter()) if comparer.overlay else None)
    began = time.perf_counter()
    held = desk.held(lambda: comparer.open(path))
    yield Ratio(f"Another CT read, registered and shown, {slices} slices", "3 s", shown[0] - began, 3, 1)
    yield Ratio(f"Longest hold of the window's thread meanwhile, {slices} slices", "100 ms", held, 0.1, 1)
    for name in ("two viewports", "the subtraction"):
        times = [desk.timed(lambda way=way: workspace.viewing.step(way)) for way in [1] * 8 + [-1] * 16 + [1] * 8]
        yield Ratio(f"Slice step with {name}, {slices} slices", "one frame", float(np.quantile(times, 0.9)), FRAME, 1)
        desk.timed(workspace.compare.subtract.trigger)
