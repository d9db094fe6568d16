from functools import partial
from types import SimpleNamespace

import pytest

from medclust_gui.jobs.process import tune_for
from medclust_gui.workflows.batch import pools
from tests.workflows.batch.probes import threads_used

MB, GB = 2**20, 2**30


@pytest.mark.parametrize(("cores", "each"), [(2, 1), (6, 3)])
def test_workers_divide_the_cores_between_them(monkeypatch, cores, each):
    monkeypatch.setattr(pools, "usable_cores", lambda: cores)
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    found = dict(pools.in_processes(threads_used, "ab", 2, partial(tune_for, "ct")))
    assert found == {"a": (each, each, 1), "b": (each, each, 1)}


@pytest.mark.parametrize(
    ("free", "largest_input", "workers"),
    [(64 * GB, 15 * MB, 8), (3 * GB, 15 * MB, 4), (7 * GB, 150 * MB, 2), (7 * GB, GB, 2), (GB // 4, MB, 1)],
)
def test_workers_are_as_many_as_cores_and_memory_allow(monkeypatch, free, largest_input, workers):
    monkeypatch.setattr(pools, "usable_cores", lambda: 8)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=free))
    assert pools.affordable_workers(largest_input) == workers
