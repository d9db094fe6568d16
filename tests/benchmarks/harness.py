"""What every benchmark module shares. A module `bench_*.py` offers `measure()`, which yields `Ratio`s."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    """`peer / ours`, both from the same run. The peer may be a budget, such as one frame."""

    job: str
    against: str
    ours: float
    peer: float
    target: float
    unit: str = "s"

    @property
    def value(self):
        return self.peer / self.ours


def seconds(work, repeats=3):
    """The best of a few runs, which is the one least disturbed by the rest of the machine."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)
