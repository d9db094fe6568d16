"""What a process that does nothing but one command may change about itself."""

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Any

# Ctrl+C, `kill` and job schedulers, a closed terminal, and Ctrl+Break on Windows.
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
SIGNALLED = 128  # plus the signal's number is the exit status, as shells report it


class Interrupted(KeyboardInterrupt):
    """Its one argument is the signal's number."""


def tune_for(command: str) -> None:
    """Call it before NumPy is imported."""
    # Matrix products run on one thread anyway, and each copy of OpenBLAS would spin up a pool on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The default collects every 700 objects all through the imports, and walks them all again on exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if command == "ct":
        # pydicom loads these if it can: the first to fetch its examples, the second to decode, which children do.
        sys.modules.update(dict.fromkeys(("requests", "gdcm")))  # type: ignore[arg-type]


def silence_libraries() -> None:
    """Their complaints quote the values they doubt, which may be a patient's name. Only an entry point may call it."""
    import logging

    for library in ("pydicom", "highdicom", "PIL"):
        warnings.filterwarnings("ignore", module=library)
        logging.getLogger(library).addHandler(logging.NullHandler())
        logging.getLogger(library).propagate = False


def on_stop_signals(handler: Callable[[int, Any], object]) -> None:
    """A signal that the user has switched off, as `nohup` does, stays off."""
    for each in STOP_SIGNALS:
        if signal.getsignal(each) is not signal.SIG_IGN:
            signal.signal(each, handler)


def unwind(number: int, _frame: Any) -> None:
    """A signal handler that lets half-written files be cleared away, which a second signal must not cut short."""
    on_stop_signals(pass_over)
    raise Interrupted(number)


def pass_over(_number: int, _frame: Any) -> None:
    """A signal handler that does nothing. Unlike SIG_IGN, child processes do not inherit it."""
