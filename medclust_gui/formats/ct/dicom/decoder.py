"""Decodes compressed frames in child processes.

On a damaged stream the native codecs may abort the process, or return a wrong image and merely print a complaint. In
a child, the first costs no unsaved work and the second can be heard. Children are kept for the next series.
"""

import atexit
import faulthandler
import os
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from queue import Empty, LifoQueue
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from medclust_gui.formats.ct.dicom.lossless_jpeg import Ending
from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.jobs.parallel import MAX_THREADS, thread_count

TIMEOUT_S = 60
_COMPLAINT = re.compile(rb"corrupt|premature|invalid sos", re.IGNORECASE)

_COMPRESSED_SYNTAX = re.compile(rb"1\.2\.840\.10008\.1\.2\.(?:4\.|5)")
# glibc would otherwise hand each frame's memory back, and fault it in again for the next.
_CHILD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": "16777216",
    "MALLOC_TRIM_THRESHOLD_": "33554432",
}
_META_BYTES = 1024

Child = subprocess.Popen[bytes]


def start_if_needed(file: ScanFile) -> None:
    """If this file is compressed, let the children load their codecs while the headers are read."""
    with file.open() as stream:
        if not _COMPRESSED_SYNTAX.search(stream.read(_META_BYTES)):
            return
    idle, taken = _idle_children(os.getpid()), []
    with suppress(Empty):
        for _ in range(thread_count()):
            taken.append(idle.get_nowait())
    for child in reversed(taken):
        with suppress(OSError):  # `decode` tries again, and reports it
            child = child or _start()
        idle.put(child)


def decode(encoded: bytes, syntax: str, options: dict[str, Any], quick: bool) -> tuple[np.ndarray, Ending] | None:
    """What `codecs.decode_frame` gives, or None if the frame cannot be decoded."""
    idle = _idle_children(os.getpid())
    child = idle.get()
    try:
        if child is None or child.poll() is not None:
            child = _start()
        assert child.stdin and child.stdout
        try:
            pickle.dump((TIMEOUT_S, encoded, syntax, options, quick), child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop(child)
            return None
    finally:
        idle.put(child)


@cache
def _idle_children(process: int) -> LifoQueue[Child | None]:
    """By process, so that a forked batch worker never shares its parent's pipes. None is a child not yet started."""
    idle: LifoQueue[Child | None] = LifoQueue()
    for _ in range(MAX_THREADS):
        idle.put(None)

    @atexit.register
    def stop_all() -> None:
        for child in filter(None, idle.queue if process == os.getpid() else ()):
            _stop(child)

    return idle


def _start() -> Child:
    # -P keeps the working folder, which may be a stranger's CD, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pipesize=2**20,
        env={**os.environ, **_CHILD_ENVIRONMENT},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _stop(child: Child) -> None:
    with suppress(OSError), child:
        child.kill()


def serve() -> None:
    """Answer requests on standard input until it closes."""
    from medclust_gui.formats.ct.dicom.codecs import decode_frame

    with open(os.dup(1), "wb") as answers, open(0, "rb") as requests, TemporaryFile(buffering=0) as printed:  # noqa: PTH123
        os.dup2(printed.fileno(), 1)
        os.dup2(printed.fileno(), 2)
        while requests.peek(1):
            timeout_s, *request = pickle.load(requests)
            faulthandler.dump_traceback_later(timeout_s, exit=True, file=printed)  # ends a codec that hangs
            heard_from = printed.tell()
            try:
                plane = decode_frame(*request)
            except Exception:
                plane = None
            faulthandler.cancel_dump_traceback_later()
            printed.seek(heard_from)
            pickle.dump(None if _COMPLAINT.search(printed.read()) else plane, answers, protocol=5)
            answers.flush()


if __name__ == "__main__":
    serve()
