"""Runs jobs in other processes or on a Dask cluster. A worker that dies costs one case at most."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

import psutil

from medclust_gui.jobs.errors import UserError

Task = TypeVar("Task")
Result = TypeVar("Result")

BYTES_PER_WORKER = 3 * 2**30  # the peak of the largest usual case, a day of EEG


def affordable_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // BYTES_PER_WORKER))


def in_processes(
    job: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Iterator[tuple[Task, Result | None]]:
    """Each task with its result as it finishes, or with None if it took its worker down."""
    waiting = list(reversed(tasks))
    # One pool for each worker, because a pool that loses a process fails everything it holds.
    idle = [_new_pool() for _ in range(min(workers, len(tasks)))]
    running: dict[Future, tuple[Task, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                task, pool = waiting.pop(), idle.pop()
                running[pool.submit(job, task)] = task, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, pool = running.pop(future)
                died = isinstance(future.exception(), BrokenProcessPool)
                idle.append(_new_pool() if died else pool)
                yield task, None if died else future.result()
    finally:
        for pool in [*idle, *(pool for _, pool in running.values())]:
            pool.shutdown(cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """On Ctrl+C finish the case in hand; if the command is killed, end with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def on_cluster(
    job: Callable[[Task], Result], tasks: Sequence[Task], address: str
) -> Iterator[tuple[Task, Result | None]]:
    """As `in_processes`. Dask hands a dead worker's task to another, and gives up on one that kills several."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UserError('--scheduler needs Dask. Install it from the checkout with: pip install ".[dask]"') from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        running = {client.submit(job, task, pure=False): task for task in tasks}
        for future in as_completed(running, loop=client.loop):
            try:
                yield running[future], future.result()
            except KilledWorker:
                yield running[future], None
