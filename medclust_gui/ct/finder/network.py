"""Runs the trained network. `training/` makes its weights."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from queue import Empty, SimpleQueue

import cv2
import numpy as np

from medclust_gui.ct.finder.cells import OVERLAP, STRIDE
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.errors import FileError

CLASSES = ("recent", "old", "blood")
NO_EVIDENCE = -20.0  # a logit
MOST_WEIGHT_BYTES = 200 * 2**20
NOT_WEIGHTS = "it holds no weights that MedClust's training made."


class Network:
    def __init__(self, path: Path, own: bool) -> None:
        self.own = own  # confidences were calibrated for MedClust's own weights alone
        self._path, self._weights = path, np.frombuffer(path.read_bytes(), np.uint8)
        self._idle: SimpleQueue[cv2.dnn.Net] = SimpleQueue()
        digest = hashlib.sha256(self._weights.data).hexdigest()[:12]
        self.name = f"network and RFCM, {'standard' if own else 'site'} weights {digest}"

    def logits(self, slab: np.ndarray) -> np.ndarray:
        """(classes, y, x) for a slab of `cells.read_slab`. Only the box around its brain is worked on."""
        logits = np.full((len(CLASSES), *slab.shape[1:]), NO_EVIDENCE, np.float32)
        if not slab[1].any():
            return logits
        rows, columns = box_around(slab.any(axis=0))
        spare = min(columns.start, slab.shape[2] - columns.stop)
        box = np.s_[:, rows, spare : slab.shape[2] - spare]
        height, width = slab[box].shape[1:]
        above, below = np.diff(np.linspace(0, -height % STRIDE, 3).astype(int))
        beside = -(width // 2 + OVERLAP) % STRIDE
        padded = np.pad(slab[box], [(0, 0), (above, below), (beside, beside)])
        logits[box] = self._run(padded)[:, above : above + height, beside : beside + width]
        return logits

    def _run(self, slab: np.ndarray) -> np.ndarray:
        try:
            with self._free_copy() as net:
                net.setInput(slab[None])
                logits = net.forward()
        except cv2.error:
            raise FileError(self._path, NOT_WEIGHTS) from None
        if logits.shape != (1, len(CLASSES), *slab.shape[1:]) or not np.isfinite(logits).all():
            raise FileError(self._path, NOT_WEIGHTS)
        return logits[0]

    @contextmanager
    def _free_copy(self) -> Iterator[cv2.dnn.Net]:
        """OpenCV's network holds its input, so each thread needs its own."""
        try:
            net = self._idle.get_nowait()
        except Empty:
            net = cv2.dnn.readNetFromONNX(self._weights)
        yield net
        self._idle.put(net)


def load_network(weights: str = "") -> Network:
    """MedClust's own, or that of a site's weights file."""
    path = Path(weights).expanduser() if weights else Path(str(files("medclust_resources") / "finder.onnx"))
    try:
        status = path.stat()
        if status.st_size > MOST_WEIGHT_BYTES:
            raise FileError(path, f"it is larger than the limit for weights, {MOST_WEIGHT_BYTES >> 20} MB.")
        return _loaded(path, not weights, status.st_mtime_ns)
    except OSError as error:
        raise FileError.from_os(path, error) from error


@lru_cache(maxsize=2)
def _loaded(path: Path, own: bool, modified: int) -> Network:
    return Network(path, own)
