"""A batch as the window runs it: in the background, telling of each case as a row of the worklist."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil

from medclust_gui.figures.case_job import Request, Task, plan_tasks, prepare_output, run_case, worker_died
from medclust_gui.jobs.parallel import usable_cores
from medclust_gui.jobs.process import tune_for
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.project import Headline
from medclust_gui.workflows.batch.inputs import Input
from medclust_gui.workflows.batch.pools import affordable_workers, in_processes
from medclust_gui.workflows.batch.spreadsheet import WITHHELD, write_spreadsheet
from medclust_gui.workflows.batch.worklist import (
    REFUSED,
    WAITING,
    Entry,
    project_in,
    projects_for,
    projects_in,
    read_entry,
)

Update = tuple[list[Entry], Path | None]  # rows, and the waiting row that they replace


def run_batch(request: Request, cases: Sequence[Input], output: Path, progress: Progress) -> Iterator[Update]:
    """First every row as it stands, then each case as it ends."""
    prepare_output(output)
    waiting = [task for task in plan_tasks(request, cases, output, resume=True) if not task.place.done]
    redone = {task.place.folder for task in waiting}
    kept = [read_entry(project) for project in projects_in(output) if project.parent not in redone]
    yield [*kept, *(_row(task, WAITING, "") for task in waiting)], None
    largest = max((task.place.input_bytes for task in waiting), default=0)
    workers = max(1, min(affordable_workers(largest), usable_cores() - 1))  # a core is left for the reader
    refused = {}
    try:
        with closing(in_processes(run_case, waiting, workers, partial(_begin, request.command), progress)) as ends:
            for task, outcome in ends:
                outcome = outcome or worker_died(task)
                if outcome.folder is None:
                    refused[task.place.folder.name] = WITHHELD if request.export.anonymous else outcome.error
                    rows = [_row(task, REFUSED, outcome.error)]
                else:
                    rows = [read_entry(project) for project in projects_for(outcome.folder)]
                yield rows, project_in(task.place.folder)
    finally:
        write_spreadsheet(output, refused)


def _row(task: Task, status: str, text: str) -> Entry:
    case = task.case
    series = getattr(case.options, "series", None)
    return Entry(project_in(task.place.folder), Headline(text), status, "", task.request.command, (case.path,), series)


def _begin(command: str) -> None:
    tune_for(command)
    with suppress(psutil.Error):  # the window comes first
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))
