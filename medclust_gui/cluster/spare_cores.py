"""Spreads steps of about a millisecond over the cores, where starting threads for each would eat the gain."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from medclust_gui.jobs.parallel import MAX_THREADS, Piece, Result

_standing_by = ThreadPoolExecutor(MAX_THREADS - 1)


def map_with_spare_cores(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """`work` of every piece, in order. The caller works too, and never waits for a thread that has not begun."""
    waiting = deque(enumerate(pieces))
    results: dict[int, Result] = {}

    def drain() -> None:
        while True:
            try:
                place, piece = waiting.popleft()
            except IndexError:
                return
            results[place] = work(piece)

    others = [_standing_by.submit(drain) for _ in range(min(os.cpu_count() or 1, MAX_THREADS, len(pieces)) - 1)]
    drain()
    for other in others:
        if not other.cancel():
            other.result()
    return [results[place] for place in range(len(pieces))]
