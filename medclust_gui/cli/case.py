"""One input, from its file to its finished folder. This is the job that a batch hands to its workers."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from medclust_gui.figures.case_export import export_case
from medclust_gui.jobs.crash_log import log_crash
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.files import staged
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import Settings, declared, setting
from medclust_gui.workflows.batch.folders import Place, replaceable, set_aside_other_command, write_receipt
from medclust_gui.workflows.batch.inputs import Input, kinds_held
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kinds import COMMANDS, command_named
from medclust_gui.workflows.opening import open_demo, open_study
from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class Extras(Settings):
    """Each is written by `write_files(study, folder, progress)` of the module in `figures` that bears its name."""

    validity: bool = setting(False, "Validity", "Sweep 2 to 12 clusters, and write the indices and their plots.")
    compare: bool = setting(False, "Comparison", "Run all four algorithms, and write how they differ.")
    denoising: bool = setting(False, "Denoising", "Draw a sample before and after denoising, with its regularity.")


@dataclass(frozen=True)
class Request:
    command: str
    settings: dict[str, Any]  # only those that were asked for
    extra: Settings
    export: ExportSettings
    extras: Extras


@dataclass(frozen=True)
class Task:
    request: Request
    case: Input
    place: Place


@dataclass(frozen=True)
class Outcome:
    lines: tuple[str, ...] = ()  # the headline, then details
    error: str = ""
    trace: str = ""  # of an error that is MedClust's own fault


def run_case(task: Task, progress: Progress = SILENT) -> Outcome:
    try:
        return Outcome(_process(task, progress))
    except FileError as error:
        return Outcome(error=str(error))
    except UserError as error:
        return Outcome(error=f"{task.case.path}: {error}")
    except OSError as error:
        return Outcome(error=f"{error.filename or task.case.path}: {error.strerror or error}.")
    except MemoryError:
        return Outcome(error=f"{task.case.path}: there is not enough memory for it. In a batch, try fewer --workers.")
    except Exception as error:
        return Outcome(error=f"{task.case.path}: unexpected error ({error}).", trace=log_crash(error))


def _process(task: Task, progress: Progress) -> tuple[str, ...]:
    request, case = task.request, task.case
    command = command_named(request.command)
    if case.demo is None:
        study = _open(case, command.kind.name, progress.part(0, 0.2))
    else:
        study = open_demo(command.kind.name, case.demo)
    study = command.analyse(study.with_settings(**request.settings), request.extra, progress.part(0.2, 0.8))
    with staged(task.place.folder) as draft:
        draft.mkdir()
        extras = _write_extras(study, draft, request.extras, progress.part(0.8, 0.8))
        summary = export_case(study, draft, task.place.folder, request.export, progress.part(0.8, 1), extras)
        write_receipt(task.place, draft, request.command)
        if not replaceable(task.place.folder):  # asked again, as someone may be reviewing while the batch runs
            raise FileError(task.place.folder, "was changed while this case ran, so it was left as it is.")
        set_aside_other_command(task.place.folder, request.command)
    verdicts = [figures["verdict"] for figures in extras.values() if "verdict" in figures]
    return (summary["headline"]["text"], *study.kind.details(study), *verdicts, *summary["notes"])


def _open(case: Input, kind: str, progress: Progress) -> Study:
    try:
        return open_study(case.path, kind, case.options, progress)
    except FileError as error:
        likely = kinds_held(case.path)
        if len(likely) != 1 or kind in likely:
            raise
        (other,) = likely
        advice = f"To {COMMANDS[other]}, use `medclust {other}`."
        raise FileError(error.path, f"{error.cause.rstrip('.')}. {advice}") from error


def _write_extras(study: Study, folder: Path, extras: Extras, progress: Progress) -> dict[str, Any]:
    wanted = [entry.name for entry in declared(Extras) if getattr(extras, entry.name)]
    return {name: import_module(f"medclust_gui.figures.{name}").write_files(study, folder, progress) for name in wanted}
