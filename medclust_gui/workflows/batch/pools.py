"""Runs jobs in other processes of this machine. A worker that dies costs one case at most."""

import _thread
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

import psutil

from medclust_gui.jobs.parallel import set_share_of_cores, usable_cores
from medclust_gui.jobs.process import on_stop_signals, pass_over, silence_libraries, unwind
from medclust_gui.jobs.progress import SILENT, Progress

Task = TypeVar("Task")
Result = TypeVar("Result")

# A worker's peak: its libraries, then a multiple of the input that allows for compression. Long EEG is read in pieces.
IDLE_BYTES, BYTES_PER_INPUT_BYTE, MOST_BYTES = 2**29, 16, 3 * 2**30
CHECK_EVERY_S = 0.1  # for a cancel
CLEARING_UP_S = 10  # for a stopped case to get out of a long library call


def affordable_workers(largest_input_bytes: int) -> int:
    each = min(IDLE_BYTES + BYTES_PER_INPUT_BYTE * largest_input_bytes, MOST_BYTES)
    return max(1, min(usable_cores(), psutil.virtual_memory().available // each))


def in_processes(
    job: Callable[[Task], Result],
    tasks: Sequence[Task],
    workers: int,
    begin: Callable[[], None],
    progress: Progress = SILENT,
) -> Generator[tuple[Task, Result | None], None, None]:
    """Each task with its result as it finishes, or with None if it took its worker down twice.

    Each worker calls `begin` before it imports the job. However this ends, the workers clear up and end too.
    """
    lost = []
    for task, result in _one_try(job, tasks, workers, begin, progress):
        if result is None:
            lost.append(task)
        else:
            yield task, result
    # Alone it has all the memory, whose lack is the likeliest cause.
    yield from _one_try(job, lost, 1, begin, progress)


def _one_try(
    job: Callable[[Task], Result], tasks: Sequence[Task], workers: int, begin: Callable[[], None], progress: Progress
) -> Generator[tuple[Task, Result | None], None, None]:
    waiting = list(reversed(tasks))
    threads = max(1, usable_cores() // max(1, min(workers, len(tasks))))
    context = multiprocessing.get_context("spawn")
    # Nothing is ever sent. The workers see the line close when we close it, and also when we are killed.
    line, our_end = context.Pipe(duplex=False)
    # One pool for each worker, because a pool that loses a process fails everything it holds.
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future, tuple[Task, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            progress(1 - (len(waiting) + len(running)) / len(tasks))
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else ProcessPoolExecutor(1, context, _begin_worker, (threads, begin, line))
                try:
                    future = pool.submit(_interruptibly, job, waiting[-1])
                except BrokenProcessPool:
                    continue  # its worker died between two cases
                running[future] = waiting.pop(), pool
            for future in wait(running, CHECK_EVERY_S, FIRST_COMPLETED).done:
                task, pool = running.pop(future)
                idle.append(pool)
                died = isinstance(future.exception(), BrokenProcessPool | KeyboardInterrupt)
                yield task, None if died else future.result()
    finally:
        our_end.close()
        for pool in [*idle, *(pool for _, pool in running.values())]:
            pool.shutdown(cancel_futures=True)
        line.close()


_in_a_case = threading.Lock()


def _begin_worker(threads: int, begin: Callable[[], None], line: Connection) -> None:
    signal.signal(signal.SIGINT, pass_over)  # even where the user has switched it off, as we send it ourselves
    on_stop_signals(pass_over)
    os.environ.update(OMP_NUM_THREADS=str(threads), OPENCV_FOR_THREADS_NUM=str(threads))
    set_share_of_cores(threads)
    threading.Thread(target=_end_with, args=(line,), daemon=True).start()
    silence_libraries()
    begin()


def _end_with(line: Connection) -> None:
    with suppress(EOFError, OSError):
        line.recv()
    _thread.interrupt_main()
    _in_a_case.acquire(timeout=CLEARING_UP_S)
    os._exit(1)


def _interruptibly(job: Callable[[Task], Result], task: Task) -> Result:
    """A signal unwinds the case in hand, which clears its half-written folder. An idle worker passes it over."""
    with _in_a_case:
        on_stop_signals(unwind)
        try:
            return job(task)
        finally:
            on_stop_signals(pass_over)
