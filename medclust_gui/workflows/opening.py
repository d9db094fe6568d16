"""Opening data, demos and projects as studies, and saving them."""

from os import PathLike
from pathlib import Path
from typing import Any

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import changed_settings
from medclust_gui.review.project import Origin, load_project, save_project
from medclust_gui.review.state import State
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.kinds import KINDS, PROJECT_SUFFIX, case_name, is_project, kind_name_of
from medclust_gui.workflows.registry import kind_named
from medclust_gui.workflows.reopening import origin_of, reopened, reopened_demo
from medclust_gui.workflows.study import Study


class SourceError(FileError):
    """A project's data is missing or has changed. Opening it again with `source` set to the right data mends that."""


def open_study(
    path: PathLike[str] | str, kind: str | None = None, options: Any = None, progress: Progress = SILENT, **reading: Any
) -> Study[Any, Any, Any, Any]:
    """Open any supported file, folder or project.

    `reading` holds options named as the command's flags, such as `series="3"` or `sheet="Visits"`.
    `options` gives them all at once, as the kind's `options_type`.
    """
    path = Path(path)
    if not path.exists():
        raise FileError(path, "no such file or folder.")
    if is_project(path):
        study = open_project(path, progress=progress)
        if kind not in (None, study.kind.name):
            raise FileError(path, f"is a project of another kind of data ({KINDS[study.kind.name].title}).")
        return study
    reader = _kind(kind or kind_name_of(path))
    options = changed_settings(options or reader.options_type(), reading)
    try:
        source = reader.read(path, options, progress)
        origin = origin_of(reader, source, path.resolve(), reader.settled_options(source, options))
    except OSError as error:
        raise FileError.from_os(error.filename or path, error) from error
    return _fresh(reader, source, origin)


def open_demo(kind: str, name: str = "") -> Study[Any, Any, Any, Any]:
    maker, demos = _kind(kind), KINDS[kind].demos
    name = name or next(iter(demos))
    if name not in demos:
        raise UserError(f"There is no demo named {name!r}. Choose from {', '.join(demos)}.")
    source = maker.demo(name)
    return _fresh(maker, source, origin_of(maker, source, None, maker.options_type(), name))


def study_in_memory(kind: Kind, source: Any) -> Study[Any, Any, Any, Any]:
    """Of data that a script holds. It cannot be saved as a project, which would have nothing to point to."""
    return _fresh(kind, source, origin_of(kind, source, None, kind.options_type()))


def open_project(path: Path, source: Path | None = None, progress: Progress = SILENT) -> Study[Any, Any, Any, Any]:
    """Reopen a review. `source` says where its data has moved to."""
    project = load_project(path, kind_named)
    origin = project.origin
    kind = kind_named(origin.kind)
    if origin.path is None:
        return reopened_demo(kind, project)
    problem = f"its data is no longer at {source or origin.path}."
    for place in [source] if source else dict.fromkeys([origin.path, project.nearby]):
        if place is None or not place.exists():
            continue
        try:
            return reopened(kind, project, place, progress)
        except UserError as error:
            problem = str(error)
    raise SourceError(path, problem)


def save_study(study: Study, path: Path | str, private: bool = False, home: Path | None = None) -> None:
    """Replace the project in one step. `private` and `home` are those of `save_project`."""
    path = Path(path)
    if not is_project(path):
        raise FileError(path, f"a project's name must end in {PROJECT_SUFFIX}.")
    if study.origin.path is None and not study.origin.demo:
        raise UserError("A project points to its data, so open the case from a path, or export it anonymously.")
    save_project(path, study.origin, study.state, study.kind.headline(study.showing_stale()), private, home)


def study_name(study: Study) -> str:
    if study.origin.path:
        return case_name(study.origin.path)
    return f"demo-{study.origin.demo}" if study.origin.demo else "case"


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise UserError(f"There is no kind of data named {name!r}. Choose from {', '.join(KINDS)}.")
    return kind_named(name)


def _fresh(kind: Kind, source: Any, origin: Origin) -> Study:
    return Study(kind, source, origin, State(kind.usual_settings(origin), kind.edits_type()))
