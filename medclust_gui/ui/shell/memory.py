"""Gives back what a closed case held, without holding up the window."""

import ctypes
import gc
import sys
from functools import cache

from PySide6.QtGui import QPixmapCache

from medclust_gui.ui.workers import Workers


@cache
def spare_imports_from_collection() -> None:
    """Once, before any case has views. Walking the libraries' objects would take 70 ms at every change of case."""
    gc.freeze()


def free_closed_cases(workers: Workers) -> None:
    gc.collect()  # a closed case's views refer to each other, and hold the whole scan
    QPixmapCache.clear()  # the style draws its arrows anew for each case's controls, and keeps the old ones
    workers.submit("free memory", lambda _: _return_free_memory(), quiet=True)


def _return_free_memory() -> None:
    """glibc keeps what each worker thread has freed, which comes to several scans' worth."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
