"""One input, from its file to its finished folder. This is the job that a batch hands to its workers."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from medclust_gui.figures.case_export import export_case
from medclust_gui.figures.extras import Extras, write_extras
from medclust_gui.jobs.crash_log import log_crash
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.files import drafted, sweep_drafts
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import Settings, declared
from medclust_gui.review.teaching.scheme import Scheme
from medclust_gui.workflows.batch.fingerprints import files_of, software_key, state_of
from medclust_gui.workflows.batch.folders import Place, deliver, note_companions, plan_places
from medclust_gui.workflows.batch.inputs import Input, kinds_held
from medclust_gui.workflows.export_settings import PATH_METAVARS, ExportSettings
from medclust_gui.workflows.kinds import COMMANDS, is_project
from medclust_gui.workflows.opening import open_demo, open_study
from medclust_gui.workflows.registry import command_named
from medclust_gui.workflows.study import Study


@dataclass(frozen=True)
class Request:
    command: str
    settings: dict[str, Any]  # only those that were asked for
    extra: Settings
    export: ExportSettings
    extras: Extras = field(default_factory=Extras)
    # The window's examples. They grow with each review, which must not make a finished case count as undone.
    standing: Scheme | None = field(default=None, repr=False)

    @property
    def helpers(self) -> list[Path]:
        """The files and folders that its settings name: a saved tree, weights, a prior scan."""
        settings = command_named(self.command).kind.settings_type(**self.settings)
        named = []
        for holder in (settings, self.extra, self.export, self.extras):
            for entry in declared(type(holder)):
                if entry.spec.metavar in PATH_METAVARS and (value := getattr(holder, entry.name)):
                    named += [Path(each) for each in (value if isinstance(value, tuple) else [value])]
        return named


@dataclass(frozen=True)
class Task:
    request: Request
    case: Input
    place: Place


@dataclass(frozen=True)
class Outcome:
    folder: Path | None = None
    lines: tuple[str, ...] = ()  # the headline, then details
    error: str = ""
    trace: str = ""  # of an error that is MedClust's own fault


def prepare_output(output: Path) -> None:
    try:
        output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output).close()
    except OSError as error:
        raise FileError.from_os(output, error, "used for the results") from error
    sweep_drafts(output)


def plan_tasks(request: Request, cases: Sequence[Input], output: Path, resume: bool) -> list[Task]:
    helpers = [state_of(files_of(path, with_results=True))[0] for path in request.helpers]
    depends_on = " ".join([repr(request), *helpers])
    places = plan_places(cases, depends_on, output, resume, request.export.anonymous)
    return [Task(request, case, place) for case, place in zip(cases, places, strict=True)]


def run_case(task: Task, progress: Progress = SILENT) -> Outcome:
    try:
        return _process(task, progress)
    except FileError as error:
        return Outcome(error=with_advice(error))
    except UserError as error:
        return Outcome(error=f"{task.case.path}: {with_advice(error)}")
    except OSError as error:
        return Outcome(error=str(FileError.from_os(error.filename or task.case.path, error)))
    except MemoryError:
        return Outcome(error=f"{task.case.path}: there is not enough memory for it. In a batch, try fewer --workers.")
    except Exception as error:
        return Outcome(error=f"{task.case.path}: unexpected error ({error}).", trace=log_crash(error))


def with_advice(error: UserError) -> str:
    """A refusal's notes name the flag that would help, which the window leaves out."""
    return " ".join([str(error), *getattr(error, "__notes__", ())])


def worker_died(task: Task) -> Outcome:
    return Outcome(error=f"{task.case.path}: its worker died, perhaps for lack of memory.")


def _process(task: Task, progress: Progress) -> Outcome:
    request, case = task.request, task.case
    command = command_named(request.command)
    with ThreadPoolExecutor(1) as beside:
        beside.submit(command.warm_up)
        beside.submit(software_key)  # for the receipt; it reads every file of the program
        if case.demo is None:
            study = _open(case, command.kind.name, progress.part(0, 0.2))
        else:
            study = open_demo(command.kind.name, case.demo)
        companions = note_companions(case, () if is_project(case.path) else study.kind.files_read(study.source))
        study = _taught(study, request).with_settings(**request.settings)
        study = command.analyse(study, request.extra, progress.part(0.2, 0.8))
    if request.export.anonymous:
        study = study.kind.anonymised(study, request.export)
    with drafted(task.place.folder) as draft:
        draft.mkdir()
        extras = write_extras(study, draft, request.extras, progress.part(0.8, 0.8))
        summary = export_case(study, draft, task.place.folder, request.export, progress.part(0.8, 1), extras)
        folder = deliver(draft, task.place, request.command, companions, _helpers_of(request.export))
    verdicts = [figures["verdict"] for figures in extras.values() if "verdict" in figures]
    return Outcome(folder, (summary["headline"]["text"], *study.kind.details(study), *verdicts, *summary["notes"]))


def _taught(study: Study, request: Request) -> Study:
    if not (request.extras.like or request.standing):
        return study
    from medclust_gui.workflows.examples import like, with_standing

    return with_standing(study, request.standing) if request.standing else like(study, *request.extras.like)


def _helpers_of(export: ExportSettings) -> dict[str, str]:
    """What signing needs to write the same files again. An anonymous result has no project to sign."""
    named = (
        () if export.anonymous else (each.name for each in declared(type(export)) if each.spec.metavar in PATH_METAVARS)
    )
    return {name: str(Path(path).absolute()) for name in named if (path := getattr(export, name))}


def _open(case: Input, kind: str, progress: Progress) -> Study:
    if case.problem:
        raise FileError(case.path, case.problem)
    try:
        return open_study(case.path, kind, case.options, progress)
    except FileError as error:
        likely = kinds_held(case.path)
        if len(likely) != 1 or kind in likely:
            raise
        (other,) = likely
        advice = f"To {COMMANDS[other]}, use `medclust {other}`."
        raise FileError(error.path, f"{error.cause.rstrip('.')}. {advice}") from error
