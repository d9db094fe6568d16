"""Runs jobs on a Dask cluster. This is the only code that opens a network connection, and only when asked to."""

import logging
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.process import silence_libraries
from medclust_gui.workflows.batch.pools import Result, Task


def on_cluster(
    job: Callable[[Task], Result], tasks: Sequence[Task], address: str, tell: Callable[[str], None]
) -> Generator[tuple[Task, Result | None], None, None]:
    """As `in_processes`. Dask hands a dead worker's task to another, and gives up on one that kills several."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UserError('--scheduler needs Dask. Install it from the checkout with: pip install ".[dask]"') from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs tracebacks for what is told below
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            tell(f"The cluster at {address} has no workers yet. Waiting for one.")
        running = {client.submit(_quietly, job, task, pure=False): task for task in tasks}
        for future in as_completed(running, loop=client.loop):
            try:
                result = future.result()
            except KilledWorker:
                result = None
            except (CancelledError, OSError) as error:
                raise UserError(f"The scheduler at {address} was lost. The same command resumes.") from error
            except Exception as error:  # the job itself raises nothing
                raise UserError(f"The cluster cannot run the job ({error}). Does it have this MedClust?") from error
            yield running[future], result


def _quietly(job: Callable[[Task], Result], task: Task) -> Result:
    silence_libraries()
    return job(task)
