"""Spreads steps of about a millisecond over the cores, where starting threads for each would eat the gain."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from medclust_gui.jobs.parallel import MAX_THREADS, Piece, Result, thread_count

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

    others = [_standing_by.submit(drain) for _ in range(min(thread_count(), len(pieces)) - 1)]
    drain()
    for other in others:
        if not other.cancel():
            other.result()
    return [results[place] for place in range(len(pieces))]
