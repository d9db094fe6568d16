"""One member of a Dask cluster on 127.0.0.1, with no dashboard: the scheduler, or a worker of the given address."""

import asyncio
import sys

from distributed import Scheduler, Worker

LOOPBACK = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}


async def serve(scheduler=None):
    node = Worker(scheduler, nthreads=1, local_directory=".", **LOOPBACK) if scheduler else Scheduler(**LOOPBACK)
    async with node:
        print(node.address, flush=True)
        await node.finished()


asyncio.run(serve(*sys.argv[1:]))
