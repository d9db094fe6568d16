"""Runs the trained networks. `training/` makes their weights: a zip with an ONNX file for each."""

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
from medclust_gui.ct.finder.tuning import DOUBTFUL_LOGITS, FEW_SLABS
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.parallel import thread_count, thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.zips import check_zip

CLASSES = ("recent", "old", "blood")
OWN_WEIGHTS = Path(medclust_resources.__file__).with_name("finder.weights")
NO_EVIDENCE = -20.0  # a logit
MOST_WEIGHT_BYTES, MOST_MEMBERS = 200 * 2**20, 16
NOT_WEIGHTS = "it holds no weights that MedClust's training made."


def read_members(path: Path) -> list[bytes]:
    try:
        with ZipFile(path) as archive:
            check_zip(archive, MOST_WEIGHT_BYTES)
            names = [name for name in archive.namelist() if name.endswith(".onnx")]
            members = [archive.read(name) for name in names[: MOST_MEMBERS + 1]]
    except UserError as error:
        raise FileError(path, str(error)) from None
    except (BadZipFile, zlib.error):
        raise FileError(path, NOT_WEIGHTS) from None
    except OSError as error:
        raise FileError.from_os(path, error) from error
    if not 0 < len(members) <= MOST_MEMBERS:
        raise FileError(path, NOT_WEIGHTS)
    return members


class Network:
    """An ensemble. The first member reads every slab, and each next one is averaged in while a class is in doubt."""

    def __init__(self, path: Path) -> None:
        self.own = path == OWN_WEIGHTS  # confidences were calibrated for these alone
        members = read_members(path)
        self._members = [_Member(path, weights) for weights in members]
        digest = hashlib.sha256(b"".join(members)).hexdigest()[:12]
        self.name = f"network and RFCM, {'standard' if self.own else 'site'} weights {digest}"

    def warm_up(self) -> None:
        """Sets up the two members that nearly every scan needs."""
        for member in self._members[:2]:
            member.warm_up(min(thread_count(), 2))

    def logits(self, slabs: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """(slabs, classes, y, x) for slabs of `cells.above_level`."""
        mean = np.zeros((len(slabs), len(CLASSES), *slabs.shape[2:]), np.float32)
        asked = np.arange(len(slabs))
        for count, member in enumerate(self._members, 1):
            steps = progress.part(1 - 0.3 ** (count - 1), 1 - 0.3**count)
            seen = thread_map(member.logits, list(slabs[asked]), steps, "Looking for infarcts and blood")
            mean[asked] += (seen - mean[asked]) / count
            peaks = np.where(slabs[asked, 1:] > 0.5, mean[asked], NO_EVIDENCE).max(axis=(2, 3))
            asked = asked[((peaks > DOUBTFUL_LOGITS[0]) & (peaks < DOUBTFUL_LOGITS[1])).any(axis=1)]
            if not len(asked) or (count > 1 and len(asked) > FEW_SLABS):
                break
        return mean


class _Member:
    def __init__(self, path: Path, weights: bytes) -> None:
        self._path, self._weights = path, np.frombuffer(weights, np.uint8)
        self._idle: SimpleQueue[cv2.dnn.Net] = SimpleQueue()

    def warm_up(self, copies: int) -> None:
        for _ in range(copies - self._idle.qsize()):
            self._idle.put(cv2.dnn.readNetFromONNX(self._weights))

    def logits(self, slab: np.ndarray) -> np.ndarray:
        """Only the box around the slab's brain is worked on."""
        logits = np.full((len(CLASSES), *slab.shape[1:]), NO_EVIDENCE, np.float32)
        if not slab[1].any():
            return logits
        rows, columns = box_around(np.abs(slab).max(axis=0))
        spare = min(columns.start, slab.shape[2] - columns.stop)
        box = np.s_[:, rows, spare : slab.shape[2] - spare]
        height, width = slab[box].shape[1:]
        above, below = np.diff(np.linspace(0, -height % STRIDE, 3).astype(int))
        beside = -(width // 2 + OVERLAP) % STRIDE
        seen = self._run(np.pad(slab[box], [(0, 0), (above, below), (beside, beside)]))
        logits[box] = seen[:, above : above + height, beside : beside + width]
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
    path = Path(weights).expanduser() if weights else OWN_WEIGHTS
    return _loaded(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _loaded(path: Path, modified: int) -> Network:
    return Network(path)
