"""What a process that does nothing but one command may change about itself."""

import atexit
import gc
import os
import sys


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
