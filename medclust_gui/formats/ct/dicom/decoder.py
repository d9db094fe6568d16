"""Decodes compressed frames in child processes.

On a damaged stream the native codecs may abort the process, or return a wrong image and merely print a complaint. In
a child, the first costs no unsaved work and the second can be heard. Children are kept for the next series.
"""

import atexit
import os
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from queue import LifoQueue
from tempfile import TemporaryFile
from threading import Timer
from typing import Any

MAX_CHILDREN = 4
TIMEOUT_S = 60
_COMPLAINT = re.compile(rb"corrupt|premature|invalid sos", re.IGNORECASE)

_JPEG = tuple(f"1.2.840.10008.1.2.4.{process}" for process in (51, 57, 70))  # extended and lossless

Child = subprocess.Popen[bytes]
Decoded = tuple[bytes, str]  # the samples and their NumPy type; a child starts sooner without NumPy


def decode(encoded: bytes, syntax: str, options: dict[str, Any]) -> Decoded | None:
    """One frame's stored values, or None if it cannot be decoded. `options` are those of pydicom's decoders."""
    idle = _idle_children(os.getpid())
    child = idle.get()
    try:
        if child is None or child.poll() is not None:
            child = _start()
        assert child.stdin and child.stdout
        watchdog = Timer(TIMEOUT_S, child.kill)
        watchdog.start()
        try:
            pickle.dump((encoded, syntax, options), child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop(child)
            return None
        finally:
            watchdog.cancel()
    finally:
        idle.put(child)


@cache
def _idle_children(process: int) -> LifoQueue[Child | None]:
    """By process, so that a forked batch worker never shares its parent's pipes. None is a child not yet started."""
    idle: LifoQueue[Child | None] = LifoQueue()
    for _ in range(MAX_CHILDREN):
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
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _stop(child: Child) -> None:
    with suppress(OSError), child:
        child.kill()


def serve() -> None:
    """Answer requests on standard input until it closes."""
    with open(os.dup(1), "wb") as answers, open(0, "rb") as requests, TemporaryFile(buffering=0) as printed:  # noqa: PTH123
        os.dup2(printed.fileno(), 1)
        os.dup2(printed.fileno(), 2)
        while requests.peek(1):
            encoded, syntax, options = pickle.load(requests)
            printed.seek(0)
            printed.truncate()
            try:
                is_jpeg = syntax in _JPEG and options["bits_allocated"] == 16
                plane = (_by_gdcm if is_jpeg else _by_pydicom)(encoded, syntax, options)
            except Exception:
                plane = None
            printed.seek(0)
            pickle.dump(None if _COMPLAINT.search(printed.read()) else plane, answers)
            answers.flush()


def _by_pydicom(encoded: bytes, syntax: str, options: dict[str, Any]) -> Decoded:
    sys.modules["requests"] = None  # type: ignore[assignment]  # pydicom would load it, slowly, to fetch its examples
    from pydicom.encaps import encapsulate
    from pydicom.pixels import get_decoder

    plane, _ = get_decoder(syntax).as_array(encapsulate([encoded]), raw=True, **options)
    return plane.tobytes(), plane.dtype.str


def _by_gdcm(encoded: bytes, syntax: str, options: dict[str, Any]) -> Decoded:
    """pydicom is slow to load, and will not pass 12-bit lossy JPEG on to GDCM, which decodes it rightly."""
    import gdcm

    fragment, fragments = gdcm.Fragment(), gdcm.SequenceOfFragments.New()
    fragment.SetByteStringValue(encoded)
    fragments.AddFragment(fragment)
    pixel_data = gdcm.DataElement(gdcm.Tag(0x7FE0, 0x0010))
    pixel_data.SetValue(fragments.__ref__())
    bits, signed = options["bits_stored"], options["pixel_representation"]
    image = gdcm.Image()
    image.SetNumberOfDimensions(2)
    image.SetDimensions((options["columns"], options["rows"], 1))
    image.SetPixelFormat(gdcm.PixelFormat(1, 16, bits, bits - 1, signed))
    image.SetPhotometricInterpretation(gdcm.PhotometricInterpretation(gdcm.PhotometricInterpretation.MONOCHROME2))
    image.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.GetTSType(syntax)))
    image.SetDataElement(pixel_data)
    return image.GetBuffer().encode("utf-8", "surrogateescape"), "ui"[signed] + "2"  # its buffer arrives as text


if __name__ == "__main__":
    serve()
