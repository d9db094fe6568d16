"""Opening data, demos and projects as studies, and saving them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.project import Origin, Project, load_project, save_project
from medclust_gui.review.state import State
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.kinds import KINDS, PROJECT_SUFFIX, case_name, is_project, kind_name_of, kind_named
from medclust_gui.workflows.study import Study


class SourceError(FileError):
    """A project's data is missing or has changed. Opening it again with `source` set to the right data mends that."""


def open_study(
    path: Path | str, kind: str | None = None, options: Any = None, progress: Progress = SILENT
) -> Study[Any, Any, Any, Any]:
    """Open any supported file, folder or project. `options` is the kind's `options_type`."""
    path = Path(path)
    if not path.exists():
        raise FileError(path, "no such file or folder.")
    if is_project(path):
        study = open_project(path, progress=progress)
        if kind not in (None, study.kind.name):
            raise FileError(path, f"is a project of another kind of data ({KINDS[study.kind.name].title}).")
        return study
    reader = kind_named(kind or kind_name_of(path))
    options = options or reader.options_type()
    source = _read(reader, path, options, progress)
    origin = Origin(reader.name, path.resolve(), reader.settled_options(source, options), reader.digest(source))
    return _fresh(reader, source, origin)


def open_demo(kind: str, name: str = "") -> Study[Any, Any, Any, Any]:
    demos = KINDS[kind].demos
    name = name or next(iter(demos))
    if name not in demos:
        raise UserError(f"There is no demo named {name!r}. Choose from {', '.join(demos)}.")
    maker = kind_named(kind)
    source = maker.demo(name)
    return _fresh(maker, source, Origin(kind, None, maker.options_type(), maker.digest(source), name))


def open_project(path: Path, source: Path | None = None, progress: Progress = SILENT) -> Study[Any, Any, Any, Any]:
    """Reopen a review. `source` says where its data has moved to."""
    project = load_project(path, kind_named)
    origin = project.origin
    kind = kind_named(origin.kind)
    if origin.path is None:
        return Study(kind, kind.demo(origin.demo), origin, project.state)
    problem = f"its data is no longer at {source or origin.path}."
    for place in [source] if source else _likely_places(project):
        if place is None or not place.exists():
            continue
        try:
            data = _read(kind, place, origin.options, progress)
        except UserError as error:
            problem = f"its data could not be read. {error}"
            continue
        if kind.digest(data) == origin.sha256:
            return Study(kind, data, replace(origin, path=place.resolve()), project.state)
        problem = f"the data at {place} is not the data that was reviewed: it has changed, or is another case."
    raise SourceError(path, problem)


def save_study(study: Study, path: Path | str, private: bool = False, home: Path | None = None) -> None:
    """Replace the project in one step. `private` and `home` are those of `save_project`."""
    path = Path(path)
    if not is_project(path):
        raise FileError(path, f"a project's name must end in {PROJECT_SUFFIX}.")
    save_project(path, study.origin, study.state, study.kind.headline(study), private, home)


def study_name(study: Study) -> str:
    return case_name(study.origin.path) if study.origin.path else f"demo-{study.origin.demo}"


def _likely_places(project: Project) -> list[Path | None]:
    return list(dict.fromkeys([project.origin.path, project.nearby]))


def _read(kind: Kind, path: Path, options: Any, progress: Progress) -> Any:
    try:
        return kind.read(path, options, progress)
    except OSError as error:
        raise FileError(error.filename or path, f"could not be read: {error.strerror or error}.") from error


def _fresh(kind: Kind, source: Any, origin: Origin) -> Study:
    return Study(
        kind, source, origin, State((origin.demo and kind.demo_settings) or kind.settings_type(), kind.edits_type())
    )
