"""Runs jobs in other processes of this machine. A worker that dies costs one case at most."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

import psutil

from medclust_gui.jobs.parallel import set_share_of_cores, usable_cores

Task = TypeVar("Task")
Result = TypeVar("Result")

# A worker's peak: its libraries, then a multiple of the input that allows for compression. Long EEG is read in pieces.
IDLE_BYTES, BYTES_PER_INPUT_BYTE, MOST_BYTES = 2**29, 16, 3 * 2**30


def affordable_workers(largest_input_bytes: int) -> int:
    each = min(IDLE_BYTES + BYTES_PER_INPUT_BYTE * largest_input_bytes, MOST_BYTES)
    return max(1, min(usable_cores(), psutil.virtual_memory().available // each))


def in_processes(
    job: Callable[[Task], Result], tasks: Sequence[Task], workers: int, begin: Callable[[], None]
) -> Iterator[tuple[Task, Result | None]]:
    """Each task with its result as it finishes, or with None if it took its worker down twice.

    Each worker calls `begin` before it imports the job.
    """
    lost = []
    for task, result in _one_try(job, tasks, workers, begin):
        if result is None:
            lost.append(task)
        else:
            yield task, result
    # Alone it has all the memory, whose lack is the likeliest cause.
    yield from _one_try(job, lost, 1, begin)


def _one_try(
    job: Callable[[Task], Result], tasks: Sequence[Task], workers: int, begin: Callable[[], None]
) -> Iterator[tuple[Task, Result | None]]:
    waiting = list(reversed(tasks))
    threads = max(1, usable_cores() // max(1, min(workers, len(tasks))))
    # One pool for each worker, because a pool that loses a process fails everything it holds.
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future, tuple[Task, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else _new_pool(threads, begin)
                try:
                    future = pool.submit(_interruptibly, job, waiting[-1])
                except BrokenProcessPool:
                    continue  # its worker died between two cases
                running[future] = waiting.pop(), pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, pool = running.pop(future)
                idle.append(pool)
                yield task, None if isinstance(future.exception(), BrokenProcessPool) else future.result()
    finally:
        for pool in [*idle, *(pool for _, pool in running.values())]:
            pool.shutdown(cancel_futures=True)


def _new_pool(threads: int, begin: Callable[[], None]) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _begin_worker, (threads, begin))


def _begin_worker(threads: int, begin: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OMP_NUM_THREADS=str(threads), OPENCV_FOR_THREADS_NUM=str(threads))
    set_share_of_cores(threads)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    begin()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _interruptibly(job: Callable[[Task], Result], task: Task) -> Result:
    """Ctrl+C unwinds the case in hand, which clears its half-written folder. An idle worker ignores it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return job(task)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
