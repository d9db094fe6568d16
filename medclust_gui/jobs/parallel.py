"""Spreads array work over the cores. NumPy, SciPy and OpenCV release the interpreter lock while they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from medclust_gui.jobs.progress import SILENT, Progress

Piece = TypeVar("Piece")
Result = TypeVar("Result")

MAX_THREADS = 8  # beyond this the work is bound by memory, and each thread holds a piece
_share: int | None = None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    return min(_share or usable_cores(), MAX_THREADS)


def set_share_of_cores(count: int) -> None:
    """For a process that shares the machine with others of its kind, as a batch's worker does."""
    global _share
    _share = count


def thread_map(
    work: Callable[[Piece], Result], pieces: Sequence[Piece], progress: Progress = SILENT, activity: str = ""
) -> list[Result]:
    """`work` of every piece, in order. An error or a cancel drops the pieces not yet begun."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        results = []
        for result in pool.map(work, pieces):
            results.append(result)
            progress(len(results) / len(pieces), activity)
        return results
    finally:
        pool.shutdown(cancel_futures=True)
