"""Runs the trained networks. `training/` makes their weights: a zip of two ONNX files."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue
from zipfile import BadZipFile, ZipFile

import cv2
import medclust_resources
import numpy as np

from medclust_gui.ct.finder.cells import OVERLAP, STRIDE
from medclust_gui.ct.finder.tuning import SECOND_LOOK_LOGIT
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.zips import check_zip

CLASSES = ("recent", "old", "blood")
MEMBERS = ("first.onnx", "second.onnx")
OWN_WEIGHTS = Path(medclust_resources.__file__).with_name("finder.weights")
NO_EVIDENCE = -20.0  # a logit
MOST_WEIGHT_BYTES = 200 * 2**20
NOT_WEIGHTS = "it holds no weights that MedClust's training made."


def read_members(path: Path) -> list[bytes]:
    try:
        with ZipFile(path) as archive:
            check_zip(archive, MOST_WEIGHT_BYTES)
            return [archive.read(name) for name in MEMBERS]
    except UserError as error:
        raise FileError(path, str(error)) from None
    except (BadZipFile, KeyError, zlib.error):
        raise FileError(path, NOT_WEIGHTS) from None
    except OSError as error:
        raise FileError.from_os(path, error) from error


class Network:
    """The first network reads every slab. Where it sees anything, its logits are averaged with the second's."""

    def __init__(self, path: Path) -> None:
        self.own = path == OWN_WEIGHTS  # confidences were calibrated for these alone
        members = read_members(path)
        self._first, self._second = (_Member(path, weights) for weights in members)
        digest = hashlib.sha256(b"".join(members)).hexdigest()[:12]
        self.name = f"network and RFCM, {'standard' if self.own else 'site'} weights {digest}"

    def logits(self, slab: np.ndarray) -> np.ndarray:
        """(classes, y, x) for a slab of `cells.above_level`. Only the box around its brain is worked on."""
        logits = np.full((len(CLASSES), *slab.shape[1:]), NO_EVIDENCE, np.float32)
        if not slab[1].any():
            return logits
        rows, columns = box_around(np.abs(slab).max(axis=0))
        spare = min(columns.start, slab.shape[2] - columns.stop)
        box = np.s_[:, rows, spare : slab.shape[2] - spare]
        height, width = slab[box].shape[1:]
        above, below = np.diff(np.linspace(0, -height % STRIDE, 3).astype(int))
        beside = -(width // 2 + OVERLAP) % STRIDE
        padded = np.pad(slab[box], [(0, 0), (above, below), (beside, beside)])
        seen = self._first.run(padded)
        if ((seen > SECOND_LOOK_LOGIT) & (padded[1] > 0.5)).any():
            seen = (seen + self._second.run(padded)) / 2
        logits[box] = seen[:, above : above + height, beside : beside + width]
        return logits


class _Member:
    def __init__(self, path: Path, weights: bytes) -> None:
        self._path, self._weights = path, np.frombuffer(weights, np.uint8)
        self._idle: SimpleQueue[cv2.dnn.Net] = SimpleQueue()

    def run(self, slab: np.ndarray) -> np.ndarray:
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
    path = Path(weights).expanduser() if weights else OWN_WEIGHTS
    return _loaded(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _loaded(path: Path, modified: int) -> Network:
    return Network(path)
