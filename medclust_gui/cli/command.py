"""`medclust ct`, `eeg`, `table`, `risk` and `tree`: from the arguments to the lines on the terminal."""

import argparse
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from medclust_gui.cli.flags import add_flags, given
from medclust_gui.cli.terminal import complain, say
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.figures.case_job import (
    Outcome,
    Request,
    Task,
    plan_tasks,
    prepare_output,
    run_case,
    worker_died,
)
from medclust_gui.figures.extras import Extras
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.process import tune_for
from medclust_gui.jobs.wording import capitalised
from medclust_gui.wavelets.settings import DenoiseSettings
from medclust_gui.workflows.batch.inputs import find_inputs
from medclust_gui.workflows.kind import Command, Kind
from medclust_gui.workflows.kinds import COMMANDS
from medclust_gui.workflows.registry import command_named


def run_command(name: str, arguments: Sequence[str]) -> bool:
    """Whether every input was done."""
    command = command_named(name)
    asked = _parser(name, command).parse_intermixed_args(arguments)
    tasks = _plan(_request(name, command, asked), command.kind, asked)
    if len(tasks) == 1 and not asked.scheduler:
        return _tell(tasks[0], run_case(tasks[0]), in_full=True)
    return _run_batch(name, tasks, asked)


def _parser(name: str, command: Command) -> argparse.ArgumentParser:
    kind = command.kind
    parser = argparse.ArgumentParser(
        prog=f"medclust {name}",
        usage=f"medclust {name} INPUT... -o DIR [options]",
        description=f"{capitalised(COMMANDS[name])}. Exit status: 0 all done, 2 some input refused.",
        allow_abbrev=False,
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="A file, a folder, a project, or the word demo.")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="Gets a folder for each input.")
    only_for_clustering = [field.name for field in (*fields(ClusterSettings), *fields(DenoiseSettings))]
    add_flags(parser, "reading", kind.options_type)
    add_flags(parser, "analysis", kind.settings_type, skip=() if command.clusters else only_for_clustering)
    add_flags(parser, name, command.extra_type)
    add_flags(parser, "exports", kind.export_type)
    if command.clusters:
        add_flags(parser, "examples, choosing and comparing", Extras)
    batch = parser.add_argument_group("several inputs")
    batch.add_argument("--workers", type=int, metavar="N", help="Default: as many as cores and memory allow.")
    batch.add_argument(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which must see the same files."
    )
    batch.add_argument("--again", action="store_true", help="Redo the cases that an earlier run finished.")
    return parser


def _request(name: str, command: Command, asked: argparse.Namespace) -> Request:
    kind = command.kind
    settings = given(asked, kind.settings_type)
    kind.settings_type(**settings)  # a bad value is refused once, not for each case
    if asked.workers is not None and asked.workers < 1:
        raise UserError("--workers must be 1 or more.")
    extra, export, extras = (made(**given(asked, made)) for made in (command.extra_type, kind.export_type, Extras))
    if extras.like:
        from medclust_gui.workflows.examples import scheme_of

        scheme_of(kind.name, extras.like)  # a bad example too
    return Request(name, settings, extra, export, extras)


def _plan(request: Request, kind: Kind, asked: argparse.Namespace) -> list[Task]:
    options = kind.options_type(**given(asked, kind.options_type))
    output = asked.output
    prepare_output(output)
    cases = find_inputs(asked.inputs, kind, options, output, request.helpers)
    if asked.scheduler:  # a cluster's workers have a working folder of their own
        output = output.absolute()
        cases = [each if each.demo is not None else replace(each, path=each.path.absolute()) for each in cases]
    return plan_tasks(request, cases, output, resume=len(cases) > 1 and not asked.again)


def _run_batch(name: str, tasks: list[Task], asked: argparse.Namespace) -> bool:
    from tqdm import tqdm

    from medclust_gui.workflows.batch.spreadsheet import WITHHELD, write_spreadsheet

    waiting = [task for task in tasks if not task.place.done]
    if len(waiting) < len(tasks):
        say(f"{len(tasks) - len(waiting)} of {len(tasks)} cases are already done. --again redoes them.")
    refused = {}
    bar = tqdm(total=len(tasks), initial=len(tasks) - len(waiting), unit="case", disable=None)
    with bar, closing(_outcomes(name, waiting, asked)) as outcomes:
        for task, outcome in outcomes:
            outcome = outcome or worker_died(task)
            with bar.external_write_mode():
                if not _tell(task, outcome, in_full=False):
                    refused[task.place.folder.name] = WITHHELD if task.request.export.anonymous else outcome.error
            bar.update()
    say(f"{len(tasks) - len(refused)} done, {len(refused)} refused: {write_spreadsheet(asked.output, refused)}")
    return not refused


def _outcomes(
    name: str, tasks: list[Task], asked: argparse.Namespace
) -> Generator[tuple[Task, Outcome | None], None, None]:
    from medclust_gui.workflows.batch.dask_cluster import on_cluster
    from medclust_gui.workflows.batch.pools import affordable_workers, in_processes

    if asked.scheduler:
        return on_cluster(run_case, tasks, asked.scheduler, say)
    largest = max((task.place.input_bytes for task in tasks), default=0)
    return in_processes(run_case, tasks, asked.workers or affordable_workers(largest), partial(tune_for, name))


def _tell(task: Task, outcome: Outcome, in_full: bool) -> bool:
    if outcome.error:
        cause = f"{outcome.error} Please report this:\n{outcome.trace}" if outcome.trace else outcome.error
        complain(cause if in_full else f"{task.place.folder.name}: {cause}")
        return False
    headline, *details = outcome.lines
    # No file says which input an anonymous result is of.
    origin = f" (from {task.case.path})" if task.request.export.anonymous and not in_full else ""
    say("\n  ".join([f"{outcome.folder}{origin}: {headline}", *(details if in_full else ())]))
    return True
