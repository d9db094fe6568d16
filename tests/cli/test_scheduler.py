"""`--scheduler` against a real Dask cluster, whose members are processes of this machine."""

import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.shell import Shell


@pytest.fixture
def start_node(medclust, tmp_path_factory):
    """Nodes have another working folder than the command, as they would on other machines."""
    with closing(Shell(tmp_path_factory.mktemp("cluster"), medclust.watch)) as elsewhere:
        yield lambda *scheduler: elsewhere.start(
            Path(__file__).with_name("dask_node.py"),
            *scheduler,
            program=sys.executable,
            DASK_LOGGING__DISTRIBUTED="error",
        )


def address_of(node):
    address = node.stdout.readline().strip()
    assert address.startswith("tcp://127.0.0.1:"), node.stderr.read()
    return address


def test_a_batch_survives_a_killed_worker_and_tells_of_a_lost_scheduler(medclust, tmp_path, start_node):
    scheduler = start_node()
    address = address_of(scheduler)
    workers = [start_node(address), start_node(address)]
    assert len(set(map(address_of, workers))) == 2
    inputs = [medclust.table(f"{name}.csv", rows) for name, rows in (("a", 31), ("slow", 32), ("z", 33))]
    arguments = ("table", *inputs, "gone.csv", "--report", "--scheduler", address)

    command, held = medclust.start_held(*arguments, "-o", "out")
    assert held.pid in [worker.pid for worker in workers]
    held.kill()
    medclust.release()
    assert "3 done, 1 refused" in medclust.finish(command, status=2)
    medclust("table", *inputs, "-o", "local", "--report", "--workers", 1)
    for case in ("a", "slow", "z"):
        assert medclust.summary(case) == medclust.summary(case, "local")
        assert (tmp_path / "out" / case / "report.pdf").read_bytes().startswith(b"%PDF")

    command, _ = medclust.start_held(*arguments, "-o", "cut-short")
    scheduler.kill()
    assert "was lost" in medclust.finish(command, status=2)
    assert medclust.hosts_reached == {"127.0.0.1"}


def test_an_address_where_no_scheduler_answers_is_named(medclust):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        arguments = ("table", "demo", "-o", "out", "--scheduler", address)
        said = medclust(*arguments, status=2, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="0.2s")
    assert f"No Dask scheduler answers at {address}" in said
